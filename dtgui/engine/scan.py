"""Try each cut among a short run of rows, and keep the best cut so far."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.criteria import allowed, cost, gain_of, weight_of
from dtgui.engine.histogram import add_row, clear, combine, copy, sort_together
from dtgui.engine.kernels import as_int, inlined, step
from dtgui.engine.workspace import (
    BLANK,
    GAIN,
    KEY,
    LEFT,
    NEED,
    PROBE,
    ROWS,
    SIDE,
    SPREAD,
    TIE,
    TOP,
    TOP_CODE,
    VALUE,
    Desk,
    Judge,
    Node,
)

SORTED_OUTRIGHT = 32  # rows
FEW_CLASSES = 12


@inlined
def offer(
    judge: Judge, left: NDArray, gain: float, key: int, value: float, side: int, best: NDArray
) -> None:
    """Of the cuts that tie for the top, keep the lowest, then the one with blanks high."""
    tie = TIE * judge.cost
    if gain < best[NEED] or gain < best[TOP] - tie:
        return
    best[TOP] = max(best[TOP], gain)
    earlier = key < best[KEY] or (
        key == best[KEY] and (value < best[VALUE] or (value == best[VALUE] and side < best[SIDE]))
    )
    if earlier or best[GAIN] < best[TOP] - tie:
        best[GAIN], best[KEY], best[VALUE], best[SIDE] = gain, key, value, side
        best[SPREAD] = weight_of(judge, left)


@inlined
def sort_outright(node: Node, judge: Judge, values: NDArray, codes: NDArray, desk: Desk) -> None:
    """Rank the rows by code first: a fixed loop that compares them all at once needs no jumps."""
    blank, tags, filled = desk.sums[BLANK], desk.tallies, 0
    clear(blank, judge.width)
    for position in range(SORTED_OUTRIGHT):
        tags[position] = 1 << 30
    for position in range(len(node.rows)):
        tags[position] = (int(codes[node.rows[position]]) & 0xFFFF) * SORTED_OUTRIGHT + position
    for position in range(len(node.rows)):
        rank, tag = np.int32(0), tags[position]
        for other in range(SORTED_OUTRIGHT):
            rank = np.int32(rank + np.int32(tags[other] < tag))
        desk.items[np.uint32(rank)] = position
    for at in range(len(node.rows)):
        value = desk.values[at] = values[node.rows[desk.items[at]]]
        if value == value:
            filled += 1
        else:
            add_row(node, desk.items[at], blank)
    scan(node, judge, codes, desk.values[:filled], desk.items[:filled], blank, desk)
    left = desk.sums[LEFT]
    combine(left, judge.total, -1.0, blank, judge.width)
    if allowed(judge, left):
        offer(judge, left, gain_of(judge, left), as_int(TOP_CODE), np.inf, as_int(0), desk.best)


@step
def scan(
    node: Node,
    judge: Judge,
    codes: NDArray,
    values: NDArray,
    items: NDArray,
    before: NDArray,
    desk: Desk,
) -> None:
    """Try each cut among these rows. `before` sums the lower rows and the blanks."""
    left = desk.sums[LEFT]
    sort_together(values, items)
    most_left, last = judge.total[ROWS] - judge.min_leaf, len(values) - 1
    for side in range(2 if desk.sums[BLANK, ROWS] else 1):
        combine(left, before, side - 1.0, desk.sums[BLANK], judge.width)
        resume = 0
        for at in range(last):
            add_row(node, items[at], left)
            if at < resume or values[at] == values[at + 1] or not allowed(judge, left):
                continue
            if (  # Within a run of one class, a cut never beats both its neighbours.
                not len(node.targets)
                and node.labels[items[at]] == node.labels[items[at + 1]]
                and judge.min_leaf < left[ROWS] < most_left
                and 0 < at < last - 1
                and values[at - 1] < values[at]
                and values[at + 1] < values[at + 2]
            ):
                continue
            gain = gain_of(judge, left)
            if gain >= desk.best[NEED]:
                key = as_int(codes[node.rows[items[at]]])
                offer(judge, left, gain, key, values[at], side, desk.best)
            if judge.width > FEW_CLASSES:
                resume = at + 1 + _hopeless(node, judge, items[at + 1 :], gain, desk)


@step
def _hopeless(node: Node, judge: Judge, items: NDArray, gain: float, desk: Desk) -> int:
    """How many of the next cuts cannot win, even if the rows that they move cost nothing."""
    left, ahead = desk.sums[LEFT], desk.sums[PROBE]
    needed = max(desk.best[NEED], desk.best[TOP] - TIE * judge.cost)
    rows = min(0.7 * (needed - gain) * judge.total[ROWS] / judge.cost, len(items))
    if not rows >= 3:
        return 0
    copy(ahead, left, judge.width)
    for at in range(int(rows)):
        add_row(node, items[at], ahead)
    most = judge.cost - cost(judge, left, judge.nothing) - cost(judge, judge.total, ahead)
    return int(rows) if most < needed else 0
