"""Summing and sorting a node's rows."""

from numpy.typing import NDArray

from dtgui.engine.kernels import inlined, step
from dtgui.engine.workspace import ROWS, SQUARES, SUM, WEIGHT, Node


@inlined
def clear(sums: NDArray, width: int) -> None:
    for j in range(width):
        sums[j] = 0.0


@inlined
def combine(sums: NDArray, base: NDArray, factor: float, other: NDArray, width: int) -> None:
    for j in range(width):
        sums[j] = base[j] + factor * other[j]


@inlined
def add_row(node: Node, position: int, sums: NDArray) -> None:
    weight = node.weights[position] if len(node.weights) else 1.0
    sums[ROWS] += 1.0
    if len(node.targets):
        target = node.targets[position]
        sums[WEIGHT] += weight
        sums[SUM] += weight * target
        sums[SQUARES] += weight * target * target
    else:
        sums[node.labels[position]] += weight


@inlined
def bucket_of(key: int, low: int, shift: int, blank: int) -> int:
    """A blank's key of -1 wraps round to a large number, and so lands in the last bucket."""
    return min(((int(key) - low) & 0xFFFFFFFF) >> shift, blank) & 0xFFFFFFFF


@step
def count(
    node: Node, keys: NDArray, low: int, shift: int, blank: int, width: int, histogram: NDArray
) -> None:
    """Fill `histogram[bucket]` with the sums of its rows, up to and including bucket `blank`."""
    for bucket in range(blank + 1):
        clear(histogram[bucket], width)
    if len(node.weights) or len(node.targets):
        for position in range(len(node.rows)):
            add_row(node, position, histogram[bucket_of(keys[position], low, shift, blank)])
        return
    for position in range(len(node.rows)):  # The commonest case needs one addition a row.
        histogram[bucket_of(keys[position], low, shift, blank), node.labels[position]] += 1.0
    for bucket in range(blank + 1):
        for j in range(1, width):
            histogram[bucket, ROWS] += histogram[bucket, j]


@step
def sort_together(values: NDArray, items: NDArray) -> None:
    """Shell sort by value, then by item. Runs are short, where little beats it."""
    gap = 1
    while gap * 12 < len(values):
        gap = gap * 3 + 1
    while gap:
        for next_up in range(gap, len(values)):
            value, item, at = values[next_up], items[next_up], next_up
            while at >= gap and (
                values[at - gap] > value or (values[at - gap] == value and items[at - gap] > item)
            ):
                values[at], items[at] = values[at - gap], items[at - gap]
                at -= gap
            values[at], items[at] = value, item
        gap //= 3
