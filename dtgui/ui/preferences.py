"""What the window remembers between launches."""

from platformdirs import user_config_path
from PySide6.QtCore import QSettings


def preferences() -> QSettings:
    return QSettings(str(user_config_path("dtgui") / "window.ini"), QSettings.Format.IniFormat)
