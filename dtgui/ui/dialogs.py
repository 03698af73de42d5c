from dtgui.ui.widgets.dialogs import *  # noqa: F403  # shim
