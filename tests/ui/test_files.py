"""Opening things in the window."""

import gc

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QComboBox

from dtgui.document.recovery import Recovery, leftovers, recovery_root
from dtgui.samples import open_sample
from tests.driving import cell_text, choose, click_button, press, settle, type_into, visible_texts
from tests.tables import cells, kinds
from tests.ui.files_driving import FRUIT, answering, command, error_text, pick_files


@pytest.fixture
def fruit(tmp_path):
    (tmp_path / "fruit.csv").write_text(FRUIT)
    return tmp_path / "fruit.csv"


def test_a_file_opens_from_the_start_page_and_is_then_a_recent_one(open_window, fruit, monkeypatch):
    pick_files(monkeypatch, fruit)
    for text in ("Open a file…", "fruit.csv"):
        window = open_window()
        click_button(window, text)
        settle(window)
        assert window.controller.analysis.model.classes == ("melon", "plum")
        assert window.windowTitle().startswith("fruit.csv")


def test_a_sample_card_opens_its_sample_with_its_settings(open_window):
    window = open_window()
    click_button(window, "Weather")
    settle(window)
    assert (window.controller.project.table.row_count, window.controller.recipe.splits) == (
        14,
        "multiway",
    )


def test_a_new_table_is_empty(open_window):
    window = open_window()
    click_button(window, "New table")
    assert cells(window.controller.project.table) == {"Column 1": []}


def test_a_pasted_table_opens_as_unsaved_work(open_window):
    window = open_window()
    QApplication.clipboard().setText(FRUIT.replace(",", "\t"))
    press("Ctrl+V")
    settle(window)
    assert (cell_text(window.grid.view, 2, 1), window.isWindowModified()) == ("melon", True)


def test_a_dropped_file_opens(open_window, fruit):
    window, data = open_window(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(fruit)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPointF(300, 300),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(window.windowHandle(), event)
    settle(window)
    assert window.files.path == fruit


@pytest.mark.parametrize(
    ("name", "cause"),
    [("empty.csv", "empty"), ("gone.csv", "no such file"), ("empty.dtgui", "damaged")],
)
def test_a_bad_file_gets_a_sentence_and_the_open_table_stays(
    open_window, fruit, monkeypatch, name, cause
):
    window = open_window(fruit)
    before = window.controller.project
    if name.startswith("empty"):
        fruit.with_name(name).touch()
    pick_files(monkeypatch, fruit.with_name(name))
    command(window, "Open")
    assert name in error_text(window) and cause in error_text(window)
    assert (window.controller.project, window.files.path) == (before, fruit)


def test_a_notice_undoes_its_guess_and_the_settings_stay(open_window, fruit):
    fruit.write_text(FRUIT + "3,Plum\n")
    window = open_window(fruit, max_depth=1)
    assert window.controller.analysis.model.classes == ("melon", "plum")
    click_button(window, "Keep them apart")
    settle(window)
    assert window.controller.analysis.model.classes == ("melon", "Plum", "plum")
    assert window.controller.recipe.max_depth == 1


def test_reading_again_asks_before_dropping_edits(open_window, fruit):
    fruit.write_text(FRUIT + "3,Plum\n")
    window = open_window(fruit)
    type_into(window.grid.view, 0, 0, "5")
    settle(window)
    command(window, "Show notices")
    with answering("Cancel"):
        click_button(window, "Keep them apart")
    settle(window)
    assert cell_text(window.grid.view, 0, 0) == "5"


def in_the_dialog(window, steps):
    """Runs `steps` in the next dialog that opens, and then accepts it."""

    def run():
        dialog = QApplication.activeModalWidget()
        try:
            settle(window)
            steps(dialog, lambda name: dialog.findChild(QComboBox, name))
            settle(window)
            click_button(dialog, "Read it this way")
        finally:
            if dialog.isVisible():
                dialog.reject()

    QTimer.singleShot(0, run)


def test_the_dialog_shows_the_guesses_and_changes_them_with_a_preview(open_window, fruit):
    fruit.write_bytes("size;fruit\n1;śliwka\n2;melon\n".encode("cp1250"))
    window = open_window(fruit)

    def steps(dialog, picker):
        assert picker("delimiter").currentText() == "Semicolon (guessed)"
        assert picker("header_row").currentText() == "Row 1 (guessed)"
        choose(picker("encoding"), "Central European")
        settle(window)
        assert cell_text(dialog.preview, 0, 1) == "śliwka"
        choose(picker("kind"), "Categories")

    in_the_dialog(window, steps)
    command(window, "How this file was read")
    assert kinds(window.controller.project.table) == {"size": "category", "fruit": "category"}


def test_a_file_that_changed_on_disk_is_read_as_its_preview_showed_it(open_window, fruit):
    window = open_window(fruit, max_depth=1)
    fruit.write_text(FRUIT + "20,pumpkin\n")
    in_the_dialog(window, lambda dialog, picker: None)
    command(window, "How this file was read")
    assert cells(window.controller.project.table)["fruit"][-1] == "pumpkin"
    assert window.controller.recipe.max_depth == 1


def test_a_file_that_cannot_be_guessed_opens_once_its_encoding_is_chosen(open_window, fruit):
    fruit.write_bytes(FRUIT.encode("utf-16-le"))
    window = open_window()
    window.files.open(fruit)
    settle(window)
    in_the_dialog(window, lambda dialog, picker: choose(picker("encoding"), "UTF-16, unmarked"))
    click_button(window, "Choose…")
    settle(window)
    assert window.controller.project.table.names == ("size", "fruit")


def leave_work_behind():
    Recovery().keep(open_sample("weather"), "R&D <b>.csv")
    gc.collect()  # The lock goes with its owner, as it does with a process.


def test_work_left_by_a_crash_is_offered_and_stays_safe_until_saved(
    open_window, tmp_path, monkeypatch
):
    leave_work_behind()
    window = open_window()
    assert any("R&D <b>.csv" in text for text in visible_texts(window))
    click_button(window, "Recover")
    settle(window)
    assert (window.controller.project.table.row_count, window.isWindowModified()) == (14, True)
    assert (leftovers(), len(list(recovery_root().rglob("*.dtgui")))) == ([], 1)
    pick_files(monkeypatch, tmp_path / "kept.dtgui")
    command(window, "Save")
    assert list(recovery_root().iterdir()) == []


def test_work_that_is_neither_recovered_nor_discarded_is_offered_again(open_window, fruit):
    leave_work_behind()
    window = open_window(fruit)
    assert "Recover it" in [notice.link for notice in window.workspace.notice_bar.notices]
    window.close()
    window = open_window()
    with answering("Discard"):
        click_button(window, "Discard")
    assert leftovers() == []
