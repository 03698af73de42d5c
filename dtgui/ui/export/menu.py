"""The Export menu."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dtgui.exports import FORMATS, PICTURES
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller
from dtgui.ui.export.exporter import Exporter
from dtgui.ui.export.scoring import Scorer


def add_export_commands(controller: Controller, commands: Commands, window: Any) -> None:
    exporter, scorer = Exporter(controller, window), Scorer(controller, window)
    add = partial(commands.add, enabled=lambda: controller.analysis)

    def waiting(act: Callable) -> Callable[[], None]:
        return partial(exporter.when_ready, act)

    picture, file, scores = (partial(add, section=name) for name in ("picture", "file", "scores"))
    picture("export.picture", "Picture with preview…", waiting(exporter.preview_picture), "Ctrl+E")
    picture("export.copy", "Copy picture", waiting(exporter.copy_whole), "Ctrl+Shift+E")
    picture("export.copy_slide", "Copy picture for a slide", waiting(exporter.copy_slide))
    for ending in (*PICTURES, ".xlsx", ".html"):
        file(f"export{ending}", f"{FORMATS[ending].title}…", partial(exporter.save, ending))
    for text, ending, option in (
        ("Excel workbook with the whole table…", ".xlsx", "whole_table"),
        ("HTML report with the rows…", ".html", "include_rows"),
        ("Project with the tree alone…", ".dtgui", "without_table"),
    ):
        file(f"export.{option}", text, partial(exporter.save, ending, **{option: True}))
    for ending in (".sql", ".py", ".txt", ".dot"):
        preview = waiting(partial(exporter.preview_text, ending))
        add(f"export{ending}", f"{FORMATS[ending].title}…", preview, section="text")
    scores("export.add_predictions", "Add predictions to the table", waiting(scorer.add_to_table))
    scores("export.predictions", "Save predictions…", waiting(scorer.save_table))
    score_file = waiting(lambda analysis: scorer.score_file(analysis.model))
    scores("export.score", "Score another file…", score_file)
    saved = "Score a file with a saved tree…"
    scores("export.score_saved", saved, scorer.use_saved_tree, enabled=None)
