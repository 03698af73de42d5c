"""A grown tree with its rows, and the summary that is worked out from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.growing.fit import FullFit
from dtgui.analysis.growing.folds import Scheme
from dtgui.analysis.growing.pins import PlacedPins, place
from dtgui.analysis.growing.pruning import FULL
from dtgui.analysis.growing.training import group_codes
from dtgui.analysis.growing.validation import CrossValidation
from dtgui.analysis.growing.weights import weighed
from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import new_rows, target_in
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.summary import Sizes, Summary
from dtgui.analysis.task.base import FEW_ROWS, Figures, Rows, ScoredRows, Scores, Task
from dtgui.analysis.task.cases import Cases
from dtgui.analysis.task.intervals import means
from dtgui.data.table import Table, match_names
from dtgui.engine.inputs import Problem
from dtgui.engine.rivals import log10_bonferroni
from dtgui.engine.route import route
from dtgui.engine.scores import split_score
from dtgui.engine.tree import Stop, Tree
from dtgui.feedback import Notice, UserError, plural

UNSTABLE = 0.5  # how far the folds' answers are from the tree's, over how far guessing is off


class _Unseen(NamedTuple):
    """Rows that a tree never saw, and the nodes of `figures` that they ended in."""

    figures: Figures
    cases: Cases
    actual: NDArray
    nodes: NDArray[np.integer]
    words: str
    warnings: tuple[str, ...] = ()  # about a test file


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A tree at its chosen size, with its rows. Each part is worked out when first asked for."""

    fit: FullFit
    recipe: Recipe  # as asked
    cross_validation: CrossValidation | None
    guess: float | None = None  # the complexity to prune at while validation is still to come
    saved: Model | None = None  # shown in place of the tree that was grown
    stand_in: "Analysis | None" = None  # tested in place of a saved tree that saw the held-out rows

    @property
    def provisional(self) -> bool:
        return self.guess is not None

    @property
    def table(self) -> Table:
        return self.fit.table

    @property
    def problem(self) -> Problem:
        return self.fit.problem

    @property
    def cases(self) -> Cases:
        """Those that were learned from."""
        return self.fit.training.cases

    @property
    def learned(self) -> Rows:
        return self.cases.rows

    @property
    def actual(self) -> NDArray:
        """The target by row, as the task codes it."""
        return self.fit.training.values

    @cached_property
    def model(self) -> Model:
        fit = self.fit
        task = fit.training.task.with_positive(self.recipe.positive, fit.path.figures)
        if self.saved:
            task = replace(self.saved.task, positive=task.positive)
            return replace(self.saved, figures=self.saved.figures.under(task))
        tree, figures, _ = fit.path.pruned(self.complexity)
        criterion, alpha = fit.training.criterion, self.recipe.alpha
        return Model(tree, figures.under(task), fit.inputs, criterion, fit.sources, alpha)

    @property
    def tree(self) -> Tree:
        return self.model.tree

    @property
    def task(self) -> Task:
        return self.model.task

    @cached_property
    def placed_pins(self) -> PlacedPins:
        if self.saved is None:
            return self.fit.placed_pins
        pins, features = self.recipe.pins, self.problem.features
        return place(pins, self.saved.inputs, self.table, features, self.cases, self.saved.tree)

    @cached_property
    def complexity(self) -> float:
        path, size = self.fit.path, len(self.saved.tree.leaves) if self.saved else self.recipe.size
        if not isinstance(size, str):
            return float(path.complexities[path.step_within(size)])
        if not self._sized_by_validation:
            return FULL
        if self.cross_validation is not None:
            return float(path.complexities[self.cross_validation.best_step])
        return self.guess or 0.0

    # The rows

    @cached_property
    def leaf_of_row(self) -> NDArray[np.int32]:
        return route(self.tree, self.problem.features)

    @cached_property
    def predicted(self) -> NDArray:
        """By row, coded like `actual`."""
        return self.model.figures.predictions.take(self.leaf_of_row)

    def rows_of(self, node: int) -> Rows:
        """The rows that were learned from and that pass through this node."""
        if node == 0:
            return self.learned
        return self.learned[self.tree.below(node).take(self._of_learned(self.leaf_of_row))]

    def scored_rows(self, unseen: bool) -> ScoredRows:
        """The rows behind the scores. With a test file, the unseen ones are rows of that file."""
        if unseen and self._unseen:
            figures, cases, actual, nodes, *_ = self._unseen
            return ScoredRows(cases, actual, figures.predictions.take(nodes))
        return ScoredRows(self.cases, *map(self._of_learned, (self.actual, self.predicted)))

    def _of_learned(self, by_row: NDArray) -> NDArray:
        return by_row if len(self.learned) == len(by_row) else by_row[self.learned]

    @cached_property
    def _unseen(self) -> _Unseen | None:
        model, settled, cases = self.model, self.fit.settled, self.fit.training.set_aside
        if self.stand_in and (unseen := self.stand_in._unseen):
            return unseen._replace(words=f"{unseen.words}, with the tree grown again without them")
        if self.recipe.test_table is not None:
            return self._test_file(self.recipe.test_table)
        if cases is not None:
            figures, nodes = model.figures, route(self.tree, self.problem.features, cases.rows)
        elif self.cross_validation is not None:
            complexity = None if self._sized_by_validation else self.complexity
            figures, cases, nodes = self.cross_validation.routed(complexity)
            figures = figures.under(self.task)
        else:
            return None
        words = plural(cases.size, "held-out row")
        if settled.test_column is not None:
            words += f" marked in “{settled.test_column}”"
        elif settled.time:
            words = f"the latest {plural(cases.size, 'row')} by “{settled.time}”"
        elif figures is not model.figures and self.cross_validation:
            folds = self.cross_validation.folds
            words = f"{folds.count}-fold cross-validation" if folds.scheme is Scheme.EACH else words
        if settled.group and settled.test_column is None:
            words += f", on new values of “{settled.group}”"
        return _Unseen(figures, cases, self.actual[cases.rows], nodes, words)

    def _test_file(self, test: Table) -> _Unseen:
        """Its own counts, weights and groups are used, if it has them."""
        model, settled = self.model, self.fit.settled
        actual = self.task.values_in(target_in(test, self.table, model.target))
        if not (known := self.task.known(actual)).any():
            raise UserError(f"The test file “{test.name}” has no values of “{model.target}”.")
        counts, weights, group = (
            target_in(test, self.table, name) if name and match_names([name], test.names) else None
            for name in (settled.counts, settled.weights, settled.group)
        )
        cases, new = weighed(known, counts, weights, []), new_rows(model, test)
        if group is not None:
            cases = replace(cases, groups=group_codes(group, cases.rows))
        rows, words = cases.rows, f"the rows of “{test.name}”"
        return _Unseen(model.figures, cases, actual[rows], new.leaves[rows], words, new.warnings)

    # The summary

    @cached_property
    def summary(self) -> Summary:
        unseen, figures = self._unseen, self.model.figures
        training, effective_rows = self._training_scores()
        pins = self.placed_pins.pins
        given = {"size": self.recipe.size, "positive": self.task.positive, "pins": pins}
        return Summary(
            self.model,
            replace(self.fit.settled, test_table=None, saved_tree=None, **given),  # type: ignore[arg-type]
            self.table.name,
            training,
            unseen and unseen.figures.scores(unseen.nodes, unseen.actual, unseen.cases),
            unseen.words if unseen else "",
            self._sized_by_validation,
            self._sizes(),
            figures.intervals(effective_rows),
            _importance(self.model),
            self._notices(),
            self._caveats(),
            self._tests() if CRITERIA[self.model.criterion].is_test else None,
        )

    def prepared(self) -> Self:
        """Work out now, off the main thread, what a window reads as soon as a tree arrives."""
        _ = self.predicted, self.summary.training.confusion, self.summary.scores.confusion
        return self

    @property
    def _sized_by_validation(self) -> bool:
        validates = self.provisional or self.cross_validation is not None
        is_auto = self.recipe.size == "auto" and not self.saved
        return is_auto and validates and self.cases.size >= FEW_ROWS

    def _training_scores(self) -> tuple[Scores, NDArray]:
        """With them, the effective number of rows in each node."""
        tree, figures = self.tree, self.model.figures
        if self.provisional and (scores := figures.quick_scores(tree)):
            return scores, tree.rows
        cases = self.cases if self.provisional else self.fit.training.independent
        leaves, actual = self.leaf_of_row[cases.rows], self.actual[cases.rows]
        scores = figures.scores(leaves, actual, cases)
        if cases.weights is None and cases.groups is None:
            return scores, tree.rows
        effective = means(self.task.outcome(actual), leaves, len(tree), cases)[1]
        return scores, np.maximum(tree.add_up(np.nan_to_num(effective)), 1)

    def _tests(self) -> NDArray:
        """As `Summary.tests`. The engine leaves a typed cut unadjusted, so pins are scored here."""
        tree, problem, target = self.tree, self.problem, self.problem.target
        effective, scores = tree.rows.astype(np.float64), tree.score.copy()
        if target.weights is not None:
            mass, leaves = target.weights_of(self.learned), self._of_learned(self.leaf_of_row)
            mass /= mass.max()
            terms = mass, mass**2 / target.counts_of(self.learned)
            total, squares = (tree.add_up(np.bincount(leaves, a, len(tree))) for a in terms)
            np.divide(total**2, squares, out=effective, where=squares > 0)
        afresh = tree.pinned | bool(self.saved)  # 0.1.0 took weights for cases.
        for node in np.flatnonzero(afresh & (tree.child_count > 0)).tolist():
            stats = tree.stats[tree.children(node)]
            ways = log10_bonferroni(problem, self.rows_of(node), tree.column[node], len(stats))
            scores[node] = split_score(self.model.criterion, stats, effective[node]) - ways
        return np.column_stack([effective, scores])

    def _sizes(self) -> Sizes:
        path, task, validation = self.fit.path, self.task, self.cross_validation

        def error(mean_loss: NDArray) -> NDArray:
            return task.error(np.maximum(mean_loss, 0))

        losses = path.over_leaves(path.figures.losses, path.complexities)
        training = error(losses / path.figures.total_weight[0])
        if validation is None:
            return Sizes(path.leaves, path.alphas, training, None, None)
        best = validation.best_step if self.cases.size >= FEW_ROWS else None
        return Sizes(path.leaves, path.alphas, training, error(validation.mean_losses), best)

    def _notices(self) -> tuple[Notice, ...]:
        warnings = self._unseen.warnings if self._unseen else ()
        notices = [Notice(f"In the test file, {text}", about_cells=True) for text in warnings]
        notices += self.fit.notices
        if self.cross_validation or self.recipe.holdout:
            notices += self.fit.training.copies_notices
        stop, size = self.tree.stop[0], self.recipe.size
        if self.saved:
            text = "This is the tree that was saved. Growing it again now would give another."
            notices.insert(0, Notice(text, "Re-grow it", {"saved_tree": None}))
        elif stop == Stop.PRUNED and self._sized_by_validation and not self.provisional:
            text = "No split predicts unseen rows better than none, so the tree is a single leaf."
            notices.append(Notice(text, "Show the full tree", {"size": "full"}))
        elif stop not in (Stop.SPLIT, Stop.PURE, Stop.PRUNED, Stop.PINNED):
            notices.append(Notice(f"The tree is a single leaf. {self.model.why_leaf(0)}"))
        elif size == "auto" and self.recipe.folds == 0 and self.cases.size >= FEW_ROWS:
            notices.append(Notice("With no validation to choose a size, the tree is not pruned."))
        return tuple(notices)

    def _caveats(self) -> tuple[str, ...]:
        caveats = []
        if self.cases.size < FEW_ROWS:
            rows = plural(self.cases.size, "row")
            caveats.append(f"Only {rows}: too few rows to trust these scores.")
        if self.problem.forced and self._unseen:
            caveats.append("Pins make the score on unseen rows optimistic.")
        if self._is_unstable():
            caveats.append("The folds’ trees often answer unlike this one.")
        return tuple(caveats)

    def _is_unstable(self) -> bool:
        if self._unseen is None or self._unseen.figures is self.model.figures or self.stand_in:
            return False
        cases, actual, by_folds = self.scored_rows(unseen=True)
        apart = self.task.loss(self.predicted[cases.rows], by_folds)
        baseline = self.task.loss(actual, self.model.figures.predictions[0])
        gap, scale = (np.average(loss, weights=cases.mass) for loss in (apart, baseline))
        return self.cases.size >= FEW_ROWS and len(self.tree) > 1 and gap > UNSTABLE * scale


def _importance(model: Model) -> tuple[tuple[str, float], ...]:
    tree, splits = model.tree, np.flatnonzero(model.tree.child_count)
    impurity = model.task.costs(tree, CRITERIA[model.criterion].impurity)
    falls = impurity - np.bincount(tree.parent[1:], impurity[1:], len(tree))
    by_column = np.bincount(tree.column[splits], np.maximum(falls[splits], 0))
    return tuple(
        (model.inputs[column].name, float(by_column[column] / by_column.sum()))
        for column in np.argsort(-by_column, kind="stable")
        if by_column[column] > 0
    )
