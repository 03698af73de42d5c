"""CHAID (Kass 1980): merge the two most alike groups until all differ at the 0.05 level."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.categories import GROUP, SLOT, TRIAL, judge_groups, order_by_rate
from dtgui.engine.criteria import weight_of
from dtgui.engine.histogram import combine, copy
from dtgui.engine.kernels import inlined, step
from dtgui.engine.significance import SIGNIFICANT, surprise
from dtgui.engine.workspace import MOST_CHAID_GROUPS, ROWS, TIE, Desk, Judge


@step
def merge_alike(judge: Judge, present: int, ordered: int, desk: Desk) -> int:
    """Group the tallied categories, and say into how many groups.

    The first `ordered` of them are bands of a number column, which merge only with neighbours.
    """
    for category in range(present):
        desk.wholes[GROUP, category] = category
    groups = present
    if present > MOST_CHAID_GROUPS:
        _pool_by_rate(judge, present, desk)
        groups = _close_gaps(judge, present, present, desk)
    sums, apart, alive = desk.histogram, desk.reals[0], groups
    for pair in range(groups * groups):
        apart[pair] = np.nan  # Not yet measured.
    while alive > 2:
        least, keep, drop = np.inf, 0, 0
        for first in range(groups):
            passed = False  # Whether a band lies between the two.
            for second in range(first + 1, groups if sums[first, ROWS] else 0):
                if sums[second, ROWS] and not (passed and second < ordered):
                    passed, pair = True, first * groups + second
                    if apart[pair] != apart[pair]:
                        apart[pair] = _difference(judge, sums[first], sums[second])
                    if apart[pair] < least - TIE:
                        least, keep, drop = apart[pair], first, second
        if least >= SIGNIFICANT:
            break
        _absorb(judge, keep, drop, sums)
        for other in range(groups):
            apart[keep * groups + other] = apart[other * groups + keep] = np.nan
        for category in range(present):
            if desk.wholes[GROUP, category] == drop:
                desk.wholes[GROUP, category] = keep
        alive -= 1
    groups = _close_gaps(judge, present, groups, desk)
    judge_groups(judge, groups, desk)
    return groups


@inlined
def _difference(judge: Judge, first: NDArray, second: NDArray) -> float:
    """−log10 p of Pearson's test on two groups, over the classes that either holds."""
    first_weight, second_weight = weight_of(judge, first), weight_of(judge, second)
    chi_square, classes = 0.0, 0
    for j in range(1, judge.width):
        if first[j] + second[j] > 0:
            lead = first[j] * second_weight - second[j] * first_weight
            chi_square += lead * lead / (first[j] + second[j])
            classes += 1
    return surprise(chi_square / (first_weight * second_weight), classes - 1)


@inlined
def _absorb(judge: Judge, keep: int, drop: int, sums: NDArray) -> None:
    combine(sums[keep], sums[keep], 1.0, sums[drop], judge.width)
    sums[drop, ROWS] = 0


@inlined
def _pool_by_rate(judge: Judge, present: int, desk: Desk) -> None:
    """Too many to compare in pairs: pool runs with like rates of the largest class."""
    largest = 1
    for j in range(2, judge.width):
        if judge.total[j] > judge.total[largest]:
            largest = j
    order_by_rate(judge, present, largest, desk)
    keeper = desk.wholes[TRIAL]
    for pool in range(MOST_CHAID_GROUPS):
        keeper[pool] = present
    for at in range(present):
        pool = at * MOST_CHAID_GROUPS // present
        keeper[pool] = min(keeper[pool], int(desk.items[at]))
    for at in range(present):
        keep, category = keeper[at * MOST_CHAID_GROUPS // present], int(desk.items[at])
        desk.wholes[GROUP, category] = keep
        if category != keep:
            _absorb(judge, keep, category, desk.histogram)


@step
def _close_gaps(judge: Judge, present: int, groups: int, desk: Desk) -> int:
    """Renumber the groups that still have rows."""
    sums, alive = desk.histogram, 0
    for group in range(groups):
        if sums[group, ROWS]:
            copy(sums[alive], sums[group], judge.width)
            desk.wholes[SLOT, group] = alive
            alive += 1
    for category in range(present):
        desk.wholes[GROUP, category] = desk.wholes[SLOT, desk.wholes[GROUP, category]]
    return alive
