"""The exact best cut of a number column, without sorting most of it.

Count the rows into buckets. Bisect the bucket edges, dropping each interval whose
bound falls short of the best so far. Sort only the buckets that remain.
"""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.criteria import GINI, allowed, bound, cost
from dtgui.engine.histogram import bucket_of, clear, combine, copy, count
from dtgui.engine.kernels import as_int, inlined, step
from dtgui.engine.scan import FEW_CLASSES, SORTED_OUTRIGHT, offer, scan, sort_outright
from dtgui.engine.workspace import (
    BLANK,
    KEY,
    MOST_BUCKETS,
    NEED,
    PROBE,
    ROWS,
    TIE,
    TOP,
    TOP_CODE,
    Desk,
    Judge,
    Node,
)

LEFT_COST, RIGHT_COST, BOUND = range(3)  # Rows of `Desk.reals`, by edge.
EDGE_KEY, CURSOR, QUEUE_LOW, QUEUE_HIGH = range(4)  # Rows of `Desk.wholes`.


@step
def best_cut(
    node: Node, judge: Judge, values: NDArray, codes: NDArray, distinct: int, desk: Desk
) -> None:
    """Fill `desk.best`, unless no cut gains its NEED."""
    size = len(node.rows)
    if size <= SORTED_OUTRIGHT and not 0 < distinct <= size:
        sort_outright(node, judge, values, codes, desk)
        return
    low, high = gather(node.rows, codes, desk.codes)
    if high < 0:
        return
    exact = distinct > 0 and high - low < size
    # More buckets leave fewer rows to sort, but each costs time and room in the cache.
    shift, most = 0, min(MOST_BUCKETS, int(sqrt(size) * (5 + min(judge.width, 20) / 4)))
    while not exact and (high - low) >> shift >= most:
        shift += 1
    blank = ((high - low) >> shift) + 1
    count(node, desk.codes, low, shift, blank, judge.width, desk)
    edges = _accumulate(judge, low, shift, blank, desk)
    if _bisect(judge, edges, exact, desk):
        _open(node, judge, values, codes, edges, low, shift, blank, desk)


@step
def gather(rows: NDArray, codes: NDArray, keys: NDArray) -> tuple[int, int]:
    for position in range(len(rows)):
        keys[position] = codes[rows[position]]
    low, high = np.int16(TOP_CODE), np.int16(-1)
    for position in range(len(rows)):
        low, high = min(low, np.int16(keys[position] & TOP_CODE)), max(high, keys[position])
    return as_int(low), as_int(high)


@inlined
def _accumulate(judge: Judge, low: int, shift: int, blank: int, desk: Desk) -> int:
    """Sum the rows below each edge. There is an edge after each bucket that has rows."""
    before, edges = desk.before, 0
    copy(desk.sums[BLANK], desk.histogram[blank], judge.width)
    clear(before[0], judge.width)
    desk.wholes[EDGE_KEY, 0] = -1
    for bucket in range(blank):  # An empty bucket's entry is overwritten by the next.
        at = edges & 0xFFFF
        combine(before[at + 1], before[at], 1.0, desk.histogram[bucket], judge.width)
        desk.wholes[EDGE_KEY, at + 1] = low + ((bucket + 1) << shift) - 1
        edges += int(desk.histogram[bucket, ROWS] > 0)
    return edges


@inlined
def _to_beat(judge: Judge, best: NDArray, after_key: int) -> float:
    """A cut before the best need only tie with it; one after it must do better."""
    margin = 0.001 * TIE if after_key >= best[KEY] else -TIE
    return max(best[NEED], best[TOP] + margin * judge.cost)


