"""A tree at its chosen size, with all that panels and exports read. Each part waits to be asked."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.growing.defaults import FEW_ROWS, default_positive
from dtgui.analysis.growing.growth import Growth
from dtgui.analysis.growing.parts import Rows
from dtgui.analysis.growing.sizing import FULL
from dtgui.analysis.growing.validate import Validation, costs_of_rows
from dtgui.analysis.metrics import (
    ClassScores,
    Landed,
    Scores,
    class_shares,
    scores_of,
)
from dtgui.analysis.model import Model
from dtgui.analysis.other_file import land_other_file
from dtgui.analysis.recipe import Recipe
from dtgui.data.table import Table
from dtgui.engine.inputs import Problem
from dtgui.engine.prune import node_costs
from dtgui.engine.route import route
from dtgui.engine.tree import Stop, Tree
from dtgui.feedback import Notice, plural


class Sizes(NamedTuple):
    """The pruning sequence, largest tree first. An error is the share of rows wrong, or RMSE."""

    leaves: NDArray[np.integer]
    alphas: NDArray[np.float64]
    training_error: NDArray[np.float64]
    validated_error: NDArray[np.float64] | None
    best: int | None  # the position of the size that `auto` takes


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    growth: Growth
    recipe: Recipe  # as asked
    folds: Validation | None
    guess: float | None = None  # the complexity to prune at while validation is still to come

    @property
    def provisional(self) -> bool:
        return self.guess is not None

    @property
    def table(self) -> Table:
        return self.growth.table

    @property
    def problem(self) -> Problem:
        return self.growth.problem

    @property
    def learned(self) -> Rows:
        return self.growth.outcome.learned

    @property
    def actual(self) -> NDArray:
        """By row: the class or -1; the value or NaN."""
        return self.problem.target.values

    @cached_property
    def settled(self) -> Recipe:
        """The recipe with every default filled in."""
        classes, positive = self.growth.outcome.classes, self.recipe.positive
        if positive not in classes:
            counts = self.growth.grown.tree.counts[0]
            positive = default_positive(classes, counts) if classes else None
        return replace(self.growth.settled, size=self.recipe.size, positive=positive)

    @property
    def sized_by_validation(self) -> bool:
        validates = self.provisional or self.folds is not None
        return self.recipe.size == "auto" and validates and len(self.learned) >= FEW_ROWS

    @cached_property
    def complexity(self) -> float:
        grown, size = self.growth.grown, self.recipe.size
        if not isinstance(size, str):
            return float(grown.complexities[grown.step_within(size)])
        if not self.sized_by_validation:
            return FULL
        if self.folds is not None:
            return float(grown.complexities[self.folds.best_step])
        return self.guess or 0.0

    @cached_property
    def model(self) -> Model:
        growth, outcome = self.growth, self.growth.outcome
        tree, _ = growth.grown.pruned(self.complexity)
        return Model(
            tree, outcome.name, outcome.classes, growth.inputs, outcome.criterion, growth.sources
        )

    @property
    def tree(self) -> Tree:
        return self.model.tree

    @cached_property
    def leaf_of_row(self) -> NDArray[np.int32]:
        return route(self.tree, self.problem.features)

    @cached_property
    def predicted(self) -> NDArray:
        """By row: the class, or the mean."""
        return self.tree.predictions.take(self.leaf_of_row)

    def rows_of(self, node: int) -> Rows:
        """The rows that were learned from and that pass through this node."""
        if node == 0:
            return self.learned
        return self.learned[self.tree.below(node).take(self._of_learned(self.leaf_of_row))]

    @cached_property
    def training(self) -> Scores:
        tree = self.tree
        if not tree.is_regression:  # The tree holds the counts, so the rows can wait.
            find_rows = partial(_land, tree, self.problem, self.learned)
            counts = tree.counts * (tree.child_count == 0)[:, None]
            return ClassScores(find_rows, tree.predictions, counts, class_shares(tree.stats))
        actual, leaves = map(self._of_learned, (self.actual, self.leaf_of_row))
        return scores_of(Landed(self.learned, actual, leaves), tree.stats, tree.predictions, 0)

    @cached_property
    def validation(self) -> Scores | None:
        """Scores on unseen rows. With a test file, their `rows` are rows of that file."""
        tree, tested = self.tree, self.growth.outcome.tested
        if self.recipe.test_table is not None:
            landed = land_other_file(self.model, self.table, self.recipe.test_table)
        elif tested is not None:
            landed = _land(tree, self.problem, tested)
        elif self.folds is not None:
            return self.folds.scores(None if self.sized_by_validation else self.complexity)
        else:
            return None
        return scores_of(landed, tree.stats, tree.predictions, len(self.model.classes))

    @property
    def validation_words(self) -> str:
        recipe, tested = self.recipe, self.growth.outcome.tested
        if recipe.test_table is not None:
            return f"the rows of “{recipe.test_table.name}”"
        if tested is not None:
            marked = f" marked in “{recipe.test_column}”" if recipe.test_column else ""
            return plural(len(tested), "held-out row") + marked
        if self.folds is None:
            return ""
        if self.folds.one_part:
            return plural(self.folds.row_count, "held-out row")
        return f"{len(self.folds.trials)}-fold cross-validation"

    @cached_property
    def sizes(self) -> Sizes:
        grown, tree = self.growth.grown, self.growth.grown.tree
        if not tree.is_regression:
            losses = tree.rows - tree.counts[np.arange(len(tree)), tree.predictions]
        elif self.problem.target.weights is None:
            losses = tree.stats[:, 2]
        else:
            leaves = route(tree, self.problem.features, self.learned)
            losses = costs_of_rows(tree, leaves, self._of_learned(self.actual), None, "errors")

        def error(loss: NDArray, count: int) -> NDArray[np.float64]:
            mean = np.maximum(loss / count, 0)
            return np.sqrt(mean) if tree.is_regression else mean

        training = error(grown.over_leaves(losses, grown.complexities), len(self.learned))
        if self.folds is None:
            return Sizes(grown.leaves, grown.alphas, training, None, None)
        validated = error(self.folds.losses, self.folds.row_count)
        best = self.folds.best_step if len(self.learned) >= FEW_ROWS else None
        return Sizes(grown.leaves, grown.alphas, training, validated, best)

    @cached_property
    def importance(self) -> list[tuple[str, float]]:
        """Each column's share of the fall in impurity, largest first; only columns in the tree."""
        tree, splits = self.tree, np.flatnonzero(self.tree.child_count)
        if self.model.criterion in ("entropy", "gain-ratio"):
            shares = class_shares(tree.stats)
            impurity = -(tree.stats * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
        else:
            impurity = node_costs(tree, "impurity")
        falls = impurity - np.bincount(tree.parent[1:], impurity[1:], len(tree))
        by_column = np.bincount(tree.column[splits], np.maximum(falls[splits], 0))
        return [
            (self.model.inputs[column].name, float(by_column[column] / by_column.sum()))
            for column in np.argsort(-by_column, kind="stable")
            if by_column[column] > 0
        ]

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        notices = list(self.growth.notices)
        stop, size = self.tree.stop[0], self.recipe.size
        if stop == Stop.PRUNED and self.sized_by_validation and not self.provisional:
            text = "No split predicts unseen rows better than none, so the tree is a single leaf."
            notices.append(Notice(text, "Show the full tree", {"size": "full"}))
        elif stop not in (Stop.SPLIT, Stop.PURE, Stop.PRUNED, Stop.PINNED):
            notices.append(Notice(f"The tree is a single leaf. {self.model.why_leaf(0)}"))
        elif size == "auto" and not self.recipe.folds and len(self.learned) >= FEW_ROWS:
            notices.append(Notice("With no validation to choose a size, the tree is not pruned."))
        return tuple(notices)

    @property
    def caveats(self) -> list[str]:
        """What to bear in mind when reading the scores."""
        caveats = []
        if len(self.learned) < FEW_ROWS:
            rows = plural(len(self.learned), "row")
            caveats.append(f"Only {rows}: too few rows to trust these scores.")
        if self.problem.forced and self.validation is not None:
            caveats.append("Pins make the score on unseen rows optimistic.")
        if self.problem.target.weights is not None:
            caveats.append("These scores count every row once, whatever its weight.")
        return caveats

    def prepared(self) -> Self:
        """Work out now, off the main thread, what a window reads as soon as a tree arrives."""
        for name in ("settled", "predicted", "notices", "sizes", "importance"):
            getattr(self, name)
        for scores in (self.training, self.validation):
            for name in ("r2", "mae") if self.tree.is_regression else ("confusion",):
                getattr(scores, name, None)
        return self

    def _of_learned(self, by_row: NDArray) -> NDArray:
        return by_row if len(self.learned) == len(by_row) else by_row[self.learned]


def _land(tree: Tree, problem: Problem, rows: Rows) -> Landed:
    return Landed(rows, problem.target.values[rows], route(tree, problem.features, rows))
