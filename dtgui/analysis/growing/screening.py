"""Whether a category column with many values helps, or only lets the tree learn rows by heart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.growing.defaults import default_min_leaf
from dtgui.analysis.growing.parts import Rows, deal
from dtgui.analysis.growing.sizing import SMALLEST, Grown
from dtgui.analysis.growing.validate import Trial, least
from dtgui.analysis.metrics import class_shares
from dtgui.analysis.recipe import Recipe
from dtgui.engine.grow import grow
from dtgui.engine.inputs import Feature, Problem, Rules, Target
from dtgui.engine.route import route
from dtgui.engine.tree import Tree
from dtgui.feedback import Progress, no_progress

SAMPLE_ROWS = 12_000
SAMPLE_ROWS_PER_VALUE = 30
PARTS = 4
ROTATE_UNDER = 4_000  # With fewer rows one part is too noisy, so each is held out in turn.
SHALLOWEST, DEEPEST = 6, 10  # Between these, the trees that judge keep the user's depth limit.
BEYOND_CHANCE = 3.5  # standard errors


def helpful(
    doubted: Sequence[Feature],
    trusted: Sequence[Feature],
    target: Target,
    rows: Rows,
    recipe: Recipe,
    progress: Progress,
) -> list[bool]:
    """Judge each doubted column beside the trusted ones.

    Rows that share a value must err alike under a tree that lacks the column, and a tree that has
    it must do better on held-out rows. Either test alone lets a random column in too often.
    """
    seed = recipe.seed
    wanted = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_VALUE * max(feature.levels for feature in doubted))
    sample = _sample([*doubted, *trusted], target, rows, wanted, seed)
    values = target.values[sample]
    if (values == values[0]).all():
        return [True] * len(doubted)  # With nothing to predict, no column can do harm.
    if len(sample) < PARTS:
        return [False] * len(doubted)
    leaf = default_min_leaf(Target(values, target.class_count), sample)
    criterion = "entropy" if target.class_count else "rss"
    depth = min(max(recipe.max_depth or DEEPEST, SHALLOWEST), DEEPEST)
    rules = Rules(criterion, max_depth=depth, min_leaf=leaf, min_split=2 * leaf)
    # The table's own features, so that the main tree finds their buckets ready.
    others = tuple(trusted) or (Feature(np.zeros(len(target.values))),)
    cost, tree = _held_out_cost(Problem(others, target, rules), sample, seed, progress)
    residuals = _residuals(tree, route(tree, others, sample), values)
    verdicts = []
    for feature in doubted:
        progress(0.0)
        with_it = Problem((*others, feature), target, rules)
        verdicts.append(
            _likeness(feature.values[sample], residuals) > BEYOND_CHANCE
            and _held_out_cost(with_it, sample, seed, progress)[0] < cost * (1 - 1e-9)
        )
    return verdicts


def _sample(
    features: Sequence[Feature], target: Target, rows: Rows, wanted: int, seed: int
) -> Rows:
    """Rows drawn by their contents, so that sorting the table cannot change a verdict."""
    keys = np.zeros(len(target.values), np.uint64)
    for values in (target.values, *(feature.values for feature in features)):
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys += values.view(f"u{values.itemsize}")
        keys ^= keys >> np.uint64(29)
    in_order = rows[np.argsort(pd.util.hash_array(keys[rows]))]
    count = min(wanted, len(rows))
    return in_order[np.random.default_rng(seed).choice(len(rows), count, replace=False)]


def _held_out_cost(
    problem: Problem, sample: Rows, seed: int, progress: Progress
) -> tuple[float, Tree]:
    """The cost at the best complexity, and one of the trees behind it, pruned there."""
    target = problem.target
    part = deal(target.values[sample], target.class_count, seed) % PARTS
    trials = []
    for index in range(PARTS if len(sample) < ROTATE_UNDER else 1):
        progress(0.0)
        grown = Grown(grow(problem, np.sort(sample[part != index]), no_progress), "impurity")
        held = sample[part == index]
        trials.append(Trial(grown, target, held, route(grown.tree, problem.features, held), 1.0))
    complexities = np.append(np.geomspace(1e-6, 1, 40) * grown.costs[0], SMALLEST)
    total = np.sum([trial.costs(complexities) for trial in trials], axis=0)
    best = least(total)
    return total[best], grown.pruned(complexities[best])[0]


def _residuals(tree: Tree, leaves: NDArray, values: NDArray) -> NDArray[np.float64]:
    """What the pruned tree leaves unexplained, by [class, row], or in one line for a quantity."""
    if not tree.is_regression:
        commonest = np.argsort(-tree.stats[0], kind="stable")[:20, None]
        residuals = (values == commonest) - class_shares(tree.stats).T[commonest, leaves]
    else:  # As ranks, so that a few huge values cannot decide.
        residuals = pd.Series(values - tree.predictions[leaves]).rank().to_numpy()[None]
    return residuals - residuals.mean(axis=1, keepdims=True)


def _likeness(codes: NDArray[np.int32], residuals: NDArray[np.float64]) -> float:
    """The sum of residuals' products over pairs of rows that share a value, in standard errors."""
    groups = codes + 1
    sizes = np.bincount(groups).astype(float)
    sums = np.array([np.bincount(groups, line) for line in residuals])
    products = (sums**2).sum() - (residuals**2).sum()
    covariance = residuals @ residuals.T / len(codes)
    variance = 2 * (sizes @ (sizes - 1)) * (covariance**2).sum()
    return float(products / np.sqrt(variance)) if variance > 0 else 0.0
