"""Cross-validation: it chooses the tree's size, and says how such a tree does on unseen rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.metrics import Landed, Scores, class_shares, scores_of, tally
from dtgui.analysis.parts import Rows, deal
from dtgui.analysis.sizing import FULL, Grown
from dtgui.engine.grow import grow
from dtgui.engine.inputs import Problem, Target
from dtgui.engine.route import route
from dtgui.engine.tree import Tree
from dtgui.feedback import Progress, part_of


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree, and some rows that it never saw."""

    grown: Grown
    rows: Rows
    leaves: NDArray[np.int32]
    scale: float  # its share of the main tree's weight, which its complexities are scaled by

    def over_leaves(self, by_node: NDArray, complexities: NDArray) -> NDArray[np.float64]:
        return self.grown.over_leaves(by_node, complexities * self.scale)

    def pruned(self, complexity: float) -> tuple[Tree, NDArray[np.integer]]:
        """The tree at the main tree's complexity, and the leaf of each unseen row in it."""
        tree, new_node = self.grown.pruned(FULL if complexity == FULL else complexity * self.scale)
        return tree, new_node[self.leaves]


@dataclass(frozen=True, eq=False)
class Validation:
    """Curves run over the main tree's pruning sequence, from the largest tree to the smallest."""

    target: Target
    complexities: NDArray[np.float64]
    trials: tuple[Trial, ...]
    one_part: bool

    @cached_property
    def costs(self) -> NDArray[np.float64]:
        """The pruning cost on unseen rows, by [trial, size]."""
        weights = self.target.weights
        return np.array([self._curve(t, t.grown.prune_by, weights) for t in self.trials])

    @cached_property
    def best_step(self) -> int:
        return least(self.costs.sum(axis=0))

    @property
    def row_count(self) -> int:
        return sum(len(trial.rows) for trial in self.trials)

    @property
    def losses(self) -> NDArray[np.float64]:
        """The unseen rows that are wrong, or their RSS, at each size."""
        return np.sum([self._curve(trial, "errors", None) for trial in self.trials], axis=0)

    def scores(self, complexity: float | None) -> Scores:
        """Scores at one complexity; with None, each trial takes the best size of the others.

        A size that was chosen for doing well on some rows would flatter the score on those rows.
        """
        pruned = [
            trial.pruned(self._best_without(index) if complexity is None else complexity)
            for index, trial in enumerate(self.trials)
        ]
        starts = np.cumsum([0] + [len(tree) for tree, _ in pruned])
        nodes = np.full(len(self.target.values), -1, np.int32)
        for trial, (_, leaves), start in zip(self.trials, pruned, starts, strict=False):
            nodes[trial.rows] = leaves + start
        rows = np.flatnonzero(nodes >= 0)
        return scores_of(
            Landed(rows, self.target.values[rows], nodes[rows]),
            np.concatenate([tree.stats for tree, _ in pruned]),
            np.concatenate([tree.predictions for tree, _ in pruned]),
            self.target.class_count,
        )

    def _best_without(self, index: int) -> float:
        return self.complexities[least(np.delete(self.costs, index, axis=0).sum(axis=0))]

    def _curve(self, trial: Trial, cost: str, weights: NDArray | None) -> NDArray[np.float64]:
        own = None if weights is None else weights[trial.rows]
        values = self.target.values[trial.rows]
        by_node = costs_of_rows(trial.grown.tree, trial.leaves, values, own, cost)
        return trial.over_leaves(by_node, self.complexities)


def validate(
    problem: Problem,
    rows: Rows,
    main: Grown,
    folds: int,
    one_part: bool,
    seed: int,
    progress: Progress,
) -> Validation:
    """Hold out each fold in turn; or only the first, cut into as many slices."""
    target = problem.target
    rounds, part = np.divmod(deal(target.values[rows], target.class_count, seed), folds)
    trials = []
    for fold in range(1 if one_part else folds):
        held = part == fold
        step = progress if one_part else part_of(progress, fold / folds, (fold + 1) / folds)
        grown = Grown(grow(problem, rows[~held], step), main.prune_by)
        slices = [rows[held]]
        if one_part:
            slices = [slices[0][rounds[held] % folds == index] for index in range(folds)]
        for unseen in slices:
            leaves = route(grown.tree, problem.features, unseen)
            trials.append(Trial(grown, unseen, leaves, min(grown.weight / main.weight, 1.0)))
    return Validation(target, main.complexities, tuple(trials), one_part)


def costs_of_rows(
    tree: Tree, leaves: NDArray, values: NDArray, weights: NDArray | None, cost: str
) -> NDArray[np.float64]:
    """For each node, what it would cost to predict the rows below it from that node alone.

    Impurity is the squared error of the class shares, which on a tree's own rows is Gini × rows.
    """
    if tree.is_regression:
        centre = tree.predictions[0]
        own = np.ones(len(values)) if weights is None else weights
        centred, means = values - centre, tree.predictions - centre
        sums = [np.bincount(leaves, own * term, len(tree)) for term in (1, centred, centred**2)]
        weight, total, squares = tree.add_up(np.column_stack(sums)).T
        return squares - 2 * means * total + weight * means**2
    held = tree.add_up(tally(leaves, values, tree.stats.shape, weights).astype(float))
    if cost == "errors":
        return held.sum(axis=1) - held[np.arange(len(tree)), tree.predictions]
    shares = class_shares(tree.stats)
    return held.sum(axis=1) * (1 + (shares**2).sum(axis=1)) - 2 * (held * shares).sum(axis=1)


def least(costs: NDArray[np.float64]) -> int:
    """The smallest tree of those whose cost is least."""
    return int(np.flatnonzero(costs <= costs.min() + 1e-12 * costs.max())[-1])
