from dtgui.export.code.dialects import *  # noqa: F403  # shim
