"""What is to be predicted, from which rows, and how much each row weighs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.criteria import name_of
from dtgui.analysis.growing.defaults import default_criterion, default_target, has_values, task_for
from dtgui.analysis.growing.folds import Folds, Sampling
from dtgui.analysis.new_rows import target_in
from dtgui.analysis.recipe import DEFAULT_FOLDS, Recipe
from dtgui.analysis.task.base import Mask, Rows, Task
from dtgui.data.column import Column
from dtgui.data.formulas import matching_rows
from dtgui.data.table import Table
from dtgui.engine.inputs import TargetValues
from dtgui.feedback import Notice, UserError, plural

ONE_PART_FROM = 50_000  # rows; from here on, one held-out part says as much as five folds
TEST_MARKS = frozenset(
    ("test", "testing", "holdout", "hold-out", "held out", "held-out", "validation", "validate")
) | {"valid", "val", "yes", "y", "true", "x", "1"}


@dataclass(frozen=True, eq=False)
class TrainingTarget:
    task: Task
    criterion: str
    for_engine: TargetValues  # Its weights include the class weights.
    sampling: Sampling
    learned: Rows
    tested: Rows | None  # rows of the same table that are set aside
    notices: tuple[Notice, ...]

    @property
    def values(self) -> NDArray:
        return self.for_engine.values

    def folds(self, recipe: Recipe) -> Folds | None:
        rows = self.learned
        count = min(recipe.folds, len(rows))
        if count < 2:
            return None
        turns = self.sampling.turns(self.task, self.values, rows, for_folds=True)
        return Folds(rows, turns, count, takes_one_part(len(rows), recipe))


def takes_one_part(row_count: int, recipe: Recipe) -> bool:
    return row_count >= ONE_PART_FROM and recipe.folds == DEFAULT_FOLDS


def training_target(table: Table, recipe: Recipe) -> TrainingTarget:
    if not table.row_count:
        raise UserError("The table has no rows.")
    column = table[default_target(table, recipe) if recipe.target is None else recipe.target]
    if not has_values(column):
        raise UserError(f"The target “{column.name}” has no values.")
    criterion = recipe.criterion or default_criterion(column)
    kind = task_for(column, criterion)
    kind.check(column, name_of(criterion))
    task, values = kind.encode(column)

    notices: list[Notice] = []
    usable = _chosen_rows(table, recipe, column, task.known(values), notices)
    weights = None
    if recipe.weights is not None:
        weights = _row_weights(table[recipe.weights], column)
        usable = _weighed_rows(recipe, weights, usable, notices)
        weights = np.where(weights > 0, weights, 1.0)  # The engine takes only positive weights.
    if recipe.only or recipe.weights or recipe.test_table:
        test = target_in(recipe.test_table, table, column.name) if recipe.test_table else None
        task, values = task.restricted(values, usable, test)

    sampling = Sampling(recipe.seed)
    learned, tested = _set_aside(table, recipe, task, values, sampling, usable, notices)
    if recipe.class_weight or recipe.balance:
        own = None if weights is None else weights[learned]
        given = dict(recipe.class_weight)
        task, remarks = task.with_class_weights(given, recipe.balance, values[learned], own)
        notices += remarks
    target = TargetValues(values, len(task.classes), task.growing_weights(values, weights))
    return TrainingTarget(task, criterion, target, sampling, learned, tested, tuple(notices))


def _chosen_rows(
    table: Table, recipe: Recipe, column: Column, usable: Mask, notices: list[Notice]
) -> Mask:
    """The rows that have a target and meet the recipe's condition."""
    chosen_count = table.row_count
    if recipe.only:
        chosen = matching_rows(table, recipe.only)
        usable, chosen_count = usable & chosen, int(chosen.sum())
        text = f"Grown from {chosen_count:,} of {plural(table.row_count, 'row')}: {recipe.only}."
        notices.append(Notice(text, "Use all rows", {"only": None}))
    usable_count = int(np.count_nonzero(usable))
    if not usable_count:
        where = f" in the rows where {recipe.only}" if recipe.only else ""
        raise UserError(f"The target “{column.name}” has no usable values{where}.")
    if missing := chosen_count - usable_count:
        lack = "no finite number" if np.isinf(column.values).any() else "a blank"
        text = f"{plural(missing, 'row')} with {lack} for “{column.name}”"
        notices.append(Notice(f"{text}: predicted, but not learned from."))
    return usable


def _row_weights(column: Column, target: Column) -> NDArray[np.float64]:
    if column is target:
        raise UserError(f"“{column.name}” cannot be both the target and the weights.")
    if column.kind != "number":
        raise UserError(f"Weights must be numbers, and “{column.name}” is not a number column.")
    wrong = np.flatnonzero((column.values < 0) | (column.values > 1e15))
    if len(wrong):
        row = int(wrong[0])
        raise UserError(
            f"A weight must be from 0 to 1e15, but “{column.name}” is {column.text(row)} "
            f"in row {row + 1:,}."
        )
    return column.values


def _weighed_rows(recipe: Recipe, weights: NDArray, usable: Mask, notices: list[Notice]) -> Mask:
    weighed = usable & (weights > 0)
    if not weighed.any():
        raise UserError(f"Every weight in “{recipe.weights}” is zero or blank.")
    if weightless := int(usable.sum() - weighed.sum()):
        text = f"{plural(weightless, 'row')} with a blank or 0 for the weight “{recipe.weights}”"
        notices.append(Notice(f"{text}: predicted, but not learned from."))
    return weighed


def _set_aside(
    table: Table,
    recipe: Recipe,
    task: Task,
    values: NDArray,
    sampling: Sampling,
    usable: Mask,
    notices: list[Notice],
) -> tuple[Rows, Rows | None]:
    """The rows to learn from, and those to test on."""
    rows = np.arange(len(usable), dtype=np.int32)
    rows = rows if usable.all() else rows[usable]
    if recipe.test_column is not None:
        held = _marked_for_testing(table[recipe.test_column])[rows]
        how = f"marked in “{recipe.test_column}”"
    elif recipe.holdout is not None:
        turn = sampling.turns(task, values, rows)
        held = np.floor((turn + 1) * recipe.holdout + 0.5) > np.floor(turn * recipe.holdout + 0.5)
        how = "held out"
    else:
        return rows, None
    if held.all():
        raise UserError(f"Every row is {how} for testing, which leaves none to learn from.")
    if not held.any():
        hint = ": mark them with test, yes or 1" if recipe.test_column is not None else ""
        raise UserError(f"No row is {how} for testing{hint}.")
    text = f"{plural(int(held.sum()), 'row')} {how}: tested on, and not learned from."
    notices.append(Notice(text, "Learn from all rows", {"holdout": None, "test_column": None}))
    return rows[~held], rows[held]


def _marked_for_testing(column: Column) -> Mask:
    if column.is_numeric:
        return column.values == 1
    return np.append(column.labels.str.lower().isin(TEST_MARKS), False)[column.values]
