"""The File menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from dtgui.samples import SAMPLES
from dtgui.ui.commands import Commands, literal
from dtgui.ui.controller import Controller
from dtgui.ui.files.recent import recent_files, set_recent_files
from dtgui.ui.files.saving import Saving

if TYPE_CHECKING:
    from dtgui.ui.files.files import Files

Key = QKeySequence.StandardKey


def add_file_commands(
    commands: Commands, controller: Controller, files: "Files", saving: Saving
) -> None:
    add = partial(commands.add, "File", section="open")
    add("New table", files.new, Key.New)
    add("New from the clipboard", files.paste)
    add("Open…", files.choose, Key.Open)
    recent = commands.menu("File/Open recent", "open")
    recent.aboutToShow.connect(partial(_list_recent, recent, files))
    for sample in SAMPLES:
        open_it = partial(files.open_sample, sample.name)
        commands.add("File/Samples", sample.title, open_it, section="open")
    add("How this file was read…", files.show_reading, enabled=lambda: saving.origin.source)

    add = partial(commands.add, "File", section="save", enabled=lambda: controller.project)
    add("Save", saving.save, Key.Save)
    add("Save as…", saving.save_as, "Ctrl+Shift+S")
    add("Save the table as…", saving.save_table)
    with_predictions = partial(saving.save_table, with_predictions=True)
    add("Save the table with predictions…", with_predictions, enabled=lambda: controller.analysis)


def _list_recent(menu: QMenu, files: "Files") -> None:
    paths = recent_files()
    menu.clear()
    for path in paths:
        menu.addAction(literal(f"{path.name}  ({path.parent})"), partial(files.open, path))
    menu.addSeparator()
    clear = menu.addAction("Clear the list", partial(set_recent_files, []))
    clear.setEnabled(bool(paths))
