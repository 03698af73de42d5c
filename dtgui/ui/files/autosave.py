"""Keeps the recovery copy a few seconds behind the document."""

import time

from PySide6.QtCore import QObject, QTimer

from dtgui.document.project import Project
from dtgui.document.recovery import Leftover, Recovery
from dtgui.feedback import Progress, UserError
from dtgui.ui.controller import Controller, Message
from dtgui.ui.worker import Job, LatestWorker

_DELAY_MS = 2_000
# A table that takes long to write is copied less often, to leave the cores to its tree.
_REST_PER_WORK = 3
_TOPIC = "autosave"


class Autosave(QObject):
    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        self.title = ""
        self._controller = controller
        self._recovery = Recovery()
        self._worker = LatestWorker(self)  # Only the newest state of the copy matters.
        self._kept: Project | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)

    def follow(self) -> None:
        """Call after every change, save and load. Steady typing does not put the copy off."""
        if self._controller.document.modified:
            if not self._timer.isActive():
                self._timer.start()
        elif self._kept is not None:
            self._kept = None
            self._submit(lambda progress: self._recovery.clear())

    def adopt(self, leftover: Leftover) -> None:
        self._kept = self._controller.project
        self._submit(lambda progress: self._recovery.adopt(leftover))

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()
        self._recovery.clear()

    def _submit(self, job: Job) -> None:
        self._worker.submit(job, lambda _: None, self._failed)

    def _keep(self) -> None:
        project, title = self._controller.project, self.title
        if not self._controller.document.modified or project is self._kept:
            return
        if self._worker.busy:
            self._timer.start()
            return

        def job(progress: Progress) -> float:
            started = time.monotonic()
            self._recovery.keep(project, title, progress)
            return time.monotonic() - started

        self._kept = project
        self._worker.submit(job, self._written, self._failed)

    def _written(self, seconds: float) -> None:
        self._timer.setInterval(max(_DELAY_MS, int(seconds * 1000 * _REST_PER_WORK)))
        self._controller.post(_TOPIC, [])

    def _failed(self, error: Exception) -> None:
        if isinstance(error, UserError | OSError):
            text = f"Unsaved work is not protected against a crash. {error}"
            self._controller.post(_TOPIC, [Message(text)])
        else:
            self._controller.fail(error)
