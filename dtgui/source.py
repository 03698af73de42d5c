"""What the command and Python start from: a DataFrame, a table file or a project, with settings."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from dtgui.analysis.settings import recipe_for
from dtgui.atomic import refuse_overwriting  # noqa: F401  # shim
from dtgui.data.frames import read_frame
from dtgui.data.options import GUESS_ALL, ReadOptions, naming_flag, take_read_options
from dtgui.data.read import read_table
from dtgui.document.project import Project
from dtgui.document.storage import PROJECT_ENDING, open_project
from dtgui.feedback import Notice, UserError


class Source(NamedTuple):
    project: Project
    notices: tuple[Notice, ...] = ()  # what reading had to guess
    paths: tuple[Path, ...] = ()  # every file that was read


def open_source(source: Any, settings: Mapping[str, Any]) -> Source:
    settings = dict(settings)
    project, notices = _open(source, take_read_options(settings))
    given: list[Any] = [source, settings.get("test_file")]
    paths = tuple(Path(each).absolute() for each in given if is_path(each))
    return Source(with_settings(project, settings), notices, paths)


def with_settings(project: Project, settings: Mapping[str, Any]) -> Project:
    """Laid over those of its first tree."""
    first, *others = project.recipes
    return replace(project, recipes=(recipe_for(project.table, settings, first), *others))


def is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def _open(source: Any, options: ReadOptions) -> tuple[Project, tuple[Notice, ...]]:
    if is_path(source) and Path(source).suffix.lower() != PROJECT_ENDING:
        reading = read_table(Path(source), options)
        return Project(reading.table), tuple(map(naming_flag, reading.notices))
    if options.sheet is not None:
        raise UserError(f"There is no sheet “{options.sheet}”: only a workbook has sheets.")
    if options != GUESS_ALL:
        raise UserError("Settings such as the separator apply only to a table’s file.")
    if is_path(source):
        return open_project(Path(source))[0], ()
    if isinstance(source, Project):
        return source, ()
    if isinstance(source, pd.DataFrame):
        reading = read_frame(source)
        return Project(reading.table), reading.notices
    raise UserError(f"A table must be a DataFrame or a path, not a {type(source).__name__}.")
