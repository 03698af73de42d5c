"""The score of a given split, from the same costs that the search uses."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.criteria import NAMES, RSS, cost, score_of, spread_of, weight_of
from dtgui.engine.inputs import Target
from dtgui.engine.kernels import kernel, runnable
from dtgui.engine.workspace import Judge


def branch_stats(target: Target, rows: NDArray, branch: NDArray) -> NDArray:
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
    if NAMES.index(criterion) == RSS:
        stats = stats[stats[:, 0] > 0]
        weight, mean = stats[:, 0], stats[:, 1] - stats[0, 1]
        mean = mean - np.average(mean, weights=weight)
        columns = np.column_stack([weight, weight * mean, weight * mean**2])
    else:
        columns = stats[stats.any(axis=1)][:, stats.any(axis=0)]
    if len(columns) < 2 or columns.shape[1] < 2:
        return 0.0
    sums = np.ascontiguousarray(np.column_stack([np.zeros(len(columns)), columns]))
    total = sums.sum(axis=0)
    judge = Judge(NAMES.index(criterion), len(total), 1, 0.0, total, 0 * total, np.empty(0))
    return float(runnable(_score)(judge, sums))


@kernel
def _score(judge: Judge, sums: NDArray) -> float:
    gain, spread = cost(judge, judge.total, judge.nothing), 0.0
    for branch in range(len(sums)):
        gain -= cost(judge, sums[branch], judge.nothing)
        spread += spread_of(judge, weight_of(judge, sums[branch]))
    return score_of(judge, gain, spread, len(sums), np.float64(1))
