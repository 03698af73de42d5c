"""The Export menu. Every export waits for the validated tree, then runs off the main thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog

from dtgui.analysis.analyse import Analysis
from dtgui.draw.files import save_picture
from dtgui.feedback import Progress
from dtgui.result import export
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller
from dtgui.ui.export_preview import Picture, PictureDialog

KINDS = {
    ".png": "PNG picture",
    ".svg": "SVG picture",
    ".pdf": "PDF picture",
    ".xlsx": "Excel workbook",
    ".html": "HTML report",
}


def add_export_commands(controller: Controller, commands: Commands, window: Any) -> None:
    exporter = Exporter(controller, window)

    def add(
        section: str, text: str, act: Callable[[Analysis], object], key: str | None = None
    ) -> None:
        slot = partial(exporter.when_ready, act)
        commands.add("Export", text, slot, key, lambda: controller.analysis, section=section)

    add("picture", "Picture with preview…", exporter.preview_picture, "Ctrl+E")
    add(
        "picture",
        "Copy picture",
        lambda tree: exporter.copy_picture(exporter.whole(tree)),
        "Ctrl+Shift+C",
    )
    for ending in (".png", ".svg", ".pdf"):
        add("picture", f"{KINDS[ending]}…", partial(exporter.save_whole, ending))
    for ending in (".xlsx", ".html"):
        add("document", f"{KINDS[ending]}…", partial(exporter.save, ending))


class Exporter:
    def __init__(self, controller: Controller, window: Any) -> None:
        self._controller, self._window = controller, window

    def when_ready(self, act: Callable[[Analysis], object]) -> None:
        def start() -> None:
            if self._controller.analysis:
                act(self._controller.analysis)

        self._controller.when_settled(start)

    def whole(self, analysis: Analysis) -> Picture:
        colours = dict(zip(analysis.model.classes, self._controller.class_colours(), strict=True))
        return Picture(tuple(filter(None, self._controller.analyses)), colours)

    def preview_picture(self, analysis: Analysis) -> None:
        dialog = PictureDialog(self._window, {"The whole tree": self.whole(analysis)})
        dialog.copy_asked.connect(self.copy_picture)
        dialog.save_asked.connect(self.save_picture)
        dialog.open()

    def copy_picture(self, picture: Picture) -> None:
        def copied(drawn: QImage) -> None:
            QGuiApplication.clipboard().setImage(drawn)
            self._controller.status("Copied the picture.")

        self._controller.run("Copying the picture", picture.image, copied, must_finish=False)

    def save_whole(self, ending: str, analysis: Analysis) -> None:
        self.save_picture(self.whole(analysis), ending)

    def save_picture(self, picture: Picture, ending: str) -> None:
        self._write(
            ending,
            lambda path, progress: save_picture(
                picture.analyses, path, progress=progress, **picture.options
            ),
        )

    def save(self, ending: str, analysis: Analysis) -> None:
        self._write(ending, partial(export, analysis))

    def _write(self, ending: str, write: Callable[[Path, Progress], object]) -> None:
        name, _ = QFileDialog.getSaveFileName(
            self._window, "Export", f"tree{ending}", f"{KINDS[ending]} (*{ending})"
        )
        if name:
            self._controller.run("Exporting", partial(write, Path(name)))
