"""How the grid looks: its cells, their widths, and the columns held in view at the right."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QItemSelection, QPoint, QRect
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QTableView

from dtgui.ui.grid.areas import Area, Selection
from dtgui.ui.grid.model import GridModel, Index
from dtgui.ui.grid.painting import (
    DOT_ROOM,
    LEFT,
    PADDING,
    ROW_HEIGHT,
    Ink,
    one_line,
    paint_column,
    paint_cursor,
)

NARROWEST, WIDEST, BLANK_WIDTH = 52, 190, 64
_LONG_DECIMALS = re.compile(r"(?<=\.\d{5})\d+")  # rounded away unless the column is widened
MEASURED_ROWS = 24
LEAST_FREE = 0.55  # the share of the width that held columns must leave
Hint = QAbstractItemView.ScrollHint


class Sheet(QTableView):
    def __init__(self, cells: GridModel) -> None:
        super().__init__()
        self.cells = cells
        self.ink = Ink()
        self.setModel(cells)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setShowGrid(False)
        self._style_corner()
        self._widths: dict[str, int] = {}  # by name, as the user dragged them
        self._fitted: set[int] = set()
        self._fitting = False
        cells.controller.theme_changed.connect(self._restyle)
        cells.controller.loaded.connect(self._forget_widths)
        cells.changed.connect(self._refit)

    def areas(self) -> tuple[Area, ...]:
        return tuple(
            Area(range(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1))
            for part in self.selectionModel().selection()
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
        self.setColumnWidth(position, self._measured(position, rows, 4 * WIDEST))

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
        count = self.cells.table.row_count
        rows = range(0, count, count // MEASURED_ROWS + 1)
        chosen = self._widths.get(self.cells.name(position))
        self.setColumnWidth(position, chosen or self._measured(position, rows, WIDEST))

    def _measured(self, position: int, rows: Iterable[int], widest: int) -> int:
        """Wide enough for the name, and for these rows as far as `widest` allows."""
        cells, column = self.cells, self.cells.column(position)
        classes = list(cells.predictions.colours)[:MEASURED_ROWS]
        texts = classes if column is None else [one_line(cells.text(r, position)) for r in rows]
        if column is not None and column.kind == "number" and widest == WIDEST:
            texts = [_LONG_DECIMALS.sub("", text) for text in texts]
        content = max(map(self.ink.metrics.horizontalAdvance, texts), default=0)
        if column is not None and not content:
            content = BLANK_WIDTH
        dots = DOT_ROOM if classes and cells.name(position) == cells.predictions.target else 0
        name = QFontMetrics(self.ink.bold).horizontalAdvance(cells.name(position)[:100])
        return max(NARROWEST, max(min(content, widest) + dots, min(name, WIDEST)) + 2 * PADDING + 1)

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
        line = self._visible_lines().start + point.y() // ROW_HEIGHT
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
        count = self.viewport().height() // ROW_HEIGHT + 1
        return range(first, min(first + count, self.cells.rowCount()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.ink.panel)
            if self.cells.width:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint(painter, event.rect())

    def _paint(self, painter: QPainter, exposed: QRect) -> None:
        cells, ink, lines = self.cells, self.ink, self._visible_lines()
        top, current = self.rowViewportPosition(lines.start), self.currentIndex()
        areas = self.areas()
        if sum(len(area.lines) * len(area.columns) for area in areas) == 1:
            areas = ()
        last = self.columnAt(exposed.right())
        visible = range(max(0, self.columnAt(exposed.left())), last + 1 or cells.width + 1)
        held, edge = self.held(), self.held_edge()
        lefts = {at: left for at in visible if (left := self.columnViewportPosition(at)) < edge}
        for position, left in (*lefts.items(), *held.items()):
            width = self.columnWidth(position)
            box = QRect(left, top, width, len(lines) * ROW_HEIGHT)
            paint_column(painter, ink, cells, position, lines, box, areas)
            if position == current.column() and current.row() in lines:
                cell = QRect(left, self.rowViewportPosition(current.row()), width, ROW_HEIGHT)
                paint_cursor(painter, ink.accent if self.hasFocus() else ink.bar, cell)
        if held:
            painter.fillRect(edge - 1, top, 1, len(lines) * ROW_HEIGHT, ink.border)
        if not cells.spare and lines.stop == cells.rowCount():
            hint = "+ Add a row" if lines else "No row passes the filters."
            painter.setPen(ink.muted)
            painter.setFont(ink.small)
            below = QRect(PADDING, top + len(lines) * ROW_HEIGHT, self.width(), ROW_HEIGHT)
            painter.drawText(below, LEFT, hint)
