import pandas as pd
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import dtgui
from tests.driving import LEFT, menu_item, press, settle, wait_until

FRAME = pd.DataFrame({"size": [1, 2, 3, 7, 8, 9], "y": [*"aaabbb"]})


def choose_command(window, text):
    menu = window.commands.menu("export")
    menu.popup(window.pos())
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu_item(window, text)).center())
    settle(window)


def said(window):
    return " ".join(m.text for messages in window.controller.messages.values() for m in messages)


@pytest.fixture
def dialogs(monkeypatch):
    """The files that the user picks, in turn."""
    picks = []
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(picks.pop(0)), "CSV (*.csv)"))
    return picks


def test_added_predictions_are_never_learned_from_and_can_be_undone(open_window):
    window = open_window(FRAME)
    choose_command(window, "Add predictions to the table")
    choose_command(window, "Add predictions to the table")
    names = window.controller.project.table.names
    assert names[2:7] == ("predicted", "leaf", "share of a", "share of b", "predicted (2)")
    settled = window.controller.analysis.settled
    assert (settled.target, settled.use) == ("y", ("size",))
    window.activateWindow()
    wait_until(window.isActiveWindow)
    press("Ctrl+Z")
    press("Ctrl+Z")
    assert window.controller.project.table.names == ("size", "y")


def test_saved_predictions_do_not_leak_into_the_next_tree(open_window, dialogs, tmp_path):
    dialogs.append(tmp_path / "out")
    choose_command(open_window(FRAME), "Save predictions")
    assert "".join(pd.read_csv(tmp_path / "out.csv")["predicted"]) == "aaabbb"
    settled = dtgui.grow(tmp_path / "out.csv").analysis.settled
    assert (settled.target, settled.use) == ("y", ("size",))


def test_a_saved_tree_scores_a_file_from_the_start_page(open_window, dialogs, tmp_path):
    dtgui.grow(FRAME).export(tmp_path / "tree.dtgui")
    (tmp_path / "new.csv").write_text("size\n0\n50\n")
    dialogs += [tmp_path / name for name in ("tree.dtgui", "new.csv", "out.csv")]
    window = open_window()
    choose_command(window, "Score a file with a saved tree")
    assert "".join(pd.read_csv(tmp_path / "out.csv")["predicted"]) == "ab"
    assert "Saved predictions for 2 rows in out.csv" in said(window)


def test_scoring_names_a_missing_column_and_never_overwrites(open_window, dialogs, tmp_path):
    window, new = open_window(FRAME), tmp_path / "new.csv"
    new.write_text("width\n0\n")
    dialogs.append(new)
    choose_command(window, "Score another file")
    assert "needs the column “size”" in said(window)
    new.write_text("size\n0\n")
    dialogs += [new, new]
    choose_command(window, "Score another file")
    assert "it is the file that was read" in said(window)
    assert new.read_text() == "size\n0\n"
