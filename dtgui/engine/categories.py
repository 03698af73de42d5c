"""The best way to group a node's categories into branches.

`tally` leaves the sums of the categories present in `desk.histogram`, in rising order of code.
Each search then leaves their branches in `desk.wholes[GROUP]`.
"""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.criteria import RSS, allowed, cost, gain_of, spread_of, weight_of
from dtgui.engine.histogram import clear, combine, copy, count, sort_together
from dtgui.engine.kernels import inlined, step
from dtgui.engine.workspace import GAIN, LEFT, ROWS, SPREAD, SUM, TIE, Desk, Judge, Node

CODE, GROUP, TRIAL, SLOT = range(4)  # Rows of `Desk.wholes`.
MOST_EXHAUSTIVE = 15  # categories
SEED_CLASSES = 8
MOST_PASSES = 10


@step
def tally(node: Node, judge: Judge, levels: int, desk: Desk) -> int:
    """Sum the categories whose codes are in `desk.keys`, and say how many there are."""
    size, codes = len(node.rows), desk.wholes[CODE]
    slots = levels + 1
    if levels > 4 * size or levels >= len(desk.histogram) - 1:
        slots = _renumber(size, levels, desk)
    else:
        for slot in range(slots):
            codes[slot] = slot
    count(node, desk.keys, 0, 0, slots - 1, judge.width, desk)
    present = 0
    for slot in range(slots):
        if desk.histogram[slot, ROWS]:
            copy(desk.histogram[present], desk.histogram[slot], judge.width)
            codes[present] = codes[slot]
            present += 1
    return present


@inlined
def _renumber(size: int, levels: int, desk: Desk) -> int:
    """Number only the categories present, so that a small node never pays for all levels."""
    for position in range(size):
        key = desk.keys[position]
        desk.values[position], desk.items[position] = levels if key < 0 else key, position
    sort_together(desk.values[:size], desk.items[:size])
    present = 0
    for at in range(size):
        if at == 0 or desk.values[at] != desk.values[at - 1]:
            desk.wholes[CODE, present] = int(desk.values[at])
            present += 1
        desk.keys[desk.items[at]] = present - 1
    return present


@step
def judge_groups(judge: Judge, groups: int, desk: Desk) -> None:
    """Record the split whose branches' sums stand in `desk.histogram`, if the limits allow it."""
    gain, spread, large = judge.cost, 0.0, 0
    for group in range(groups):
        sums = desk.histogram[group]
        gain -= cost(judge, sums, judge.nothing)
        spread += spread_of(judge, weight_of(judge, sums))
        large += sums[ROWS] >= judge.min_leaf
    if large >= 2:
        desk.best[GAIN], desk.best[SPREAD] = gain, spread


@step
def one_branch_each(judge: Judge, present: int, desk: Desk) -> None:
    for category in range(present):
        desk.wholes[GROUP, category] = category
    judge_groups(judge, present, desk)


@step
def best_two_groups(judge: Judge, present: int, class_count: int, desk: Desk) -> None:
    group = desk.wholes[GROUP]
    if class_count <= 2:
        by = SUM if judge.criterion == RSS else judge.width - 1
        gain = _best_cut_of_order(judge, present, by, group, desk)
    elif present <= MOST_EXHAUSTIVE:
        gain = _try_every_grouping(judge, present, desk)
    else:
        gain = _climb(judge, present, desk)
    if gain > -np.inf:
        first, weight = group[0], 0.0
        for category in range(present):
            group[category] ^= first  # The first category's branch comes first.
            weight += group[category] * weight_of(judge, desk.histogram[category])
        desk.best[GAIN], desk.best[SPREAD] = gain, weight


@step
def order_by_rate(judge: Judge, present: int, by: int, desk: Desk) -> None:
    """Leave in `desk.items` the categories by rising mean, or rate of one class."""
    for category in range(present):
        sums = desk.histogram[category]
        # Rounded, so that rates that differ only by the order of addition count as equal.
        desk.values[category] = np.rint(sums[by] / weight_of(judge, sums) * 2.0**43)
        desk.items[category] = category
    sort_together(desk.values[:present], desk.items[:present])


@step
def _best_cut_of_order(judge: Judge, present: int, by: int, group: NDArray, desk: Desk) -> float:
    order_by_rate(judge, present, by, desk)
    left, best, cut = desk.sums[LEFT], -np.inf, 0
    clear(left, judge.width)
    for at in range(present - 1):
        combine(left, left, 1.0, desk.histogram[desk.items[at]], judge.width)
        gain = _allowed_gain(judge, left)
        if gain > best + TIE * judge.cost:
            best, cut = gain, at
    for at in range(present):
        group[desk.items[at]] = at > cut
    return best


@step
def _allowed_gain(judge: Judge, left: NDArray) -> float:
    return gain_of(judge, left) if allowed(judge, left) else -np.inf


@inlined
def _try_every_grouping(judge: Judge, present: int, desk: Desk) -> float:
    """In Gray code order, so that each grouping moves one category. The last one stays put."""
    left, best, chosen, members = desk.sums[LEFT], -np.inf, 0, 0
    clear(left, judge.width)
    tie = TIE * judge.cost
    for turn in range(1, 1 << (present - 1)):
        moved = 0
        while not turn >> moved & 1:
            moved += 1
        members ^= 1 << moved
        combine(left, left, (members >> moved & 1) * 2.0 - 1.0, desk.histogram[moved], judge.width)
        gain = _allowed_gain(judge, left)
        if gain > best + tie or (gain >= best - tie and members < chosen):
            best, chosen = gain, members
    for category in range(present):
        desk.wholes[GROUP, category] = chosen >> category & 1
    return best


@inlined
def _climb(judge: Judge, present: int, desk: Desk) -> float:
    """Start from each large class against the rest, and move categories while that helps."""
    total, trial, best = judge.total, desk.wholes[TRIAL], -np.inf
    for seed in range(1, judge.width):
        heavier = 0
        for other in range(1, judge.width):
            heavier += total[other] > total[seed] or (total[other] == total[seed] and other < seed)
        if heavier < SEED_CLASSES:
            gain = _best_cut_of_order(judge, present, seed, trial, desk)
            gain = _move_singly(judge, present, gain, trial, desk)
            if gain > best + TIE * judge.cost:
                best = gain
                for category in range(present):
                    desk.wholes[GROUP, category] = trial[category]
    return best


@inlined
def _move_singly(judge: Judge, present: int, gain: float, group: NDArray, desk: Desk) -> float:
    left = desk.sums[LEFT]
    clear(left, judge.width)
    for category in range(present):
        combine(left, left, 1.0 - group[category], desk.histogram[category], judge.width)
    for _ in range(MOST_PASSES):
        at_start = gain
        for category in range(present):
            sums, direction = desk.histogram[category], group[category] * 2.0 - 1.0
            combine(left, left, direction, sums, judge.width)
            moved = _allowed_gain(judge, left)
            if moved > gain + TIE * judge.cost:
                gain, group[category] = moved, 1 - group[category]
            else:
                combine(left, left, -direction, sums, judge.width)
        if gain == at_start:
            break
    return gain
