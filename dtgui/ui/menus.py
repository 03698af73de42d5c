"""The commands that belong to the window as a whole."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from dtgui.ui.appearance import CHOICES
from dtgui.ui.commands import Commands, literal
from dtgui.ui.controller import Controller
from dtgui.ui.help import add_help_commands

if TYPE_CHECKING:
    from dtgui.ui.window import MainWindow
    from dtgui.ui.workspace import Workspace

Key = QKeySequence.StandardKey


def add_history_commands(controller: Controller, commands: Commands) -> None:
    document = controller.document
    add = partial(commands.add, "Edit", section="history")
    undo = add("Undo", document.undo, Key.Undo, lambda: document.undo_label)
    redo = add("Redo", document.redo, (Key.Redo, "Ctrl+Y"), lambda: document.redo_label)

    def name_steps() -> None:
        undo.setText(_step("Undo", document.undo_label))
        redo.setText(_step("Redo", document.redo_label))

    controller.project_changed.connect(name_steps)


def add_window_commands(window: "MainWindow", workspace: "Workspace") -> None:
    commands, controller = window.commands, workspace.controller

    def is_open() -> bool:
        return controller.project is not None

    quit_action = commands.add("File", "Quit", window.close, (Key.Quit, "Ctrl+Q"), section="quit")
    quit_action.setMenuRole(QAction.MenuRole.QuitRole)

    view = partial(commands.add, "View", enabled=is_open, section="layout")
    view("Next pane", partial(workspace.focus_next_pane, 1), "F6")
    view("Previous pane", partial(workspace.focus_next_pane, -1), "Shift+F6")
    view("Show notices", workspace.notice_bar.show_all)
    status = workspace.status_bar
    view("Stop work", status.stop_work, "Ctrl+.", enabled=lambda: status.working)
    view("Reset layout", workspace.reset_layout)
    for choice, title in CHOICES.items():
        commands.add(
            "View/Theme",
            title,
            partial(window.appearance.choose, choice),
            checked=partial(lambda choice: window.appearance.choice == choice, choice),
            section="theme",
        )
    add_help_commands(window, commands)


def _step(verb: str, label: str | None) -> str:
    return literal(f"{verb} {label[:1].lower()}{label[1:60]}") if label else verb
