"""A project opens with the tree that it was saved with, whatever would grow today."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QComboBox

from dtgui.analysis.pins import Pin
from dtgui.analysis.pipeline import analyse
from dtgui.analysis.recipe import Recipe
from dtgui.document.project import Project
from dtgui.document.recovery import Recovery, recovery_root
from dtgui.document.storage import open_project, open_tree, save_project
from dtgui.samples import open_sample
from dtgui.ui.export.previews import PictureDialog
from tests.driving import choose, click_button, press, settle, type_into, visible_texts
from tests.growing import grown, printed, sample_path
from tests.ui.files_driving import command, pick_files


@pytest.fixture
def older(tmp_path):
    """Its settings give a tree that asks about sex. An earlier method is said to have asked age."""
    table = open_sample("titanic").table
    earlier = analyse(table, Recipe("survived", size=3, pins=(Pin((), "age"),)))
    project = Project(table, (Recipe("survived", size=3, saved_tree=earlier.model),))
    save_project(project, tmp_path / "older.dtgui")
    return tmp_path / "older.dtgui"


def root(window):
    settle(window)
    return window.controller.analysis.model.split(0).input.name


def test_the_command_shows_the_saved_tree_until_it_is_told_to_regrow(older):
    assert "--regrow" in printed("grow", older)
    roots = [
        grown(older, *words.split())["tree"]["column"]
        for words in ("", "--size 3 --target survived", "--regrow", "--size 4")
    ]
    assert roots == ["age", "age", "sex", "sex"]


def test_an_edit_a_setting_or_the_link_regrows_and_undo_brings_it_back(open_window, older):
    window = open_window(older)
    assert (root(window), window.isWindowModified()) == ("age", False)
    for change in (
        lambda: click_button(window, "Re-grow it"),
        lambda: type_into(window.grid.view, 0, 1, "31"),
        lambda: choose(window.findChild(QComboBox, "criterion"), "Gini"),
    ):
        change()
        assert root(window) == "sex"
        window.commands.run("edit.undo")
        assert (root(window), window.isWindowModified()) == ("age", False)


def test_saving_and_the_recovery_copy_keep_the_saved_tree(open_window, older):
    window = open_window(older)
    press("Ctrl+S")
    settle(window)
    recovery = Recovery()
    recovery.keep(open_project(older), "older")
    (copy,) = recovery_root().rglob("*.dtgui")
    assert open_tree(copy).split(0).input.name == "age"
    recovery.clear()


def test_a_tree_without_its_table_is_shown_and_scores_a_file(open_window, tmp_path, monkeypatch):
    window, alone = open_window("weather"), tmp_path / "alone.dtgui"
    pick_files(monkeypatch, alone, alone, sample_path("weather"), tmp_path / "scored.csv")
    command(window, "Project with the tree alone")
    assert "no rows" in window.controller.status_text
    command(window, "Open")
    dialog = window.findChild(PictureDialog)
    assert any("without its table" in text for text in visible_texts(dialog))
    assert not dialog.view.pixmap().isNull()
    click_button(dialog, "Score a file…")
    settle(window)
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert scored["predicted"].equals(scored["play"])
