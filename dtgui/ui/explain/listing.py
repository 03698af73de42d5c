"""The compact table that every list in these tabs is made of. It asks only for cells in sight."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPainterPath,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QSizePolicy,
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
MOST_WORDS = 100
MOST_LINES = 3
MOST_MEASURED = 40  # rows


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
        elif option.features & option.ViewItemFeature.Alternate:
            painter.fillRect(option.rect, QColor(theme.window))
        room = QRectF(option.rect).adjusted(PADDING, 0, -PADDING, 0)
        if cell.bar:
            _paint_bar(painter, room, cell.bar)
        else:
            painter.setFont(font(12, cell.bold))
            painter.setPen(QColor(cell.colour or theme.text))
            flags = self._cells.headings[index.column()].alignment | Qt.TextFlag.TextWordWrap
            painter.drawText(room, flags, _fitted(cell.text, painter.fontMetrics(), room))
        painter.restore()


def _fitted(text: str, metrics: QFontMetrics, room: QRectF) -> str:
    """As much of both ends of the text as the cell has room for, on one line or several."""
    words, width = text.split(), int(room.width())
    kept = min(len(words), MOST_WORDS)
    # Whole words go, since half of one number must not run into half of another.
    while kept > 1 and room.height() > ROW_HEIGHT:
        shown = words if kept == len(words) else [*words[: kept // 2], "…", *words[-kept // 2 :]]
        taken = metrics.boundingRect(room.toRect(), Qt.TextFlag.TextWordWrap, " ".join(shown))
        if taken.width() <= width and taken.height() <= room.height():
            return " ".join(shown)
        kept = kept * 9 // 10
    return metrics.elidedText(" ".join(words[:MOST_WORDS]), Qt.TextElideMode.ElideMiddle, width)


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
        # With the table's own selection, it would check every row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self._cells, self))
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

    def wrap_first_column(self) -> None:
        """Give each row the height that its text needs or, in a long list, one for all."""
        metrics, header = QFontMetrics(font(12)), self.verticalHeader()
        room = QRect(0, 0, self.columnWidth(0) - 2 * PADDING, 0)
        rows = range(0, self._cells.count, self._cells.count // MOST_MEASURED + 1)
        heights = []
        for row in rows:
            text = self._cells.cell(row, 0).text[:LONGEST_TOOLTIP]
            taken = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
            lines = min(max(round(taken / metrics.lineSpacing()), 1), MOST_LINES)
            heights.append(ROW_HEIGHT + (lines - 1) * metrics.lineSpacing())
        header.setDefaultSectionSize(max(heights, default=ROW_HEIGHT))
        if rows.step == 1:
            for row, height in enumerate(heights):
                header.resizeSection(row, height)

    def go_to(self, row: int, column: int = 0) -> None:
        index = self._cells.index(row, column)
        if index != self.currentIndex():
            # Said outright, or Qt would go by whichever modifier key is down.
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def chosen_rows(self) -> NDArray[np.intp]:
        chosen = np.zeros(self._cells.count, bool)
        blocks = self.selectionModel().selection()
        for block in map(blocks.at, range(blocks.count())):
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


class Note(QLabel):
    """A sentence under a listing. It takes the lines that it needs, up to a few."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True, indent=PADDING)
        self.setFont(font(12))
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_text(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tooltip(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setMinimumHeight(0)  # The height that a label asks for is never below its minimum.
        most = MOST_LINES * (self.fontMetrics().lineSpacing() + 2)
        self.setFixedHeight(min(max(self.heightForWidth(self.width()), 0), most))


def text_width(texts: Iterable[str], bold: bool = True) -> int:
    """The width of a column that shows all of these in full."""
    metrics = QFontMetrics(font(12, bold))
    return max(map(metrics.horizontalAdvance, texts), default=0) + 2 * PADDING + 2
