from dtgui.ui.widgets.layouts import *  # noqa: F403  # shim
