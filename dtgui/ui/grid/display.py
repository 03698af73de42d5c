"""How the grid looks: its cells, their widths, and the columns held in view at the right."""

import re
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from PySide6.QtCore import QItemSelection, QPoint, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QTableView

from dtgui.data.column import Column
from dtgui.ui.controller import Changed
from dtgui.ui.grid.areas import Area, Selection
from dtgui.ui.grid.model import GridModel, Index
from dtgui.ui.grid.painting import (
    DOT_ROOM,
    PADDING,
    ROW_HEIGHT,
    Ink,
    Strips,
    one_line,
    paint_cursor,
)

NARROWEST, WIDEST, BLANK_WIDTH = 52, 190, 64
_LONG_DECIMALS = re.compile(r"(?<=\.\d{5})\d+")  # rounded away unless the column is widened
MEASURED_ROWS = 24
LEAST_FREE = 0.45  # the share of the width that held columns must leave
NEW_SHEET_HINT = "Type the names, then the rows: Tab between cells, Enter after each row. Or paste."
Hint = QAbstractItemView.ScrollHint


class GridDisplay(QTableView):
    def __init__(self, cells: GridModel) -> None:
        super().__init__()
        self.cells = cells
        self.ink = Ink()
        self._strips = Strips(self.cells, self.ink)
        self.setModel(cells)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setShowGrid(False)
        self._style_corner()
        self._widths: dict[str, int] = {}  # by name, as the user dragged them
        self._fitted: set[int] = set()
        self._measured: WeakKeyDictionary[Column, int] = WeakKeyDictionary()
        self._fitting = False
        cells.controller.watch(Changed.THEME, self._restyle)
        cells.opened.connect(self._forget_widths)
        cells.changed.connect(self._refit)

    def areas(self) -> tuple[Area, ...]:
        parts = self.selectionModel().selection()
        return tuple(
            Area(range(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1))
            for part in map(parts.at, range(parts.count()))
        )

    def selection(self) -> Selection:
        return Selection(self.areas(), self.cells.table, self.cells.order)

    def whole_lines_selected(self) -> bool:
        return all(len(area.columns) >= self.cells.width for area in self.areas())

    def whole_columns_selected(self) -> bool:
        return all(len(area.lines) >= len(self.cells.order) for area in self.areas())

    def redraw(self) -> None:
        for widget in (self, self.horizontalHeader(), self.verticalHeader()):
            widget.viewport().update()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Qt's own lists every cell for screen readers, which takes seconds.
        self.redraw()

    def _restyle(self) -> None:
        self.ink = Ink()
        self._strips = Strips(self.cells, self.ink)
        self._style_corner()
        self.redraw()

    def _style_corner(self) -> None:
        band, edge = self.ink.band.name(), self.ink.border.name()
        self.findChildren(QAbstractButton)[0].setStyleSheet(
            f"QTableCornerButton::section {{ background: {band}; border-bottom: 1px solid {edge} }}"
        )

    # Widths. Columns are measured as they come into view, since there may be thousands.

    def remember_width(self, position: int, _: int, width: int) -> None:
        if not self._fitting:
            self._widths[self.cells.name(position)] = width

    def fit_column(self, position: int) -> None:
        lines = self._visible_lines()
        rows = self.cells.order.between(lines.start, lines.stop)
        texts = (self.cells.text(row, position) for row in rows)
        self.setColumnWidth(
            position, self._width_for(position, min(4 * WIDEST, self._widest(texts)))
        )

    def _forget_widths(self) -> None:
        self._widths.clear()
        self._refit()

    def _refit(self) -> None:
        self._fitted.clear()
        self._fit_visible()
        self.redraw()

    def _fit_visible(self) -> None:
        if self._fitting or not self.cells.width:
            return
        self._fitting = True
        self._fit(self.cells.width)
        self._fit(self.cells.table.positions.get(self.cells.predictions.target or "", 0))
        position = max(0, self.columnAt(0))
        while position < self.cells.width:
            if self.columnViewportPosition(position) > self.viewport().width():
                break
            self._fit(position)
            position += 1
        self._fitting = False

    def _fit(self, position: int) -> None:
        if position in self._fitted:
            return
        self._fitted.add(position)
        chosen = self._widths.get(self.cells.name(position))
        self.setColumnWidth(position, chosen or self._width_for(position, self._usual(position)))

    def _usual(self, position: int) -> int:
        """The width of a column's cells, judged by rows from all over the table."""
        column = self.cells.column(position)
        if column is None:
            return min(WIDEST, self._widest(list(self.cells.predictions.colours)[:MEASURED_ROWS]))
        if column not in self._measured:
            texts = map(column.text, range(0, len(column), len(column) // MEASURED_ROWS + 1))
            width = self._widest(_LONG_DECIMALS.sub("", text) for text in texts)
            self._measured[column] = min(WIDEST, width or BLANK_WIDTH)
        return self._measured[column]

    def _widest(self, texts: Iterable[str]) -> int:
        return max((self.ink.metrics.horizontalAdvance(one_line(t)) for t in texts), default=0)

    def _width_for(self, position: int, content: int) -> int:
        name, predictions = self.cells.name(position), self.cells.predictions
        dots = DOT_ROOM if predictions.colours and name == predictions.target else 0
        title = min(WIDEST, QFontMetrics(self.ink.bold).horizontalAdvance(one_line(name)))
        return max(NARROWEST, max(content + dots, title) + 2 * PADDING + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_visible()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:
            self._fit_visible()
            self.updateEditorGeometries()
            self.redraw()

    # The target and Predicted stay in view, over other columns, until they are scrolled to.

    def held(self) -> dict[int, int]:
        """The left edge of each column that is held, by position, from right to left."""
        cells, room = self.cells, self.viewport().width()
        target = cells.table.positions.get(cells.predictions.target or "")
        edge, held = room, {}
        for position in (cells.width, target) if cells.controller.analysis else ():
            if position is None:
                break
            edge -= self.columnWidth(position)
            if self.columnViewportPosition(position) <= edge or edge < room * LEAST_FREE:
                break
            held[position] = edge
        return held

    def held_edge(self) -> int:
        return min(self.held().values(), default=self.viewport().width())

    def column_left(self, position: int) -> int:
        return self.held().get(position, self.columnViewportPosition(position))

    def column_under(self, x: int) -> int:
        return next((at for at, left in self.held().items() if x >= left), self.columnAt(x))

    def visualRect(self, index: Index) -> QRect:
        box = super().visualRect(index)
        if index.isValid():
            box.moveLeft(self.column_left(index.column()))
        return box

    def cell_under(self, point: QPoint) -> tuple[int, int]:
        """The nearest line and column, also for a point outside the cells."""
        line = (self.verticalOffset() + point.y()) // ROW_HEIGHT
        position = self.column_under(point.x())
        if position < 0:
            position = 0 if point.x() < 0 else self.cells.width
        return max(0, line), position

    def scrollTo(self, index: Index, hint: Hint = Hint.EnsureVisible) -> None:
        bar, position = self.horizontalScrollBar(), index.column()
        if position in self.held():
            # Any column in plain view serves to scroll up or down alone.
            before = bar.value()
            super().scrollTo(self.cells.index(index.row(), self.columnAt(0)), hint)
            bar.setValue(before)
            return
        for _ in range(2):  # The columns that the first pass uncovers change their widths.
            super().scrollTo(index, hint)
            self.updateGeometries()
        if index.isValid() and position not in self.held():
            left = self.columnViewportPosition(position)
            hidden = left + self.columnWidth(position) - self.held_edge()
            bar.setValue(bar.value() + max(0, min(left, hidden)))

    # Painting

    def _visible_lines(self) -> range:
        first = max(0, self.rowAt(0))
        count = self.viewport().height() // ROW_HEIGHT + 2
        return range(first, min(first + count, self.cells.rowCount()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.ink.panel)
            if self.cells.width:
                self._paint_columns(painter, self._visible_lines())
                self._paint_hint(painter, self._visible_lines())

    def _paint_columns(self, painter: QPainter, lines: range) -> None:
        ink, current, top = self.ink, self.currentIndex(), self.rowViewportPosition(lines.start)
        areas = self.areas() if self.selection().cells > 1 else ()
        held, edge = self.held(), self.held_edge()
        free = range(max(0, self.columnAt(0)), self.columnAt(edge - 1) + 1 or self.cells.width + 1)
        lefts = {position: self.columnViewportPosition(position) for position in free} | held
        self._strips.keep_only(lefts)
        for position, left in lefts.items():
            width = self.columnWidth(position)
            picture = self._strips.picture(position, lines, width, self.devicePixelRatio())
            painter.drawPixmap(left, top, picture)
            for area in areas:
                first, stop = max(area.lines.start, lines.start), min(area.lines.stop, lines.stop)
                if position in area.columns and first < stop:
                    y = self.rowViewportPosition(first)
                    painter.fillRect(left, y, width, (stop - first) * ROW_HEIGHT, ink.tint)
            if position == current.column() and current.row() in lines:
                cell = QRect(left, self.rowViewportPosition(current.row()), width, ROW_HEIGHT)
                paint_cursor(painter, ink.accent if self.hasFocus() else ink.bar, cell)
        if held:
            painter.fillRect(edge - 1, top, 1, len(lines) * ROW_HEIGHT, ink.border)

    def _paint_hint(self, painter: QPainter, lines: range) -> None:
        cells, hint = self.cells, ""
        if not cells.table.row_count:
            hint = NEW_SHEET_HINT
        elif not cells.spare and lines.stop == cells.rowCount():
            hint = "+ Add a row" if lines else "The filters hide every row."
        bottom = lines.stop * ROW_HEIGHT - self.verticalOffset()
        below = self.viewport().rect().adjusted(PADDING, bottom + 5, -PADDING, 0)
        painter.setPen(self.ink.muted)
        painter.setFont(self.ink.small)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, hint)
