from dtgui.data.fields import *  # noqa: F403  # shim
