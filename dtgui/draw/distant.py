"""A tree seen from so far that cards are specks: only its shape and its leaves' colours."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from dtgui.draw.paint import Marks
from dtgui.draw.palette import Palette
from dtgui.draw.scene import Scene
from dtgui.draw.shapes import Box
from dtgui.draw.theme import blend

_GRAIN = 3  # of things that fall within this many pixels of each other, one is drawn


def paint_distant(
    painter: QPainter,
    scene: Scene,
    palette: Palette,
    marks: Marks,
    view: Box,
    to_screen: QTransform,
) -> None:
    """Paint in the screen's coordinates. The work is bounded by the pixels, not by the nodes."""
    theme = palette.theme
    width = np.maximum(0.9 * scene.width * to_screen.m11(), _GRAIN)
    height = np.maximum(scene.height * to_screen.m22(), _GRAIN)
    x = (scene.x + scene.width / 2) * to_screen.m11() + to_screen.dx()
    y = (scene.y + scene.height / 2) * to_screen.m22() + to_screen.dy()
    across = y if scene.style.sideways else x
    spot = (across // _GRAIN).astype(np.int64) * len(scene.level_starts) + scene.depth

    def lines(items: NDArray, colour: str, thickness: int) -> None:
        parents = scene.parent[items]
        ends = (x[parents], y[parents], x[items], y[items])
        painter.setPen(QPen(QColor(colour), thickness))
        painter.drawLines(list(map(QLineF, *(end.tolist() for end in ends))))

    def specks(items: NDArray, colour: str, margin: float = 0) -> None:
        wide, high = width[items] + 2 * margin, height[items] + 2 * margin
        sides = (x[items] - wide / 2, y[items] - high / 2, wide, high)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRects(list(map(QRectF, *(side.tolist() for side in sides))))

    branches, cards = _thinned(scene.branches_in(view), spot), _thinned(scene.cards_in(view), spot)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(branches) < 600)
    lines(branches, blend(theme.border, theme.muted, 0.35), 1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    specks(cards[scene.child_count[cards] > 0], blend(theme.border, theme.muted, 0.35))
    leaves = cards[scene.child_count[cards] == 0]
    codes = palette.codes(scene.nodes[leaves])
    for code in np.unique(codes).tolist():
        specks(leaves[codes == code], palette.fills[code].colour)
    if marks.found:
        specks(_thinned(np.array(sorted(marks.found)), spot), "#f2c200", 1)
    if marks.lit:
        lines(np.fromiter(marks.lit, np.intp), theme.accent, 2)
    if marks.selected >= 0:
        specks(np.array([marks.selected]), theme.accent, 1)


def _thinned(items: NDArray[np.intp], spot: NDArray[np.int64]) -> NDArray[np.intp]:
    """Items come in order across each level, so those on one spot are neighbours."""
    return items[np.diff(spot[items], prepend=np.iinfo(np.int32).min) != 0]
