from dtgui.data.writing.parquet import *  # noqa: F403  # shim
