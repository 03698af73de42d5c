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
    add = partial(commands.add, enabled=lambda: controller.analysis)

    def add_waiting(
        section: str, id: str, text: str, act: Callable, keys: str | None = None
    ) -> None:
        add(id, text, partial(exporter.when_ready, act), keys, section=section)

    add_waiting(
        "picture", "export.picture", "Picture with preview…", exporter.preview_picture, "Ctrl+E"
    )
    add_waiting("picture", "export.copy", "Copy picture", exporter.copy_whole, "Ctrl+Shift+E")
    add_waiting("picture", "export.copy_slide", "Copy picture for a slide", exporter.copy_slide)
    for ending in (*PICTURES, ".xlsx", ".html"):
        add(f"export{ending}", f"{KINDS[ending]}…", partial(exporter.save, ending), section="file")
    with_rows = partial(exporter.save, ".html", include_rows=True)
    add("export.html_rows", "HTML report with the rows…", with_rows, section="file")
    for ending in (".sql", ".py", ".txt", ".dot"):
        add_waiting(
            "text", f"export{ending}", f"{KINDS[ending]}…", partial(exporter.preview_text, ending)
        )
    add_waiting(
        "scores", "export.add_predictions", "Add predictions to the table", scorer.add_to_table
    )
    add_waiting("scores", "export.predictions", "Save predictions…", scorer.save_table)
    add_waiting(
        "scores",
        "export.score",
        "Score another file…",
        lambda analysis: scorer.score_file(analysis.model),
    )
    add(
        "export.score_saved",
        "Score a file with a saved tree…",
        scorer.use_saved_tree,
        enabled=None,
        section="scores",
    )
