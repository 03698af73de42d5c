from dtgui.data.values.dates import *  # noqa: F403  # shim
