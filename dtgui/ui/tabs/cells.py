from dtgui.ui.widgets.cells import *  # noqa: F403  # shim
