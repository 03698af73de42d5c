"""CHAID (Kass 1980): merge the two most alike groups until all differ at the level alpha.

Then, as in SPSS, each group that is under min-leaf joins the one that is most like it.
"""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.kernels.arrays import MOST_CHAID_GROUPS, ROWS, TIE, NodeScorer, Scratch
from dtgui.engine.kernels.categories import GROUP, SPARE, order_by_rate, score_groups
from dtgui.engine.kernels.criteria import neg_log10_p, weight_of
from dtgui.engine.kernels.jit import inlined, step
from dtgui.engine.kernels.sums import combine, copy


@step
def merge_alike(
    scorer: NodeScorer, present: int, ordered: int, significant: float, scratch: Scratch
) -> int:
    """Group the tallied categories, and say into how many groups.

    The first `ordered` of them are bands of a number column, which merge only with neighbours.
    """
    groups = present
    if present > MOST_CHAID_GROUPS:
        _pool_by_rate(scorer, present, scratch)
        groups = _close_gaps(scorer, present, present, scratch)
    apart, alive = scratch.floats[0], groups
    for pair in range(groups * groups):
        apart[pair] = np.nan  # Not yet measured.
    # First any pair that is alike; then, alike or not, any pair with a group that is too small.
    for under, limit in ((np.inf, significant), (float(scorer.min_leaf), np.inf)):
        while alive > 2:
            least, keep, drop = _most_alike(scorer, groups, ordered, under, scratch)
            if least >= limit:
                break
            _absorb(scorer, keep, drop, scratch.histogram)
            for other in range(groups):
                apart[keep * groups + other] = apart[other * groups + keep] = np.nan
            for category in range(present):
                if scratch.ints[GROUP, category] == drop:
                    scratch.ints[GROUP, category] = keep
            alive -= 1
    groups = _close_gaps(scorer, present, groups, scratch)
    score_groups(scorer, groups, scratch)
    return groups


@inlined
def _most_alike(
    scorer: NodeScorer, groups: int, ordered: int, under: float, scratch: Scratch
) -> tuple[float, int, int]:
    """The least difference, and its pair, among those where a group has `under` so many rows."""
    sums, apart = scratch.histogram, scratch.floats[0]
    least, keep, drop = np.inf, 0, 0
    for first in range(groups):
        passed = False  # Whether a band lies between the two.
        for second in range(first + 1, groups if sums[first, ROWS] else 0):
            if sums[second, ROWS] and not (passed and second < ordered):
                passed, pair = True, first * groups + second
                if apart[pair] != apart[pair]:
                    apart[pair] = _difference(scorer, sums[first], sums[second])
                if apart[pair] < least - TIE and min(sums[first, ROWS], sums[second, ROWS]) < under:
                    least, keep, drop = apart[pair], first, second
    return least, keep, drop


@inlined
def _difference(scorer: NodeScorer, first: NDArray, second: NDArray) -> float:
    """−log10 p of Pearson's test on two groups, over the classes that either holds."""
    whole = weight_of(scorer, scorer.total)  # By shares of it, as products of weights can vanish.
    first_share, second_share = weight_of(scorer, first) / whole, weight_of(scorer, second) / whole
    chi_square, classes = 0.0, 0
    for j in range(1, scorer.width):
        if first[j] + second[j] > 0:
            lead = first[j] * second_share - second[j] * first_share
            chi_square += lead / (first[j] + second[j]) * lead
            classes += 1
    chi_square *= scorer.effective / (whole * first_share * second_share)
    return neg_log10_p(chi_square, classes - 1)


@inlined
def _absorb(scorer: NodeScorer, keep: int, drop: int, sums: NDArray) -> None:
    combine(sums[keep], sums[keep], 1.0, sums[drop], scorer.width)
    sums[drop, ROWS] = 0


@inlined
def _pool_by_rate(scorer: NodeScorer, present: int, scratch: Scratch) -> None:
    """Too many to compare in pairs: pool runs with like rates of the largest class."""
    largest = 1
    for j in range(2, scorer.width):
        if scorer.total[j] > scorer.total[largest]:
            largest = j
    order_by_rate(scorer, present, largest, scratch)
    keeper = scratch.ints[SPARE]  # The first category of each pool, which absorbs the others.
    for pool in range(MOST_CHAID_GROUPS):
        keeper[pool] = present
    for at in range(present):
        pool = at * MOST_CHAID_GROUPS // present
        keeper[pool] = min(keeper[pool], int(scratch.items[at]))
    for at in range(present):
        keep, category = keeper[at * MOST_CHAID_GROUPS // present], int(scratch.items[at])
        scratch.ints[GROUP, category] = keep
        if category != keep:
            _absorb(scorer, keep, category, scratch.histogram)


@step
def _close_gaps(scorer: NodeScorer, present: int, groups: int, scratch: Scratch) -> int:
    """Renumber the groups that still have rows."""
    sums, alive = scratch.histogram, 0
    for group in range(groups):
        if sums[group, ROWS]:
            copy(sums[alive], sums[group], scorer.width)
            scratch.ints[SPARE, group] = alive
            alive += 1
    for category in range(present):
        scratch.ints[GROUP, category] = scratch.ints[SPARE, scratch.ints[GROUP, category]]
    return alive
