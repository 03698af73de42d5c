"""Starts Qt, or says in one sentence why it cannot start. Qt itself would abort."""

import atexit
import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from dtgui.draw.libraries import missing_library
from dtgui.feedback import UserError

_WITHOUT_WINDOW = "“dtgui grow FILE” works without one."


def application() -> QApplication:
    """The running application, started if need be."""
    atexit.unregister(_empty_offscreen_clipboard)
    atexit.register(_empty_offscreen_clipboard)
    running = QApplication.instance()
    if isinstance(running, QApplication):
        return running
    if running is not None:
        raise UserError("Qt was started here without widgets, so it cannot open a window.")
    if sys.platform == "linux":
        _check_display(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)))

    def leave_quietly(kind: QtMsgType, context: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(
                f"The display could not be opened; {_WITHOUT_WINDOW}", file=sys.stderr, flush=True
            )
            os._exit(1)  # Qt aborts as soon as this handler returns.

    handler = qInstallMessageHandler(leave_quietly)
    started = QApplication(["dtgui"])
    qInstallMessageHandler(handler)
    return started


def _empty_offscreen_clipboard() -> None:
    """With no display, Qt frees copied data after Python has gone, which crashes the exit."""
    if QApplication.instance() and QApplication.platformName() == "offscreen":
        QApplication.clipboard().clear()


def _check_display(plugins: Path) -> None:
    platform = os.environ.get("QT_QPA_PLATFORM")
    if platform not in (None, "", "xcb") or (not platform and os.environ.get("WAYLAND_DISPLAY")):
        return
    if not os.environ.get("DISPLAY"):
        raise UserError(f"There is no display to open a window on; {_WITHOUT_WINDOW}")
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        raise missing_library(error) from error
