"""Counts and row weights: reading them from their columns, and recognising a column of counts."""

import re

import numpy as np

from dtgui.analysis.encode import coded, distinct_count, is_whole
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.task.base import Mask
from dtgui.analysis.task.cases import Cases
from dtgui.data.column import Column
from dtgui.data.table import Table
from dtgui.feedback import Notice, UserError, plural

MOST_CASES = 2_000_000_000
LEAST_WEIGHT, MOST_WEIGHT = 1e-50, 1e15
MOST_LEVELS = 120  # of a column in a counted table
_COUNT_NAME = re.compile(
    r"freq(uency)?|counts?|cnt|n|count\(\*\)|cases|people|persons|respondents|number|anzahl"
    r"|(number|no\.?|num|count)[ _](of[ _])?(cases|people|rows|respondents|customers|patients)",
    re.IGNORECASE,
)


def counts_column(table: Table, recipe: Recipe) -> str | None:
    """The one that the recipe names, or else an evident one that it has no other use for."""
    if recipe.counts is not None:
        return recipe.counts or None
    for column in reversed(table.columns):
        if _COUNT_NAME.fullmatch(column.name) and column.name not in recipe.spoken_for:
            is_count = column.kind == "number" and is_whole(column) and np.all(column.values >= 0)
            if is_count and column.values.max(initial=0) > 1 and _is_tabulated(table, column):
                return column.name if column.values.sum() <= MOST_CASES else None
    return None


def _is_tabulated(table: Table, counts: Column) -> bool:
    """Whether no mix of the other columns occurs twice, though by chance some would."""
    others = [column for column in table.columns if column is not counts and not column.formula]
    most = min(MOST_LEVELS, table.row_count / 2)
    if len(others) < 2 or any(c.kind == "date" or distinct_count(c) > most for c in others):
        return False
    codes = np.array([coded(column).codes + 1 for column in others])
    chance = np.prod([np.square(np.bincount(own) / len(own)).sum() for own in codes])
    expected = table.row_count**2 / 2 * chance
    return expected >= 2 and np.unique(codes, axis=1).shape[1] == table.row_count


def weighed(
    usable: Mask, counts: Column | None, weights: Column | None, notices: list[Notice]
) -> Cases:
    """The usable rows that have a count and a weight."""
    for column, word in ((counts, "count"), (weights, "weight")):
        if column is None:
            continue
        _check(column, word)
        # A count of 0 is an ordinary cell of a cross-table, and needs no notice.
        lacking = usable & (column.blanks() if column is counts else ~(column.values > 0))
        usable = usable & (column.values > 0)
        if not usable.any():
            raise UserError(f"Every {word} in “{column.name}” is zero or blank.")
        if lacking.any():
            text = f"{plural(int(lacking.sum()), 'row')} with a blank or 0 for the {word}"
            notices.append(Notice(f"{text} “{column.name}”: predicted, but not learned from."))
    rows = np.arange(len(usable), dtype=np.int32)
    rows = rows if usable.all() else rows[usable]
    return Cases(
        rows,
        None if counts is None else counts.values[rows].astype(np.int64),
        None if weights is None else weights.values[rows],
    )


def _check(column: Column, word: str) -> None:
    if column.kind != "number":
        need = f"{word.capitalize()}s must be numbers"
        raise UserError(f"{need}, and “{column.name}” is not a number column.")
    values, need = column.values, "from 0 to 1e15"
    wrong = (values < 0) | (values > MOST_WEIGHT)
    if word == "count":
        wrong, need = wrong | (np.floor(values) < values), "a whole number, and not negative"
    if wrong.any():
        row = int(wrong.argmax())
        found = f"“{column.name}” is {column.text(row)} in row {row + 1:,}"
        raise UserError(f"A {word} must be {need}, but {found}.")
    if 0 < np.fmax.reduce(values, initial=0) < LEAST_WEIGHT:  # Their squares would vanish.
        raise UserError(f"The weights in “{column.name}” are too small: the limit is 1e-50.")
    if word == "count" and np.nansum(values) > MOST_CASES:
        raise UserError(f"The counts in “{column.name}” add up to more than {MOST_CASES:,}.")
