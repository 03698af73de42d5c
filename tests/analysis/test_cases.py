"""Small made-up tables, each of a kind that has broken another tree tool."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.growing import grown, leaves_of, nodes_of, printed

NAMES = [f"A{number:02}" for number in range(1, 13)] + [f"D{number:02}" for number in range(1, 10)]


@pytest.fixture
def case(fixtures):
    """Gives the arguments of a case, and what its JSON must show."""
    cases = json.loads((fixtures / "cases" / "cases.json").read_text("utf-8"))
    return lambda name: next(
        ([fixtures / "cases" / each["file"], *each["args"]], each["expect"])
        for each in cases
        if each["file"].startswith(name)
    )


@pytest.fixture
def result(case):
    return lambda name: grown(*case(name)[0])


@pytest.fixture
def text(case):
    return lambda name: " ".join(printed("grow", *case(name)[0]).split())


@pytest.mark.parametrize("name", NAMES)
def test_the_json_shows_what_is_expected(case, result, name):
    found, expected = result(name), dict(case(name)[1])
    columns = {column["name"]: column for column in found["data"]["columns"]}
    training = found["metrics"]["training"]
    if "train_rmse_below" in expected:
        assert 0 <= training["rmse"] < expected.pop("train_rmse_below")
    if "not_root_column" in expected:
        assert found["tree"]["column"] != expected.pop("not_root_column")
    shown = {
        "rows": found["data"]["rows"],
        "task": found["task"],
        "classes": found["classes"],
        "root_column": found["tree"].get("column"),
        "leaves": len(leaves_of(found["tree"])),
        "train_accuracy": training.get("accuracy"),
        "kinds": {key: columns[key]["kind"] for key in expected.get("kinds", {})},
        "missing": {key: columns[key]["blanks"] for key in expected.get("missing", {})},
    }
    assert {key: shown[key] for key in expected} == expected


def asked(result):
    return [node["column"] for node in nodes_of(result["tree"]) if "column" in node]


def test_a_cut_between_huge_whole_numbers_separates_them(result):
    assert 1760000018 <= result("A01")["tree"]["thresholds"][0] < 1760000021


def test_the_targets_unit_does_not_change_the_tree(result):
    assert asked(result("A02")) == ["bias_v"] * 3


def test_a_huge_offset_adds_no_splits(result):
    assert asked(result("A03")) == ["cavity", "mount", "mount"]


def test_tied_columns_resolve_alike_in_every_run_and_order(case, tmp_path):
    (path, *settings), _ = case("A04")
    resorted = tmp_path / "resorted.csv"
    pd.read_csv(path).sort_values("oven_c", ascending=False).to_csv(resorted, index=False)
    run = subprocess.run(
        [sys.executable, "-m", "dtgui", "grow", path, *settings, "--json"],
        env=os.environ | {"PYTHONHASHSEED": "4711"},
        capture_output=True,
        check=True,
    )
    here = grown(path, *settings)
    assert json.loads(run.stdout) == here
    assert grown(resorted, *settings)["tree"] == here["tree"]
    assert here["tree"]["column"] == "oven_c"


def test_blank_against_filled_is_worded_as_such(result):
    root = result("A06")["tree"]
    assert root["thresholds"] == []
    assert [(child["condition"], child["rows"]) for child in root["children"]] == [
        ("deposit is not blank", 12),
        ("deposit is blank", 8),
    ]


def test_infinite_values_go_to_the_large_side(case, result):
    ratios = pd.read_csv(case("A07")[0][0])["debt_ratio"]
    root = result("A07")["tree"]
    assert np.isinf(ratios).sum() == 2
    assert root["children"][1]["rows"] == (ratios > root["thresholds"][0]).sum()


def test_an_all_different_code_is_left_out_with_a_notice(result):
    assert any("“tracking_id” is left out" in notice for notice in result("A09")["notices"])


def test_one_class_gives_one_leaf_and_the_reason(result):
    assert "“verdict” has only one class, “pass”" in result("A12")["notices"][0]


def test_both_axes_of_the_matrix_are_labelled(result, text):
    training = result("D01")["metrics"]["training"]
    assert training["confusion"] == [[18, 2], [4, 6]]
    assert (training["by_class"]["yes"]["precision"], training["by_class"]["yes"]["recall"]) == (
        0.75,
        0.6,
    )
    assert "Predicted no Predicted yes Actual no 18 2 Actual yes 4 6" in text("D01")


def test_each_figure_names_its_class_and_the_positive_one_can_change(case, result):
    training = result("D02")["metrics"]["training"]
    assert [training["by_class"][label]["recall"] for label in "01"] == [25 / 30, 0.9]
    assert training["positive"] == "1"
    assert grown(*case("D02")[0], "--positive", 0)["metrics"]["training"]["positive"] == "0"


def test_accuracy_stands_beside_the_baseline_and_undefined_stays_undefined(result, text):
    figures = result("D03")["metrics"]["training"]["by_class"]["yes"]
    assert (figures["recall"], figures["precision"]) == (0, None)
    assert "Accuracy 92.0%, against 92.0% for always guessing no" in text("D03")
    assert "yes undefined 0.0%" in text("D03")


def test_a_class_of_one_row_is_validated_with_a_notice(result):
    found = result("D04")
    assert np.sum(found["metrics"]["validation"]["confusion"], axis=1)[1] == 1
    assert any("“heron” has only one row" in notice for notice in found["notices"])


def test_a_restated_target_is_warned_of(result):
    warning = "“closing_letter” alone predicts “defaulted” perfectly, and may give the answer away."
    assert warning in result("D05")["notices"]


def test_random_labels_score_near_chance_on_unseen_rows(result, text):
    assert result("D06")["metrics"]["validation"]["accuracy"] < 0.75
    assert "On the training rows Accuracy 100.0%" in text("D06")


def test_a_file_sorted_by_class_is_stratified(result):
    assert result("D07")["metrics"]["validation"]["accuracy"] == 1


def test_errors_of_a_target_with_zeros(result):
    training = result("D08")["metrics"]["training"]
    assert (training["rmse"], training["mae"]) == pytest.approx((2.1213, 1.6667), abs=1e-4)


def test_rows_with_unseen_categories_are_all_predicted(result):
    assert np.sum(result("D09")["metrics"]["validation"]["confusion"]) == 30
