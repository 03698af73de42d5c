from dtgui.analysis.predictions import *  # noqa: F403  # shim
