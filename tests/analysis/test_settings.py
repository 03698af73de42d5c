"""What one change does to the other settings, and a tree that was saved. The table is made up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtgui.analysis.analyse import analyse, stages
from dtgui.analysis.pins import Pin
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.settings import changed, recipe_for
from dtgui.data.frames import from_frame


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
