"""Paints cells a column at a time, which is several times faster than Qt's cell by cell."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from dtgui.draw import theme
from dtgui.ui.grid.areas import Area
from dtgui.ui.grid.model import GridModel

ROW_HEIGHT = 22
PADDING = 6
DOT_ROOM = 12
LONGEST_TEXT = 300  # characters; no cell is wide enough for more
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Ink:
    """The colours and fonts of the grid in the current theme."""

    def __init__(self) -> None:
        colours = theme.current()
        self.panel, self.band = QColor(colours.panel), QColor(colours.window)
        self.text, self.muted = QColor(colours.text), QColor(colours.muted)
        self.border = QColor(colours.border)
        self.line = QColor(theme.blend(colours.panel, colours.border, 0.55))
        self.accent, self.accent_soft = QColor(colours.accent), QColor(colours.accent_soft)
        self.bad, self.bad_soft = QColor(colours.bad), QColor(colours.bad_soft)
        self.bar = QColor(theme.blend(colours.window, colours.muted, 0.45))
        self.tint = QColor(colours.accent)
        self.tint.setAlpha(44 if colours.dark else 28)
        self.font, self.bold = theme.font(12), theme.font(12, bold=True)
        self.small, self.tiny = theme.font(11), theme.font(9)
        self.metrics = QFontMetrics(self.font)

    def fitted(self, text: str, width: int, is_number: bool) -> str:
        """A number that is too wide loses decimals, as in a spreadsheet; other text its end."""
        if self.metrics.horizontalAdvance(text) <= width:
            return text
        if is_number and ("." in text or "e" in text):
            whole = len(text.lstrip("-").partition(".")[0])
            for digits in range(min(15, width // 6), whole - 1, -1):
                rounded = f"{float(text):.{digits}g}"
                if self.metrics.horizontalAdvance(rounded) <= width:
                    return rounded
        return self.metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)


def one_line(text: str) -> str:
    return text[:LONGEST_TEXT].replace("\n", " ↵ ")


def paint_column(
    painter: QPainter,
    ink: Ink,
    model: GridModel,
    position: int,
    lines: range,
    box: QRect,
    selected: Sequence[Area],
) -> None:
    """`box` surrounds the cells on `lines`."""
    column, left, width = model.column(position), box.left(), box.width()
    painter.fillRect(box, ink.panel if model.editable(position) else ink.band)
    is_target = column is not None and column.name == model.predictions.target
    dots = model.predictions.colours if is_target else {}
    is_number = model.predictions.numeric if column is None else column.kind == "number"
    indent = PADDING + (DOT_ROOM if dots else 0)
    room = width - indent - PADDING + 2
    painter.setFont(ink.font)
    top = box.top()
    for row in model.order.between(lines.start, lines.stop).tolist():
        text, marked = model.text(row, position), model.marked(row, position)
        if marked:
            painter.fillRect(left, top, width, ROW_HEIGHT, ink.bad_soft)
        painter.fillRect(left, top + ROW_HEIGHT - 1, width, 1, ink.line)
        if text in dots:
            _paint_dot(painter, left + PADDING, top + ROW_HEIGHT / 2, dots[text])
        if text:
            numeral = is_number and column is not None and not marked
            painter.setPen(ink.bad if marked else ink.muted if column is None else ink.text)
            painter.drawText(
                QRect(left + indent, top, room, ROW_HEIGHT - 1),
                RIGHT if is_number and not dots else LEFT,
                ink.fitted(one_line(text), room, numeral),
            )
        top += ROW_HEIGHT
    painter.fillRect(box.right(), box.top(), 1, box.height(), ink.line)
    for area in selected:
        first, stop = max(area.lines.start, lines.start), min(area.lines.stop, lines.stop)
        if position in area.columns and first < stop:
            top = box.top() + (first - lines.start) * ROW_HEIGHT
            painter.fillRect(left, top, width, (stop - first) * ROW_HEIGHT, ink.tint)


def _paint_dot(painter: QPainter, left: float, middle: float, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(QRectF(left, middle - 4.5, 8, 8))


def paint_cursor(painter: QPainter, colour: QColor, cell: QRect) -> None:
    painter.setPen(QPen(colour, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(cell).adjusted(1, 1, -1, -1), 2, 2)
