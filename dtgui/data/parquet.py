from dtgui.data.reading.arrow import *  # noqa: F403  # shim
from dtgui.data.writing.parquet import *  # noqa: F403  # shim
