from dtgui.data.reading.frames import *  # noqa: F403  # shim
