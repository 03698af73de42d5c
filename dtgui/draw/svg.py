"""SVG whose lines of text stay whole and stay aligned, whatever fonts its reader has.

Qt would cut a line up wherever its script changes, and spell each box as eight curves. So Qt is
given a stand-in for each batch of boxes and text, and plain elements then take its place.
"""

from collections.abc import Iterable
from html import escape

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtSvg import QSvgGenerator

_ANCHORS = {0.0: "", 0.5: ' text-anchor="middle"', 1.0: ' text-anchor="end"'}
_FAMILIES = "Inter, 'Segoe UI', Helvetica, Arial, sans-serif"


class SvgPainter(QPainter):
    def __init__(self, generator: QSvgGenerator) -> None:
        super().__init__(generator)
        self._inserts: list[str] = []

    def insert(self, groups: Iterable[str]) -> None:
        """Place elements here, under the painter's transform."""
        self.setPen(Qt.GlobalColor.black)
        self.drawText(QPointF(), "x")
        self._inserts.append("\n".join(groups))

    def finish(self, svg: str) -> str:
        """The generator's output, with the stand-ins replaced."""
        head, *rests = svg.split("<text ")
        tails = (rest.partition("</text>")[2] for rest in rests)
        return head + "".join(map(str.__add__, self._inserts, tails))


def boxes_markup(boxes: Iterable[tuple], fill: str, edge: str, width: float) -> str:
    rect = '<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f" rx="%.1f"/>'
    rects = "\n".join(map(rect.__mod__, boxes))
    return (
        f'<g fill="{fill or "none"}" stroke="{edge or "none"}" stroke-width="{width}">{rects}</g>'
    )


def lines_markup(lines: Iterable[tuple], colour: str, width: float) -> str:
    steps = "".join(map("M%.2f %.2fL%.2f %.2f".__mod__, lines))
    return f'<path stroke="{colour}" stroke-width="{width}" stroke-linecap="round" d="{steps}"/>'


def texts_markup(texts: Iterable[tuple], font: QFont, colour: str) -> str:
    lines = "\n".join(
        f'<text x="{x:.2f}" y="{y:.2f}"{_ANCHORS[align]}>{escape(line, False)}</text>'
        for x, y, line, align in texts
    )
    return (
        f'<g fill="{colour}" stroke="none" font-family="{_FAMILIES}" font-size="{font.pixelSize()}"'
        f' font-weight="{font.weight().value}" xml:space="preserve"'
        f' style="font-variant-ligatures:none">{lines}</g>'
    )
