"""Every criterion as a cost: a split gains the node's cost less the costs of its branches.

Each cost is concave in the sums, and never falls when rows are added. The bounds rest on that
alone, so one search is exact for all criteria.
"""

from math import log2, sqrt

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.kernels import inlined, step
from dtgui.engine.significance import surprise
from dtgui.engine.workspace import ROWS, SQUARES, SUM, WEIGHT, Judge

NAMES = ("entropy", "gain-ratio", "gini", "phi", "chi-square", "no-log", "rss")
ENTROPY, GAIN_RATIO, GINI, PHI, CHI_SQUARE, NO_LOG, RSS = range(7)  # Code compares these by order.
XLOGX = np.arange(1 << 16) * np.log2(np.arange(1 << 16).clip(1))


@inlined
def xlogx(x: float, table: NDArray) -> float:
    if len(table) and x <= 0xFFFF:
        return table[int(x) & 0xFFFF]
    return x * log2(x) if x > 0 else 0.0


@inlined
def weight_of(judge: Judge, sums: NDArray) -> float:
    if judge.criterion == RSS:
        return sums[WEIGHT]
    weight = 0.0
    for j in range(1, judge.width):
        weight += sums[j]
    return weight


@inlined
def cost(judge: Judge, upper: NDArray, lower: NDArray) -> float:
    """The cost of the rows that are in `upper` but not in `lower`."""
    first, second, table = upper[1] - lower[1], upper[2] - lower[2], judge.xlogx
    if judge.criterion == RSS:
        squares = upper[SQUARES] - lower[SQUARES]
        return max(squares - second * second / first, 0.0) if first > 0 else 0.0
    # Most nodes hold two classes, and there a loop would cost more than its arithmetic.
    if judge.width == 3 and judge.criterion <= GAIN_RATIO:
        return xlogx(first + second, table) - xlogx(first, table) - xlogx(second, table)
    if judge.width == 3 and judge.criterion == GINI:
        return 2 * first * second / (first + second) if first + second > 0 else 0.0
    return _class_cost(judge, upper, lower)


@step
def _class_cost(judge: Judge, upper: NDArray, lower: NDArray) -> float:
    weight, part = 0.0, 0.0
    for j in range(1, judge.width):
        weight += upper[j] - lower[j]
    if weight <= 0:
        return 0.0
    if judge.criterion <= GAIN_RATIO:
        for j in range(1, judge.width):
            part += xlogx(upper[j] - lower[j], judge.xlogx)
        return xlogx(weight, judge.xlogx) - part
    if judge.criterion == GINI:
        for j in range(1, judge.width):
            part += (upper[j] - lower[j]) ** 2
        return weight - part / weight
    if judge.criterion == NO_LOG:
        for j in range(1, judge.width):
            part = max(part, upper[j] - lower[j])
        return weight - part
    if judge.criterion == PHI:
        share = weight / weight_of(judge, judge.total)
        for j in range(1, judge.width):
            part += abs(upper[j] - lower[j] - share * judge.total[j])
        return 2 * weight - part
    for j in range(1, judge.width):  # Chi-square is Gini with each class scaled by its total.
        if upper[j] > lower[j]:
            part += (upper[j] - lower[j]) / judge.total[j] * (1 - (upper[j] - lower[j]) / weight)
    return part


@inlined
def gain_of(judge: Judge, left: NDArray) -> float:
    return judge.cost - cost(judge, left, judge.nothing) - cost(judge, judge.total, left)


@inlined
def allowed(judge: Judge, left: NDArray) -> bool:
    return judge.min_leaf <= left[ROWS] <= judge.total[ROWS] - judge.min_leaf


@inlined
def spread_of(judge: Judge, weight: float) -> float:
    """One branch's term in the entropy of the branch sizes."""
    share = weight / weight_of(judge, judge.total)
    return -share * log2(share) if share > 0 else 0.0


