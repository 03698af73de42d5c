"""What opening a file gives the window. These run off the main thread."""

from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from dtgui.analysis.recipe import Recipe
from dtgui.data.options import take_read_options
from dtgui.document.project import Project
from dtgui.document.storage import open_project
from dtgui.feedback import Notice, Progress, no_progress
from dtgui.source import with_settings
from dtgui.ui.files.origin import Origin, Source, is_project, stamp_of


class Loaded(NamedTuple):
    project: Project
    origin: Origin
    notices: Sequence[Notice] = ()


def load_file(path: Path, settings: Mapping[str, Any], progress: Progress = no_progress) -> Loaded:
    """`settings` are those of `dtgui.show`, and are laid over the first tree's."""
    path, settings = path.absolute(), dict(settings)
    if is_project(path):
        origin = Origin(path, stamp_of(path))
        loaded = Loaded(open_project(path, progress)[0], origin)
    else:
        loaded = load_table(Source(path, take_read_options(settings)), None, progress)
    return loaded._replace(project=with_settings(loaded.project, settings)) if settings else loaded


def load_table(source: Source, earlier: Project | None, progress: Progress) -> Loaded:
    """With the settings of an `earlier` reading, as far as its columns are still there."""
    stamp = stamp_of(source.place) if isinstance(source.place, Path) else None
    reading = source.read(progress)
    project = Project(reading.table)
    if earlier is not None:
        gone = [name for name in earlier.table.names if name not in reading.table]
        recipes = tuple(reduce(Recipe.without_column, gone, recipe) for recipe in earlier.recipes)
        project = Project(reading.table, recipes, earlier.colours)
    return Loaded(project, Origin.of(source, reading, stamp), reading.notices)
