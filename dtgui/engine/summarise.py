"""Sum up the nodes of a level, and lay their targets out for the searches."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.criteria import cost
from dtgui.engine.kernels import array_at, inlined, kernel
from dtgui.engine.tree import Stop
from dtgui.engine.workspace import (
    NOTHING,
    ROWS,
    SQUARES,
    SUM,
    WEIGHT,
    Desk,
    Judge,
    Level,
    Node,
    Settings,
)

PURE = int(Stop.PURE)


@inlined
def node_of(level: Level, index: int) -> Node:
    start, end = level.nodes[index]["start"], level.nodes[index]["end"]
    return Node(
        level.rows[start:end],
        level.labels[start:end],
        level.targets[start:end],
        level.weights[start:end],
    )


@inlined
def judge_of(settings: Settings, level: Level, index: int, desk: Desk) -> Judge:
    record = level.nodes[index]
    return Judge(
        settings.criterion,
        record["width"],
        settings.min_leaf,
        record["cost"],
        level.totals[index],
        desk.sums[NOTHING],
        settings.xlogx,
    )


@kernel
def summarise(
    settings: Settings,
    level: Level,
    indices: NDArray,
    target_at: int,
    weights_at: int,
    counts: NDArray,
    stats: NDArray,
    desk: Desk,
) -> None:
    """Fill these nodes' part of `level`, and their `counts` and `stats` as a Tree has them."""
    for index in indices:
        node, record, total = node_of(level, index), level.nodes[index], level.totals[index]
        weights = array_at(weights_at, settings.length, np.float64)
        for position in range(len(node.weights)):
            node.weights[position] = weights[node.rows[position]]
        if settings.class_count:
            classes = array_at(target_at, settings.length, np.int32)
            width = _classes(node, classes, counts[index], stats[index], total, desk)
            record["width"], record["unit"], pure = max(width, 3), 1.0, width == 2
        else:
            targets = array_at(target_at, settings.length, np.float64)
            record["width"], record["unit"] = 4, _numbers(node, targets, stats[index], total)
            pure = record["unit"] == 0
        record["cost"] = cost(judge_of(settings, level, index, desk), total, desk.sums[NOTHING])
        record["floor"], record["column"] = -np.inf, -1
        if not settings.class_count:
            stats[index, 2] = record["cost"] * record["unit"] * record["unit"]
        if pure:
            record["stop"] = PURE


@inlined
def _classes(
    node: Node, classes: NDArray, counts: NDArray, stats: NDArray, total: NDArray, desk: Desk
) -> int:
    """Absent classes get no place in the sums, so deep nodes do not pay for them."""
    for position in range(len(node.rows)):
        label = int(classes[node.rows[position]]) & 0xFFFFFFFF
        node.labels[position] = label + 1
        counts[label] += 1
    for position in range(len(node.weights)):
        stats[node.labels[position] - 1] += node.weights[position]
    place, width = desk.wholes[0], 1
    total[ROWS] = len(node.rows)
    for label in range(len(counts)):
        if not len(node.weights):
            stats[label] = counts[label]
        if counts[label]:
            place[label + 1], total[width] = width, stats[label]
            width += 1
    if width <= len(counts):
        for position in range(len(node.rows)):
            node.labels[position] = place[node.labels[position]]
    return width


@inlined
def _numbers(node: Node, targets: NDArray, stats: NDArray, total: NDArray) -> float:
    """Centre and scale the targets, so that neither offset nor unit costs any digits."""
    origin, weight, shifted, unit = targets[node.rows[0]], 0.0, 0.0, 0.0
    for position in range(len(node.rows)):
        row_weight = node.weights[position] if len(node.weights) else 1.0
        target = targets[node.rows[position]] - origin
        node.targets[position] = target
        weight += row_weight
        shifted += row_weight * target
        unit = max(unit, abs(target))
    mean = shifted / weight
    stats[0], stats[1] = weight, origin + mean
    total[ROWS], total[WEIGHT] = len(node.rows), weight
    if unit:
        first, second = 0.0, 0.0
        for position in range(len(node.rows)):
            row_weight = node.weights[position] if len(node.weights) else 1.0
            target = (node.targets[position] - mean) / unit
            node.targets[position] = target
            first += row_weight * target
            second += row_weight * target * target
        total[SUM], total[SQUARES] = first, second
    return unit
