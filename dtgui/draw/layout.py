"""Tidy positions for a layered tree of boxes. Geometry only.

Subtrees are pushed together until their outlines meet, as in Reingold and Tilford (1981), and
small subtrees between large ones are spaced evenly, which is the aim of Walker (1990).
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Gap(NamedTuple):
    siblings: float
    cousins: float


class Outline(NamedTuple):
    """How far a subtree reaches either side of its root, level by level."""

    low: list[float]
    high: list[float]
    offsets: list[float]  # of the root's children


def tidy(child_count: NDArray, breadth: NDArray, gap: Gap) -> NDArray[np.float64]:
    """Each node's distance from its parent, across the tree. Nodes are in breadth-first order."""
    counts, breadths = child_count.tolist(), breadth.tolist()
    # Most subtrees of a big tree have one of a few small shapes, and each is worked out once.
    known: dict[tuple, int] = {}
    outlines: list[Outline] = []
    shapes = [0] * len(counts)
    offsets = [0.0] * len(counts)
    stop = len(counts)
    for node in reversed(range(len(counts))):
        start = stop - counts[node]
        key = (breadths[node], *shapes[start:stop])
        shape = known.get(key)
        if shape is None:
            shape = known[key] = len(outlines)
            outlines.append(_join([outlines[child] for child in key[1:]], key[0] / 2, gap))
        shapes[node] = shape
        offsets[start:stop] = outlines[shape].offsets
        stop = start
    return np.array(offsets)


def boxed(parent: NDArray, level_starts: NDArray, breadth: NDArray, gap: Gap) -> NDArray:
    """Like `tidy`, but no subtree tucks under its neighbour: wider, and far quicker."""
    span = breadth + float(gap.cousins)
    offsets = np.zeros(len(span))
    for start, stop in reversed(list(pairwise(level_starts[1:]))):
        above, spans = parent[start:stop], span[start:stop]
        parents, eldest, family = np.unique(above, return_index=True, return_inverse=True)
        totals, before = np.add.reduceat(spans, eldest), np.cumsum(spans) - spans
        offsets[start:stop] = before + spans / 2 - (before[eldest] + totals / 2)[family]
        span[parents] = np.maximum(span[parents], totals)
    return offsets


def _join(children: Sequence[Outline], half: float, gap: Gap) -> Outline:
    if not children:
        return Outline([half], [half], [])
    places = _pack([(child.low, child.high) for child in children], gap)
    if len(children) > 2:
        # Packings from the two ends are both free of overlaps, and so is their mean.
        back = _pack([(child.high, child.low) for child in reversed(children)], gap)
        places = [(one - other) / 2 for one, other in zip(places, reversed(back), strict=True)]
    middle = (places[0] + places[-1]) / 2
    offsets = [place - middle for place in places]
    low, high = [half], [half]
    for child, offset in zip(children, offsets, strict=True):
        low += [reach - offset for reach in child.low[len(low) - 1 :]]
    for child, offset in zip(reversed(children), reversed(offsets), strict=True):
        high += [reach + offset for reach in child.high[len(high) - 1 :]]
    return Outline(low, high, offsets)


def _pack(sides: Sequence[tuple[list[float], list[float]]], gap: Gap) -> list[float]:
    """Place each subtree, given as its near and far side, as close as fits to those before it."""
    places = [0.0]
    edge = sides[0][1]
    for near, far in sides[1:]:
        clearances = list(map(float.__add__, edge, near))
        clearances[0] += gap.siblings - gap.cousins
        place = max(clearances) + gap.cousins
        places.append(place)
        if len(places) < len(sides):
            edge = [reach + place for reach in far] + edge[len(far) :]
    return places
