"""A grown tree as Python sees it."""

from collections.abc import Mapping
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
from dtgui.atomic import refuse_overwriting
from dtgui.data.options import naming_flag
from dtgui.export.as_json import as_json
from dtgui.export.dialects import dialect_named
from dtgui.export.text import sentences, summary_text
from dtgui.exports import PICTURES, export, export_text  # noqa: F401  # shim
from dtgui.feedback import Notice
from dtgui.source import open_source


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
        opened = open_source(frame_or_path, settings)
        project, test_file = opened.project, settings.get("test_file")
        files = (each for each in (opened.path, test_file) if isinstance(each, str | PathLike))
        inputs = tuple(Path(each).absolute() for each in files)
        reading = tuple(map(naming_flag, opened.notices)) if opened.source else opened.notices
        analysis = analyse(project.table, project.recipes[0])
        if analysis.recipe.test_table is not None:
            _ = analysis.summary  # A test file that does not fit is refused now, not later.
        target = None
        if isinstance(frame_or_path, pd.DataFrame):
            target = frame_or_path.iloc[
                :, project.table.positions[analysis.fit.training.task.target]
            ]
        options = {"dialect": dialect, "colours": project.colours}
        return cls(analysis, reading, inputs, options, target)

    @property
    def provisional(self) -> bool:
        """Whether this is a window's first tree after an edit, which a validated one replaces."""
        return self.analysis.provisional

    @property
    def notices(self) -> list[str]:
        return sentences(self.analysis.summary, self.reading)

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
            return model.figures.predictions
        column, labels = self.analysis.table[model.target], pd.Series(model.classes, dtype="str")
        if self.target is not None:
            example = np.zeros(len(labels) + 1, np.intp)  # The last is for blanks.
            example[actual] = np.arange(len(actual))
            given = self.target.iloc[example[:-1]]
            labels = given if column.is_numeric or infer_dtype(given) != "string" else labels
        elif column.kind == "number":
            labels = pd.to_numeric(labels)
        return labels.array.take(model.figures.predictions)

    def to_dict(self) -> dict[str, Any]:
        return as_json(self.analysis.summary, self.analysis.table, self.reading)

    def export(self, path: str | PathLike[str], **options: Any) -> str:
        """Write the tree in the format that the ending names, and say which data it holds."""
        refuse_overwriting(Path(path), self.inputs)
        return export(
            self.analysis, Path(path), reading=self.reading, **{**self.options, **options}
        )

    def __str__(self) -> str:
        return summary_text(self.analysis.summary, self.reading)

    def __repr__(self) -> str:
        model = self.analysis.model
        return f"<Result target={model.target!r} leaves={len(model.tree.leaves)}>"

    def _repr_svg_(self) -> str:
        from dtgui.draw.files import svg_text

        return svg_text([self.analysis], colours=self.options.get("colours", {}), fold=True)
