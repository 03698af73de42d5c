"""The .dtgui project file: a zip of JSON and Parquet. docs/project-format.md describes it."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from dtgui.analysis.model import Model
from dtgui.atomic import replacing
from dtgui.data.limits import MAX_UNPACKED_BYTES, check_archive, check_unpacked
from dtgui.data.parquet import write_groups
from dtgui.data.read import opening
from dtgui.data.table import Table
from dtgui.document import schema
from dtgui.document.project import Project
from dtgui.feedback import Progress, UserError, no_progress, part_of

VERSION = 1
PROJECT_ENDING = ".dtgui"
MAX_JSON_BYTES = 256 * 10**6
_INDEX = "project.json"
_MOST_TREES = 2
_HELD_IN_MEMORY = 64 * 2**20
_DAMAGED = "It is damaged, or is not a dtgui project."


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_ENDING


def save_project(
    project: Project, models: Sequence[Model | None], path: Path, progress: Progress = no_progress
) -> None:
    """`models` has the grown tree of each recipe, or None. It may be shorter than the recipes."""
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        trees = []
        for number, recipe in enumerate(project.recipes):
            model = models[number] if number < len(models) else None
            tree: dict[str, Any] = {"settings": schema.recipe_json(recipe), "grown": bool(model)}
            if model:
                _write_json(archive, f"tree-{number}.json", model.to_json())
            if recipe.test_table:
                test = recipe.test_table
                tree["test_table"] = _write_table(
                    archive, f"test-{number}", test, part_of(progress, 0, 0)
                )
            trees.append(tree)
        index = {
            "format": "dtgui",
            "version": VERSION,
            "table": _write_table(archive, "table", project.table, progress),
            "trees": trees,
            "colours": dict(project.colours),
        }
        _write_json(archive, _INDEX, index)


def _write_json(archive: zipfile.ZipFile, name: str, data: Any) -> None:
    text = json.dumps(data, allow_nan=False, separators=(",", ":"), default=np.generic.item)
    if len(text) > MAX_JSON_BYTES:
        raise UserError("The tree is too large to keep in a project: limit its size or its depth.")
    # A ZipInfo has a fixed date, so the same project always gives the same bytes.
    archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=1)


def _write_table(archive: zipfile.ZipFile, stem: str, table: Table, progress: Progress) -> Any:
    with archive.open(zipfile.ZipInfo(f"{stem}.parquet"), "w", force_zip64=True) as member:
        write_groups(table, schema.table_arrays, member, progress)
    return schema.table_json(table)


def open_project(
    path: Path | str, progress: Progress = no_progress
) -> tuple[Project, list[Model | None]]:
    path = Path(path)
    with opening(path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                check_archive(archive, MAX_UNPACKED_BYTES)
                return _read(archive, progress)
        except UserError:
            raise
        # What JSON, zip and Parquet readers raise on nonsense, and what nonsense raises in use.
        except (
            *(ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError),
            *(OSError, zipfile.BadZipFile),
        ) as error:
            raise UserError(_DAMAGED) from error


def _read(archive: zipfile.ZipFile, progress: Progress) -> tuple[Project, list[Model | None]]:
    methods = {member.compress_type for member in archive.infolist()}
    schema.require(methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED})
    index = _read_json(archive, _INDEX)
    schema.require(index["format"] == "dtgui" and schema.checked(index["version"], int) >= 1)
    if index["version"] > VERSION:
        raise UserError(
            f"It was saved by a newer dtgui, in format {index['version']}, "
            f"and this one reads up to format {VERSION}."
        )
    schema.require(1 <= len(index["trees"]) <= _MOST_TREES)
    table = _read_table(archive, "table", index["table"], progress)
    recipes, models = [], []
    for number, tree in enumerate(index["trees"]):
        test = tree.get("test_table")
        if test is not None:
            test = _read_table(archive, f"test-{number}", test, part_of(progress, 1, 1))
        grown = _read_json(archive, f"tree-{number}.json") if tree["grown"] else None
        try:
            recipes.append(schema.read_recipe(tree["settings"], test))
            models.append(None if grown is None else Model.from_json(grown))
        except UserError as error:
            raise UserError(_DAMAGED) from error
    return Project(table, tuple(recipes), schema.read_colours(index["colours"])), models


def _read_json(archive: zipfile.ZipFile, name: str) -> Any:
    size = archive.getinfo(name).file_size
    check_unpacked(size, MAX_JSON_BYTES)
    with archive.open(name) as member:
        return json.loads(member.read(size))


def _read_table(archive: zipfile.ZipFile, stem: str, about: Any, progress: Progress) -> Table:
    """Through a copy, which checks the member's checksum and lets Parquet jump about in it."""
    info = archive.getinfo(f"{stem}.parquet")
    with archive.open(info) as member, SpooledTemporaryFile(_HELD_IN_MEMORY) as copy:
        while piece := member.read(2**22):
            progress(0.3 * copy.tell() / info.file_size)
            copy.write(piece)
        return schema.read_table(about, copy, part_of(progress, 0.3, 1))
