"""Score new rows with a grown tree."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.encode import UNSEEN, codes_among
from dtgui.analysis.metrics import class_shares
from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed, prepared, read_file
from dtgui.analysis.split import Input
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.kinds import BLANK_WORD, stray_notice
from dtgui.data.options import GUESS_ALL, ReadOptions
from dtgui.data.table import Table
from dtgui.feedback import Notice, Progress, no_progress, plural

if TYPE_CHECKING:
    from dtgui.analysis.analyse import Analysis

EARLIER = "earlier_"
SHARE = "share of "
# What follows the prediction in a scored file, or on the Data sheet of an exported workbook.
COMPANIONS = re.compile(
    rf"leaf|{SHARE}.*|learn from|weight used|(actual|predicted) class no\.|counted|actual value"
    r"|residual|part \d+|day number of .*",
    re.DOTALL,
)


def prediction_columns(model: Model, table: Table) -> tuple[Column, ...]:
    """Each row's answer, leaf and class shares. A new table must come from `new_rows`."""
    tree, leaves = model.tree, model.route(table)
    shares = zip(model.classes, class_shares(tree.stats).T, strict=False)
    return (
        _answers("predicted", model, tree.predictions.take(leaves)),
        Column(ColumnInfo("leaf", "number"), model.leaf_numbers.astype(np.float64).take(leaves)),
        *(Column(ColumnInfo(SHARE + name, "number"), share.take(leaves)) for name, share in shares),
    )


def predicted_column(analysis: "Analysis") -> Column:
    """The grid's own column."""
    return _answers("Predicted", analysis.model, analysis.predicted)


def scored(
    model: Model, path: Path, progress: Progress = no_progress, options: ReadOptions = GUESS_ALL
) -> tuple[Table, tuple[Notice, ...]]:
    """A file's rows with their predictions, and what the user should know about them."""
    table, notices = read_file(model, Path(path), progress, options)
    ready = prepared(model, table)
    added = prediction_columns(model, ready)
    renamed = displaced(table.names, [column.name for column in added])
    kept = (
        column.with_info(name=renamed.get(column.name, column.name)) for column in table.columns
    )
    notices = (*_surprises(model, ready), *notices)
    if renamed:
        old, new = next(iter(renamed.items()))
        notices += (Notice(f"The file already has a column “{old}”, which is kept as “{new}”."),)
    distinct = {notice.text: Notice(notice.text) for notice in notices}
    return Table((*kept, *added), table.name), tuple(distinct.values())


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


def _answers(name: str, model: Model, answers: NDArray) -> Column:
    if not model.classes:
        return Column(ColumnInfo(name, "number"), np.asarray(answers, np.float64).view())
    labels = pd.Index(model.classes, dtype="str")
    return Column(ColumnInfo(name, "category"), answers.astype(np.int32), labels)


def _surprises(model: Model, table: Table) -> list[Notice]:
    """Categories that the tree never saw, and words among its numbers."""
    asked = (input for input in model.asked if not input.is_numeric)
    unseen = [_unseen_notice(input, table[input.name]) for input in asked]
    strays = [stray_notice(table[name]) for name in needed(model) if name in table]
    return [notice for notice in (*unseen, *strays) if notice]


def _unseen_notice(input: Input, column: Column) -> Notice | None:
    codes = column.values[codes_among(column, input.levels) == UNSEEN]
    counts = np.bincount(codes, minlength=len(column.labels))
    counts[column.labels.str.match(BLANK_WORD)] = 0  # These go where blanks go in any case.
    if not counts.any():
        return None
    example = column.labels[int(counts.argmax())][:40]
    kinds = plural(int(np.count_nonzero(counts)), "category", "categories")
    return Notice(
        f"“{input.name}” has {kinds} that the tree never saw, such as “{example}”, in "
        f"{plural(int(counts.sum()), 'row')}; they go the way that blanks go."
    )
