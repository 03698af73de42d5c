"""What one change does to the other settings, and a tree that was saved. The table is made up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtgui.analysis.pins import Pin
from dtgui.analysis.pipeline import analyse, stages
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.settings import changed, recipe_for
from dtgui.data.reading.frames import from_frame


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    frame["y"] = np.where(frame["a"] + frame["b"] + rng.normal(size=400) > 0, "yes", "no")
    frame["z"] = np.where(frame["b"] > 0, "up", "down")
    frame["w"] = rng.integers(1, 4, 400)
    frame["part"] = np.where(np.arange(400) % 4, "train", "test")
    return from_frame(frame)


def test_a_new_target_drops_pins_by_every_route(table):
    recipe = Recipe("y", pins=(Pin((), "a"),), positive="yes")
    in_window, remark = changed(recipe, table, {"target": "z"}, "y")
    assert in_window == recipe_for(table, {"target": "z"}, recipe) == Recipe("z")
    assert "pins" in remark
    assert recipe_for(table, {"target": "y"}, recipe) == recipe


@pytest.mark.parametrize(
    ("before", "change", "column"),
    [
        ({"test_column": "part"}, {"holdout": 0.2}, "part"),
        ({"test_column": "part"}, {"test_column": None}, "part"),
        ({"weights": "w"}, {"weights": None}, "w"),
    ],
)
def test_a_marker_or_a_weight_does_not_become_a_predictor(table, before, change, column):
    recipe, remark = changed(Recipe("y", **before), table, change, "y")
    assert column not in analyse(table, recipe).summary.settings.use
    assert column in remark


def test_the_command_keeps_a_marker_out_too_unless_it_is_asked_for(table):
    saved = Recipe("y", test_column="part")
    assert recipe_for(table, {"holdout": 0.2}, saved) == Recipe("y", ignore=("part",), holdout=0.2)
    assert recipe_for(table, {"holdout": 0.2, "keep": ["part"]}, saved).ignore == ()


def test_a_saved_tree_that_would_grow_again_raises_no_notice(table):
    grown = analyse(table, Recipe("y"))
    opened = analyse(table, Recipe("y", saved_tree=grown.model))
    assert opened.summary.notices == grown.summary.notices
    assert opened.summary.validation.accuracy == grown.summary.validation.accuracy


@pytest.mark.parametrize("earlier", [{"size": 2}, {"ignore": ("a",)}, {"min_leaf": 60}])
def test_a_saved_tree_that_would_not_is_shown_with_an_offer_to_grow_it_again(table, earlier):
    saved = analyse(table, Recipe("y", **earlier))
    recipe = Recipe("y", saved_tree=saved.model)
    (opened,) = stages(table, recipe)
    assert (opened.predicted == saved.predicted).all()
    assert opened.summary.training.accuracy == saved.summary.training.accuracy
    *_, regrown = stages(table, replace(recipe, **opened.summary.notices[0].changes), opened)
    assert (regrown.predicted == analyse(table, Recipe("y")).predicted).all()
    assert (regrown.predicted != saved.predicted).any()


def test_a_saved_tree_holds_though_its_categories_were_in_another_order(table):
    saved = analyse(table, Recipe("y", use=("z",), size="full")).model
    tree, (input,) = saved.tree, saved.inputs
    swapped = replace(
        saved,
        tree=replace(tree, rule_branches=tree.rule_branches[::-1]),
        inputs=(replace(input, levels=input.levels[::-1]),),
    )
    opened = analyse(table, Recipe("y", saved_tree=swapped))
    said = [opened.model.classes[code] for code in opened.predicted]
    assert said == ["yes" if b > 0 else "no" for b in table["b"].values]


def test_deleting_the_target_drops_its_pins_and_deleting_the_one_predictor_frees_no_other():
    recipe = Recipe("y", use=("a",), pins=(Pin((), "a"),))
    assert recipe.without_column("y").pins == ()
    assert recipe.without_column("a").use == ()


def test_a_label_that_only_the_test_file_has_is_not_the_positive_class(table):
    test = pd.DataFrame({"a": [0.0, 1.0], "y": ["maybe", "yes"]})
    recipe = recipe_for(table, {"target": "y", "use": ["a"], "test_file": test})
    assert analyse(table, recipe).task.positive == "yes"
