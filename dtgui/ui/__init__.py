"""The window."""

import dtgui.draw  # noqa: F401  It says what to install if Qt cannot load.
