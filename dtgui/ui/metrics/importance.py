"""How much each column does for the tree."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QVBoxLayout

from dtgui.draw.theme import current
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, formula, percent
from dtgui.ui.metrics.table import Cell, FigureTable, Index

_ROOM_FOR_TEXT = 58


class ImportancePanel(ScoresPanel):
    def __init__(self, controller: Controller, basis: Basis) -> None:
        super().__init__(controller, basis)
        self.table = FigureTable("Column importance", narrowest=100, widest_header=150)
        self._bars = BarDelegate(self.table)
        self.table.setItemDelegate(self._bars)
        self.table.verticalHeader().setStyleSheet("::section { color: palette(text); }")
        layout = QVBoxLayout(self.body)
        layout.setContentsMargins(6, 2, 6, 4)
        layout.addWidget(self.table)

    def refresh(self) -> None:
        sides = self.basis.sides()
        by_side = [dict(side.analysis.importance) for side in sides]
        totals = {name: sum(s.get(name, 0) for s in by_side) for each in by_side for name in each}
        if not any(totals.values()):
            self.show_empty("The tree asks about no column.")
            return
        names = sorted(totals, key=totals.__getitem__, reverse=True)
        shares = [[each.get(name, 0.0) for each in by_side] for name in names]
        self._bars.shares, self._bars.largest = shares, max(map(max, shares))
        tip = formula("importance")
        self.table.show_cells(
            [Cell(name) for name in names],
            [Cell(side.name or "Share of the tree's gain", tip) for side in sides],
            lambda row, column: Cell(percent(shares[row][column]), tip),
        )


class BarDelegate(QStyledItemDelegate):
    shares: list[list[float]]
    largest: float

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        length = self.shares[index.row()][index.column()] / self.largest
        width = length * (option.rect.width() - _ROOM_FOR_TEXT)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(current().accent))
        bar = QRectF(option.rect.left() + 6, option.rect.center().y() - 3, width, 8)
        painter.drawRoundedRect(bar, 3, 3)
        painter.restore()
