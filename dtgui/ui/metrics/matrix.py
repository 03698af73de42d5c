"""The confusion matrix: actual classes down, predicted classes across."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from dtgui.analysis.metrics import FIGURES, ClassScores
from dtgui.draw.theme import blend, current, font
from dtgui.feedback import plural
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Side, positive_code
from dtgui.ui.metrics.table import Cell, FigureTable, Index
from dtgui.ui.style import label
from dtgui.ui.worker import Latest

_WIDEST_HEADER = 135
_SHORT_NAME = 44


class ConfusionMatrix(FigureTable):
    corner = "Actual \\ Predicted"
    side: Side
    scores: ClassScores
    positive: int

    def __init__(self, controller: Controller) -> None:
        super().__init__("Confusion matrix", widest_header=_WIDEST_HEADER)
        self._widest_name = 0
        self._controller = controller
        self._worker = Latest(self)
        self.setItemDelegate(TileDelegate(self))
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setStyleSheet(
            "QHeaderView::section { border: none; padding: 1px 2px; color: palette(text); }"
        )
        self.verticalHeader().setMinimumWidth(48)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        corner = label("Actual", "muted")
        corner.setParent(self)
        corner.setFont(font(12))
        corner.move(2, 1)
        self.clicked.connect(self._show_rows)

    def show_side(self, side: Side) -> None:
        assert isinstance(side.scores, ClassScores)
        self.side, self.scores, self.positive = side, side.scores, positive_code(side.analysis)
        names = [Cell(name) for name in side.analysis.model.classes]
        measure = self.fontMetrics().horizontalAdvance
        self.narrowest = measure(f"{self.scores.confusion.max():,}") + 14
        self._widest_name = max(measure(name.text) for name in names) + 6
        self.narrowest = max(self.narrowest, self._widest_name * (self._widest_name <= _SHORT_NAME))
        self.show_cells(names, names, self._cell)
        self.fit()

    def outcome(self, actual: int, predicted: int) -> str:
        """Whether these rows are "tp", "fp", "fn" or "tn" for the positive class."""
        is_positive, called_positive = actual == self.positive, predicted == self.positive
        return ("t" if is_positive == called_positive else "f") + ("p" if called_positive else "n")

    def fit(self) -> None:
        count = max(len(self.figures.columns), 1)
        room = (self.width() - _WIDEST_HEADER) // count
        numbered = count > 2 and self._widest_name > max(room, self.narrowest)
        if numbered != self.figures.numbered:
            self.figures.beginResetModel()
            self.figures.numbered = numbered
            self.figures.endResetModel()
        super().fit()
        share = self.viewport().height() // count
        self.verticalHeader().setDefaultSectionSize(min(max(share, 15), 64))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if event.key() in keys and self.currentIndex().isValid():
            self._show_rows(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _words(self, actual: int, predicted: int) -> str:
        classes = self.side.analysis.model.classes
        unseen = " when unseen" if self.side.unseen else ""
        return f"“{classes[actual]}” predicted as “{classes[predicted]}”{unseen}"

    def _cell(self, actual: int, predicted: int) -> Cell:
        count = int(self.scores.confusion[actual, predicted])
        outcome = FIGURES[self.outcome(actual, predicted)][0].lower()
        positive = self.side.analysis.model.classes[self.positive]
        return Cell(
            f"{count:,}",
            f"{plural(count, 'row')} of {self._words(actual, predicted)}: {outcome} for"
            f" “{positive}”.\nClick to see them in the grid.",
        )

    def _show_rows(self, index: QModelIndex) -> None:
        actual, predicted = index.row(), index.column()
        controller, scores, analysis = self._controller, self.scores, self.side.analysis
        if self.side.unseen and analysis.recipe.test_table is not None:
            controller.status("Those rows are in the test file. Choose “These rows” to see yours.")
            return
        words = self._words(actual, predicted)

        def show(rows: NDArray[np.integer]) -> None:
            if analysis.table is controller.project.table:
                controller.show_rows(rows, words)

        self._worker.submit(
            lambda _: np.sort(
                scores.rows[(scores.actual == actual) & (scores.predicted == predicted)]
            ),
            show,
        )


class TileDelegate(QStyledItemDelegate):
    """Green where right and red where wrong, deeper for a larger share of the actual class."""

    def __init__(self, matrix: ConfusionMatrix) -> None:
        super().__init__(matrix)
        self._matrix = matrix

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, matrix = current(), self._matrix
        actual, predicted = index.row(), index.column()
        counts = matrix.scores.confusion[actual]
        count, hue = int(counts[predicted]), theme.good if actual == predicted else theme.bad
        depth = round(0.08 + 0.24 * count / counts.sum(), 2) if count else 0
        tile = QRectF(option.rect).adjusted(1, 1, -1, -1)
        picked = option.state & QStyle.StateFlag.State_HasFocus
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.accent), 1.5) if picked else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(blend(theme.panel, hue, depth) if count else theme.window))
        painter.drawRoundedRect(tile, 4, 4)
        roomy = tile.width() > 70 and tile.height() > 24
        painter.setFont(font(14 if roomy else 11, bold=count > 0))
        painter.setPen(QColor(theme.text if count else theme.muted))
        painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, f"{count:,}")
        if len(counts) == 2 and tile.width() > 50:
            painter.setFont(font(10))
            painter.setPen(QColor(theme.muted))
            corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
            outcome = matrix.outcome(actual, predicted).upper()
            painter.drawText(tile.adjusted(4, 2, 0, 0), corner, outcome)
        painter.restore()
