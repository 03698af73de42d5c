from dtgui.data.writing.sheet import *  # noqa: F403  # shim
