from dtgui.ui.widgets.listing import *  # noqa: F403  # shim
