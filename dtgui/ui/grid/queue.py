"""Heavy grid work runs on another thread, while later keys and edits wait their turn."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from dtgui.document.document import Runner
from dtgui.feedback import Cancelled, UserError
from dtgui.ui.worker import Done, Job, Ticket, Worker

# Copying this many cells takes a few milliseconds: less than a trip to the other thread.
LIGHT_CELLS = 500_000
# Reading, spelling or sorting a cell costs about this many times as much as copying it.
SLOW = 50


class EditQueue(Worker, Runner):
    """Unlike the window's other workers, it can be waited for, which saving needs."""

    settling = Signal()  # half-typed text must be handed in now
    _returned = Signal(object)

    def __init__(self, fail: Callable[[Exception], object], parent: QObject) -> None:
        super().__init__(parent)
        self._ticket: Ticket | None = None
        self._fail = fail
        self._running: tuple[Future, Done] | None = None
        self._waiting: deque[Callable[[], object]] = deque()
        self._returned.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def ticket(self) -> Ticket | None:
        return self._ticket

    def close(self) -> None:
        self.abandon()
        super().close()

    def in_turn(self, action: Callable[[], object]) -> None:
        if self.busy:
            self._waiting.append(action)
        else:
            self._attempt(action)

    def run(self, label: str, job: Job, done: Done, cells: int) -> None:
        if cells <= LIGHT_CELLS:
            super().run(label, job, done, cells)
            return
        self._ticket = Ticket(label)
        future = self._thread.submit(job, self._ticket.report)
        self._running = future, done
        future.add_done_callback(self._announce)
        self.busy_changed.emit()

    def wait(self) -> None:
        while self._running:
            self._collect(self._running[0])

    def settle(self) -> None:
        # Keys that were waiting may open an editor, and its text may start more work.
        self.wait()
        self.settling.emit()
        self.wait()

    def cancel(self) -> None:
        """Stop the running job, if it can still be stopped, and drop what was to follow it."""
        self._waiting.clear()
        if self._ticket:
            self._ticket.stop.set()

    def abandon(self) -> None:
        self.cancel()
        self._ticket = self._running = None
        self.busy_changed.emit()

    def _announce(self, future: Future) -> None:
        if self._running and self._running[0] is future:
            self._returned.emit(future)

    def _collect(self, future: Future) -> None:
        if not self._running or self._running[0] is not future:
            return
        done = self._running[1]
        error = future.exception()
        self._ticket = self._running = None
        if isinstance(error, Exception):
            self._fail(error)
        else:
            self._attempt(lambda: done(future.result()))
        while self._waiting and not self.busy:
            self._attempt(self._waiting.popleft())
        self.busy_changed.emit()

    def _attempt(self, action: Callable[[], Any]) -> None:
        try:
            action()
        except (UserError, Cancelled) as error:
            self._fail(error)
