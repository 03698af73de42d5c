"""Commands that put a tree to work: on this table's rows, or on another file's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.model import Model
from dtgui.analysis.predict import predict, scored
from dtgui.data.limits import check_size
from dtgui.data.read import WORKBOOK_ENDINGS
from dtgui.data.table import Table
from dtgui.data.write import write_table
from dtgui.document.project import Project
from dtgui.document.storage import open_project
from dtgui.feedback import Notice, Progress, UserError, part_of, plural
from dtgui.source import refuse_overwriting
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller, Message
from dtgui.ui.exporting import Exporter
from dtgui.ui.files.questions import TABLE_FORMATS, file_to_save

TABLE_ENDINGS = (".csv", ".tsv", ".txt", *WORKBOOK_ENDINGS, ".parquet")
TOPIC = "predictions"

Scored = tuple[Table, tuple[Notice, ...]]


def add_prediction_commands(controller: Controller, commands: Commands, window: Any) -> None:
    scorer, when_ready = Scorer(controller, window), Exporter(controller, window).when_ready

    def add(text: str, act: Callable[[Analysis], None]) -> None:
        slot = partial(when_ready, act)
        commands.add("Export", text, slot, enabled=lambda: controller.analysis, section=TOPIC)

    add("Add predictions to the table", scorer.add_to_table)
    add("Save predictions…", scorer.save_table)
    add("Score another file…", lambda analysis: scorer.score_file(analysis.model))
    commands.add("Export", "Score a file with a saved tree…", scorer.use_saved_tree, section=TOPIC)


class Scorer:
    def __init__(self, controller: Controller, window: Any) -> None:
        self._controller, self._window = controller, window

    def add_to_table(self, analysis: Analysis) -> None:
        project = self._controller.project

        def extend(progress: Progress) -> Scored:
            return _own_rows(analysis, project.table)

        def add(result: Scored) -> None:
            if self._controller.project is not project:
                self._controller.fail("The table changed meanwhile, so no predictions were added.")
                return
            self._controller.apply(_with_table(project, result[0]), "Add predictions")
            added = len(result[0].columns) - len(project.table.columns)
            text = f"Added {plural(added, 'column')} of predictions; no tree will learn from them."
            self._controller.post(TOPIC, [Message(text)])

        self._controller.run("Predicting…", extend, add, must_finish=False)

    def save_table(self, analysis: Analysis) -> None:
        table = self._controller.project.table
        source = self._window.files.path or self._folder() / "table"
        self._save(source, lambda progress: _own_rows(analysis, table))

    def use_saved_tree(self) -> None:
        if path := self._ask("Choose the project that holds the tree", "dtgui projects", ".dtgui"):
            load = partial(_saved_tree, path)
            self._controller.run("Opening the tree…", load, self.score_file, must_finish=False)

    def score_file(self, model: Model) -> None:
        if path := self._ask("Choose the rows to score", "Tables", *TABLE_ENDINGS):
            # Scored first, so that a missing column is named before a place to save is asked for.
            self._controller.run(
                "Scoring…",
                partial(scored, model, path),
                lambda result: self._save(path, lambda progress: result),
                must_finish=False,
            )

    def _folder(self) -> Path:
        return self._window.files.path.parent if self._window.files.path else Path.home()

    def _ask(self, title: str, kind: str, *endings: str) -> Path | None:
        patterns = " ".join(f"*{ending}" for ending in endings)
        name, _ = QFileDialog.getOpenFileName(
            self._window, title, str(self._folder()), f"{kind} ({patterns});;All files (*)"
        )
        return Path(name) if name else None

    def _save(self, source: Path, find: Callable[[Progress], Scored]) -> None:
        suggested = source.with_name(f"{source.stem} predictions.csv")
        path = file_to_save(self._window, "Save the predictions", suggested, TABLE_FORMATS)
        if path is None:
            return
        protected = (source, *self._window.files.protected)

        def write(progress: Progress) -> Scored:
            refuse_overwriting(path, protected)
            result = find(part_of(progress, 0, 0.1))
            write_table(result[0], path, part_of(progress, 0.1, 1))
            return result

        def saved(result: Scored) -> None:
            text = f"Saved predictions for {plural(result[0].row_count, 'row')} in {path.name}."
            # The bar shows one line, so the first warning shares it.
            notes = [notice.text for notice in result[1]]
            lines = [" ".join([text, *notes[:1]]), *notes[1:]]
            self._controller.post(TOPIC, [Message(line) for line in lines])

        self._controller.run("Saving predictions…", write, saved)


def _own_rows(analysis: Analysis, table: Table) -> Scored:
    check_size(table.row_count, len(table.columns) + len(analysis.model.classes) + 2)
    columns = predict(analysis.model, table).columns
    # Formulas and settings refer to the table's own names, so the new columns give way.
    taken = {name.lower() for name in table.names}
    endings = chain([""], (f" ({number})" for number in count(2)))
    ending = next(e for e in endings if all((c.name + e).lower() not in taken for c in columns))
    added = (replace(column, name=column.name + ending) for column in columns)
    return Table((*table.columns, *added), table.name), ()


def _with_table(project: Project, table: Table) -> Project:
    """Ignored by name as well, so that they stay out if they are renamed or moved."""
    added = table.names[len(project.table.columns) :]
    recipes = tuple(replace(recipe, ignore=(*recipe.ignore, *added)) for recipe in project.recipes)
    return replace(project, table=table, recipes=recipes)


def _saved_tree(path: Path, progress: Progress) -> Model:
    model = next(filter(None, open_project(path, progress)[1]), None)
    if model is None:
        raise UserError(f"{path.name} was saved without a tree.")
    return model
