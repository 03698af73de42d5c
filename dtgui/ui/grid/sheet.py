"""How the grid looks: its cells, their widths, and Predicted held in view at the right."""

from PySide6.QtCore import QItemSelection, QPoint, QRect
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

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

NARROWEST, WIDEST, WIDEST_NUMBER, BLANK_WIDTH = 58, 220, 92, 88
MEASURED_ROWS = 24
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
        self.redraw()

    # Widths. Columns are measured as they come into view, since there may be thousands.

    def remember_width(self, position: int, _: int, width: int) -> None:
        if not self._fitting:
            self._widths[self.cells.name(position)] = width

    def fit_column(self, position: int) -> None:
        self.setColumnWidth(position, self._measured(position, self._visible_lines(), 4 * WIDEST))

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
        position = max(0, self.columnAt(0))
        while position < self.cells.width:
            if self.columnViewportPosition(position) > self.viewport().width():
                break
            self._fit(position)
            position += 1
        self._fitting = False

    def _fit(self, position: int) -> None:
        if position not in self._fitted:
            self._fitted.add(position)
            width = self._widths.get(self.cells.name(position))
            self.setColumnWidth(position, width or self._measured(position, None, WIDEST))

    def _measured(self, position: int, lines: range | None, widest: int) -> int:
        """Wide enough for the name, and for `lines` or else rows from all over the table."""
        cells, column = self.cells, self.cells.column(position)
        count, classes = cells.table.row_count, list(cells.predictions.colours)[:MEASURED_ROWS]
        rows = range(0, count, count // MEASURED_ROWS + 1)
        texts = classes
        if column is not None:
            some = rows if lines is None else cells.order.between(lines.start, lines.stop)
            texts = [one_line(cells.text(row, position)) for row in some]
        content = max(map(self.ink.metrics.horizontalAdvance, texts), default=0)
        if (
            column is not None
            and lines is None
            and any("." in text for text in texts)
            and column.is_numeric
        ):
            content = min(content, WIDEST_NUMBER) if column.kind == "number" else content
        if column is not None and classes and column.name == cells.predictions.target:
            content += DOT_ROOM
        name = QFontMetrics(self.ink.bold).horizontalAdvance(cells.name(position)[:100])
        least = BLANK_WIDTH if column is not None and count < MEASURED_ROWS else NARROWEST
        return max(least, min(widest, max(content, name) + 2 * PADDING + 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_visible()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:
            self._fit_visible()
            self.redraw()

    # Predicted

    def held_left(self) -> int | None:
        """Where Predicted is drawn, over other columns, while its own place is out of view."""
        width, room = self.columnWidth(self.cells.width), self.viewport().width()
        beyond = self.columnViewportPosition(self.cells.width) + width > room
        wanted = self.cells.controller.analysis is not None and 3 * width < room
        return room - width if beyond and wanted else None

    def column_left(self, position: int) -> int:
        held = self.held_left() if position == self.cells.width else None
        return self.columnViewportPosition(position) if held is None else held

    def column_under(self, x: int) -> int:
        held = self.held_left()
        return self.cells.width if held is not None and x >= held else self.columnAt(x)

    def cell_under(self, point: QPoint) -> tuple[int, int]:
        """The nearest line and column, also for a point outside the cells."""
        line = self._visible_lines().start + point.y() // ROW_HEIGHT
        position = self.column_under(point.x())
        if position < 0:
            position = 0 if point.x() < 0 else self.cells.width
        return max(0, line), position

    def scrollTo(self, index: Index, hint: Hint = Hint.EnsureVisible) -> None:
        bar, position = self.horizontalScrollBar(), index.column()
        before, was_held = bar.value(), self.held_left() is not None
        for _ in range(2):  # The columns that the first pass uncovers change their widths.
            super().scrollTo(index, hint)
            self.updateGeometries()
        held, left = self.held_left(), self.columnViewportPosition(position)
        if position == self.cells.width and was_held:
            bar.setValue(before)
        elif held is not None and index.isValid():
            bar.setValue(bar.value() + max(0, min(left, left + self.columnWidth(position) - held)))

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
        visible = range(max(0, self.columnAt(exposed.left())), last + 1 or cells.width)
        for position in (*(at for at in visible if at < cells.width), cells.width):
            left, width = self.column_left(position), self.columnWidth(position)
            box = QRect(left, top, width, len(lines) * ROW_HEIGHT)
            paint_column(painter, ink, cells, position, lines, box, areas)
            if position == current.column() and current.row() in lines:
                cell = QRect(left, self.rowViewportPosition(current.row()), width, ROW_HEIGHT)
                paint_cursor(painter, ink.accent if self.hasFocus() else ink.bar, cell)
        if (held := self.held_left()) is not None:
            painter.fillRect(held - 1, top, 1, len(lines) * ROW_HEIGHT, ink.border)
        if not cells.spare and lines.stop == cells.rowCount():
            hint = "+ Add a row" if lines else "No row passes the filters."
            painter.setPen(ink.muted)
            painter.setFont(ink.small)
            below = QRect(PADDING, top + len(lines) * ROW_HEIGHT, self.width(), ROW_HEIGHT)
            painter.drawText(below, LEFT, hint)
