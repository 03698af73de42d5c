from dtgui.export.code.excel import *  # noqa: F403  # shim
