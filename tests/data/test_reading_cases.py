"""The reference files of the kinds that break other readers."""

import csv
import json

import pandas as pd
import pytest

import dtgui
from dtgui.data.reading.read import read_table
from tests.tables import cells


def leaves(tree):
    waiting, count = [tree], 0
    while waiting:
        children = waiting.pop().get("children", [])
        waiting += children
        count += not children
    return count


@pytest.mark.parametrize("number", range(1, 17))
def test_each_reading_case_gives_its_table_and_tree(fixtures, number):
    cases = json.loads((fixtures / "cases" / "cases.json").read_text(encoding="utf-8"))
    case = next(case for case in cases if case["file"].startswith(f"B{number:02}"))
    settings = {
        name[2:].replace("-", "_"): int(value) if value.isdigit() else value
        for name, value in zip(case["args"][::2], case["args"][1::2], strict=True)
    }
    result = dtgui.grow(fixtures / "cases" / case["file"], folds=0, **settings).to_dict()
    columns = {column["name"]: column for column in result["data"]["columns"]}
    training = result["metrics"]["training"]
    found = {
        "rows": result["data"]["rows"],
        "columns": list(columns),
        "task": result["task"],
        "classes": result.get("classes"),
        "root_column": result["tree"]["column"],
        "leaves": leaves(result["tree"]),
        "train_accuracy": training.get("accuracy"),
    }
    for key, expected in case["expect"].items():
        if key == "train_rmse_below":
            assert training["rmse"] < expected
        elif fact := {"kinds": "kind", "levels": "levels", "missing": "blanks"}.get(key):
            assert {name: columns[name][fact] for name in expected} == expected
        else:
            assert found[key] == expected


def test_the_semicolon_file_agrees_with_pandas(public_tables, tmp_path):
    """As R writes it, with quotes round all text, and so round numbers that were held as text."""
    path = tmp_path / "students.csv"
    students = pd.read_csv(public_tables / "student-pass.csv", dtype={"absences": str})
    students.to_csv(path, sep=";", index=False, quoting=csv.QUOTE_NONNUMERIC)
    reading = read_table(path)
    assert cells(reading.table) == pd.read_csv(path, sep=";", dtype=str).to_dict("list")
    assert (reading.table["absences"].kind, reading.notices) == ("number", ())
