"""The Export menu."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dtgui.result import PICTURES
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller
from dtgui.ui.export.exporter import KINDS, Exporter
from dtgui.ui.export.scoring import Scorer


def add_export_commands(controller: Controller, commands: Commands, window: Any) -> None:
    exporter, scorer = Exporter(controller, window), Scorer(controller, window)
    add = partial(commands.add, "Export", enabled=lambda: controller.analysis)

    def add_waiting(section: str, text: str, act: Callable, keys: str | None = None) -> None:
        add(text, partial(exporter.when_ready, act), keys, section=section)

    add_waiting("picture", "Picture with preview…", exporter.preview_picture, "Ctrl+E")
    add_waiting("picture", "Copy picture", exporter.copy_whole, "Ctrl+Shift+E")
    add_waiting("picture", "Copy picture for a slide", exporter.copy_slide)
    for ending in (*PICTURES, ".xlsx", ".html"):
        add(f"{KINDS[ending]}…", partial(exporter.save, ending), section="file")
    with_rows = partial(exporter.save, ".html", include_rows=True)
    add("HTML report with the rows…", with_rows, section="file")
    for ending in (".sql", ".py", ".txt", ".dot"):
        add_waiting("text", f"{KINDS[ending]}…", partial(exporter.preview_text, ending))
    add_waiting("scores", "Add predictions to the table", scorer.add_to_table)
    add_waiting("scores", "Save predictions…", scorer.save_table)
    add_waiting("scores", "Score another file…", lambda analysis: scorer.score_file(analysis.model))
    add("Score a file with a saved tree…", scorer.use_saved_tree, enabled=None, section="scores")