@inlined
def two_way_spread(judge: Judge, left_weight: float) -> float:
    right_weight = weight_of(judge, judge.total) - left_weight
    return spread_of(judge, left_weight) + spread_of(judge, right_weight)


@step
def score_of(judge: Judge, gain: float, spread: float, branches: int, unit: float) -> float:
    """A gain in the criterion's own units; for chi-square, before Bonferroni's adjustment."""
    gain, weight = max(gain, 0.0), weight_of(judge, judge.total)
    if judge.criterion == RSS:
        return gain * unit * unit
    if judge.criterion == CHI_SQUARE:
        return surprise(gain * weight, (branches - 1) * (judge.width - 2))
    if judge.criterion == GAIN_RATIO:
        return gain / weight / spread if spread > 0 else 0.0
    return gain / weight


@inlined
def bound(
    judge: Judge, low: NDArray, high: NDArray, low_cost: float, high_cost: float, probe: NDArray
) -> float:
    """No left branch that lies between `low` and `high` gains more than this, or than they do.

    `low_cost` is the left branch's cost at `low`, and `high_cost` the right branch's at `high`.
    """
    if judge.criterion == RSS:
        return _rss_bound(judge, low, high)
    if judge.width == 3:  # The best point of a box is a corner.
        probe[1], probe[2] = low[1], high[2]
        first = gain_of(judge, probe)
        probe[1], probe[2] = high[1], low[2]
        return max(first, gain_of(judge, probe))
    return _chord_bound(judge, low, high, low_cost, high_cost, probe)


@step
def _chord_bound(
    judge: Judge, low: NDArray, high: NDArray, low_cost: float, high_cost: float, probe: NDArray
) -> float:
    """A row costs at least its share of what the whole interval would if all were of its class.

    Each class is sent to the side where that is less.
    """
    left, right = weight_of(judge, low), weight_of(judge, judge.total) - weight_of(judge, high)
    size, gain = weight_of(judge, high) - left, judge.cost - low_cost - high_cost
    for j in range(1, judge.width if size > 0 else 1):
        if high[j] > low[j]:
            on_left = _rise(judge, low, judge.nothing, left, low_cost, j, size, probe)
            on_right = _rise(judge, judge.total, high, right, high_cost, j, size, probe)
            gain -= (high[j] - low[j]) / size * min(on_left, on_right)
    return gain


@inlined
def _rise(
    judge: Judge,
    upper: NDArray,
    lower: NDArray,
    weight: float,
    before: float,
    j: int,
    added: float,
    probe: NDArray,
) -> float:
    """How much a branch of this weight and cost goes up with `added` more of class `j`."""
    held, table = upper[j] - lower[j], judge.xlogx
    if judge.criterion <= GAIN_RATIO:
        whole = xlogx(weight + added, table) - xlogx(weight, table)
        return whole - xlogx(held + added, table) + xlogx(held, table)
    if judge.criterion == GINI:
        return added * (2 * (weight - held) - before) / (weight + added)
    for other in range(1, judge.width):
        probe[other] = upper[other]
    probe[j] += added
    return _class_cost(judge, probe, lower) - before


@inlined
def _rss_bound(judge: Judge, low: NDArray, high: NDArray) -> float:
    """The left sum strays from its straight course by at most half of √(weight·RSS)."""
    total = judge.total
    if low[WEIGHT] <= 0 or high[WEIGHT] >= total[WEIGHT]:
        return np.inf
    slack = 0.5 * sqrt((high[WEIGHT] - low[WEIGHT]) * cost(judge, high, low))
    mean, most = total[SUM] / total[WEIGHT], 0.0
    for sums in (low, high):
        lead = abs(sums[SUM] - mean * sums[WEIGHT]) + slack
        most = max(most, lead * lead / (sums[WEIGHT] * (total[WEIGHT] - sums[WEIGHT])))
    return most * total[WEIGHT]
