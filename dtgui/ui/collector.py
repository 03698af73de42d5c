"""Keeps garbage collection on the main thread while a window is open.

Python collects on whichever thread happens to allocate. A Qt object that is destroyed on a worker
thread can crash the process.
"""

import gc
import sys

from PySide6.QtCore import QCoreApplication, QTimer

_INTERVAL_MS = 250
_YOUNG_PASSES_PER_FULL_PASS = 240


class Collector(QTimer):
    """Belongs to the application, and keeps `window` alive until `release`."""

    def __init__(self, window: object) -> None:
        super().__init__(QCoreApplication.instance())
        self._window = window
        self._passes = self._modules = 0
        others = self._running()
        self._was_automatic: bool = others[0]._was_automatic if others else gc.isenabled()
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(_INTERVAL_MS)

    def release(self) -> None:
        self.stop()
        if self._was_automatic and not self._running():
            gc.unfreeze()
            gc.enable()
        self._window = None
        self.deleteLater()

    def _running(self) -> list["Collector"]:
        application = QCoreApplication.instance()
        everyone = application.findChildren(Collector) if application else []
        return [collector for collector in everyone if collector.isActive()]

    def _collect(self) -> None:
        if len(sys.modules) != self._modules:
            # Libraries live as long as the process, and a pass over them would stall the window.
            self._modules = len(sys.modules)
            gc.collect(1)
            gc.freeze()
        elif gc.get_count()[0] > gc.get_threshold()[0]:
            self._passes += 1
            gc.collect(1 if self._passes % _YOUNG_PASSES_PER_FULL_PASS else 2)
