"""Try a case: the tree asks one question at a time, and lights the path that the answers take."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from dtgui.analysis.explain.cases import Answer, walk
from dtgui.analysis.model import Model
from dtgui.analysis.split import Split
from dtgui.draw.theme import current, font
from dtgui.feedback import plural
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.widgets.cells import RIGHT, Cell, Heading
from dtgui.ui.widgets.controls import ElidedLabel, button, label
from dtgui.ui.widgets.layouts import across, down
from dtgui.ui.widgets.listing import Listing
from dtgui.ui.widgets.panel import Panel

UNKNOWN = "Don’t know"


class CasePanel(Panel):
    """Answers are kept as words, so they outlast a re-grow as far as the questions do."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Once there is a tree, it can ask you about a case here.")
        self._answers: list[Answer] = []
        self._node = 0
        self._model: Model | None = None
        self.step = ElidedLabel(role="muted")
        self.headline = ElidedLabel()
        self.headline.setFont(font(19, bold=True))
        self.choices = Listing("Answers")
        self.choices.horizontalHeader().hide()
        self.choices.clicked.connect(lambda index: self._answer(index.row()))
        self.choices.entered_row.connect(self._answer)
        self.outcome = label()
        self.outcome.setWordWrap(True)
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.outcome.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.trail = Listing("Answers so far")
        self.trail.setSelectionMode(Listing.SelectionMode.NoSelection)
        self.trail.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.back, self.again = button("Back"), button("Start again")
        self.back.clicked.connect(lambda: self._keep(len(self._answers) - 1))
        self.again.clicked.connect(lambda: self._keep(0))
        self.rows = button("", "link")
        self.rows.clicked.connect(self._show_rows)
        buttons = across(self.back, self.again, None)
        asking = down(self.step, self.headline, (self.choices, 1), (self.outcome, 1), buttons)
        asked = down((self.trail, 1), across(None, self.rows))
        self.body.setLayout(across((asking, 3), (asked, 2), gap=14, margins=(14, 6, 8, 6)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        controller.watch(Changed.FILE, self._answers.clear)

    @property
    def _question(self) -> Split | None:
        return self._model.split(self._node) if self._model else None

    def start(self) -> None:
        self._keep(0)

    def refresh(self) -> None:
        assert self.controller.analysis
        model = self._model = self.controller.analysis.model
        self._node, used = walk(model, self._answers)
        del self._answers[used:]
        node, split, answers = self._node, model.split(self._node), list(self._answers)
        self.outcome.setVisible(split is None)
        if split is None:
            self.step.set_text(f"The tree’s answer for {model.target}")
            self.headline.set_text(model.answer(node))
            self.outcome.setText(model.figures.explanation(node))
            if self.choices.hasFocus():
                self.setFocus()
        else:
            self.step.set_text(f"Question {len(answers) + 1}")
            self.headline.set_text(f"{split.input.name}?")
            self.choices.fill(
                [Heading("", 26, align=RIGHT), Heading("")], split.branch_count + 1, self._choice
            )
            self.choices.go_to(0)
        self.choices.setVisible(split is not None)
        if split is not None and self.hasFocus():
            self.choices.setFocus()
        self.trail.fill(
            [Heading("Asked"), Heading("Answer")],
            len(answers),
            lambda row, column: Cell(
                (answers[row].label or UNKNOWN) if column else answers[row].column
            ),
        )
        self.trail.scrollToBottom()
        for each in (self.back, self.again):
            each.setEnabled(bool(answers))
        self.rows.setText(f"Show the {plural(int(model.tree.rows[node]), 'row')} like this")
        self.rows.setVisible(node > 0)
        self.controller.light(node)

    def _choice(self, row: int, column: int) -> Cell:
        split = self._question
        if split is None:
            return Cell()
        unknown = row >= split.branch_count
        if column == 0:
            return Cell("?" if unknown else str(row + 1), colour=current().muted)
        if unknown:
            return Cell(UNKNOWN, f"Goes where a blank would: {split.words(split.otherwise, 6)}.")
        return Cell(split.label(row), split.label(row, None))

    def _answer(self, row: int) -> None:
        split = self._question
        if split is not None and row <= split.branch_count:
            self._answers.append(Answer.of(split, row if row < split.branch_count else None))
            self._carry_on()

    def _keep(self, count: int) -> None:
        del self._answers[max(count, 0) :]
        self._carry_on()

    def _carry_on(self) -> None:
        if self.controller.analysis:
            self.setFocus()
            self.refresh()

    def _show_rows(self) -> None:
        if self._model:
            self.controller.select(self._model.tree.path(self._node))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        split = self._question
        if event.key() == Qt.Key.Key_Backspace:
            self.back.click()
        elif split and event.text() == "?":
            self._answer(split.branch_count)
        elif split and event.text() in map(str, range(1, min(split.branch_count, 9) + 1)):
            self._answer(int(event.text()) - 1)
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.invalidate()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.controller.lit == self._node:
            self.controller.light(None)
