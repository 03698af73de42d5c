"""Answer the dialogs about files as a person would."""

from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from dtgui.ui.controller import ERROR
from tests.driving import click_button, menu_item, settle

# Made up.
FRUIT = "size,fruit\n1,plum\n2,plum\n8,melon\n9,melon\n"


@contextmanager
def answering(*answers):
    """Click these buttons in the questions that come, in turn. Yields the questions' texts."""
    waiting, asked = list(answers), []

    def answer():
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox):
            asked.append(box.text())
            click_button(box, waiting.pop(0) if waiting else "Cancel")

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
    assert len(asked) == len(answers), asked


def pick_files(monkeypatch, *paths):
    """The system's file dialogs return these, in turn."""
    waiting = [str(path) for path in paths]
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (waiting.pop(0), ""))


def command(window, text, *answers):
    with answering(*answers) as asked:
        menu_item(window, text).trigger()
        settle(window)
    window.activateWindow()
    QApplication.processEvents()
    return asked


def error_text(window):
    return " ".join(message.text for message in window.controller.messages.get(ERROR, ()))
