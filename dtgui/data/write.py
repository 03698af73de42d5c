from dtgui.data.writing.write import *  # noqa: F403  # shim
