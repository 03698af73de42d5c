"""Work off the main thread. Every callback runs back on the main thread."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from dtgui.feedback import Cancelled, Progress, UserError

Job = Callable[[Progress], Any]
Done = Callable[[Any], object]
Failed = Callable[[Exception], object]


@dataclass(eq=False)
class Ticket:
    """All that a running job shares with the main thread."""

    label: str = ""
    share: float = 0.0
    must_finish: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
    answered: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float) -> None:
        if self.stop.is_set():
            raise Cancelled
        self.share = share


class Worker(QObject):
    """One thread that takes jobs in turn. Give it a parent, so that closing the window stops it."""

    busy_changed = Signal()
    _yielded = Signal(object, object)
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="dtgui")
        self._wanted: dict[Ticket, tuple[Done, Failed | None]] = {}
        self._closed = False
        self._yielded.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._wanted)

    @property
    def ticket(self) -> Ticket | None:
        """The job at the head of the line."""
        return next(iter(self._wanted), None)

    def close(self) -> None:
        """Stop all that need not finish, and wait for the thread. No callback runs after this."""
        self._closed = True
        for ticket in self._wanted:
            if not ticket.must_finish:
                ticket.stop.set()
        self._wanted.clear()
        self._thread.shutdown()

    def _start(
        self, ticket: Ticket, job: Callable[[Progress], Iterable], each: Done, failed: Failed | None
    ) -> None:
        if not self._closed:
            self._wanted[ticket] = (each, failed)
            self._thread.submit(self._work, ticket, job)
            self.busy_changed.emit()

    def _work(self, ticket: Ticket, job: Callable[[Progress], Iterable]) -> None:
        try:
            ticket.report(0.0)
            for value in job(ticket.report):
                self._yielded.emit(ticket, value)
                ticket.answered.set()
        except Exception as error:
            self._ended.emit(ticket, error)
        else:
            self._ended.emit(ticket, None)
        ticket.answered.set()

    def _deliver(self, ticket: Ticket, value: object) -> None:
        if ticket in self._wanted:
            try:
                self._wanted[ticket][0](value)
            except UserError as refusal:  # The result no longer fits, so the job has failed.
                ticket.stop.set()
                self._finish(ticket, refusal)

    def _finish(self, ticket: Ticket, error: Exception | None) -> None:
        if ticket not in self._wanted:
            return
        _, failed = self._wanted.pop(ticket)
        try:
            if error and failed:
                failed(error)
            elif error and not isinstance(error, Cancelled):
                raise error
        finally:
            self.busy_changed.emit()


class Latest(Worker):
    """The newest job wins: an older one is stopped, and nothing more is heard of it."""

    def submit(self, job: Job, done: Done, failed: Failed | None = None) -> None:
        self.stream(lambda progress: [job(progress)], done, failed)

    def stream(
        self, job: Callable[[Progress], Iterable], each: Done, failed: Failed | None = None
    ) -> None:
        """Like `submit`, for a job that yields several results."""
        self._drop()
        self._start(Ticket(), job, each, failed)

    def cancel(self) -> None:
        if self.busy:
            self._drop()
            self.busy_changed.emit()

    def _drop(self) -> None:
        for ticket in self._wanted:
            ticket.stop.set()
        self._wanted.clear()


class Queue(Worker):
    """Every job runs, in the order given."""

    def submit(self, ticket: Ticket, job: Job, done: Done, failed: Failed) -> None:
        self._start(ticket, lambda progress: [job(progress)], done, failed)

    def cancel(self) -> None:
        """Ask the running job to stop. It then fails with `Cancelled`, unless it is too late."""
        if self.ticket:
            self.ticket.stop.set()
