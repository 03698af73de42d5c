"""The score of a given split, from the same costs that the search uses, and when scores tie."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.compiler import interpreted, runnable
from dtgui.engine.inputs import TargetValues
from dtgui.engine.kernels.arrays import NodeScorer
from dtgui.engine.kernels.criteria import FOR_QUANTITIES, NAMES, cost, gain_and_score, score_margin
from dtgui.engine.kernels.criteria import GAIN_SLACK as GAIN_SLACK


def branch_stats(target: TargetValues, rows: NDArray, branch: NDArray) -> NDArray:
    """As in `Tree.stats`, for branches that all have rows."""
    values, count = target.values[rows], int(branch.max()) + 1
    weights = np.ones(len(rows)) if target.weights is None else target.weights[rows]
    if classes := target.class_count:
        return np.bincount(branch * classes + values, weights, count * classes).reshape(count, -1)
    shifted, weight = values - values[0], np.bincount(branch, weights)
    mean = np.bincount(branch, weights * shifted) / weight
    rss = np.bincount(branch, weights * (shifted - mean[branch]) ** 2)
    return np.column_stack([weight, values[0] + mean, rss])


def split_score(criterion: str, stats: NDArray) -> float:
    """`stats[branch]` is as in `Tree.stats`. Chi-square is not adjusted for the splits tried."""
    stats = np.asarray(stats, np.float64)
    if NAMES.index(criterion) in FOR_QUANTITIES:
        stats = stats[stats[:, 0] > 0]
        weight, mean = stats[:, 0], stats[:, 1] - stats[0, 1]
        mean = mean - np.average(mean, weights=weight)
        columns = np.column_stack([weight, weight * mean, weight * mean**2])
    else:
        columns = stats[stats.any(axis=1)][:, stats.any(axis=0)]
    if len(columns) < 2 or columns.shape[1] < 2:
        return 0.0
    sums = np.ascontiguousarray(np.column_stack([np.zeros(len(columns)), columns]))
    return float(runnable(gain_and_score)(_scorer(criterion, sums.sum(axis=0)), sums)[1])


def tie_margin(criterion: str, node_stats: NDArray, top_score: float) -> float:
    """How far apart two scores at a node may be and still tie. The leftmost column then wins."""
    if NAMES.index(criterion) in FOR_QUANTITIES:
        total = np.array([0, node_stats[0], 0, node_stats[2]])
    else:
        total = np.concatenate([[0], node_stats[node_stats > 0], [0]])  # At least three long.
    return float(interpreted(score_margin)(_scorer(criterion, total), top_score))


def _scorer(criterion: str, total: NDArray) -> NodeScorer:
    zero = np.zeros(len(total))
    scorer = NodeScorer(NAMES.index(criterion), len(total), 1, 0.0, 1.0, total, zero, np.empty(0))
    return scorer._replace(cost=float(interpreted(cost)(scorer, total, zero)))
