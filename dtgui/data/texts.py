from dtgui.data.values.texts import *  # noqa: F403  # shim
