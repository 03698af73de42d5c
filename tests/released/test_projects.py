"""Projects saved by 0.1.0 open whole. projects/README.md describes them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from dtgui.analysis.analyse import analyse
from dtgui.document.storage import open_project
from dtgui.result import Result
from tests.growing import grown, printed

FOLDER = Path(__file__).with_name("projects")
NAMES = ("pins", "formulas", "weights", "test-file", "two-trees", "quantity")


@pytest.fixture(params=NAMES)
def saved(request):
    expected = json.loads((FOLDER / f"{request.param}.json").read_text("utf-8"))
    for tree in expected["trees"]:
        del tree["notices"]  # Their wording is no promise.
    path = FOLDER / f"{request.param}.dtgui"
    if path.stem == "weights":  # 0.1.0 let class weights into the shares that it saved.
        expected["predictions"] |= real_shares(path, expected["predictions"]["leaf"])
    return path, expected


def real_shares(path, leaves):
    project = open_project(path)
    table, recipe = project.table, project.recipes[0]
    analysis = analyse(table, recipe)
    classes = table[analysis.model.target]
    weights = pd.crosstab(
        analysis.model.leaf_numbers[analysis.leaf_of_row],
        classes.labels[classes.values],
        table[recipe.weights].values,
        aggfunc="sum",
        normalize="index",
    )
    return weights.loc[leaves].add_prefix("share of ").to_dict("list")


def assert_holds(found, expected, place="json"):
    """All that was there is still there. Later versions may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for position, value in enumerate(expected):
            assert_holds(found[position], value, f"{place}.{position}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9), place
    else:
        assert found == expected, place


def assert_predicts(path, expected, folder):
    printed("predict", path, FOLDER / "new-rows.csv", "--output", folder / "scored.csv")
    assert_holds(pd.read_csv(folder / "scored.csv").to_dict("list"), expected["predictions"])


def test_the_table_is_whole(saved):
    path, expected = saved
    project = open_project(path)
    columns = project.table.columns
    assert {one.name: list(map(one.text, range(12))) for one in columns} == expected["first_cells"]
    assert {one.name: one.formula for one in columns if one.formula} == expected["formulas"]
    assert project.colours == expected["colours"]


def test_every_tree_and_its_scores_are_as_they_were(saved):
    path, expected = saved
    project = open_project(path)
    trees = [Result(analyse(project.table, recipe)).to_dict() for recipe in project.recipes]
    assert_holds(trees, expected["trees"])


def test_new_rows_get_the_same_predictions(saved, tmp_path):
    assert_predicts(*saved, tmp_path)


def test_saving_it_again_changes_nothing(saved, tmp_path):
    path, expected = saved
    again = tmp_path / "again.dtgui"
    assert_holds(grown(path, "--export", again), expected["trees"][0])
    assert_holds(grown(again), expected["trees"][0])
    assert_predicts(again, expected, tmp_path)
