"""A tree is a function of a table and a recipe. The window, the command and Python all call it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from dtgui.analysis.analysis import Analysis
from dtgui.analysis.growing.defaults import FEW_ROWS
from dtgui.analysis.growing.growth import Growth, grow_fully
from dtgui.analysis.growing.outcome import outcome_of
from dtgui.analysis.growing.predictors import choose_predictors
from dtgui.analysis.growing.sizing import FULL
from dtgui.analysis.growing.validate import Validation, validate
from dtgui.analysis.recipe import DEFAULT_FOLDS, Recipe
from dtgui.data.table import Table
from dtgui.engine.compiled import ready
from dtgui.feedback import Progress, no_progress, part_of

__all__ = ["Analysis", "analyse", "stages"]

ONE_PART_FROM = 50_000  # rows; from here on, one held-out part says as much as five folds


def analyse(table: Table, recipe: Recipe, progress: Progress = no_progress) -> Analysis:
    growing, validating = _shares(table, recipe, progress)
    growth = _grow(table, recipe, growing)
    return Analysis(growth, recipe, _validate(growth, validating, hurried=True))


def stages(
    table: Table, recipe: Recipe, previous: Analysis | None = None, progress: Progress = no_progress
) -> Iterator[Analysis]:
    """Yield a provisional tree if validation would keep the user waiting, then the final one.

    The final one is what `analyse` gives, whatever came before.
    """
    growth = None
    if previous is not None and _same_growth(previous, table, recipe):
        growth = previous.growth
        if not previous.provisional:
            yield replace(previous, recipe=recipe).prepared()
            return
    growing, validating = _shares(table, recipe, progress)
    tiny = table.row_count < FEW_ROWS and len(table.columns) < FEW_ROWS
    if tiny and ready():
        yield analyse(table, recipe, progress).prepared()
        return

    if previous is not None and recipe.target != previous.recipe.target:
        previous = None
    before = previous.growth if previous else None
    growth = growth or _grow(table, recipe, growing, before)
    if recipe.folds:
        yield Analysis(growth, recipe, None, _guess(growth, previous)).prepared()

    if before and before.predictors.verdicts:  # They were taken on trust, and are now due.
        predictors = choose_predictors(table, recipe, growth.outcome, {}, validating)
        if predictors != growth.predictors:
            growth = grow_fully(table, recipe, growth.outcome, predictors, growing)
    yield Analysis(growth, recipe, _validate(growth, validating)).prepared()


def _grow(table: Table, recipe: Recipe, progress: Progress, before: Growth | None = None) -> Growth:
    """The verdicts that `before` holds on columns of many values are taken on trust."""
    outcome = outcome_of(table, recipe)
    known = dict(before.predictors.verdicts) if before else {}
    predictors = choose_predictors(table, recipe, outcome, known, progress)
    return grow_fully(table, recipe, outcome, predictors, progress, before)


def _validate(growth: Growth, progress: Progress, hurried: bool = False) -> Validation | None:
    rows, recipe = growth.outcome.learned, growth.asked
    folds = min(recipe.folds, len(rows))
    if folds < 2:
        return None
    one_part = _takes_one_part(len(rows), recipe)
    return validate(
        growth.problem, rows, growth.grown, folds, one_part, recipe.seed, progress, hurried
    )


def _takes_one_part(row_count: int, recipe: Recipe) -> bool:
    return row_count >= ONE_PART_FROM and recipe.folds == DEFAULT_FOLDS


def _shares(table: Table, recipe: Recipe, progress: Progress) -> tuple[Progress, Progress]:
    """Progress for growing the main tree, and for validating it."""
    share = 0.55 if _takes_one_part(table.row_count, recipe) else 1 / max(recipe.folds, 1)
    return part_of(progress, 0, share), part_of(progress, share, 1)


def _same_growth(previous: Analysis, table: Table, recipe: Recipe) -> bool:
    alike = replace(previous.recipe, size=recipe.size, positive=recipe.positive)
    return previous.table is table and alike == recipe


def _guess(growth: Growth, previous: Analysis | None) -> float:
    """A complexity to prune at until validation chooses one: the last, or else a typical one."""
    grown = growth.grown
    if previous is not None and previous.complexity != FULL:
        before = previous.growth.grown
        if before.costs[0] > 0 and before.tree.is_regression == grown.tree.is_regression:
            complexity = min(previous.complexity, 1.5 * before.alphas[-1])
            return float(complexity / before.costs[0] * grown.costs[0])
    rows = len(growth.outcome.learned)
    return float(1.5 * math.log(rows) * grown.costs[0] / rows)
