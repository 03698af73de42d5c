"""Shapes and texts gathered by style, since a change of pen costs more than a shape does."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from dtgui.draw import svg
from dtgui.draw.inks import Ink
from dtgui.draw.lettering import Lettering
from dtgui.draw.scene import Box

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
_HATCH_STEP = 4


def pen(colour: str | QColor, width: float = 1) -> QPen:
    made = QPen(QColor(colour), width)
    made.setCapStyle(Qt.PenCapStyle.RoundCap)
    made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return made


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


class Batch:
    """Boxes are painted layer by layer, then lines, then text."""

    def __init__(self) -> None:
        self._boxes: dict[tuple[int, str, str, float], list] = defaultdict(list)
        self._lines: dict[tuple[str, float], list[Box]] = defaultdict(list)
        self._texts: dict[tuple[Lettering, str], list] = defaultdict(list)

    def box(
        self, layer: int, box: Box, radius: float, fill: str, edge: str = "", width: float = 1
    ) -> None:
        """The edge lies just inside the box. A colour may be "" or, on screen, "#aarrggbb"."""
        inset = width / 2 if edge else 0
        left, top, right, bottom = box
        shape = (
            left + inset,
            top + inset,
            right - left - 2 * inset,
            bottom - top - 2 * inset,
            radius,
        )
        self._boxes[layer, fill, edge, width].append(shape)

    def swatch(self, layer: int, box: Box, radius: float, ink: Ink) -> None:
        self.box(layer, box, radius, ink.colour)
        if ink.hatch:
            colour = "#000000" if QColor(ink.colour).lightness() > 160 else "#ffffff"
            self._lines[colour, 0.8] += _hatching(box, ink.hatch)

    def line(self, ends: Box, colour: str, width: float = 1) -> None:
        self._lines[colour, width].append(ends)

    def text(
        self,
        lines: Sequence[str],
        x: float,
        top: float,
        lettering: Lettering,
        colour: str,
        align: float = LEFT,
    ) -> None:
        texts = self._texts[lettering, colour]
        y = top + lettering.baseline
        for line in lines:
            texts.append((x, y, line, align))
            y += lettering.line_height

    def paint(self, painter: QPainter) -> None:
        layers = sorted(self._boxes.items(), key=lambda entry: entry[0][0])
        if isinstance(painter, svg.SvgPainter):
            painter.insert(
                [svg.boxes_markup(boxes, *style[1:]) for style, boxes in layers]
                + [svg.lines_markup(lines, *style) for style, lines in self._lines.items()]
                + [svg.texts_markup(t, of.font, colour) for (of, colour), t in self._texts.items()]
            )
            return
        for (_, fill, edge, width), boxes in layers:
            painter.setPen(pen(edge, width) if edge else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
            for left, top, wide, high, radius in boxes:
                painter.drawRoundedRect(QRectF(left, top, wide, high), radius, radius)
        for (colour, width), lines in self._lines.items():
            painter.setPen(pen(colour, width))
            painter.drawLines([QLineF(*ends) for ends in lines])
        for (lettering, colour), texts in self._texts.items():
            painter.setFont(lettering.font)
            painter.setPen(QColor(colour))
            for x, y, line, align in texts:
                painter.drawText(
                    QPointF(x - align * lettering.width(line) if align else x, y), line
                )


def _hatching(box: Box, directions: str) -> list[Box]:
    """Real lines, because Qt's pattern brushes are bitmaps that vanish in print."""
    left, top, right, bottom = grown(box, -0.5)
    height = bottom - top
    lines: list[Box] = []
    if "-" in directions and right > left:
        lines += [(left, y, right, y) for y in (top + height / 4, bottom - height / 4)]
    for step in range(-int(height // _HATCH_STEP), int((right - left) // _HATCH_STEP) + 1):
        x = left + 1.5 + step * _HATCH_STEP
        if "|" in directions and left < x < right:
            lines.append((x, top, x, bottom))
        start, stop = max(left - x, 0), min(right - x, height)
        if start < stop and "/" in directions:
            lines.append((x + start, bottom - start, x + stop, bottom - stop))
        if start < stop and "\\" in directions:
            lines.append((x + start, top + start, x + stop, top + stop))
    return lines
