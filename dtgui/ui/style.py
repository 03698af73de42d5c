from dtgui.ui.widgets.controls import *  # noqa: F403  # shim
