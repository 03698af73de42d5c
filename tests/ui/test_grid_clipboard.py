"""Cut, copy and paste, and edits that are too heavy for the main thread."""

import threading

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from dtgui.document.edits import blank_table
from dtgui.document.project import Project
from dtgui.ui import worker
from tests.driving import click_button, click_cell, press, settle
from tests.ui.grid_driving import (
    AGE,
    BUYS,
    PET,
    PREDICTED,
    click_row_header,
    column,
    column_menu,
    command,
    keys,
    names,
    open_pets,
    select,
    selected,
    type_lines,
)


def paste(text):
    QGuiApplication.clipboard().setText(text)
    press("Ctrl+V")


def test_a_range_is_copied_as_it_is_shown(open_window):
    window, grid = open_pets(open_window)
    select(grid, (3, AGE), (4, PREDICTED))
    press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "60\tcat\tyes\tyes\n\tcanary\tyes\tyes\n"
    command(window, "Copy with names")
    assert QGuiApplication.clipboard().text().startswith("age\tpet\tbuys\tPredicted\n60\t")


def test_a_paste_grows_the_table_and_is_one_undo_step(open_window):
    window, grid = open_pets(open_window)
    click_cell(grid, 7, BUYS)
    paste("yes\t=1+1\r\nno\t007\r\n")
    assert names(grid) == ["age", "pet", "buys", "Column 4", "Predicted"]
    assert (column(grid, 3), selected(grid)) == ("_ _ _ _ _ _ _ =1+1 007", [(7, 2, 8, 3)])
    press("Ctrl+Z")
    assert (len(names(grid)), grid.model().rowCount()) == (4, 8)
    assert not window.controller.document.modified


def test_text_that_looks_like_a_formula_is_cut_and_pasted_unchanged(open_window):
    _, grid = open_pets(open_window)
    click_cell(grid, 0, PET)
    type_lines("=1+1\n")
    select(grid, (0, PET), (1, PET))
    press("Ctrl+X")
    select(grid, (4, PET), (7, PET))
    press("Ctrl+V")
    assert column(grid, PET) == "_ _ dog cat =1+1 dog =1+1 dog"


@pytest.fixture
def dated(open_window):
    window = open_window(pd.DataFrame({"day": pd.to_datetime(["2020-01-01"] * 2), "y": [*"ab"]}))
    click_cell(window.grid.view, 0, 0)
    yield window, window.grid.view
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize(("serial", "expected"), [(45355, "2024-03-04"), (45385, "2024-04-03")])
def test_a_date_from_libreoffice_keeps_its_day(dated, serial, expected):
    _, grid = dated
    mime = QMimeData()
    mime.setText("04/03/2024\ta\t04/03/2024\n")
    mime.setHtml(f'<td sdval="{serial}" sdnum="1033;0;"><font color="#000">04/03/2024</font></td>')
    QGuiApplication.clipboard().setMimeData(mime)
    press("Ctrl+V")
    assert (column(grid, 0), column(grid, 2)) == (f"{expected} 2020-01-01", f"{expected} _")


def test_a_guessed_order_of_day_and_month_is_told_and_can_be_changed(dated):
    window, grid = dated
    click_cell(grid, 1, 0)
    paste("04/03/2024\nsoon\n")
    settle(window)
    assert column(grid, 0) == "2020-01-01 2024-04-03 soon"
    click_cell(grid, 0, 1)
    window.commands.action("view.notices").trigger()
    settle(window)
    click_button(window, "Read the day first")
    assert column(grid, 0) == "2020-01-01 2024-03-04 soon"
    press("Ctrl+Z")
    assert column(grid, 0) == "2020-01-01 2020-01-01"


def test_a_paste_lands_on_the_rows_that_are_shown(open_window):
    window, grid = open_pets(open_window)
    window.controller.select((0,))
    click_cell(grid, 0, PET)
    paste("x\ny\nz\n")
    window.controller.select(())
    assert column(grid, PET) == "x dog y cat canary cat z dog"


def test_a_table_pasted_into_a_new_sheet_brings_its_names(open_window):
    window = open_window()
    window.files.open_project(Project(blank_table()))
    settle(window)
    paste("size\tsold\n1,5\tno\n2,5\tyes\n")
    assert names(window.grid.view) == ["size", "sold", "Predicted"]
    assert column(window.grid.view, 0) == "1.5 2.5"


def test_what_is_done_during_heavy_work_follows_it_in_order(open_window, monkeypatch):
    window, grid = open_pets(open_window)
    monkeypatch.setattr(worker, "LIGHT_CELLS", 0)
    release = threading.Event()
    window.controller.queue.run("Busy", lambda _: release.wait(30), lambda _: None, 1)
    click_row_header(grid, 0)
    keys("Ctrl+-", "Down")
    type_lines("1\n2\n")
    keys("Ctrl+Z", "Ctrl+D")
    assert column(grid, AGE) == "20 50 30 60 _ 40 25 55"
    release.set()
    window.controller.document.settle()
    assert column(grid, AGE) == "50 1 60 60 40 25 55"
    column_menu(window, AGE, "Sort descending")
    assert column(grid, AGE) == "60 60 55 50 40 25 1"
