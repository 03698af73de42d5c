from dtgui.ui.widgets.panel import *  # noqa: F403  # shim
