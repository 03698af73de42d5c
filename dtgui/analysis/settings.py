"""Settings as people give them to the command or to Python, turned into a recipe."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from dtgui.analysis.encode import coded
from dtgui.analysis.growing.defaults import default_target, suits
from dtgui.analysis.other_file import read_test_table
from dtgui.analysis.pins import Pin, Pins, unpin
from dtgui.analysis.recipe import Recipe
from dtgui.data.column import spell
from dtgui.data.table import Table
from dtgui.feedback import UserError, did_you_mean

ALIASES = ("pin", "no_bonferroni", "test_file")
TESTS = ("holdout", "test_column", "test_table")


def recipe_for(table: Table, settings: Mapping[str, Any], saved: Recipe | None = None) -> Recipe:
    """The saved recipe with these settings laid over it. None means "not given".

    A saved setting that no longer fits only gets a notice, but one given outright is a mistake.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    known = [*(field.name for field in fields(Recipe) if field.name != "test_table"), *ALIASES]
    for name in given:
        if name not in known:
            raise UserError(f"There is no setting named “{name}”{did_you_mean(name, known)}")
    changes = _typed(table, given)
    saved = _giving_way(saved or Recipe(), table, changes)
    recipe = replace(saved, **changes | _added_to(saved, changes))
    _check_together(table, recipe, changes)
    return recipe


def _typed(table: Table, given: dict[str, Any]) -> dict[str, Any]:
    changes = {name: value for name, value in given.items() if name not in ALIASES}
    for name in changes.keys() & {"target", "weights", "test_column"}:
        changes[name] = _column(table, changes[name])
    for name in changes.keys() & {"use", "ignore", "keep"}:
        changes[name] = tuple(_column(table, each) for each in _several(changes[name]))
    if "no_bonferroni" in given:
        changes["bonferroni"] = not given["no_bonferroni"]
    if "positive" in given:
        changes["positive"] = class_label(given["positive"])
    if isinstance(size := given.get("size"), str) and re.fullmatch(r"[0-9]{1,18}", size):
        changes["size"] = int(size)
    if isinstance(weights := given.get("class_weight"), str) and weights == "balanced":
        changes |= {"class_weight": (), "balance": True}
    elif "class_weight" in given:
        changes["class_weight"] = _class_weights(weights)
    if given.keys() & {"pin", "pins"}:
        changes["pins"] = _pins(table, given.get("pin", given.get("pins")))
    if "test_file" in given:
        changes["test_table"] = read_test_table(table, given["test_file"])
    return changes


def _giving_way(saved: Recipe, table: Table, changes: dict[str, Any]) -> Recipe:
    """The saved recipe, less what the changes contradict."""
    if changes.keys() & set(TESTS):
        saved = replace(saved, holdout=None, test_column=None, test_table=None)
    if "use" in changes:
        saved = replace(saved, ignore=())
    if changes.get("criterion") == "phi":
        saved = replace(saved, splits="binary")
    target = changes.get("target")
    if target and saved != Recipe() and target != (saved.target or default_target(table, saved)):
        fits = saved.criterion is not None and suits(saved.criterion, table[target])
        criterion = saved.criterion if fits else None
        saved = replace(saved, criterion=criterion, class_weight=(), positive=None, pins=())
    return saved


def _added_to(saved: Recipe, changes: dict[str, Any]) -> dict[str, Any]:
    """Repeatable settings add to the saved ones, so that a column left out stays out."""
    pins, new_pins = saved.pins, changes.get("pins", ())
    for pin in new_pins:
        pins = pins if pin in pins else unpin(pins, pin.path)
    keep = changes.get("keep", ())
    ignore = (name for name in saved.ignore if name not in keep)
    return {
        "ignore": tuple(dict.fromkeys((*ignore, *changes.get("ignore", ())))),
        "keep": tuple(dict.fromkeys((*saved.keep, *keep))),
        "class_weight": tuple(
            dict((*saved.class_weight, *changes.get("class_weight", ()))).items()
        ),
        "pins": tuple(dict.fromkeys((*pins, *new_pins))),
    }


def _check_together(table: Table, recipe: Recipe, changes: dict[str, Any]) -> None:
    if recipe.criterion == "phi" and changes.get("splits") == "multiway":
        raise UserError("Phi compares two branches, so it cannot make multiway splits.")
    for name in changes.get("use", ()):
        if name == recipe.target:
            raise UserError(f"“{name}” is the target, so it cannot also be a predictor.")
        if name in recipe.ignore:
            raise UserError(f"“{name}” cannot be both used and ignored.")
        if name in (recipe.weights, recipe.test_column):
            raise UserError(f"“{name}” weighs or marks the rows, so it cannot be a predictor.")
    labels = [label for label, _ in changes.get("class_weight", ())]
    labels += [changes["positive"]] if "positive" in changes else []
    if labels:
        target = table[recipe.target or default_target(table, recipe)]
        if recipe.criterion == "rss" or (recipe.criterion is None and suits("rss", target)):
            raise UserError(f"“{target.name}” is a quantity, so it has no class “{labels[0]}”.")
        classes = coded(target).levels
        for label in labels:
            if label not in classes:
                raise UserError(
                    f"“{target.name}” has no class “{label}”{did_you_mean(label, classes)}"
                )


def _column(table: Table, name: Any) -> str:
    for spelled in (str(name), str(name).strip()):
        if spelled in table:
            return spelled
    raise UserError(f"The table has no column named “{name}”{did_you_mean(str(name), table.names)}")


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def class_label(value: Any) -> str:
    """A class as the grid spells it, so that 1, 1.0 and "1" are one."""
    return spell("number", float(value)) if isinstance(value, float | np.floating) else str(value)


def _class_weights(value: Any) -> tuple[tuple[str, float], ...]:
    weights = {}
    for item in value.items() if hasattr(value, "items") else _several(value):
        try:
            # The last "=" divides, because a label such as "<=50K" may hold one.
            label, weight = item.rsplit("=", 1) if isinstance(item, str) else item
            weights[class_label(label)] = float(weight)
        except (TypeError, ValueError):
            raise UserError(f"A class weight is written LABEL=WEIGHT, not “{item}”.") from None
    return tuple(weights.items())


def _pins(table: Table, value: Any) -> Pins:
    if isinstance(value, Mapping):
        value = [f"{place}={'' if name is None else name}" for place, name in value.items()]
    pins = []
    for item in _several(value):
        if not isinstance(item, Pin):
            place, _, name = str(item).partition("=")
            if not re.fullmatch(r"root(\.[0-9]{1,9})*", place):
                raise UserError(f"A pin is written PATH=COLUMN, as root.1=age, not “{item}”.")
            path = tuple(map(int, place.split(".")[1:]))
            item = Pin(path, _column(table, name) if name else None)
        pins.append(item)
    return tuple({pin.path: pin for pin in pins}.values())