@step
def _bisect(judge: Judge, edges: int, exact: bool, desk: Desk) -> bool:
    """Score the edges that could win. If a cut inside a bucket could, leave it a BOUND."""
    doubtful = False
    before, reals, wholes, best = desk.before, desk.reals, desk.wholes, desk.best
    for side in range(2 if desk.sums[BLANK, ROWS] else 1):
        for edge in range(side * (edges + 1)):
            combine(before[edge], before[edge], 1.0, desk.sums[BLANK], judge.width)
        _score_edge(judge, as_int(0), side, desk)
        _score_edge(judge, edges, side, desk)
        wholes[QUEUE_LOW, 0], wholes[QUEUE_HIGH, 0], done, queued = 0, edges, 0, 1
        while done < queued:
            low, high = wholes[QUEUE_LOW, done], wholes[QUEUE_HIGH, done]
            done += 1
            if (
                (exact and high - low == 1)
                or before[high, ROWS] <= judge.min_leaf
                or judge.total[ROWS] - before[low, ROWS] <= judge.min_leaf
            ):
                continue
            needed = _to_beat(judge, best, wholes[EDGE_KEY, low])
            low_cost, high_cost = reals[LEFT_COST, low], reals[RIGHT_COST, high]
            most = judge.cost - low_cost - high_cost  # As if the rows between cost nothing.
            if most < needed:
                continue
            ends = judge.cost - min(
                low_cost + reals[RIGHT_COST, low], reals[LEFT_COST, high] + high_cost
            )
            if ends < needed and _worth_bounding(judge, before, low, high, edges):
                probe = desk.sums[PROBE]
                inside = bound(judge, before[low], before[high], low_cost, high_cost, probe)
                most = min(most, max(ends, inside))
                if most < needed:
                    continue
            if high - low == 1:
                for edge in range(0 if doubtful else edges):
                    reals[BOUND, edge] = -np.inf
                reals[BOUND, low], doubtful = max(reals[BOUND, low], most), True
                continue
            middle = (low + high) // 2
            _score_edge(judge, middle, side, desk)
            wholes[QUEUE_LOW, queued], wholes[QUEUE_HIGH, queued] = low, middle
            wholes[QUEUE_LOW, queued + 1], wholes[QUEUE_HIGH, queued + 1] = middle, high
            queued += 2
    return doubtful


@inlined
def _worth_bounding(judge: Judge, before: NDArray, low: int, high: int, edges: int) -> bool:
    """The tight bound seldom drops a wide interval, and some criteria pay dearly for it."""
    if judge.criterion <= GINI or judge.width <= FEW_CLASSES:
        return 8 * (high - low) <= edges + 8
    return high - low == 1 and before[high, ROWS] - before[low, ROWS] > 8 * judge.width


@inlined
def _score_edge(judge: Judge, edge: int, side: int, desk: Desk) -> None:
    left = desk.before[edge]
    desk.reals[LEFT_COST, edge] = cost(judge, left, judge.nothing)
    desk.reals[RIGHT_COST, edge] = cost(judge, judge.total, left)
    if edge and allowed(judge, left):
        gain = judge.cost - desk.reals[LEFT_COST, edge] - desk.reals[RIGHT_COST, edge]
        offer(judge, left, gain, desk.wholes[EDGE_KEY, edge], np.inf, side, desk.best)


@step
def _open(
    node: Node,
    judge: Judge,
    values: NDArray,
    codes: NDArray,
    edges: int,
    low: int,
    shift: int,
    blank: int,
    desk: Desk,
) -> None:
    """Sort and scan the buckets that may still hold the best cut."""
    before, keys, cursor = desk.before, desk.wholes[EDGE_KEY], desk.wholes[CURSOR]
    for bucket in range(blank + 1):
        cursor[bucket] = -1
    taken = 0
    for edge in range(edges):
        most = desk.reals[BOUND, edge]
        if most > -np.inf and most >= _to_beat(judge, desk.best, keys[edge]):
            cursor[(keys[edge + 1] - low) >> shift] = taken
            taken += int(before[edge + 1, ROWS] - before[edge, ROWS])
    if not taken:
        return
    for position in range(len(node.rows)):
        bucket = bucket_of(desk.codes[position], low, shift, blank)
        if cursor[bucket] >= 0:
            desk.items[cursor[bucket]] = position
            cursor[bucket] += 1
    for edge in range(edges):
        end = cursor[(keys[edge + 1] - low) >> shift]
        if end >= 0 and desk.reals[BOUND, edge] >= _to_beat(judge, desk.best, keys[edge]):
            start = end - int(before[edge + 1, ROWS] - before[edge, ROWS])
            varied = False
            for at in range(start, end):
                desk.values[at] = values[node.rows[desk.items[at]]]
                varied |= desk.values[at] != desk.values[start]
            if varied:
                scan(
                    node,
                    judge,
                    codes,
                    desk.values[start:end],
                    desk.items[start:end],
                    before[edge],
                    desk,
                )
