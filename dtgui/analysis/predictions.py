"""Predictions as columns of a table, and the names that those columns take."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import new_rows
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.options import GUESS_ALL, ReadOptions
from dtgui.data.table import Table
from dtgui.feedback import Notice, Progress, no_progress

EARLIER = "earlier_"
SHARE = "share of "
# What follows the prediction in a scored file, or on the Data sheet of an exported workbook.
COMPANIONS = re.compile(
    rf"leaf|{SHARE}.*|learn from|weight used|(actual|predicted) class no\.|counted|actual value"
    r"|residual|part \d+|(day number|key) of .*|held out|cases counted|weighted value"
    r"|(working|squared) weight",
    re.DOTALL,
)


def prediction_columns(model: Model, leaves: NDArray[np.integer]) -> tuple[Column, ...]:
    """Each row's answer, leaf number and class shares."""
    numbers = {"leaf": model.leaf_numbers.astype(np.float64)}
    numbers |= zip((SHARE + name for name in model.classes), model.figures.shares.T, strict=True)
    return (
        model.task.column("predicted", model.figures.predictions.take(leaves)),
        *(Column(ColumnInfo(name, "number"), one.take(leaves)) for name, one in numbers.items()),
    )


def scored(
    model: Model, path: Path, progress: Progress = no_progress, options: ReadOptions = GUESS_ALL
) -> tuple[Table, tuple[Notice, ...]]:
    """Every row of a file with its prediction, and what the user should know about them."""
    rows = new_rows(model, path, progress, replace(options, keep_extras=True))
    added = prediction_columns(model, rows.leaves)
    if rows.extras:  # Totals are scored like other rows, since a customer may be called Total.
        added = tuple(_blank_at(column, rows.extras) for column in added)
    renamed = displaced(rows.table.names, [column.name for column in added])
    kept = (one.with_info(name=renamed.get(one.name, one.name)) for one in rows.table.columns)
    notes = [*rows.warnings, *rows.remarks]
    if renamed:
        old, new = next(iter(renamed.items()))
        notes.append(f"The file already has a column “{old}”, which is kept as “{new}”.")
    return rows.table.with_columns((*kept, *added)), tuple(map(Notice, notes))


def _blank_at(column: Column, rows: Sequence[int]) -> Column:
    values = column.values.copy()
    values[list(rows)] = np.nan if column.is_numeric else -1
    return replace(column, values=values)


def displaced(names: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """New names for the columns that stand in the way of `wanted`. Databases ignore case."""
    clashing = {name.lower() for name in wanted}
    taken, renamed = clashing | {name.lower() for name in names}, {}
    for name in (name for name in names if name.lower() in clashing):
        renamed[name] = name
        while renamed[name].lower() in taken:
            renamed[name] = EARLIER + renamed[name]
        taken.add(renamed[name].lower())
    return renamed


def prediction_names(names: Sequence[str]) -> set[str]:
    """The columns that a tree wrote, which would give the answer away to the next one.

    "leaf" may well be the user's own, so it and its like count only right after a prediction.
    """
    found, inside = set(), False
    for name in names:
        stem = re.sub(rf"^({EARLIER})+| \(\d+\)$", "", name.lower())
        inside = stem == "predicted" or (inside and bool(COMPANIONS.fullmatch(stem)))
        if inside:
            found.add(name)
    return found
