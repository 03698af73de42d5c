"""Choose each node's winning column, and deal its rows out to its children."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.categories import CODE, GROUP, SLOT
from dtgui.engine.criteria import CHI_SQUARE, GAIN_RATIO, weight_of
from dtgui.engine.kernels import array_at, as_int, inlined, kernel, step
from dtgui.engine.search import gather_categories, is_grouped, search_groups
from dtgui.engine.significance import SIGNIFICANT
from dtgui.engine.summarise import judge_of, node_of
from dtgui.engine.thresholds import gather
from dtgui.engine.tree import Stop
from dtgui.engine.workspace import (
    CODES_AT,
    DISTINCT,
    GAIN,
    KEY,
    LEVELS,
    SCORE,
    SIDE,
    TIE,
    TOP_CODE,
    VALUE,
    VALUES_AT,
    Desk,
    Judge,
    Level,
    Node,
    Outcome,
    Record,
    Settings,
)

SPLIT, NO_SPLIT, INSIGNIFICANT = int(Stop.SPLIT), int(Stop.NO_SPLIT), int(Stop.INSIGNIFICANT)


@kernel
def divide(
    settings: Settings, level: Level, indices: NDArray, found: NDArray, out: Outcome, desk: Desk
) -> None:
    chaid = settings.multiway and settings.criterion == CHI_SQUARE
    for index in indices:
        record = level.nodes[index]
        node, judge = node_of(level, index), judge_of(settings, level, index, desk)
        column = _winner(judge, found, index)
        if column < 0:
            record["stop"] = NO_SPLIT
            continue
        best = found[column, index]
        if chaid and best[SCORE] < SIGNIFICANT and not record["pinned"]:
            record["stop"] = INSIGNIFICANT
            continue
        record["stop"], record["column"], record["score"] = SPLIT, column, best[SCORE]
        record["gains"] = best[GAIN] > TIE * judge.cost
        if is_grouped(settings, column):
            _by_groups(settings, column, node, judge, record, out, desk)
        else:
            _by_cut(settings, column, node, best, record, out, desk)
        if not record["saw_blanks"]:
            record["otherwise"] = _largest(record, out, settings.columns[column, LEVELS] < 0)


@inlined
def _winner(judge: Judge, found: NDArray, index: int) -> int:
    """The leftmost of the columns that tie for the best."""
    least_gain, by, tie = -np.inf, GAIN, TIE * judge.cost
    if judge.criterion == GAIN_RATIO:  # C4.5: only columns of about average gain compete.
        gains, splits, weight = 0.0, 0, weight_of(judge, judge.total)
        for column in range(len(found)):
            if found[column, index, GAIN] > -np.inf:
                gains, splits = gains + found[column, index, GAIN], splits + 1
        least_gain, by, tie = gains / max(splits, 1) - 0.001 * weight, SCORE, tie / weight
    elif judge.criterion == CHI_SQUARE:
        by = SCORE
    top = -np.inf
    for column in range(len(found)):
        if found[column, index, GAIN] > least_gain:
            top = max(top, found[column, index, by])
    if judge.criterion == CHI_SQUARE:
        tie = TIE * max(1.0, abs(top))
    for column in range(len(found)):
        if found[column, index, GAIN] > least_gain and found[column, index, by] >= top - tie:
            return column
    return -1


@inlined
def _by_cut(
    settings: Settings,
    column: int,
    node: Node,
    best: NDArray,
    record: Record,
    out: Outcome,
    desk: Desk,
) -> None:
    values = array_at(settings.columns[column, VALUES_AT], settings.length, np.float64)
    codes = array_at(settings.columns[column, CODES_AT], settings.length, np.int16)
    key, cut, blanks_left = as_int(best[KEY]), best[VALUE], best[SIDE] > 0
    start, keys, spare = record["start"], desk.codes[: len(node.rows)], desk.items
    gather(node.rows, codes, keys)
    low, high = _neighbours(node, values, keys, key, cut, settings.columns[column, DISTINCT] > 0)
    dealt, lefts, rights, blanks = out.rows[start : record["end"]], 0, 0, 0
    lowest, doubtful = -int(blanks_left), key if cut < np.inf else -2
    for position in range(len(keys)):  # No jump depends on the side, for it would mispredict.
        row, left = node.rows[position], (keys[position] >= lowest) & (keys[position] <= key)
        if keys[position] == doubtful:
            left = values[row] <= cut
        dealt[lefts & 0xFFFFFFFF] = spare[rights & 0xFFFFFFFF] = row
        lefts, rights = lefts + int(left), rights + 1 - int(left)
        blanks += int(keys[position] < 0)
    for at in range(rights):
        dealt[(lefts + at) & 0xFFFFFFFF] = spare[at]
    out.child_rows[start], out.child_rows[start + 1] = lefts, rights
    out.lows[start], out.highs[start] = low, high
    record["children"], record["saw_blanks"] = 2, blanks > 0
    record["otherwise"] = 0 if blanks_left else 1
    record["rule_size"] = 1 if blanks_left or rights > blanks else 0


@inlined
def _neighbours(
    node: Node, values: NDArray, keys: NDArray, key: int, cut: float, exact: bool
) -> tuple[float, float]:
    """The values on each side of a cut, read only for rows whose codes are next to it."""
    under, over = 0, TOP_CODE
    for position in range(len(keys)):
        under = max(under, keys[position] * (keys[position] <= key))
        over = min(over, TOP_CODE if keys[position] <= key else keys[position])
    low, high = -np.inf, np.inf
    for position in range(len(keys)):
        if (keys[position] == under) | (keys[position] == over):
            value = values[node.rows[position]]
            if keys[position] <= key and value <= cut:
                low = max(low, value)
            else:
                high = min(high, value)
            if exact and low > -np.inf and high < np.inf:
                break
    return low, high


@step
def _by_groups(
    settings: Settings,
    column: int,
    node: Node,
    judge: Judge,
    record: Record,
    out: Outcome,
    desk: Desk,
) -> None:
    # Groupings are too large to keep for every column, so the winner's is found again.
    present, children = search_groups(settings, column, node, judge, record["unit"], desk)
    levels = gather_categories(settings, column, node, desk.keys)
    start, branch_of, branches = record["start"], desk.wholes[SLOT], desk.keys[: len(node.rows)]
    for category in range(present):
        code, branch = desk.wholes[CODE, category], desk.wholes[GROUP, category]
        branch_of[0 if code == levels else code + 1] = branch
        out.lows[start + category], out.highs[start + category] = code, np.nan
        out.branches[start + category] = branch
    for position in range(len(branches)):
        branches[position] = branch_of[branches[position] + 1]
    record["children"], record["rule_size"] = children, present
    record["saw_blanks"] = desk.wholes[CODE, present - 1] == levels
    record["otherwise"] = desk.wholes[GROUP, present - 1]
    if settings.columns[column, LEVELS] < 0:
        values = array_at(settings.columns[column, VALUES_AT], settings.length, np.float64)
        record["rule_size"] = _band_edges(node, values, branches, children, start, out)
    sizes, cursor = out.child_rows[start : start + children], desk.wholes[SLOT]
    for child in range(children):
        sizes[child] = 0
    for branch in branches:
        sizes[branch] += 1
    for child in range(children):
        cursor[child] = cursor[child - 1] + sizes[child - 1] if child else start
    for position in range(len(branches)):
        out.rows[cursor[branches[position]]] = node.rows[position]
        cursor[branches[position]] += 1


@inlined
def _band_edges(
    node: Node, values: NDArray, branches: NDArray, children: int, start: int, out: Outcome
) -> int:
    """Record the values on each side of CHAID's cuts, and say how many cuts there are."""
    for child in range(children):
        out.lows[start + child], out.highs[start + child] = -np.inf, np.inf
    cuts = 0
    for position in range(len(branches)):
        value, branch = values[node.rows[position]], int(branches[position])
        if value == value:
            cuts = max(cuts, branch)
            out.lows[start + branch] = max(out.lows[start + branch], value)
            if branch:
                out.highs[start + branch - 1] = min(out.highs[start + branch - 1], value)
    return cuts


@inlined
def _largest(record: Record, out: Outcome, ties_go_high: bool) -> int:
    sizes, largest = out.child_rows[record["start"] :], 0
    for child in range(1, record["children"]):
        if sizes[child] + int(ties_go_high) > sizes[largest]:
            largest = child
    return largest
