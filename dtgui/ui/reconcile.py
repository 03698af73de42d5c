"""One change to the settings, with whatever else must give way to it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.growing.defaults import default_criterion, is_quantity, suits
from dtgui.analysis.recipe import Recipe
from dtgui.data.column import Column
from dtgui.document.project import Project
from dtgui.feedback import UserError

# A guessed target must not move with these settings, nor from under them when a column is added.
_TIED_TO_THE_TARGET = {"criterion", "use", "pins", "class_weight", "positive"}


def reconciled(
    project: Project, index: int, changes: Mapping[str, Any], target: str | None
) -> tuple[tuple[Recipe, ...], str]:
    """The project's recipes after a change to one, and a remark on what gave way.

    `target` is the one in force, which the recipe may have left to the defaults.
    """
    recipes, remark = list(project.recipes), ""
    if changes.get("target") not in (None, target):
        target, before = changes["target"], recipes[index].criterion
        column = project.table[changes["target"]]
        # Trees side by side answer the same question.
        recipes = [_aimed_at(recipe, column) for recipe in recipes]
        if before and not recipes[index].criterion and "criterion" not in changes:
            now = CRITERIA[default_criterion(column)].title
            remark = f"“{CRITERIA[before].title}” does not suit “{target}”, so “{now}” is used."
    if changes.keys() & _TIED_TO_THE_TARGET and target is not None and target in project.table:
        if changes.get("criterion") == "rss" and project.table[target].kind != "number":
            raise UserError(f"Squared error predicts a quantity, and “{target}” is not numbers.")
        recipes = [replace(recipe, target=recipe.target or target) for recipe in recipes]
    recipe = recipes[index]
    settings = {"criterion": recipe.criterion, "splits": recipe.splits, **changes}
    if settings["criterion"] == "phi" and settings["splits"] == "multiway":
        if "criterion" in changes:
            settings["splits"] = "binary"
            remark = "Phi compares two branches, so the splits are now two-way."
        elif "splits" in changes:
            settings["criterion"] = "entropy"
            remark = "Phi compares only two branches, so the criterion is now information gain."
    recipes[index] = replace(recipe, **settings)
    return tuple(recipes), remark


def predictor_changes(recipe: Recipe, names: Collection[str], wanted: bool) -> dict[str, Any]:
    """The settings that put these columns in or out, and leave the choice of the rest alone."""

    def listed(present: tuple[str, ...], included: bool) -> tuple[str, ...]:
        return (*(name for name in present if name not in names), *(names if included else ()))

    if recipe.use is not None:
        return {"use": listed(recipe.use, wanted), "ignore": listed(recipe.ignore, False)}
    return {"ignore": listed(recipe.ignore, not wanted), "keep": listed(recipe.keep, wanted)}


def _aimed_at(recipe: Recipe, target: Column) -> Recipe:
    others = recipe.without_column(target.name)
    fits = recipe.criterion is None or suits(recipe.criterion, target)
    return replace(
        others,
        target=target.name,
        only=recipe.only,
        criterion=recipe.criterion if fits else None,
        positive=None,
        class_weight=(),
        balance=recipe.balance and not is_quantity(target),
    )
