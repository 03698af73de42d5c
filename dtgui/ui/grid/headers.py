"""The column and row headers. They paint and select by themselves: Qt's ways visit every row."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QToolTip

from dtgui.data.column import Column, Kind
from dtgui.data.order import RowOrder
from dtgui.feedback import plural
from dtgui.ui.grid.histogram import Histogram, histogram
from dtgui.ui.grid.painting import LEFT, PADDING, RIGHT, ROW_HEIGHT
from dtgui.ui.grid.view import CONTROL, SHIFT, GridView
from dtgui.ui.style import tooltip

HEIGHT, NAME_HEIGHT, BARS_HEIGHT, BUTTON = 62, 24, 18, 18
KIND_SIGNS = {"number": "123", "date": "date", "category": "abc", "text": "text"}
KIND_WORDS: dict[Kind, str] = {
    "number": "Numbers",
    "date": "Dates",
    "category": "Categories",
    "text": "Free text",
}
ROLE_WORDS = {
    "target": "The tree predicts this column.",
    "input": "The tree may ask about this column.",
    "unused": "The tree leaves this column out.",
    "weights": "This column weights the rows.",
}
LEFT_BUTTON = Qt.MouseButton.LeftButton


class Header(QHeaderView):
    menu_wanted = Signal(QPoint)

    def __init__(self, orientation: Qt.Orientation, view: GridView) -> None:
        super().__init__(orientation, view)
        self.view, self.cells = view, view.cells
        self._axis = int(orientation == Qt.Orientation.Horizontal)
        self._select = view.select_columns if self._axis else view.select_lines
        self._selecting = False
        view.hold_input(self.viewport())

    def section_under(self, point: QPoint) -> int:
        return self.view.column_under(point.x()) if self._axis else self.logicalIndexAt(point)

    def is_touched(self, section: int) -> bool:
        return any(section in area[self._axis] for area in self.view.areas())

    def pick(self, section: int, add: bool = False) -> None:
        line = max(0, self.view.rowAt(0))
        self.view.go(*((line, section) if self._axis else (section, 0)), add=add, scroll=False)
        self._select(section, section)
        self.view.setFocus()

    def pick_for_menu(self, section: int) -> None:
        """A menu acts on all the selected columns or rows, if this is one of them."""
        length = len(self.cells.order) if self._axis else self.cells.width
        areas = [area for area in self.view.areas() if len(area[1 - self._axis]) >= length]
        if not any(section in area[self._axis] for area in areas):
            self.pick(section)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        section = self.section_under(event.position().toPoint())
        if section >= 0 and event.button() == LEFT_BUTTON:
            self._selecting = True
            if event.modifiers() & SHIFT:
                self._select(self.view.cell[self._axis], section)
            else:
                self.pick(section, add=bool(event.modifiers() & CONTROL))
            if not self._axis:
                self.view.visited.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        section = self.section_under(event.position().toPoint())
        if not self._selecting:
            super().mouseMoveEvent(event)
        elif section >= 0:
            self._select(self.view.cell[self._axis], section)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._selecting = False
        super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (section := self.section_under(event.pos())) >= 0:
            self.pick_for_menu(section)
            self.menu_wanted.emit(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.view.ink.band)
        super().paintEvent(event)


class RowHeader(Header):
    def __init__(self, view: GridView) -> None:
        super().__init__(Qt.Orientation.Vertical, view)
        self.setMinimumSectionSize(ROW_HEIGHT)
        self.setDefaultSectionSize(ROW_HEIGHT)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        digits = max(3, len(str(self.cells.table.row_count + 1)))
        return QSize(7 * digits + 2 * PADDING - 1, ROW_HEIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, line: int) -> None:
        ink, touched = self.view.ink, self.is_touched(line)
        if touched:
            painter.fillRect(rect, ink.accent_soft)
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, ink.line)
        painter.fillRect(rect.right(), rect.top(), 1, rect.height(), ink.line)
        painter.setFont(ink.small)
        painter.setPen(ink.accent if touched else ink.muted)
        number = "+" if line >= len(self.cells.order) else str(self.cells.order.row(line) + 1)
        painter.drawText(rect.adjusted(0, 0, -PADDING, -1), RIGHT, number)


class ColumnHeader(Header):
    rename_wanted = Signal()

    def __init__(self, view: GridView) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self.setMouseTracking(True)
        self.setMinimumSectionSize(28)
        self.setDefaultSectionSize(88)
        self._hovered = -1
        self._histograms: WeakKeyDictionary[Column, Histogram] = WeakKeyDictionary()
        self._counted: RowOrder | None = None

    def sizeHint(self) -> QSize:
        return QSize(0, HEIGHT)

    def box(self, position: int) -> QRect:
        return QRect(self.view.column_left(position), 0, self.sectionSize(position), HEIGHT)

    def menu_button(self, position: int) -> QRect:
        return QRect(self.box(position).right() - BUTTON - 5, HEIGHT - BUTTON - 5, BUTTON, BUTTON)

    def _resizing(self, point: QPoint) -> bool:
        on_edge = self.cursor().shape() == Qt.CursorShape.SplitHCursor
        return on_edge and point.x() < self.view.held_edge()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        position = self.section_under(point)
        if self._resizing(point):
            QHeaderView.mousePressEvent(self, event)
        elif self.cells.column(position) is not None and self.menu_button(position).contains(point):
            self.pick_for_menu(position)
            self.menu_wanted.emit(self.mapToGlobal(self.box(position).bottomLeft()))
        elif position < 0 and event.button() == LEFT_BUTTON:
            self.cells.add_column()
            self.view.go(self.view.cell[0], self.cells.width - 1)
            self.rename_wanted.emit()
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._resizing(point):
            self.view.fit_column(self.logicalIndexAt(point.x() - 6))
        elif self.cells.column(position := self.section_under(point)) is not None:
            self.pick(position)
            self.rename_wanted.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.section_under(event.position().toPoint()))
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(-1)

    def _hover(self, position: int) -> None:
        if position != self._hovered:
            self._hovered = position
            self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self.description(self.section_under(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def description(self, position: int) -> str:
        column = self.cells.column(position)
        if column is None:
            return "Add a column" if position < 0 else "The tree's answer. Wrong ones are marked."
        blanks = plural(int(column.blanks().sum()), "blank")
        role = ROLE_WORDS.get(self.cells.predictions.role(column.name))
        lines = (column.name, f"{KIND_WORDS[column.kind]}, with {blanks}.", column.formula, role)
        return "\n".join(filter(None, lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        ink, last = self.view.ink, self.cells.width
        with QPainter(self.viewport()) as painter:
            for position in (held := self.view.held()):
                self.paintSection(painter, self.box(position), position)
            if held:
                painter.fillRect(self.view.held_edge() - 1, 0, 1, HEIGHT, ink.border)
            elif last and self.box(last).right() + BUTTON < self.width():
                painter.setPen(ink.muted)
                painter.setFont(ink.small)
                place = QRect(self.box(last).right() + PADDING, 1, self.width(), NAME_HEIGHT)
                whole = "+ Add a column"
                fits = ink.metrics.horizontalAdvance(whole) < self.width() - place.left()
                painter.drawText(place, LEFT, whole if fits else "+")
            painter.fillRect(0, HEIGHT - 1, self.width(), 1, ink.border)

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        ink, column = self.view.ink, self.cells.column(position)
        role = "" if column is None else self.cells.predictions.role(column.name)
        painter.fillRect(rect, ink.accent_soft if self.is_touched(position) else ink.band)
        painter.fillRect(rect.right(), 0, 1, HEIGHT, ink.line)
        faint = column is None or role == "unused"
        signs = "" if column is None else self._signs(column.name)
        inner = QRect(rect.left() + PADDING, 1, rect.width() - 2 * PADDING + 2, NAME_HEIGHT)
        painter.setPen(ink.accent if role == "target" else ink.muted if faint else ink.text)
        painter.setFont(ink.bold)
        name = self.cells.name(position).replace("\n", " ")
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, inner.width())
        painter.drawText(inner, LEFT, name)
        if column is None:
            return
        self._paint_bars(painter, column, inner.left(), inner.width() - 2, role)
        sign = "ƒx" if column.formula else KIND_SIGNS[column.kind]
        painter.setFont(ink.tiny)
        painter.setPen(ink.accent if signs or role == "target" else ink.muted)
        words = signs or f"{sign} {role}"
        if not signs and painter.fontMetrics().horizontalAdvance(words) > inner.width() + 4:
            words = role
        painter.drawText(QRect(inner.left(), NAME_HEIGHT - 3, inner.width() + 4, 14), LEFT, words)
        if position == self._hovered:
            self._paint_button(painter, self.menu_button(position))

    def _signs(self, name: str) -> str:
        sort, filters = self.cells.arrangement.sort, self.cells.arrangement.filters
        arrow = "↑↓"[sort[1]] if sort and sort[0] == name else ""
        return f"{arrow} filtered".strip() if name in filters else arrow and f"{arrow} sorted"

    def _paint_bars(
        self, painter: QPainter, column: Column, left: int, room: int, role: str
    ) -> None:
        if self._counted is not self.cells.order:
            self._counted = self.cells.order
            self._histograms.clear()
        if column not in self._histograms:
            self._histograms[column] = histogram(column, self.cells.order)
        bars, ink = self._histograms[column], self.view.ink
        step = max(2, min(room + 1, 110) // max(2, len(bars.heights)))
        colours = self.cells.predictions.colours if role == "target" else {}
        usual = ink.accent if role == "target" else ink.border if role == "unused" else ink.bar
        for bar, share in enumerate(bars.heights):
            label = bars.labels[bar] if bars.labels else None
            colour = QColor(colours[label]) if label in colours else usual
            height = max(1, round(share * BARS_HEIGHT)) if share else 0
            painter.fillRect(left + bar * step, HEIGHT - 6 - height, step - 1, height, colour)

    def _paint_button(self, painter: QPainter, box: QRect) -> None:
        ink, middle = self.view.ink, QRectF(box).center()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(ink.border)
        painter.setBrush(ink.panel)
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setBrush(ink.text)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawPolygon([middle + QPointF(x, y) for x, y in ((-4, -2), (4, -2), (0, 3))])
        painter.restore()
