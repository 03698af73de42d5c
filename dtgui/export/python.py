from dtgui.export.code.python import *  # noqa: F403  # shim
