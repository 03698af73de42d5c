import csv
import operator
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dtgui
from dtgui.analysis.analyse import analyse
from dtgui.analysis.pins import Pin
from dtgui.analysis.recipe import Recipe
from dtgui.data.frames import from_frame
from dtgui.export.dot import dot_text
from dtgui.export.python import python_text
from dtgui.export.sql import sql_text
from dtgui.export.text import rules_text
from dtgui.feedback import Cancelled, UserError
from tests.export.running import loaded, on_duckdb, on_sqlite

FULL = {"min_leaf": 1, "size": "full", "folds": 0}
# Blanks go with the low ages, so the high branch is the one that needs a test.
AGES = pd.DataFrame({"age": [1, 2, 9.5, np.nan, 10, 100], "y": [*"aaaabb"]})


def grown(frame, **settings):
    return dtgui.grow(frame, **FULL, **settings).analysis


def test_c06_rules_and_sql_as_printed_put_every_row_in_its_leaf(fixtures):
    path = fixtures / "cases" / "C06.csv"
    analysis, frame = grown(path, target="grade", criterion="gini"), pd.read_csv(path)
    text, found = rules_text(analysis.model), pd.Series("", frame.index)
    for conditions, answer in re.findall(r"If (.*)\n  then predict (\w+)", text):
        chosen = pd.Series(True, frame.index)
        for sign, cut in re.findall(r"([≤>]) (\S+)", conditions):
            chosen &= {"≤": operator.le, ">": operator.gt}[sign](frame["impurity"], float(cut))
        found[chosen] += answer
    assert len(set(re.findall(r"≤ (\S+)", text))) == 2
    assert found.tolist() == frame["grade"].tolist()  # Each of the three leaves is one grade.
    scored = on_sqlite(sql_text(analysis.model, "C06"), frame, "C06")
    assert scored["predicted"].tolist() == frame["grade"].tolist()


def test_c07_sql_sends_blanks_where_the_tree_does(fixtures, tmp_path):
    path = fixtures / "cases" / "C07.csv"
    result, frame = dtgui.grow(path, target="ship", criterion="gini", **FULL), pd.read_csv(path)
    result.export(tmp_path / "tree.sql")
    scored = on_sqlite((tmp_path / "tree.sql").read_text("utf-8"), frame, "C07")
    assert {input.name for input in result.analysis.model.asked} == {"order", "client group"}
    assert scored["predicted"].tolist() == result.predict(path).tolist()
    assert len(scored) == 18


@pytest.mark.parametrize("dialect", [None, "sqlite"])
def test_a_csv_imported_into_sqlite_as_text_is_scored_by_number(dialect):
    frame = pd.DataFrame({"age": ["9", "10", "100", "", "NA", "9.50"]})
    scored = on_sqlite(sql_text(grown(AGES).model, "t", dialect), frame, "t")
    assert "".join(scored["predicted"]) == "abbaaa"


def test_dates_kept_as_text_compare_however_iso_spells_them():
    days = pd.to_datetime(["2024-01-01", "2024-01-01", None, "2024-01-03"])
    sql = sql_text(grown(pd.DataFrame({"day": days, "y": [*"aaab"]})).model, "t")
    texts = ["2024-01-02", "2024-01-02T00:00:00.000", "2024-01-02 00:00:01", "unknown", ""]
    assert "".join(on_sqlite(sql, pd.DataFrame({"day": texts}), "t")["predicted"]) == "aabaa"


@pytest.mark.parametrize("dialect", [None, "duckdb"])
def test_nan_is_blank_and_infinity_is_a_number(dialect):
    sql = sql_text(grown(AGES).model, "odd", dialect)
    odd = "WITH odd AS (SELECT CAST(UNNEST(['nan', 'inf', '-inf']) AS DOUBLE) AS age) "
    assert "".join(on_duckdb(odd + sql, AGES, "t")["predicted"]) == "aba"


@pytest.mark.parametrize("run", [on_sqlite, on_duckdb])
def test_true_and_false_match_however_the_engine_holds_them(run):
    frame = pd.DataFrame({"ok": [True, False, False], "y": [*"abb"]})
    assert "".join(run(sql_text(grown(frame).model, "t"), frame, "t")["predicted"]) == "abb"


def test_yes_and_no_match_after_duckdb_has_taken_them_for_truth_values():
    model = grown(pd.DataFrame({"ok": ["Yes", "No", "No"], "y": [*"abb"]})).model
    scored = on_duckdb(sql_text(model, "t"), pd.DataFrame({"ok": [True, False]}), "t")
    assert "".join(scored["predicted"]) == "ab"


def test_a_collation_that_ignores_case_does_not_blur_codes():
    frame = pd.DataFrame({"gene": ["AA", "aa", "aa", "Aa"], "y": ["x", "y", "y", "y"]})
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("t", connection, index=False, dtype={"gene": "TEXT COLLATE NOCASE"})
        scored = pd.read_sql(sql_text(grown(frame).model, "t"), connection)
    assert "".join(scored["predicted"]) == "xyyy"


def test_a_missing_column_is_an_error_and_not_a_piece_of_text():
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        on_sqlite(sql_text(grown(AGES).model, "t"), AGES[["y"]], "t")


