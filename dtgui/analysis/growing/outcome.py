"""What is to be predicted, from which rows, and how much each row weighs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.encode import coded, distinct_count, recode
from dtgui.analysis.growing.defaults import default_criterion, default_target, has_values
from dtgui.analysis.growing.parts import Rows, deal, marked_for_testing
from dtgui.analysis.other_file import target_in
from dtgui.analysis.recipe import CRITERIA, MAX_CLASSES, Recipe
from dtgui.data.cells import natural_order
from dtgui.data.column import Column
from dtgui.data.formulas import matching_rows
from dtgui.data.table import Table
from dtgui.engine.inputs import Target
from dtgui.feedback import Notice, UserError, plural

# Beyond these, sums of squares could overflow or vanish.
SMALLEST_QUANTITY, LARGEST_QUANTITY = 1e-140, 1e140


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    criterion: str
    classes: tuple[str, ...]  # empty for a quantity
    target: Target  # by row: the class or -1; the value or NaN
    learned: Rows
    tested: Rows | None  # rows of the same table that are set aside
    notices: tuple[Notice, ...]


def outcome_of(table: Table, recipe: Recipe) -> Outcome:
    if not table.row_count:
        raise UserError("The table has no rows.")
    column = table[default_target(table, recipe) if recipe.target is None else recipe.target]
    if not has_values(column):
        raise UserError(f"The target “{column.name}” has no values.")
    criterion = recipe.criterion or default_criterion(column)
    notices: list[Notice] = []

    classes: tuple[str, ...] = ()
    values: NDArray
    if criterion == "rss":
        values, usable = _quantities(column)
    else:
        _check_class_count(column, criterion)
        classes, values = coded(column)
        usable = values >= 0
    usable = _chosen_rows(table, recipe, column, usable, notices)
    weights = None if recipe.weights is None else _row_weights(table[recipe.weights], column)
    if weights is not None:
        usable = _weighed_rows(recipe, weights, usable, notices)
    if classes and (recipe.only or recipe.weights or recipe.test_table):
        test = target_in(recipe.test_table, table, column.name) if recipe.test_table else None
        classes, values = _classes_in_play(column, usable, test)

    learned, tested = _set_aside(table, recipe, values, len(classes), usable, notices)
    if classes:
        weights = _with_class_weights(recipe, classes, values, weights, learned, notices)
    elif recipe.class_weight or recipe.balance:
        notices.append(Notice(f"Class weights do nothing here: “{column.name}” is a quantity."))
    if weights is not None:
        weights = np.where(weights > 0, weights, 1.0)  # Rows with no weight are not learned from.
    target = Target(values, len(classes), weights)
    return Outcome(column.name, criterion, classes, target, learned, tested, tuple(notices))


def _quantities(column: Column) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    if column.kind != "number":
        held = "dates" if column.kind == "date" else "text"
        raise UserError(f"Squared error needs numbers to predict, but “{column.name}” is {held}.")
    usable = np.isfinite(column.values)
    values = column.values if usable.all() else np.where(usable, column.values, np.nan)
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if 0 < largest < SMALLEST_QUANTITY:
        raise UserError(f"The numbers in “{column.name}” are too small: the limit is 1e-140.")
    if largest > LARGEST_QUANTITY:
        raise UserError(f"The numbers in “{column.name}” are too large: the limit is 1e140.")
    return values, usable


def _check_class_count(column: Column, criterion: str) -> None:
    count = distinct_count(column)
    if count > MAX_CLASSES:
        remedy = f", so {CRITERIA[criterion].title.lower()} does not suit it" * column.is_numeric
        raise UserError(
            f"The target “{column.name}” has {count:,} different values, "
            f"and the limit is {MAX_CLASSES:,} classes{remedy}."
        )


def _chosen_rows(
    table: Table, recipe: Recipe, column: Column, usable: NDArray[np.bool_], notices: list[Notice]
) -> NDArray[np.bool_]:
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


def _weighed_rows(
    recipe: Recipe, weights: NDArray, usable: NDArray[np.bool_], notices: list[Notice]
) -> NDArray[np.bool_]:
    weighed = usable & (weights > 0)
    if not weighed.any():
        raise UserError(f"Every weight in “{recipe.weights}” is zero or blank.")
    if weightless := int(usable.sum() - weighed.sum()):
        text = f"{plural(weightless, 'row')} with a blank or 0 for the weight “{recipe.weights}”"
        notices.append(Notice(f"{text}: predicted, but not learned from."))
    return weighed


def _classes_in_play(
    column: Column, usable: NDArray[np.bool_], test: Column | None
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """The classes of the usable rows and of the test file, and each row's place among them."""
    levels, codes = coded(column)
    labels = {levels[code] for code in np.flatnonzero(np.bincount(codes[usable]))}
    if test is not None:
        _check_class_count(test, "entropy")
        labels.update(coded(test).levels)
    listed = [label for label in levels if label in labels] + sorted(labels.difference(levels))
    if not labels <= set(levels):
        listed = [listed[place] for place in natural_order(listed)]
    places = {label: place for place, label in enumerate(listed)}
    return tuple(listed), recode(codes, np.array([places.get(label, -1) for label in levels]))


def _set_aside(
    table: Table,
    recipe: Recipe,
    values: NDArray,
    class_count: int,
    usable: NDArray[np.bool_],
    notices: list[Notice],
) -> tuple[Rows, Rows | None]:
    """The rows to learn from, and those to test on."""
    rows = np.arange(len(usable), dtype=np.int32)
    rows = rows if usable.all() else rows[usable]
    if recipe.test_column is not None:
        held = marked_for_testing(table[recipe.test_column])[rows]
        how = f"marked in “{recipe.test_column}”"
    elif recipe.holdout is not None:
        turn = deal(values[rows], class_count, recipe.seed)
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


def _with_class_weights(
    recipe: Recipe,
    classes: tuple[str, ...],
    codes: NDArray,
    weights: NDArray[np.float64] | None,
    learned: Rows,
    notices: list[Notice],
) -> NDArray[np.float64] | None:
    if not recipe.balance and not recipe.class_weight:
        return weights
    by_class = np.ones(len(classes))
    if recipe.balance:
        own = None if weights is None else weights[learned]
        totals = np.bincount(codes[learned], own, len(classes))
        present = totals > 0
        by_class[present] = totals.sum() / (present.sum() * totals[present])
    for label, weight in recipe.class_weight:
        if label in classes:
            by_class[classes.index(label)] *= weight
        else:
            others = tuple(pair for pair in recipe.class_weight if pair[0] != label)
            text = f"There is no class “{label}” to weigh."
            notices.append(Notice(text, "Remove its weight", {"class_weight": others}))
    return by_class[codes] if weights is None else by_class[codes] * weights
