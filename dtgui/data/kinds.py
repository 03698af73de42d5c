from dtgui.data.values.kinds import *  # noqa: F403  # shim
