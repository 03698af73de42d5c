"""Find each column's best split at each node of a level."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.buckets import hash_of
from dtgui.engine.categories import CODE, best_two_groups, one_branch_each, tally
from dtgui.engine.chaid import merge_alike
from dtgui.engine.criteria import CHI_SQUARE, GAIN_RATIO, score_of, two_way_spread
from dtgui.engine.kernels import array_at, as_int, inlined, kernel, step
from dtgui.engine.significance import ordered_ways, unordered_ways
from dtgui.engine.summarise import judge_of, node_of
from dtgui.engine.thresholds import best_cut
from dtgui.engine.workspace import (
    BLANK,
    CODES_AT,
    DISTINCT,
    FOUND,
    GAIN,
    KEY,
    LEVELS,
    NEED,
    ROWS,
    SCORE,
    SPREAD,
    TIE,
    TOP,
    VALUES_AT,
    Desk,
    Judge,
    Level,
    Node,
    Record,
    Settings,
)


@inlined
def is_grouped(settings: Settings, column: int) -> bool:
    """Whether the column splits by categories, or by CHAID's bands, and not at one cut."""
    chaid = settings.multiway and settings.criterion == CHI_SQUARE
    return chaid or settings.columns[column, LEVELS] >= 0


@kernel
def search(
    settings: Settings,
    level: Level,
    indices: NDArray,
    columns: NDArray,
    usable: NDArray,
    found: NDArray,
    desk: Desk,
) -> None:
    """Fill `found[column, node]`. GAIN is -inf where the column has no split that could win.

    Threads race on a node's floor. That is harmless: any value written there is a real score.
    """
    best, by_gain = desk.best, settings.criterion not in (GAIN_RATIO, CHI_SQUARE)
    for column in columns:  # Outermost, so that a column stays in the cache for all its nodes.
        for index in indices:
            record = level.nodes[index]
            best[GAIN] = best[TOP] = best[SCORE] = best[NEED] = best[KEY] = -np.inf
            if by_gain:
                best[NEED] = record["floor"] - 2 * TIE * record["cost"]
            if usable[column, index]:
                node, judge = node_of(level, index), judge_of(settings, level, index, desk)
                if is_grouped(settings, column):
                    search_groups(settings, column, node, judge, record["unit"], desk)
                else:
                    _search_cuts(settings, column, node, judge, record, desk)
                if best[GAIN if by_gain else SCORE] > record["floor"]:
                    record["floor"] = best[GAIN if by_gain else SCORE]
            for field in range(FOUND):
                found[column, index, field] = best[field]


@inlined
def _search_cuts(
    settings: Settings, column: int, node: Node, judge: Judge, record: Record, desk: Desk
) -> None:
    place, best = settings.columns[column], desk.best
    values = array_at(place[VALUES_AT], settings.length, np.float64)
    codes = array_at(place[CODES_AT], settings.length, np.int16)
    best_cut(node, judge, values, codes, place[DISTINCT], desk)
    if best[GAIN] == -np.inf:
        return
    spread, branches = two_way_spread(judge, best[SPREAD]), as_int(2)
    best[SCORE] = score_of(judge, best[GAIN], spread, branches, record["unit"])
    if settings.bonferroni:
        if best[SCORE] < record["floor"] - 1:  # Beaten even before the adjustment.
            best[GAIN] = best[SCORE] = -np.inf
        else:
            distinct = _count_distinct(node.rows, values, desk.values)
            best[SCORE] -= ordered_ways(distinct, desk.sums[BLANK, ROWS] > 0, branches)


@step
def _count_distinct(rows: NDArray, values: NDArray, slots: NDArray) -> int:
    size = 4
    while 2 * size < 3 * len(rows):
        size *= 2
    for slot in range(size):
        slots[slot] = np.nan
    distinct = 0
    for row in rows:
        value = values[row]
        if value == value:
            slot = hash_of(value, size - 1)
            while slots[slot] == slots[slot] and slots[slot] != value:
                slot = (slot + 1) & (size - 1)
            distinct += slots[slot] != value
            slots[slot] = value
    return distinct


@inlined
def gather_categories(settings: Settings, column: int, node: Node, keys: NDArray) -> int:
    """Copy the node's category codes, or its bands, to `keys`; say how many there can be."""
    place = settings.columns[column]
    if place[LEVELS] < 0:
        bands = array_at(place[CODES_AT], settings.length, np.int16)
        for position in range(len(node.rows)):
            keys[position] = bands[node.rows[position]]
        return place[DISTINCT]
    codes = array_at(place[VALUES_AT], settings.length, np.int32)
    for position in range(len(node.rows)):
        keys[position] = codes[node.rows[position]]
    return place[LEVELS]


@step
def search_groups(
    settings: Settings, column: int, node: Node, judge: Judge, unit: float, desk: Desk
) -> tuple[int, int]:
    """Fill `desk.best`. Gives the numbers of categories present and of branches."""
    best, levels = desk.best, gather_categories(settings, column, node, desk.keys)
    present, branches = tally(node, judge, levels, desk), 2
    if present < 2:
        return present, present
    banded, blank = settings.columns[column, LEVELS] < 0, desk.wholes[CODE, present - 1] == levels
    if not settings.multiway:
        best_two_groups(judge, present, settings.class_count, desk)
        best[SPREAD] = two_way_spread(judge, best[SPREAD])
    elif judge.criterion == CHI_SQUARE:
        branches = merge_alike(judge, present, present - int(blank) if banded else 0, desk)
    else:
        branches = present
        one_branch_each(judge, present, desk)
    if best[GAIN] > -np.inf:
        best[SCORE] = score_of(judge, best[GAIN], best[SPREAD], branches, unit)
        if settings.bonferroni and banded:
            best[SCORE] -= ordered_ways(present - int(blank), blank, branches)
        elif settings.bonferroni:
            best[SCORE] -= unordered_ways(present, branches, desk.reals[0])
    return present, branches
