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
from dtgui.data.table import Table
from dtgui.data.write import write_table
from dtgui.document.project import Project
from dtgui.document.storage import open_project
from dtgui.feedback import Notice, Progress, UserError, part_of, plural
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller, Message

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.parquet);;All files (*)"
SAVED_TABLES = "CSV (*.csv);;Excel workbook (*.xlsx);;Parquet (*.parquet)"
TOPIC = "predictions"

Scored = tuple[Table, tuple[Notice, ...]]


def add_prediction_commands(controller: Controller, commands: Commands, window: Any) -> None:
    scorer = Scorer(controller, window)

    def add(text: str, act: Callable[[Analysis], None]) -> None:
        slot = partial(scorer.when_ready, act)
        commands.add("Export", text, slot, enabled=lambda: controller.analysis, section=TOPIC)

    add("Add predictions to the table", scorer.add_to_table)
    add("Save the table with predictions…", scorer.save_table)
    add("Score another file…", lambda analysis: scorer.score_file(analysis.model))
    commands.add("Export", "Score a file with a saved tree…", scorer.use_saved_tree, section=TOPIC)


class Scorer:
    def __init__(self, controller: Controller, window: Any) -> None:
        self._controller, self._window = controller, window

    def when_ready(self, act: Callable[[Analysis], None]) -> None:
        def start() -> None:
            if self._controller.analysis:
                act(self._controller.analysis)

        self._controller.when_settled(start)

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
            self._controller.post(TOPIC, [Message(text), *(Message(n.text) for n in result[1])])

        self._controller.run("Predicting", extend, add, must_finish=False)

    def save_table(self, analysis: Analysis) -> None:
        table = self._controller.project.table
        self._save(Path(table.name), lambda progress: _own_rows(analysis, table))

    def use_saved_tree(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Choose the project that holds the tree", "", "dtgui projects (*.dtgui)"
        )
        if name:
            load = partial(_saved_tree, Path(name))
            self._controller.run("Opening the tree", load, self.score_file, must_finish=False)

    def score_file(self, model: Model) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Choose the rows to score", "", TABLES)
        if not name:
            return

        # Scored first, so that a missing column is named before a place to save is asked for.
        def save(result: Scored) -> None:
            self._save(Path(name), lambda progress: result)

        self._controller.run("Scoring", partial(scored, model, Path(name)), save, must_finish=False)

    def _save(self, source: Path, find: Callable[[Progress], Scored]) -> None:
        suggested = source.with_name(f"{source.stem} predictions.csv")
        name, kind = QFileDialog.getSaveFileName(
            self._window, "Save the predictions", str(suggested), SAVED_TABLES
        )
        if not name:
            return
        path = Path(name)
        if not path.suffix:
            path = path.with_suffix(kind.partition("*")[2].rstrip(")") or ".csv")
            if path.exists():  # The dialog asked about another name.
                self._controller.fail(
                    f"{path.name} already exists; give its full name to replace it."
                )
                return

        def write(progress: Progress) -> Scored:
            if path.exists() and source.exists() and path.samefile(source):
                raise UserError(f"{path.name} is the file being scored; choose another name.")
            result = find(part_of(progress, 0, 0.1))
            write_table(result[0], path, part_of(progress, 0.1, 1))
            return result

        def saved(result: Scored) -> None:
            text = f"Saved predictions for {plural(result[0].row_count, 'row')} in {path.name}."
            self._controller.post(TOPIC, [Message(text), *(Message(n.text) for n in result[1])])

        self._controller.run("Saving predictions", write, saved)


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
