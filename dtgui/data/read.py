from dtgui.data.options import *  # noqa: F403  # shim
from dtgui.data.reading.read import *  # noqa: F403  # shim
