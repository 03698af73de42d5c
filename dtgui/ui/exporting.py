"""The Export menu. Every export waits for the validated tree, then runs off the main thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication, QImage

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.recipe import CRITERIA
from dtgui.export.dialects import COMMON, DIALECTS
from dtgui.feedback import Progress, UserError
from dtgui.result import PICTURES, export, export_text
from dtgui.source import refuse_overwriting
from dtgui.ui.commands import Commands
from dtgui.ui.controller import ERROR, Controller, Message
from dtgui.ui.export_preview import Picture, PictureDialog, Preview, TextDialog
from dtgui.ui.files.questions import file_to_save
from dtgui.ui.worker import Failed

KINDS = {
    ".png": "PNG picture",
    ".svg": "SVG picture",
    ".pdf": "PDF picture",
    ".xlsx": "Excel workbook",
    ".html": "HTML report",
    ".sql": "SQL",
    ".py": "Python function",
    ".txt": "Rules in plain words",
    ".dot": "Graphviz DOT",
}


def add_export_commands(controller: Controller, commands: Commands, window: Any) -> None:
    exporter = Exporter(controller, window)

    def add(section: str, text: str, slot: Callable[[], object], key: str | None = None) -> None:
        commands.add("Export", text, slot, key, lambda: controller.analysis, section=section)

    def waiting(act: Callable[[Analysis], object]) -> Callable[[], None]:
        return partial(exporter.when_ready, act)

    add("picture", "Picture with preview…", waiting(exporter.preview_picture), "Ctrl+E")
    add("picture", "Copy picture", waiting(exporter.copy_whole), "Ctrl+Shift+E")
    for ending in PICTURES:
        add("picture", f"{KINDS[ending]}…", partial(exporter.save, ending))
    for ending in (".xlsx", ".html"):
        add("document", f"{KINDS[ending]}…", partial(exporter.save, ending))
    add(
        "document", "HTML report with the rows…", partial(exporter.save, ".html", include_rows=True)
    )
    for ending in (".sql", ".py", ".txt", ".dot"):
        add("text", f"{KINDS[ending]}…", waiting(partial(exporter.preview_text, ending)))


class Exporter:
    def __init__(self, controller: Controller, window: Any) -> None:
        self._controller, self._window = controller, window
        self._folder: Path | None = None

    def when_ready(self, act: Callable[[Analysis], object]) -> None:
        def start() -> None:
            if self._controller.analysis is None:
                self._controller.fail("Nothing was exported, because there is no tree.")
            else:
                act(self._controller.analysis)

        if self._controller.busy:
            self._controller.status("The export will start once the tree is validated.")
        self._controller.when_settled(start)

    def save(self, ending: str, **options: Any) -> None:
        """The name is asked for at once, so that the tree is validated in the meantime."""
        if path := self._ask(ending):
            self.when_ready(lambda analysis: self._export(analysis, path, options))

    def copy_whole(self, analysis: Analysis) -> None:
        self._copy(self._whole(analysis))

    def preview_picture(self, analysis: Analysis) -> None:
        dialog = PictureDialog(self._window, self._subjects(analysis))

        def save(picture: Picture, ending: str) -> None:
            if path := self._ask(ending, dialog):
                self._write(path, picture.save)

        dialog.copy_asked.connect(self._copy)
        dialog.save_asked.connect(save)
        dialog.open()

    def preview_text(self, ending: str, analysis: Analysis) -> None:
        dialects = {COMMON.title: None} | {each.title: key for key, each in DIALECTS.items()}
        write = partial(export_text, analysis, ending)
        dialog = TextDialog(
            self._window, KINDS[ending], write, dialects if ending == ".sql" else {}
        )

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._controller.status("Copied.")

        def save(options: dict[str, Any]) -> None:
            if path := self._ask(ending, dialog):
                self._export(analysis, path, options)

        dialog.copy_asked.connect(copy)
        dialog.save_asked.connect(save)
        dialog.open()

    def _colours(self, analysis: Analysis) -> dict[str, str]:
        return dict(zip(analysis.model.classes, self._controller.class_colours(), strict=False))

    def _whole(self, analysis: Analysis) -> Picture:
        """What the canvas shows: one tree, or both."""
        trees = tuple(filter(None, self._controller.analyses))
        return Picture(
            trees, self._colours(analysis), sideways=self._window.canvas.sideways or None
        )

    def _subjects(self, analysis: Analysis) -> dict[str, Picture]:
        whole, node = self._whole(analysis), self._controller.node
        subjects = {"The whole tree": whole}
        if len(whole.analyses) > 1:
            subjects = {"Both trees": whole}
            for side, each in zip(("Left", "Right"), whole.analyses, strict=True):
                title = f"{side} tree: {CRITERIA[each.model.criterion].title}"
                subjects[title] = replace(whole, analyses=(each,))
        if node:
            subjects["The selected branch"] = replace(whole, analyses=(analysis,), root=node)
        return subjects

    def _copy(self, picture: Picture) -> None:
        def copied(drawn: QImage) -> None:
            QGuiApplication.clipboard().setImage(drawn)
            self._controller.status("Copied the picture.")

        self._controller.run("Copying the picture…", picture.image, copied, must_finish=False)

    def _ask(self, ending: str, dialog: Preview | None = None) -> Path | None:
        """Where to save. A preview closes once there is an answer."""
        files, name = self._window.files, self._controller.project.table.name
        folder = self._folder or (files.path.parent if files.path else Path.home())
        suggested = folder / f"{Path(name).name} tree{ending}"
        if ending == ".py":  # So that it can be imported.
            suggested = suggested.with_name(suggested.name.replace(" ", "_"))
        path = file_to_save(dialog or self._window, "Export", suggested, {ending: KINDS[ending]})
        if path is None:
            return None
        if dialog:
            dialog.accept()
        try:
            refuse_overwriting(path, files.protected)
            if path.suffix.lower() != ending:
                raise UserError(f"Cannot export {path.name}: the name must end in {ending}.")
        except UserError as error:
            self._controller.fail(error)
            return None
        self._folder = path.parent
        return path

    def _export(self, analysis: Analysis, path: Path, options: dict[str, Any]) -> None:
        def failed(error: Exception) -> None:
            from dtgui.export.workbook.extract import TooManyRows

            if isinstance(error, TooManyRows):
                again = partial(self._export, analysis, path, options | {"sample": True})
                self._controller.post(ERROR, [Message(str(error), "Export a sample", again)])
            else:
                self._controller.fail(error)

        if path.suffix.lower() in PICTURES:
            self._write(path, self._whole(analysis).save)
        else:
            self._write(
                path, partial(export, analysis, colours=self._colours(analysis), **options), failed
            )

    def _write(
        self, path: Path, write: Callable[[Path, Progress], None], failed: Failed | None = None
    ) -> None:
        def done(nothing: None) -> None:
            self._controller.status(f"Exported {path.name}.")

        self._controller.post(ERROR, [])
        self._controller.run(f"Exporting {path.name}…", partial(write, path), done, failed)
