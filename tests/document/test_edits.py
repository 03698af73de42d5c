"""Each edit, against results worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from dtgui.analysis.pins import Pin
from dtgui.analysis.recipe import Recipe
from dtgui.data.cells import type_column
from dtgui.data.search import Search
from dtgui.data.table import Table
from dtgui.document import column_edits, edits
from dtgui.document.project import Project
from dtgui.feedback import UserError

A = np.array


def project_of(recipe=None, **columns):
    table = Table(tuple(type_column(name, cells.split(",")) for name, cells in columns.items()))
    return Project(table, (recipe or Recipe(),))


def shown(project):
    rows = range(project.table.row_count)
    return {c.name: ",".join(c.text(row) for row in rows) for c in project.table.columns}


@pytest.fixture
def marks():
    project = project_of(mark="1,2,3,4", pet="cat,dog,cat,dog")
    return column_edits.set_formula(project, 2, "=[mark]*10")


def test_typing_changes_one_column_and_the_formulas_that_read_it(marks):
    after = edits.set_cells(marks, A([1]), {0: ["7"]})
    assert shown(after) == {"mark": "1,7,3,4", "pet": "cat,dog,cat,dog", "Column 3": "10,70,30,40"}
    assert after.table["pet"] is marks.table["pet"]


def test_typing_what_is_there_changes_nothing(marks):
    assert edits.set_cells(marks, A([0]), {0: ["1.0"], 1: ["cat"]}) is marks


def test_cells_past_the_edges_grow_the_table_and_formula_cells_are_left_alone(marks):
    after = edits.set_cells(marks, A([3, 4]), {0: ["8", "9"], 2: ["0", "0"], 3: ["=1+1", "x"]})
    assert shown(after) == {
        "mark": "1,2,3,8,9",
        "pet": "cat,dog,cat,dog,",
        "Column 3": "10,20,30,80,90",
        "Column 4": ",,,=1+1,x",
    }


def test_fill_down_and_clear_carry_stray_words(marks):
    project = edits.set_cells(marks, A([0]), {0: ["oops"]})
    project = edits.fill_down(project, [(0, A([0, 1, 2]))])
    assert shown(project)["mark"] == "oops,oops,oops,4"
    assert shown(edits.clear_cells(project, [(0, A([1, 3]))]))["mark"] == "oops,,oops,"


def test_rows_are_inserted_duplicated_and_deleted(marks):
    flagged = column_edits.set_formula(marks, 2, '=IF(ISBLANK([mark]),"?","ok")')
    assert shown(edits.insert_rows(flagged, 1, 2)) == {
        "mark": "1,,,2,3,4",
        "pet": "cat,,,dog,cat,dog",
        "Column 3": "ok,?,?,ok,ok,ok",
    }
    assert shown(edits.duplicate_rows(marks, A([3, 0, 1])))["mark"] == "1,2,1,2,3,4,4"
    assert shown(edits.delete_rows(marks, A([2, 0])))["Column 3"] == "20,40"


def test_a_rename_reaches_formulas_settings_and_pins(marks):
    recipe = Recipe(use=("mark",), pins=(Pin((), "mark", (2.5,)),), only="=[mark]>1")
    after = column_edits.rename_column(replace(marks, recipes=(recipe,)), 0, "score")
    assert after.table.columns[2].formula == "=[score]*10"
    assert after.recipes == (
        Recipe(use=("score",), pins=(Pin((), "score", (2.5,)),), only="=[score]>1"),
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: column_edits.rename_column(p, 0, "pet"), "already a column named “pet”"),
        (lambda p: column_edits.rename_column(p, 0, " "), "needs a name"),
        (lambda p: column_edits.delete_columns(p, [0]), "“Column 3” reads “mark”"),
        (lambda p: column_edits.delete_columns(p, [0, 1, 2]), "at least one column"),
        (lambda p: column_edits.change_kind(p, [2], "category"), "follows a formula"),
        (lambda p: edits.insert_rows(p, 0, 10**9), "too large"),
    ],
)
def test_an_edit_that_would_break_the_table_is_refused(marks, change, words):
    with pytest.raises(UserError, match=words):
        change(marks)


def test_merged_categories_stay_merged_and_keep_their_settings():
    pin = Pin((), "pet", groups=(("cat",), ("dog", "pup")))
    recipe = Recipe(target="pet", positive="pup", class_weight=(("pup", 3.0),), pins=(pin,))
    project = project_of(recipe, pet="cat,dog,pup,cat")
    project = column_edits.merge_categories(project, 0, ["dog", "pup"], "hound")
    project = column_edits.merge_categories(project, 0, ["hound"], "canine")
    project = edits.set_cells(project, A([3]), {0: ["pup"]})
    assert shown(project) == {"pet": "cat,canine,canine,canine"}
    (after,) = project.recipes
    assert (after.positive, after.class_weight) == ("canine", (("canine", 3.0),))
    assert after.pins[0].groups == (("cat",), ("canine",))


@pytest.mark.parametrize(
    ("search", "new", "expected", "count"),
    [
        (Search("A."), r"\1", {"x": r"\1b,\1c,axb,", "n": "10,201,3,"}, 2),
        (Search("A.", match_case=True), "", {"x": "a.b,c,axb,", "n": "10,201,3,"}, 1),
        (Search("0"), "5", {"x": "a.b,A.c,axb,", "n": "15,251,3,"}, 2),
        (Search("10", whole_cell=True), "", {"x": "a.b,A.c,axb,", "n": ",201,3,"}, 1),
    ],
)
def test_replacing_takes_both_texts_literally(search, new, expected, count):
    project = project_of(x="a.b,A.c,axb,", n="10,201,3,")
    after, found = edits.replace_text(project, [(0, np.arange(4)), (1, np.arange(4))], search, new)
    assert (shown(after), found) == (expected, count)


def test_the_first_row_can_become_the_names():
    project = Project(edits.blank_table())
    for row, cells in enumerate([("age", "age"), ("31", "x"), ("45", "y")]):
        project = edits.set_cells(project, A([row]), {0: cells[:1], 1: cells[1:]})
    after = column_edits.names_from_first_row(project)
    assert shown(after) == {"age": "31,45", "age 2": "x,y"}
    assert after.table["age"].kind == "number"
