from dtgui.data.values.numbers import *  # noqa: F403  # shim
