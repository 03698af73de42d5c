from dtgui.engine.compiler import *  # noqa: F403  # shim
from dtgui.engine.warm_up import *  # noqa: F403  # shim
