"""An unexpected error shows in the window, which carries on."""

import re
import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from types import TracebackType
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

_OVERRIDE = re.compile(r"[a-z]\w*(Event|Hint)|event|eventFilter|paint|paintSection|data|headerData")


class CrashHook(QObject):
    """Stands in `sys.excepthook` until released, and passes each error on to the hook before it."""

    caught = Signal(object)

    def __init__(self, report: Callable[[BaseException], object]) -> None:
        super().__init__()
        # Queued, since the error may have left a painting or a layout half done.
        self.caught.connect(report, Qt.ConnectionType.QueuedConnection)
        self._next, self._wanted = sys.excepthook, True
        sys.excepthook = self

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if self._wanted:
            self.caught.emit(error)
        self._next(kind, error, trace)

    def release(self) -> None:
        self._wanted = False
        while isinstance(sys.excepthook, CrashHook) and not sys.excepthook._wanted:
            sys.excepthook = sys.excepthook._next


def guard_overrides() -> None:
    """Keep an error in one of our Qt event handlers from ending the process.

    Python 3.11 builds some exceptions, such as IndexError, only once they are caught. PySide 6.12
    reads one that leaves an override as if it were built, and crashes. Catching it builds it.
    """
    classes: list[type] = [QObject] if sys.version_info < (3, 12) else []
    for each in classes:
        classes.extend(each.__subclasses__())
        for name, method in vars(each).items() if each.__module__.startswith("dtgui.") else ():
            if (
                isfunction(method)
                and _OVERRIDE.fullmatch(name)
                and not hasattr(method, "__wrapped__")
            ):
                setattr(each, name, _catching(method))


def _catching(method: Callable) -> Callable:
    @wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:
            raise

    return guarded
