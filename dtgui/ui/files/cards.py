"""The painted pieces of the start page."""

import random
from pathlib import Path

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from dtgui.draw import theme
from dtgui.samples import Sample
from dtgui.ui.commands import literal
from dtgui.ui.style import tooltip

Align = Qt.AlignmentFlag
_EMBLEM = 60


class _Tile(QAbstractButton):
    """A button that paints itself, and shows hover and focus alike."""

    def __init__(self, text: str, tip: str) -> None:
        super().__init__()
        self.setText(literal(text))
        self.setAccessibleName(text)
        self.setToolTip(tooltip(tip))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def lit(self) -> bool:
        return self.underMouse() or self.hasFocus()


class SampleCard(_Tile):
    def __init__(self, sample: Sample) -> None:
        super().__init__(sample.title, sample.credit)
        self._sample = sample
        self.setAccessibleDescription(sample.sentence)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(215, 104)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            edge = colours.accent if self.lit else colours.border
            _panel(painter, self.rect(), colours.panel, edge)
            box = QRectF(14, (self.height() - _EMBLEM) / 2, _EMBLEM, _EMBLEM)
            _emblem(painter, box, self._sample.name)
            room = self.rect().adjusted(_EMBLEM + 28, 15, -10, -2)
            _write(painter, room, self._sample.title, colours.text, 14, bold=True)
            _write(painter, room.adjusted(0, 23, 0, 0), self._sample.sentence, colours.muted, 12)


class RecentFile(_Tile):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name, str(path))
        self._path = path
        self.setFixedHeight(32)

    def sizeHint(self) -> QSize:
        return QSize(240, 32)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            if self.lit:
                _panel(painter, self.rect(), colours.accent_soft, colours.accent_soft)
            room = self.rect().adjusted(8, 0, -8, 0)
            for text, colour, size in (
                (self._path.name, colours.accent, 13),
                (str(self._path.parent), colours.muted, 12),
            ):
                painter.setFont(theme.font(size))
                painter.setPen(QColor(colour))
                shown = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideMiddle, room.width()
                )
                painter.drawText(room, Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
                room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + 12)


def _panel(painter: QPainter, rect: QRect, fill: str, edge: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(edge))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


def _write(
    painter: QPainter, room: QRect, text: str, colour: str, size: int, bold: bool = False
) -> None:
    painter.setFont(theme.font(size, bold))
    painter.setPen(QColor(colour))
    painter.drawText(room, Align.AlignTop | Qt.TextFlag.TextWordWrap, text)


def _emblem(painter: QPainter, box: QRectF, seed: str) -> None:
    """An ornament that tells the cards apart: a little tree, the same each time for one seed."""
    chance, colours = random.Random(seed), theme.current()
    inks = chance.sample(theme.class_colours(list("abcd")), 2)
    left, right = chance.choice([(True, False), (False, True), (True, True)])
    branches = [((0.5, 0.1), (0.25, 0.5), not left), ((0.5, 0.1), (0.75, 0.5), not right)]
    for x, splits in ((0.25, left), (0.75, right)):
        branches += [((x, 0.5), (x + side, 0.9), True) for side in (-0.125, 0.125) if splits]

    def point(x: float, y: float) -> QPointF:
        return QPointF(box.left() + x * box.width(), box.top() + y * box.height())

    for number, (start, end, _) in enumerate(branches):
        path, middle = QPainterPath(point(*start)), (start[1] + end[1]) / 2
        path.cubicTo(point(start[0], middle), point(end[0], middle), point(*end))
        width = chance.uniform(3, 6) if number < 2 else 2.5
        painter.strokePath(
            path, QPen(QColor(theme.blend(inks[number % 2], colours.panel, 0.55)), width)
        )
    nodes = [
        ((0.5, 0.1), False, 0),
        *((end, leaf, n % 2) for n, (_, end, leaf) in enumerate(branches)),
    ]
    for place, leaf, ink in nodes:
        painter.setPen(QPen(QColor(inks[ink] if leaf else colours.muted), 1.2))
        painter.setBrush(QColor(inks[ink] if leaf else colours.panel))
        half = QPointF(5.5 if leaf else 9, 4.5)
        painter.drawRoundedRect(QRectF(point(*place) - half, point(*place) + half), 3, 3)
