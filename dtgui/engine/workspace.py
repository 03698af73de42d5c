from dtgui.engine.kernels.arrays import *  # noqa: F403  # shim
