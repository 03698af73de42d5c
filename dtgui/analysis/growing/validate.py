"""Cross-validation: it chooses the tree's size, and says how such a tree does on unseen rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.growing.defaults import FEW_ROWS
from dtgui.analysis.growing.parts import Rows, deal, strata_for_folds
from dtgui.analysis.growing.sizing import FULL, Grown
from dtgui.analysis.metrics import Landed, Scores, class_shares, scores_of, tally
from dtgui.engine.grow import grow
from dtgui.engine.inputs import Problem, Target
from dtgui.engine.route import route
from dtgui.engine.tree import Tree
from dtgui.feedback import Progress, no_progress, part_of

NESTED_UNDER = 2_000  # rows
INNER_PARTS = 5
# Impurity on unseen rows punishes an overconfident leaf that still names the right class, so it
# favours trees too small for accuracy. Pruning the folds this much harder makes up for that.
HEAD_START = 1.25


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree, and some rows that it never saw."""

    grown: Grown
    target: Target
    rows: Rows
    leaves: NDArray[np.int32]
    scale: float  # its complexities over the main tree's, since it learned from fewer rows

    @classmethod
    def of(cls, grown: Grown, problem: Problem, rows: Rows, main: Grown) -> Self:
        leaves = route(grown.tree, problem.features, rows)
        scale = grown.weight / main.weight
        if problem.target.class_count and main.prune_by == "impurity":
            scale *= HEAD_START
        return cls(grown, problem.target, rows, leaves, min(scale, 1.0))

    def costs(self, complexities: NDArray) -> NDArray[np.float64]:
        """The pruning cost of the unseen rows, at each of the main tree's complexities."""
        weights = None if self.target.weights is None else self.target.weights[self.rows]
        return self._curve(complexities, weights, self.grown.prune_by)

    def losses(self, complexities: NDArray) -> NDArray[np.float64]:
        """How many of the unseen rows are wrong, or their RSS."""
        return self._curve(complexities, None, "errors")

    def pruned(self, complexity: float) -> tuple[Tree, NDArray[np.integer]]:
        """The tree at the main tree's complexity, and the leaf of each unseen row in it."""
        tree, new_node = self.grown.pruned(FULL if complexity == FULL else complexity * self.scale)
        return tree, new_node[self.leaves]

    def _curve(self, complexities: NDArray, weights: NDArray | None, cost: str) -> NDArray:
        values = self.target.values[self.rows]
        by_node = costs_of_rows(self.grown.tree, self.leaves, values, weights, cost)
        return self.grown.over_leaves(by_node, complexities * self.scale)


@dataclass(frozen=True, eq=False)
class Validation:
    """Curves run over the main tree's pruning sequence, from the largest tree to the smallest."""

    complexities: NDArray[np.float64]
    trials: tuple[Trial, ...]
    one_part: bool
    costs: NDArray[np.float64]  # by [trial, size]
    _blind: NDArray[np.float64] | Callable[[Progress], NDArray[np.float64]]

    @cached_property
    def blind_costs(self) -> NDArray[np.float64]:
        """Like `costs`, but as judged without each trial's results."""
        return self._blind(no_progress) if callable(self._blind) else self._blind

    @property
    def best_step(self) -> int:
        return least(self.costs.sum(axis=0))

    @property
    def row_count(self) -> int:
        return sum(len(trial.rows) for trial in self.trials)

    @cached_property
    def losses(self) -> NDArray[np.float64]:
        return np.sum([trial.losses(self.complexities) for trial in self.trials], axis=0)

    def scores(self, complexity: float | None) -> Scores:
        """Scores at one complexity; with None, at the one that each trial would choose blind.

        A size that was chosen for doing well on some rows would flatter the score on those rows.
        """
        if complexity is None:
            chosen = [self.complexities[least(blind)] for blind in self.blind_costs]
        else:
            chosen = [complexity] * len(self.trials)
        pruned = list(map(Trial.pruned, self.trials, chosen))
        target, starts = self.trials[0].target, np.cumsum([0] + [len(tree) for tree, _ in pruned])
        nodes = np.full(len(target.values), -1, np.int32)
        for trial, (_, leaves), start in zip(self.trials, pruned, starts, strict=False):
            nodes[trial.rows] = leaves + start
        rows = np.flatnonzero(nodes >= 0)
        return scores_of(
            Landed(rows, target.values[rows], nodes[rows]),
            np.concatenate([tree.stats for tree, _ in pruned]),
            np.concatenate([tree.predictions for tree, _ in pruned]),
            target.class_count,
        )


def validate(
    problem: Problem,
    rows: Rows,
    main: Grown,
    folds: int,
    one_part: bool,
    seed: int,
    progress: Progress,
    hurried: bool = False,
) -> Validation:
    """Hold out each fold in turn; or only the first, cut into as many slices.

    If `hurried`, the inner trees of a small table wait until a score needs them, as few do.
    """
    class_count = problem.target.class_count
    turns = deal(strata_for_folds(problem.target.values[rows], class_count), class_count, seed)
    rounds, fold_of_row = np.divmod(turns, folds)
    nested = FEW_ROWS <= len(rows) < NESTED_UNDER
    count, share = 1 if one_part else folds, 0.4 if nested and not hurried else 1.0
    trials = []
    for fold in range(count):
        held = fold_of_row == fold
        step = part_of(progress, share * fold / count, share * (fold + 1) / count)
        grown = Grown(grow(problem, rows[~held], step), main.prune_by)
        slices = [rows[held]]
        if one_part:
            slices = [slices[0][rounds[held] % folds == index] for index in range(folds)]
        trials += [Trial.of(grown, problem, unseen, main) for unseen in slices]
    costs = np.array([trial.costs(main.complexities) for trial in trials])
    blind = costs.sum(axis=0) - costs
    if nested:
        inner = partial(_inner_costs, problem, rows, main, turns, folds)
        blind = inner if hurried else inner(part_of(progress, share, 1))
    return Validation(main.complexities, tuple(trials), one_part, costs, blind)


def _inner_costs(
    problem: Problem, rows: Rows, main: Grown, turns: NDArray, folds: int, progress: Progress
) -> NDArray[np.float64]:
    """For each fold, the costs that cross-validation finds when that fold does not exist.

    On a small table the other folds' results are not blind enough, as their trees learned from
    this fold. A tree that lacks two parts serves both of them, so five folds take only ten trees.
    """
    if folds == 2:
        part_of_row, own = turns % 4, [{0, 2}, {1, 3}]
    else:
        part_of_row, own = turns % folds % INNER_PARTS, [{n % INNER_PARTS} for n in range(folds)]
    parts = set().union(*own)

    @cache
    def grown_without(lacking: frozenset[int]) -> Grown:
        kept = rows[~np.isin(part_of_row, list(lacking))]
        return Grown(grow(problem, kept, lambda _: progress(fold / folds)), main.prune_by)

    costs = np.zeros((folds, len(main.complexities)))
    for fold in range(folds):
        for part in sorted(parts - own[fold]):
            grown = grown_without(frozenset({part, *own[fold]}))
            trial = Trial.of(grown, problem, rows[part_of_row == part], main)
            costs[fold] += trial.costs(main.complexities)
    return costs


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
