"""The score of a given split, from the same costs that the search uses, and when scores tie."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.compiler import interpreted, runnable
from dtgui.engine.inputs import TargetValues
from dtgui.engine.kernels.arrays import NodeScorer
from dtgui.engine.kernels.criteria import FOR_QUANTITIES, NAMES, cost, gain_and_score, score_margin
from dtgui.engine.kernels.criteria import GAIN_SLACK as GAIN_SLACK
from dtgui.engine.kernels.significance import neg_log10_p


class ChiSquareTest(NamedTuple):
    statistic: float
    freedom: int
    log10_p: float  # Adjusted, and at most 0.


def effective_rows(target: TargetValues, rows: NDArray) -> float:
    """Kish's (Σw)² ÷ Σw² over the cases of these rows; without weights, how many there are."""
    counts = target.counts_of(rows)
    if target.weights is None:
        return float(counts.sum())
    weights = target.weights_of(rows)
    return float(1 / ((weights / weights.sum()) ** 2 / counts).sum())


def branch_stats(target: TargetValues, rows: NDArray, branch: NDArray) -> NDArray:
    """As in `Tree.stats`, for branches that all have rows."""
    values, count = target.values[rows], int(branch.max()) + 1
    weights = target.weights_of(rows)
    if classes := target.class_count:
        return np.bincount(branch * classes + values, weights, count * classes).reshape(count, -1)
    shifted, weight = values - values[0], np.bincount(branch, weights)
    mean = np.bincount(branch, weights * shifted) / weight
    rss = np.bincount(branch, weights * (shifted - mean[branch]) ** 2)
    return np.column_stack([weight, values[0] + mean, rss])


def split_score(criterion: str, stats: NDArray, effective: float | None = None) -> float:
    """`stats[branch]` is as in `Tree.stats`. Chi-square is not adjusted for the splits tried.

    With weights, chi-square needs the node's `effective_rows`.
    """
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
    scorer = _scorer(criterion, sums.sum(axis=0), effective or columns.sum())
    return float(runnable(gain_and_score)(scorer, sums)[1])


def chi_square_test(
    stats: NDArray, effective: float | None = None, log10_bonferroni: float = 0.0
) -> ChiSquareTest:
    """Pearson's test of a split, whose table is first scaled to add up to `effective` rows."""
    table = np.asarray(stats, np.float64)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    statistic = float(((shares - expected) ** 2 / expected).sum() * (effective or table.sum()))
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    log10_p = min(0.0, log10_bonferroni - neg_log10_p(statistic, freedom))
    return ChiSquareTest(statistic, freedom, log10_p)


def tie_margin(criterion: str, node_stats: NDArray, top_score: float) -> float:
    """How far apart two scores at a node may be and still tie. The leftmost column then wins."""
    if NAMES.index(criterion) in FOR_QUANTITIES:
        total = np.array([0, node_stats[0], 0, node_stats[2]])
    else:
        total = np.concatenate([[0], node_stats[node_stats > 0], [0]])  # At least three long.
    return float(interpreted(score_margin)(_scorer(criterion, total), top_score))


def _scorer(criterion: str, total: NDArray, effective: float = 0.0) -> NodeScorer:
    number, zero = NAMES.index(criterion), np.zeros(len(total))
    scorer = NodeScorer(number, len(total), 1, 0.0, 1.0, float(effective), total, zero, np.empty(0))
    return scorer._replace(cost=float(interpreted(cost)(scorer, total, zero)))
