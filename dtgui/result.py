"""A grown tree as Python sees it, and the one place where an ending chooses an export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from dtgui.analysis.analyse import Analysis, analyse
from dtgui.analysis.new_rows import read_for
from dtgui.atomic import replacing
from dtgui.document.project import Project
from dtgui.document.storage import save_project
from dtgui.export.as_json import as_json
from dtgui.export.dialects import dialect_named
from dtgui.export.dot import dot_text
from dtgui.export.python import python_text
from dtgui.export.report import report_html
from dtgui.export.sql import sql_text
from dtgui.export.text import rules_text, sentences, summary_text
from dtgui.feedback import Notice, Progress, UserError, either, no_progress
from dtgui.source import open_source, refuse_overwriting

PICTURES = (".png", ".svg", ".pdf")
ENDINGS = (*PICTURES, ".xlsx", ".html", ".sql", ".py", ".txt", ".dot", ".dtgui")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    analysis: Analysis
    reading: tuple[Notice, ...] = ()  # what reading the file had to guess
    inputs: tuple[Path, ...] = ()  # files that no export may overwrite
    options: Mapping[str, Any] = field(default_factory=dict)  # defaults for `export`
    target: pd.Series | None = None  # as the DataFrame held it, if there was one

    @classmethod
    def grow(cls, frame_or_path: Any, dialect: str | None = None, **settings: Any) -> Self:
        dialect_named(dialect)  # A wrong name is refused before the wait for a tree.
        project, reading, inputs = open_source(frame_or_path, settings)
        analysis = analyse(project.table, project.recipes[0])
        if analysis.recipe.test_table is not None:
            _ = analysis.validation  # A test file that does not fit is refused now, not later.
        target = None
        if isinstance(frame_or_path, pd.DataFrame):
            target = frame_or_path.iloc[:, project.table.positions[analysis.growth.outcome.name]]
        options = {"dialect": dialect, "colours": project.colours}
        return cls(analysis, reading, inputs, options, target)

    @property
    def provisional(self) -> bool:
        """Whether this is a window's first tree after an edit, which a validated one replaces."""
        return self.analysis.provisional

    @property
    def notices(self) -> list[str]:
        return sentences(self.analysis, self.reading)

    def predict(self, frame_or_path: Any) -> pd.Series:
        """One prediction for each row, of the type that the target had."""
        model = self.analysis.model
        values = self._answers.take(model.route(read_for(model, frame_or_path)))
        index = frame_or_path.index if isinstance(frame_or_path, pd.DataFrame) else None
        return pd.Series(values, index, name="predicted", copy=False)

    @cached_property
    def _answers(self) -> Any:
        """By node. A class is given as the frame held it, so that True stays True and 1 stays 1."""
        model, actual = self.analysis.model, self.analysis.actual
        if not model.classes:
            return model.tree.predictions
        column, labels = self.analysis.table[model.target], pd.Series(model.classes, dtype="str")
        if self.target is not None:
            example = np.zeros(len(labels) + 1, np.intp)  # The last is for blanks.
            example[actual] = np.arange(len(actual))
            given = self.target.iloc[example[:-1]]
            labels = given if column.is_numeric or infer_dtype(given) != "string" else labels
        elif column.kind == "number":
            labels = pd.to_numeric(labels)
        return labels.array.take(model.tree.predictions)

    def to_dict(self) -> dict[str, Any]:
        return as_json(self.analysis, self.reading)

    def export(self, path: str | PathLike[str], **options: Any) -> None:
        """Write the tree in the format that the ending names. `export` lists the options."""
        refuse_overwriting(Path(path), self.inputs)
        export(self.analysis, Path(path), reading=self.reading, **{**self.options, **options})

    def __str__(self) -> str:
        return summary_text(self.analysis, self.reading)

    def __repr__(self) -> str:
        model = self.analysis.model
        return f"<Result target={model.target!r} leaves={len(model.tree.leaves)}>"

    def _repr_svg_(self) -> str:
        from dtgui.draw.files import svg_text

        return svg_text([self.analysis], colours=self.options.get("colours", {}), fold=True)


def checked_ending(path: Path) -> str:
    ending = path.suffix.lower()
    if ending not in ENDINGS:
        raise UserError(f"Cannot export {path}: the name must end in {either(ENDINGS)}.")
    return ending


def export(
    analysis: Analysis,
    path: Path,
    progress: Progress = no_progress,
    *,
    dialect: str | None = None,
    preset: str | None = None,
    greyscale: bool = False,
    root: int = 0,
    colours: Mapping[str, str] | None = None,
    include_rows: bool = False,
    sample: bool = False,
    reading: Sequence[Notice] = (),
) -> None:
    """Write the file whole, or not at all. Qt and XlsxWriter load only when they are needed."""
    path, colours = Path(path), colours or {}
    ending = checked_ending(path)
    if ending in PICTURES:
        from dtgui.draw.files import save_picture

        save_picture([analysis], path, preset, greyscale, root, colours, progress)
    elif ending == ".xlsx":
        from dtgui.draw.files import png_bytes
        from dtgui.export.workbook import write_workbook

        picture = png_bytes([analysis], colours=colours, fold=True)
        write_workbook(analysis, path, picture, progress, sample)
    elif ending == ".dtgui":
        project = Project(analysis.table, (analysis.recipe,), colours)
        save_project(project, [analysis.model], path, progress)
    elif ending == ".html":
        from dtgui.draw.files import svg_text

        svg = svg_text([analysis], colours=colours, fold=True)
        _write_text(path, report_html(analysis, svg, include_rows, reading))
    else:
        _write_text(path, export_text(analysis, ending, dialect, progress))


def export_text(
    analysis: Analysis, ending: str, dialect: str | None = None, progress: Progress = no_progress
) -> str:
    """The tree as SQL, Python, Graphviz DOT or rules in plain words."""
    model, table = analysis.model, analysis.table
    numeric = table[model.target].kind == "number"
    if ending == ".sql":
        stored = [column.name for column in table.columns if not column.formula]
        return sql_text(
            model, table.name, dialect, columns=stored, progress=progress, numeric_classes=numeric
        )
    if ending == ".py":
        return python_text(model, progress, numeric_classes=numeric)
    if ending == ".dot":
        return dot_text(model, progress)
    return rules_text(model, progress)


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")  # Labels may hold line breaks.
