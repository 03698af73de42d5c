from dtgui.export.code.sql import *  # noqa: F403  # shim