@pytest.mark.parametrize("run", [on_sqlite, on_duckdb])
def test_a_column_already_named_predicted_makes_way(run):
    frame = AGES.assign(Predicted="old")
    scored = run(sql_text(grown(AGES).model, "t", columns=frame.columns), frame, "t")
    assert list(scored) == ["age", "y", "earlier_Predicted", "predicted"]
    assert "".join(scored["predicted"]) == "aaaabb"


def test_an_unknown_dialect_is_refused_with_the_choices():
    model = grown(AGES).model
    assert sql_text(model, "t", "PostgreSQL") == sql_text(model, "t", "postgres")
    with pytest.raises(UserError, match="“oracle”; choose from sqlite, duckdb"):
        sql_text(model, "t", "oracle")


def deep_tree():
    """A hundred questions deep, and never by the catch-all branch, so each one nests."""
    x = np.arange(101.0)
    frame = pd.DataFrame({f"x{n}": np.where(x < n, np.nan, x) for n in range(100)} | {"y": x / 3})
    pins = tuple(Pin((1,) * n, f"x{n}", (n + 0.5,), otherwise=0) for n in range(100))
    recipe = Recipe(target="y", use=tuple(frame.columns[:-1]), pins=pins, max_depth=1, **FULL)
    return frame, analyse(from_frame(frame), recipe)


def test_a_tree_a_hundred_deep_runs_everywhere(tmp_path):
    frame, analysis = deep_tree()
    assert analysis.tree.depth.max() == 100
    assert (analysis.tree.otherwise[analysis.tree.child_count > 0] == 0).all()
    expected = analysis.predicted.tolist()
    assert on_sqlite(sql_text(analysis.model, "t"), frame, "t")["predicted"].tolist() == expected
    scored = on_duckdb(sql_text(analysis.model, "t", "duckdb"), frame, "t")
    assert scored["predicted"].tolist() == expected
    predict = loaded(python_text(analysis.model), tmp_path)
    assert [predict(row) for row in frame.to_dict("records")] == expected


def test_a_lone_leaf_exports(tmp_path):
    analysis = grown(AGES.assign(y="a"), target="y")
    assert "".join(on_sqlite(sql_text(analysis.model, "t"), AGES, "t")["predicted"]) == "a" * 6
    assert loaded(python_text(analysis.model), tmp_path)({}) == "a"
    assert "Always predict a (6 of 6 rows)" in rules_text(analysis.model)


def test_classes_that_are_numbers_come_back_as_numbers(tmp_path):
    model = grown(AGES.assign(y=[0, 0, 0, 0, 10, 10]), criterion="gini").model
    scored = on_duckdb(sql_text(model, "t", numeric_classes=True), AGES, "t")
    assert scored["predicted"].tolist() == [0, 0, 0, 0, 10, 10]
    assert loaded(python_text(model, numeric_classes=True), tmp_path)({"age": 50}) == 10


def test_the_python_runs_with_no_packages(tmp_path):
    code = python_text(grown(AGES).model) + "\nprint(predict({'age': 50}), predict({'age': None}))"
    (tmp_path / "tree.py").write_text(code, "utf-8")
    command = [sys.executable, "-I", "-S", tmp_path / "tree.py"]
    assert subprocess.check_output(command, text=True).split() == ["b", "a"]


def test_the_python_reads_the_text_of_the_file_it_was_grown_on(tmp_path):
    rows = ["price;day;y", "1.200;13/01/2024;a", "999,5;02/03/2024;b", "€ 1.500;01/03/2024;a"]
    rows += ["n/a;04/02/2024;b", "(20);05/02/2024;b", "2.000,25;03/04/2024;c", "3.000;04/04/2024;c"]
    rows += ["1.300;05/04/2024;c", "4.000;14/01/2024;a"]
    (tmp_path / "t.csv").write_text("\n".join(rows), "utf-8")
    model = grown(tmp_path / "t.csv").model
    predict = loaded(python_text(model), tmp_path)
    assert len(model.asked) == 2
    assert "".join(map(predict, csv.DictReader(rows, delimiter=";"))) == "ababbccca"
    with pytest.raises(ValueError, match="12 apples"):
        predict({"price": "12 apples", "day": None})


def test_rules_keep_each_condition_on_its_own_line():
    frame = pd.DataFrame({"note": ["two\nlines", "\x1b[2J", "\x1b[2J"], "y": ["a", "b", "b"]})
    assert "  If   note is two\\nlines\n  then predict a (1 of 1 row)" in rules_text(
        grown(frame).model
    )
    assert "\x1b" not in rules_text(grown(frame).model)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_names_as_they_are():
    labels, classes = ['5" to 9"', "\\N &amp; <b>"], ["{a|b}", "c\\"]
    frame = pd.DataFrame({'R&D "net"': labels, "y": classes})
    dot = dot_text(grown(frame, use=['R&D "net"'], target="y").model)
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=dot.encode()))
    shown = {text.text.strip() for text in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {*labels, *classes, 'R&D "net"?'} <= shown


@pytest.mark.parametrize("ending", [".sql", ".py", ".txt", ".dot"])
def test_a_cancelled_export_leaves_no_file(ending, tmp_path):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        dtgui.grow(AGES, **FULL).export(tmp_path / f"tree{ending}", progress=cancel)
    assert list(tmp_path.iterdir()) == []
