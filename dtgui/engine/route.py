"""Which leaf each row reaches."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dtgui.engine import threads
from dtgui.engine.inputs import Feature
from dtgui.engine.kernels import address, array_at, as_int, inlined, kernel, runnable, wait_if_large
from dtgui.engine.tree import Tree

BLOCK = 1024  # Rows walk down together, so that the processor overlaps their steps.
STEP = np.dtype(
    [
        ("values_at", "i8"),
        ("threshold", "f8"),  # NaN unless the node has exactly one
        ("first_child", "u4"),
        ("otherwise", "u4"),
        ("rule_start", "i4"),
        ("rule_end", "i4"),
        ("levels", "i8"),  # -1 for a number column
    ]
)


def route(
    tree: Tree, features: Sequence[Feature | None], rows: NDArray[np.integer] | None = None
) -> NDArray[np.int32]:
    """Features that the tree does not use may be None. An unseen category is code -2."""
    length = next((len(feature.values) for feature in features if feature is not None), 0)
    leaves = np.zeros(length if rows is None else len(rows), np.int32)
    if len(tree) == 1:
        return leaves
    wait_if_large(len(leaves))
    steps, splits = _steps(tree, features, length), tree.child_count > 0
    rules = np.array(tree.rule_values, np.float64), np.array(tree.rule_branches, np.int32)
    chosen = np.empty(0, np.uint32) if rows is None else rows.astype(np.uint32)
    size = -(-len(leaves) // threads.task_count(len(leaves))) or 1

    def walk(start: int, seat: int) -> None:
        part, walking = slice(start, start + size), np.empty(BLOCK, np.uint32)
        runnable(_walk)(steps, splits, *rules, length, start, chosen[part], walking, leaves[part])

    threads.share(walk, range(0, len(leaves), size))
    return leaves


def _steps(tree: Tree, features: Sequence[Feature | None], length: int) -> NDArray[np.void]:
    places = np.zeros((len(features) + 1, 2), np.int64)  # Leaves, with column -1, take the last.
    for column in np.flatnonzero(np.bincount(tree.column + 1)[1:]).tolist():
        feature = features[column]
        if feature is None or len(feature.values) != length:
            raise ValueError("The tree's features must all be given, with one length.")
        places[column] = address(feature.values), feature.levels if feature.is_category else -1
    steps = np.empty(len(tree), STEP)
    steps["values_at"], steps["levels"] = places[tree.column].T
    steps["first_child"], steps["otherwise"] = tree.first_child, tree.otherwise
    steps["rule_start"], steps["rule_end"] = tree.rule_start[:-1], tree.rule_start[1:]
    one_cut = (steps["levels"] < 0) & (np.diff(tree.rule_start) == 1)
    steps["threshold"] = np.nan
    steps["threshold"][one_cut] = tree.rule_values[tree.rule_start[:-1][one_cut]]
    return steps


@kernel
def _walk(
    steps: NDArray,
    splits: NDArray,
    rule_values: NDArray,
    rule_branches: NDArray,
    length: int,
    first_row: int,
    rows: NDArray,
    walking: NDArray,
    nodes: NDArray,
) -> None:
    for start in range(0, len(nodes), BLOCK):
        count = min(BLOCK, len(nodes) - start)
        for at in range(count):
            walking[at] = start + at
        while count:
            still = 0
            for at in range(count):
                position = walking[at]
                row = (int(rows[position]) if len(rows) else first_row + int(position)) & 0xFFFFFFFF
                step = steps[int(nodes[position]) & 0xFFFFFFFF]
                branch = _branch(step, rule_values, rule_branches, length, row)
                child = (int(step["first_child"]) + branch) & 0xFFFFFFFF
                nodes[position], walking[still & 0xFFFFFFFF] = child, position
                still += int(splits[child])
            count = still


@inlined
def _branch(
    step: np.void, rule_values: NDArray, rule_branches: NDArray, length: int, row: int
) -> int:
    if step["levels"] < 0:
        value = array_at(step["values_at"], length, np.float64)[row]
        if value != value:
            return int(step["otherwise"])
        if step["threshold"] == step["threshold"]:
            return int(value > step["threshold"])
    else:
        value = float(array_at(step["values_at"], length, np.int32)[row])
        if value == -1:
            value = float(step["levels"])
    low, high = as_int(step["rule_start"]), as_int(step["rule_end"])
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rule_values[middle] < value else (low, middle)
    if step["levels"] < 0:
        return int(low - step["rule_start"])
    seen = low < step["rule_end"] and rule_values[low] == value
    return int(rule_branches[low]) if seen else int(step["otherwise"])
