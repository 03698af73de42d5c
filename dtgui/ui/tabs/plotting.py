from dtgui.ui.widgets.plotting import *  # noqa: F403  # shim
