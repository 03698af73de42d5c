"""Moving the cut of a number column, by dragging it or by typing it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from dtgui.analysis.explain import steering
from dtgui.analysis.explain.candidates import Candidate
from dtgui.analysis.explain.reasons import format_score
from dtgui.analysis.explain.spread import NumberSpread
from dtgui.analysis.split import Split
from dtgui.data.column import spell
from dtgui.feedback import plural
from dtgui.ui.explain.cut_chart import CutChart
from dtgui.ui.explain.steer import Steer
from dtgui.ui.style import ElidedLabel, button, label, tooltip
from dtgui.ui.tabs.layouts import across, down


class CutEditor(QWidget):
    def __init__(self, steer: Steer) -> None:
        super().__init__()
        self._steer = steer
        self._split: Split
        self._spread: NumberSpread
        self._cuts: list[float] = []
        self.field = QLineEdit()
        self.field.setAccessibleName("Cut")
        self.field.setStyleSheet("padding: 1px 5px")
        self.field.setToolTip(
            tooltip("Type a cut and press Enter. Up and Down try its neighbours.")
        )
        self.field.returnPressed.connect(self._apply)
        for key, step in ((Qt.Key.Key_Up, 1), (Qt.Key.Key_Down, -1)):
            keys = QShortcut(key, self.field, context=Qt.ShortcutContext.WidgetShortcut)
            keys.activated.connect(partial(self._nudge, step))
        self.hint = ElidedLabel(role="muted")
        self.blanks = button("", "link")
        self.blanks.clicked.connect(self._move_blanks)
        self.chart = CutChart()
        self.chart.dragged.connect(self._preview)
        self.chart.dropped.connect(self._apply)
        top = across(label("Cut", "muted"), self.field, (self.hint, 1), self.blanks)
        self.setLayout(down(top, (self.chart, 1)))

    def display(
        self,
        candidate: Candidate,
        spread: NumberSpread,
        colours: list[str],
        target: str,
        score: str,
    ) -> None:
        split = candidate.split
        # The validated tree may arrive in the middle of a drag or of typing.
        editing = self.chart.is_held or (self.field.hasFocus() and self.field.isModified())
        if editing and split == self._split:
            return
        self._split, self._spread, self._cuts = split, spread, list(split.thresholds)
        self.chart.draw(spread, split, colours, target, score)
        self._spell_cuts()
        self.hint.set_text("or drag it" if self._cuts else "blank or not")
        self.blanks.setVisible(bool(spread.blanks and self._cuts))
        sides = ("left", "right") if split.branch_count == 2 else ()
        side = sides[split.otherwise] if sides else f"to {split.otherwise + 1}"
        self.blanks.setText(f"blanks {side}")
        blanks = plural(spread.blanks, "row")
        self.blanks.setToolTip(
            tooltip(f"Blank in {blanks} here. Click to send them down the next branch.")
        )

    def _spell_cuts(self) -> None:
        text = "; ".join(spell(self._split.input.kind, cut) for cut in self._cuts)
        self.field.setText(text)
        self.field.setCursorPosition(0)
        self.field.setFixedWidth(
            int(np.clip(self.fontMetrics().horizontalAdvance(text) + 18, 64, 150))
        )

    def _preview(self, which: int, position: int) -> None:
        self._cuts[which] = float(self._spread.cuts[position])
        self.chart.move_cut(which, self._cuts[which])
        self._spell_cuts()
        self.field.setModified(True)
        self.hint.set_text(
            format_score(self._spread.scores[position]) if len(self._cuts) == 1 else ""
        )

    def _nudge(self, step: int) -> None:
        if len(self._cuts) == 1 and len(self._spread.cuts):
            position = self._spread.nearest(self._cuts[0]) + step
            self._preview(0, int(np.clip(position, 0, len(self._spread.cuts) - 1)))

    def _apply(self) -> None:
        split, text = self._split, self.field.text()
        self.field.setModified(False)
        self._steer.do(
            f"Cut {split.input.name} at {text}",
            lambda analysis, node: steering.cut_at(
                analysis, node, split, steering.typed_cuts(analysis, split, text)
            ),
        )

    def _move_blanks(self) -> None:
        split = self._split
        branch = (split.otherwise + 1) % (len(split.thresholds) + 1)
        self._steer.do(
            "Move the blanks",
            lambda analysis, node: steering.cut_at(analysis, node, split, split.thresholds, branch),
        )
