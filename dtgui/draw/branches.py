"""Branches as ribbons: as wide as their share of all rows, and striped by class."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from dtgui.draw.batch import pen
from dtgui.draw.inks import GREY, Inks
from dtgui.draw.scene import Scene
from dtgui.draw.theme import blend

_THINNEST = 1.5  # a narrower ribbon is drawn as a line
_SWAP_AXES = QTransform(0, 1, 1, 0, 0, 0)


class Route(NamedTuple):
    """A ribbon in a tree that runs down the page; a sideways tree swaps the axes."""

    source: float  # its low side, at the parent
    target: float  # its low side, at the child
    width: float
    start: float
    turn: float
    straighten: float
    stop: float
    lean: float  # how far a strand's turn shifts for each pixel that it lies across the ribbon
    pivot: float  # the strand whose turn does not shift


def paint_branches(
    painter: QPainter, scene: Scene, inks: Inks, items: NDArray[np.intp], zoom: float
) -> None:
    theme, nodes = inks.theme, scene.nodes[items]
    ribbons: dict[str, list[QPainterPath]] = defaultdict(list)
    lines: dict[str, list[QPainterPath]] = defaultdict(list)
    codes = inks.codes(nodes).tolist()
    for node, code, route in zip(nodes.tolist(), codes, _routes(scene, items), strict=True):
        if route.width < _THINNEST:
            lines[inks.palette[code].colour].append(_centre_line(route))
        elif scene.tree.is_regression:
            ribbons[inks.palette[code].colour].append(_stripe(route, 0, route.width))
        else:
            low = 0.0
            for ink, share in inks.stripes(scene.tree.counts[node]):
                # Each runs a little under the next, so that no seam shows between them.
                high = low + share * route.width
                ribbons[ink.colour].append(_stripe(route, low, min(high + 0.3, route.width)))
                low = high
    strength = 0.75 if theme is GREY or theme.dark else 0.5
    painter.setPen(Qt.PenStyle.NoPen)
    for colour, paths in ribbons.items():
        painter.setBrush(QColor(blend(theme.panel, colour, strength)))
        _draw(painter, scene, paths)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, paths in lines.items():
        painter.setPen(pen(blend(theme.panel, colour, strength + 0.2), max(1.2, 1 / zoom)))
        _draw(painter, scene, paths)


def trace_branches(painter: QPainter, scene: Scene, items: NDArray[np.intp], colour: str) -> None:
    """A line down the middle of some branches, such as those that one row takes."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(colour, 3))
    _draw(painter, scene, [_centre_line(route) for route in _routes(scene, items)])


def _draw(painter: QPainter, scene: Scene, paths: list[QPainterPath]) -> None:
    for path in paths:
        painter.drawPath(_SWAP_AXES.map(path) if scene.style.sideways else path)


def _routes(scene: Scene, items: NDArray[np.intp]) -> list[Route]:
    across, along, breadth, length = scene.x, scene.y, scene.width, scene.height
    if scene.style.sideways:
        across, along, breadth, length = along, across, length, breadth
    parents, width = scene.parent[items], scene.flow[items]
    trunk = across[parents] + breadth[parents] / 2
    source = trunk + scene.flow_start[items]
    target = across[items] + (breadth[items] - width) / 2
    start = along[parents] + length[parents]
    straighten = np.maximum(along[items] - scene.lead[items], start)
    # A branch that goes far waits until it is clear of its parent's taller neighbours.
    travel = target - source
    clear = np.maximum(straighten - scene.bend[items], start)
    turn = np.where(np.abs(travel) < 0.7 * breadth[parents], start, clear)
    # Strands on the inside of a turn take it sooner, so the ribbon keeps its width throughout.
    room = straighten - turn
    lean = -1.15 * travel / (np.hypot(travel, room) + room + 1)
    pivot = trunk + np.sign(travel) * scene.flow[parents] / 4 - source
    columns = (source, target, width, start - 1, turn, straighten, along[items] + 1, lean, pivot)
    return list(map(Route, *(column.tolist() for column in columns)))


def _centre_line(route: Route) -> QPainterPath:
    path = QPainterPath()
    path.moveTo(route.source + route.width / 2, route.start)
    _descend(path, route, route.width / 2)
    return path


def _stripe(route: Route, low: float, high: float) -> QPainterPath:
    path = QPainterPath()
    path.moveTo(route.source + low, route.start)
    _descend(path, route, low)
    source, target, middle = route.source + high, route.target + high, _middle(route, high)
    path.lineTo(target, route.stop)
    path.lineTo(target, route.straighten)
    path.cubicTo(target, middle, source, middle, source, route.turn)
    path.lineTo(source, route.start)
    return path


def _descend(path: QPainterPath, route: Route, strand: float) -> None:
    source, target, middle = route.source + strand, route.target + strand, _middle(route, strand)
    path.lineTo(source, route.turn)
    path.cubicTo(source, middle, target, middle, target, route.straighten)
    path.lineTo(target, route.stop)


def _middle(route: Route, strand: float) -> float:
    middle = (route.turn + route.straighten) / 2 + route.lean * (strand - route.pivot)
    return min(max(middle, route.turn), route.straighten)
