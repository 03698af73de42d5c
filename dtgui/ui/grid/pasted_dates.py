from dtgui.ui.grid.clipboard import *  # noqa: F403  # shim
