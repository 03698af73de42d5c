"""The document as the window changes it: one change at a time, and heavy ones on a worker."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from dtgui.data.moves import RowMove
from dtgui.data.order import RowOrder
from dtgui.document.document import Change, Document, Revision, UndoStep, reverted, revised
from dtgui.document.project import Project
from dtgui.document.sort_and_filter import SortAndFilter
from dtgui.feedback import Progress
from dtgui.ui.worker import SLOW, Queue

Prepared = tuple[Revision | None, SortAndFilter, RowOrder]


class QueuedDocument(QObject, Document):
    """It also holds the rows' `order`, since a heavy edit must sort and filter on the worker."""

    opened = Signal()
    edited = Signal(RowMove)
    arranged = Signal()
    settling = Signal()  # half-typed text must be handed in now

    def __init__(self, queue: Queue) -> None:
        super().__init__(queue)
        self._queue = queue
        self.arrangement, self.order = SortAndFilter(), RowOrder(0)

    def load(self, project: Project) -> None:
        self._queue.drop_edits()
        super().load(project)
        self.arrangement, self.order = SortAndFilter(), RowOrder(project.table.row_count)
        self.opened.emit()

    def edit(
        self, change: Change, label: str, cells: int = 0, then: Callable[[], object] | None = None
    ) -> None:
        """Make a change that touches about `cells` cells, after those already under way."""

        def revise(old: Project, progress: Progress) -> Revision | None:
            return revised(old, change(old, progress), label)

        self._queue.in_turn(partial(self._start, label, revise, cells, then))

    def undo(self) -> None:
        self._queue.in_turn(lambda: self._revert("Undo", self.undo_steps))

    def redo(self) -> None:
        self._queue.in_turn(lambda: self._revert("Redo", self.redo_steps))

    def arrange(self, new: SortAndFilter) -> None:
        """Sort or filter the rows. That is no edit, and is not undone."""
        table, order, old = self.project.table, self.order, self.arrangement

        def done(order: RowOrder) -> None:
            self.arrangement, self.order = new, order
            self.arranged.emit()

        cells = table.row_count * SLOW
        self._queue.run(
            "Sorting and filtering", lambda _: new.applied(table, order, old), done, cells
        )

    def settle(self) -> None:
        """Take in a half-typed cell and let the edits under way end, as saving and closing must."""
        # Keys that were waiting may open an editor, and its text may start more work.
        self._queue.finish_edits()
        self.settling.emit()
        self._queue.finish_edits()

    def _revert(self, label: str, steps: list[UndoStep]) -> None:
        if steps:
            step = steps[-1]
            self._start(label, lambda old, _: reverted(old, step), step.patch.cells)

    def _start(
        self,
        label: str,
        revise: Callable[[Project, Progress], Revision | None],
        cells: int,
        then: Callable[[], object] | None = None,
    ) -> None:
        old, arrangement, order = self.project, self.arrangement, self.order

        def prepare(progress: Progress) -> Prepared:
            revision = revise(old, progress)
            if revision is None or revision.project.table is old.table:
                return revision, arrangement, order
            table, move = revision.project.table, revision.patch.move
            return revision, *arrangement.after_edit(old.table, table, order, move)

        def done(prepared: Prepared) -> None:
            revision, self.arrangement, self.order = prepared
            if revision:
                self.commit(revision)
                self.edited.emit(revision.patch.move)
            if then:
                then()

        self._queue.run(label, prepare, done, cells)
