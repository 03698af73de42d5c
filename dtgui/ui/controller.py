"""What the window's panes share: the project, its trees, the selection and the notices."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.recipe import Recipe
from dtgui.document.document import Document
from dtgui.document.project import Project
from dtgui.draw.theme import class_colours
from dtgui.engine.tree import NodePath
from dtgui.feedback import Cancelled, Notice, UserError
from dtgui.ui.grower import Grower
from dtgui.ui.reconcile import reconciled
from dtgui.ui.worker import Done, Failed, Job, Queue, Ticket

ERROR = "error"  # the topic of the notice that `fail` posts


@dataclass(frozen=True)
class Message:
    """A line of the notice bar. A click on `link` calls `follow`."""

    text: str
    link: str = ""
    follow: Callable[[], object] | None = None


@dataclass(frozen=True, eq=False)
class RowSet:
    label: str
    rows: NDArray[np.integer]


class Controller(QObject):
    project_changed = Signal()
    loaded = Signal()  # another file; sent before project_changed
    analysis_changed = Signal(int)
    active_changed = Signal()
    busy_changed = Signal()
    selection_changed = Signal()
    rows_changed = Signal()
    lit_changed = Signal()
    marks_changed = Signal()
    theme_changed = Signal()
    messages_changed = Signal()
    status_changed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.queue = Queue(self)
        self.growers: list[Grower] = []
        self.active = 0
        self.selected: NodePath = ()
        self.shown_rows: RowSet | None = None
        self.lit: int | None = None
        self.marks: dict[int, set[int]] = {}
        self.messages: dict[str, Sequence[Message]] = {}
        self.news: set[str] = set()  # the topics with something new since the last change
        self._seen: Project | None = None
        self._rows_follow_node = False
        self._lit_row: int | None = None
        self.waiting: list[Callable[[], object]] = []  # saves and exports, for the final tree
        self._all_growers: list[Grower] = []
        self._colours: dict[str, str] = {}
        self._coloured_target = ""
        self.document.subscribe(self._follow_document)

    @property
    def project(self) -> Any:
        """The open `Project`; None on the start page."""
        return self.document.project

    @property
    def recipe(self) -> Recipe:
        return self.project.recipes[self.active] if self.project else Recipe()

    @property
    def analyses(self) -> list[Analysis | None]:
        return [grower.analysis for grower in self.growers]

    @property
    def analysis(self) -> Analysis | None:
        return self.growers[self.active].analysis if self.growers else None

    @property
    def busy(self) -> bool:
        """Whether a tree is yet to catch up with the project."""
        return any(grower.busy for grower in self.growers)

    @property
    def node(self) -> int:
        """The selected node's number, or that of its nearest ancestor that is still there."""
        node = 0
        if self.analysis:
            for branch in self.selected:
                children = self.analysis.tree.children(node)
                if branch >= len(children):
                    break
                node = children[branch]
        return node

    def class_colours(self) -> list[str]:
        classes = self.analysis.model.classes if self.analysis else ()
        return class_colours(classes, self._colours | dict(self.project.colours if classes else {}))

    # Changing the project

    def caught_up(self) -> Project:
        """The project once the edits under way are in it. Every change must start from this."""
        self.document.runner.wait()
        return self.project

    def apply(self, project: Project, label: str) -> None:
        self.document.apply(project, label)

    def change_recipe(self, label: str, **changes: Any) -> None:
        """Change the active tree's settings, and any others that would then conflict."""
        project = self.caught_up()
        target = self.recipe.target or (self.analysis.model.target if self.analysis else None)
        try:
            recipes, remark = reconciled(project, self.active, changes, target)
        except UserError as error:
            self.fail(error)
            return
        if recipes != project.recipes:
            self.apply(replace(project, recipes=recipes), label)
            self.post("settings", [Message(remark)] if remark else [])

    def set_active(self, index: int) -> None:
        if index != self.active:
            self.active, self.lit = index, None
            self._follow_tree()
            self.active_changed.emit()
            self.selection_changed.emit()

    # What is picked out

    def select(self, path: NodePath) -> None:
        self.selected = tuple(path)
        self._rows_follow_node = True
        self.selection_changed.emit()
        self._show_node_rows()

    def show_rows(self, rows: NDArray[np.integer] | None, label: str = "") -> None:
        self._rows_follow_node = False
        self._set_rows(None if rows is None else RowSet(label, rows))

    def light(self, node: int | None) -> None:
        self._lit_row = None
        # A panel may still be showing the nodes of the tree before this one.
        exists = self.analysis and node is not None and node < len(self.analysis.tree)
        self._set_lit(node if exists else None)

    def light_row(self, row: int | None) -> None:
        self._lit_row = row
        leaves = self.analysis.leaf_of_row if self.analysis else ()
        self._set_lit(int(leaves[row]) if row is not None and 0 <= row < len(leaves) else None)

    def mark(self, index: int, nodes: Sequence[int] | set[int]) -> None:
        if set(nodes) != self.marks.get(index, set()):
            self.marks[index] = set(nodes)
            self.marks_changed.emit()

    # Speaking to the user

    def post(self, topic: str, messages: Sequence[Message]) -> None:
        before = self.messages.get(topic, ())
        if [message.text for message in messages] != [message.text for message in before]:
            self.news.add(topic)
        if messages or before:
            self.messages[topic] = list(messages)
            self.messages_changed.emit()

    def status(self, text: str) -> None:
        self.status_changed.emit(text)

    def fail(self, error: Exception | str) -> None:
        if isinstance(error, Cancelled):
            self.status("Cancelled.")
        elif isinstance(error, UserError | OSError | str):
            self.post(ERROR, [Message(str(error))])
        else:
            sys.excepthook(type(error), error, error.__traceback__)

    # Work

    def when_settled(self, callback: Callable[[], object]) -> None:
        """Call back once every tree is final. One that cannot be grown is then None."""
        self.waiting.append(callback)
        self.resume()
        self._release_waiting()

    def run(
        self,
        label: str,
        job: Job,
        done: Done = lambda value: None,
        failed: Failed | None = None,
        must_finish: bool = True,
    ) -> None:
        """Queue a save, load or export. Closing the window waits for it if it `must_finish`."""
        self.queue.submit(Ticket(label, must_finish=must_finish), job, done, failed or self.fail)

    def cancel(self) -> None:
        """Stop the work that the status bar shows."""
        if self.queue.busy:
            self.queue.cancel()
            return
        if self.waiting:
            self.waiting.clear()
            self.status("Cancelled. Nothing was saved or exported.")
        for grower in self.growers:
            grower.stop()

    def resume(self) -> None:
        for grower in self.growers:
            grower.resume()

    # One direction: document, then growers, then panes

    def _follow_document(self) -> None:
        before, project = self._seen, self.project
        if project is before:
            return
        self._seen, self.news = project, set()
        another = self.document.undo_label is None and self.document.redo_label is None
        active = self.active
        self._keep_growers(0 if another else len(project.recipes))
        self._keep_growers(len(project.recipes))
        self.active = 0 if another else min(active, len(project.recipes) - 1)
        if another or active != self.active:
            self.lit = None
        # Started first, so that the trees grow while the panes catch up.
        for grower, recipe in zip(self.growers, project.recipes, strict=True):
            grower.request(project.table, recipe)
        if before is None or another:
            self._start_afresh()
        elif self.document.moved and self.shown_rows:
            rows = self.document.moved.new_rows(self.shown_rows.rows)
            self._set_rows(RowSet(self.shown_rows.label, rows[rows >= 0]))
        self.post(ERROR, [])
        self.post("settings", [])
        self.project_changed.emit()
        if active != self.active:
            self._follow_tree()
            self.active_changed.emit()
        if another:
            for index in range(len(self.growers)):
                self.analysis_changed.emit(index)
        self.busy_changed.emit()
        self.growers[0].give_way()

    def _start_afresh(self) -> None:
        self.selected, self.marks, self.messages, self._colours = (), {}, {}, {}
        self.waiting.clear()
        self.loaded.emit()
        self.show_rows(None)
        self.light(None)
        self.messages_changed.emit()

    def _keep_growers(self, count: int) -> None:
        for index in range(count, len(self.growers)):
            self.growers[index].clear()
            self.marks.pop(index, None)
        for index in range(len(self._all_growers), count):
            grower = Grower(self)
            grower.changed.connect(partial(self._accept, index))
            grower.ended.connect(self._work_ended)
            self._all_growers.append(grower)
        self.growers = self._all_growers[:count]

    def _accept(self, index: int) -> None:
        # Node numbers last for one tree only, so the old ones go before any pane looks.
        self.marks.pop(index, None)
        if index == self.active:
            self.lit = None
            self._remember_colours()
        self.analysis_changed.emit(index)
        if index == self.active:
            self._follow_tree()

    def _remember_colours(self) -> None:
        """A class keeps its colour when other classes come and go."""
        if self.analysis:
            model = self.analysis.model
            known = self._colours if model.target == self._coloured_target else {}
            colours = class_colours(model.classes, known)
            self._colours = dict(zip(model.classes, colours, strict=True))
            self._coloured_target = model.target

    def _work_ended(self) -> None:
        self.busy_changed.emit()
        self._release_waiting()

    def _release_waiting(self) -> None:
        while self.waiting and not self.busy:
            self.waiting.pop(0)()

    def _follow_tree(self) -> None:
        notices = self.analysis.notices if self.analysis else ()
        self.post("tree", [self._message(notice) for notice in notices])
        if self._rows_follow_node:
            self._show_node_rows()
        if self._lit_row is not None:
            self.light_row(self._lit_row)

    def _message(self, notice: Notice) -> Message:
        def follow() -> None:
            self.change_recipe(notice.link, **notice.changes)

        return Message(notice.text, notice.link, follow if notice.link else None)

    def _show_node_rows(self) -> None:
        analysis, node = self.analysis, self.node
        if analysis is None or node == 0:
            self._set_rows(None)
        elif analysis.table.row_count == self.project.table.row_count:
            label = " and ".join(analysis.model.rule_words(node))
            self._set_rows(RowSet(label, analysis.rows_of(node)))

    def _set_rows(self, rows: RowSet | None) -> None:
        old = self.shown_rows
        same = old and rows and old.label == rows.label and np.array_equal(old.rows, rows.rows)
        if not same and rows is not old:
            self.shown_rows = rows
            self.rows_changed.emit()

    def _set_lit(self, node: int | None) -> None:
        if node != self.lit:
            self.lit = node
            self.lit_changed.emit()
