from dtgui.draw import *  # noqa: F403  # shim
