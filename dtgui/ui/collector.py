from dtgui.ui.process import *  # noqa: F403  # shim
