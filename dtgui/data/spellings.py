from dtgui.data.values.spellings import *  # noqa: F403  # shim
