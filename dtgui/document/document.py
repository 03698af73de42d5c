"""The open project and its history: the only model object that changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from dtgui.data.moves import RowMove
from dtgui.data.table import Table
from dtgui.document.history import WayBack, way_back
from dtgui.document.project import Project
from dtgui.feedback import Progress, UserError, no_progress

Change = Callable[[Project, Progress], Project]


class Runner:
    """Does the document's work at once. The window's runner does heavy work on another thread."""

    def in_turn(self, action: Callable[[], object]) -> None:
        """Call `action` once all earlier work is done."""
        action()

    def run(
        self, label: str, job: Callable[[Progress], Any], done: Callable[[Any], object], cells: int
    ) -> None:
        """Pass the result of `job`, which touches about `cells` cells, to `done`."""
        done(job(no_progress))

    def wait(self) -> None:
        """Return when all work is done."""

    def settle(self) -> None:
        """Like `wait`, but also take in what the user is in the middle of typing."""

    def abandon(self) -> None:
        """Forget the work that is on its way."""


@dataclass(frozen=True)
class _Step:
    label: str
    way_back: WayBack
    state: int  # of the project that it leads back to


class Document:
    """Listeners hear of every change. `moved` tells them how the last one moved the rows.

    Just before, `foresee` is shown the coming table on the thread that made it, so that the grid
    can do its own heavy work there.
    """

    def __init__(self) -> None:
        self.project: Project | None = None
        self.moved = RowMove(0)
        self.runner = Runner()
        self.foresee: Callable[[Table, RowMove], None] = lambda table, move: None
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        self._listeners: list[Callable[[], None]] = []
        # Undo rebuilds a project, so states are told apart by number and not by identity.
        self._numbers = count()
        self._states: WeakKeyDictionary[Project, int] = WeakKeyDictionary()
        self._state = next(self._numbers)
        self._saved_state: int | None = self._state

    def subscribe(self, callback: Callable[[], None]) -> None:
        self._listeners.append(callback)

    @property
    def undo_label(self) -> str | None:
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    @property
    def modified(self) -> bool:
        return self._state != self._saved_state

    def mark_saved(self, project: Project | None) -> None:
        """`project` is on disk, though edits may have followed. None: nothing is on disk."""
        self._saved_state = None if project is None else self._states.get(project)

    def settle(self) -> None:
        """Take in a half-typed cell and wait for edits under way, as saving and closing must."""
        self.runner.settle()

    def load(self, project: Project) -> None:
        self.runner.abandon()
        self._undo.clear()
        self._redo.clear()
        self._saved_state = state = next(self._numbers)
        self._become(project, RowMove(project.table.row_count), state)

    def apply(self, project: Project, label: str) -> None:
        """Replace the project at once with one that was made from it."""
        base = self._current()
        self.runner.wait()
        project = _rebased(project, base, self._current())
        self._record(label, *self._compared(self._current(), project))

    def edit(
        self, change: Change, label: str, cells: int = 0, then: Callable[[], object] | None = None
    ) -> None:
        """Make a change that touches about `cells` cells, after those already under way."""

        def done(outcome: tuple[Project, WayBack | None]) -> None:
            self._record(label, *outcome)
            if then:
                then()

        def start() -> None:
            old = self._current()
            self.runner.run(
                label, lambda progress: self._compared(old, change(old, progress)), done, cells
            )

        self.runner.in_turn(start)

    def undo(self) -> None:
        self.runner.in_turn(lambda: self._travel("Undo", self._undo, self._redo))

    def redo(self) -> None:
        self.runner.in_turn(lambda: self._travel("Redo", self._redo, self._undo))

    def _travel(self, label: str, source: list[_Step], destination: list[_Step]) -> None:
        if not source:
            return
        step, current = source[-1], self._current()
        move = step.way_back.move.reversed()

        def job(progress: Progress) -> tuple[Project, WayBack]:
            project = step.way_back.restore(current)
            self.foresee(project.table, move)
            return project, way_back(current, project, move)

        def done(outcome: tuple[Project, WayBack]) -> None:
            source.pop()
            destination.append(_Step(step.label, outcome[1], self._state))
            self._become(outcome[0], move, step.state)

        self.runner.run(label, job, done, step.way_back.cells)

    def _current(self) -> Project:
        if self.project is None:
            raise UserError("No table is open.")
        return self.project

    def _compared(self, old: Project, new: Project) -> tuple[Project, WayBack | None]:
        """The new project and the way back from it, which is None if nothing changed."""
        same_table = (old.table.columns, old.table.name) == (new.table.columns, new.table.name)
        if same_table and (old.recipes, old.colours) == (new.recipes, new.colours):
            return old, None
        move = new.moved_since(old.table)
        self.foresee(new.table, move)
        return new, way_back(old, new, move)

    def _record(self, label: str, project: Project, back: WayBack | None) -> None:
        if back is not None:
            self._undo.append(_Step(label, back, self._state))
            self._redo.clear()
            self._become(project, back.move, next(self._numbers))

    def _become(self, project: Project, moved: RowMove, state: int) -> None:
        self.project, self.moved = project, moved
        self._states[project] = self._state = state
        for listener in self._listeners:
            listener()


def _rebased(project: Project, base: Project, current: Project) -> Project:
    """What `project` changed in `base`, carried over to the project that has since replaced it."""
    if current is base:
        return project
    parts = ("table", "recipes", "colours")
    changed = [part for part in parts if getattr(project, part) != getattr(base, part)]
    if any(getattr(current, part) != getattr(base, part) for part in changed):
        raise UserError("An earlier edit was still being made, so please do that again.")
    return replace(current, **{part: getattr(project, part) for part in changed})
