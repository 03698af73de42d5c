from dtgui.analysis.analyse import *  # noqa: F403  # shim
