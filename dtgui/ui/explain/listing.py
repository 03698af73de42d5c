"""The compact table that every list in these tabs is made of. It asks only for cells in sight."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPainterPath
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from dtgui.draw.theme import current, font
from dtgui.ui.style import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
ROW_HEIGHT = 22
PADDING = 6
LONGEST_TOOLTIP = 1000


@dataclass(frozen=True)
class Cell:
    text: str = ""
    tip: str = ""
    bold: bool = False
    colour: str = ""
    bar: Sequence[tuple[float, str]] = ()  # each stripe's share of the cell's width, and its colour


@dataclass(frozen=True)
class Heading:
    title: str
    width: int = 0  # 0 shares the room that is left
    right: bool = False
    tip: str = ""

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.right else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.headings: Sequence[Heading] = ()
        self.count = 0
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cell = self.cell(index.row(), index.column())
        if role == Role.DisplayRole:
            return cell.text
        return tooltip((cell.tip or cell.text)[:LONGEST_TOOLTIP])

    def headerData(self, section: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if way != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        heading = self.headings[section]
        if role == Role.TextAlignmentRole:
            return heading.alignment
        if role == Role.ToolTipRole:
            return tooltip(heading.tip or heading.title)
        return heading.title if role == Role.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, cell = current(), self._cells.cell(index.row(), index.column())
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.accent_soft))
        room = QRectF(option.rect).adjusted(PADDING, 0, -PADDING, 0)
        if cell.bar:
            _paint_bar(painter, room, cell.bar)
        else:
            painter.setFont(font(12, cell.bold))
            painter.setPen(QColor(cell.colour or theme.text))
            line = " ".join(cell.text[:LONGEST_TOOLTIP].split())
            line = painter.fontMetrics().elidedText(
                line, Qt.TextElideMode.ElideMiddle, int(room.width())
            )
            painter.drawText(room, self._cells.headings[index.column()].alignment, line)
        painter.restore()


def _paint_bar(painter: QPainter, room: QRectF, stripes: Sequence[tuple[float, str]]) -> None:
    total = sum(share for share, _ in stripes)
    bar = QRectF(room.left(), room.center().y() - 4, max(total * room.width(), 2), 8)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # Each stripe runs to the end of the bar and the next covers its tail, which leaves no seams.
    start = 0.0
    outline = QPainterPath()
    outline.addRoundedRect(bar, 2.5, 2.5)
    for share, colour in stripes:
        painter.setClipRect(room.adjusted(start * bar.width(), 0, 0, 0))
        painter.fillPath(outline, QColor(colour))
        start += share / total if total else 0


class Listing(QTableView):
    """Its signals come from the user's mouse and keys only."""

    picked = Signal(int, int)  # row, column
    confirmed = Signal(int)  # Enter or a double click on this row
    entered_row = Signal(int)  # Enter alone
    copy_asked = Signal()

    def __init__(self, name: str, many: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setItemDelegate(_Painter(self._cells))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(120, 2 * ROW_HEIGHT)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        modes = self.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setFont(font(11))
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.clicked.connect(lambda index: self.picked.emit(index.row(), index.column()))
        self.entered_row.connect(self.confirmed)
        self.doubleClicked.connect(lambda index: self.confirmed.emit(index.row()))

    def fill(
        self, headings: Sequence[Heading], count: int, cell: Callable[[int, int], Cell]
    ) -> None:
        cells, header = self._cells, self.horizontalHeader()
        cells.beginResetModel()
        cells.headings, cells.count, cells.cell = headings, count, cell
        cells.endResetModel()
        modes = QHeaderView.ResizeMode
        for section, heading in enumerate(headings):
            header.setSectionResizeMode(section, modes.Fixed if heading.width else modes.Stretch)
            if heading.width:
                header.resizeSection(section, heading.width)

    def go_to(self, row: int, column: int = 0) -> None:
        index = self._cells.index(row, column)
        if index != self.currentIndex():
            self.setCurrentIndex(index)

    def chosen_rows(self) -> NDArray[np.intp]:
        chosen = np.zeros(self._cells.count, bool)
        for block in self.selectionModel().selection():
            chosen[block.top() : block.bottom() + 1] = True
        return np.flatnonzero(chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_asked.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and before.isValid():
            self.entered_row.emit(before.row())
        elif (
            event.text().strip()
            and event.text().isprintable()
            and not event.matches(QKeySequence.StandardKey.SelectAll)
        ):
            event.ignore()  # Qt would search for the letter, asking for every cell in turn.
        else:
            super().keyPressEvent(event)
            if (now := self.currentIndex()) != before:
                self.picked.emit(now.row(), now.column())


def text_width(texts: Iterable[str]) -> int:
    """The width of a column that shows all of these in full."""
    metrics = QFontMetrics(font(12, bold=True))
    return max(map(metrics.horizontalAdvance, texts), default=0) + 2 * PADDING + 2
