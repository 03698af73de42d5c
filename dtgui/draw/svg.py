"""SVG whose lines of text stay whole and stay aligned, whatever fonts its reader has."""

import re
from html import escape

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator

_STAND_IN = "x"
_STAND_INS = re.compile(rf"\s*>{_STAND_IN}</text>")
_ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}
# Qt names one font only, and a reader who lacked it would be given a serif.
_FAMILIES = "Inter, 'Segoe UI', Helvetica, Arial, sans-serif"


class SvgPainter(QPainter):
    """Qt cuts a line up wherever its script changes, so it is given a stand-in for each line."""

    def __init__(self, generator: QSvgGenerator) -> None:
        super().__init__(generator)
        self._lines: list[str] = []

    def write(self, anchor: QPointF, line: str, align: float) -> None:
        self.drawText(anchor, _STAND_IN)
        self._lines.append(f' text-anchor="{_ANCHORS[align]}">{escape(line, False)}</text>')

    def finish(self, svg: str) -> str:
        """The generator's output, with the real lines in place."""
        svg = svg.replace('font-family="Inter"', f'font-family="{_FAMILIES}"')
        lines = iter(self._lines)
        return _STAND_INS.sub(lambda _: next(lines), svg)
