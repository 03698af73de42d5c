"""Score new rows with a grown tree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.encode import UNSEEN, codes_among
from dtgui.analysis.explain.leaves import reading_order
from dtgui.analysis.metrics import class_shares
from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed, prepared, read_file, read_for
from dtgui.analysis.split import Input
from dtgui.data.column import Column
from dtgui.data.kinds import BLANK_WORD, stray_notice
from dtgui.data.table import Table
from dtgui.data.texts import strings
from dtgui.engine.tree import Tree
from dtgui.feedback import Notice, Progress, no_progress, plural

if TYPE_CHECKING:
    from dtgui.analysis.analyse import Analysis

__all__ = ["Prediction", "predict", "predicted_column", "read_for", "scored"]

EARLIER = "earlier_"
SHARE = "share of "


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each part is worked out only when asked for."""

    model: Model
    table: Table

    @cached_property
    def leaves(self) -> NDArray[np.int32]:
        """The node in which each row ends."""
        return self.model.route(self.table)

    @property
    def values(self) -> Any:
        """Each row's class or mean, as an array for a Series."""
        answers = self.model.tree.predictions.take(self.leaves)
        classes = self.model.classes
        return pd.array(strings(classes).take(answers), dtype="str") if classes else answers

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        tree, leaves = self.model.tree, self.leaves
        answers = _answers("predicted", self.model, tree.predictions.take(leaves))
        numbers = Column("leaf", "number", leaf_numbers(tree).astype(np.float64).take(leaves))
        by_class = zip(
            self.model.classes,
            class_shares(tree.stats).T if self.model.classes else (),
            strict=False,
        )
        shares = (Column(SHARE + name, "number", share.take(leaves)) for name, share in by_class)
        return (answers, numbers, *shares)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        asked = (input for input in self.model.asked if not input.is_numeric)
        unseen = [_unseen_notice(input, self.table[input.name]) for input in asked]
        read = (self.table[name] for name in needed(self.model) if name in self.table)
        return tuple(filter(None, [*unseen, *map(stray_notice, read)]))


def predict(model: Model, table: Table) -> Prediction:
    """`table` is the one that the tree was grown on, or comes from `read_for` or `prepared`."""
    return Prediction(model, table)


def predicted_column(analysis: "Analysis") -> Column:
    return _answers("Predicted", analysis.model, analysis.predicted)


def leaf_numbers(tree: Tree) -> NDArray[np.int64]:
    """By node. Leaves count from 1, left to right, as the rules do."""
    return reading_order(tree) + 1


def scored(
    model: Model, path: Path, progress: Progress = no_progress, sheet: str | None = None
) -> tuple[Table, tuple[Notice, ...]]:
    """A file's rows with their predictions, and what the user should know about them."""
    table, notices = read_file(model, Path(path), progress, sheet)
    prediction = predict(model, prepared(model, table))
    renamed = displaced(table.names, [column.name for column in prediction.columns])
    kept = (replace(column, name=renamed.get(column.name, column.name)) for column in table.columns)
    notices = prediction.notices + tuple(notices)
    if renamed:
        old, new = next(iter(renamed.items()))
        notices += (Notice(f"The file already has a column “{old}”, which is kept as “{new}”."),)
    distinct = {notice.text: Notice(notice.text) for notice in notices}
    return Table((*kept, *prediction.columns), table.name), tuple(distinct.values())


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

    "leaf" may well be the user's own, so it and the shares count only right after a prediction.
    """
    found, inside = set(), False
    for name in names:
        stem = re.sub(rf"^({EARLIER})+| \(\d+\)$", "", name.lower())
        inside = stem == "predicted" or (inside and (stem == "leaf" or stem.startswith(SHARE)))
        if inside:
            found.add(name)
    return found


def _answers(name: str, model: Model, answers: NDArray) -> Column:
    if not model.classes:
        return Column(name, "number", np.asarray(answers, np.float64).view())
    labels = pd.Index(model.classes, dtype="str")
    return Column(name, "category", answers.astype(np.int32), labels)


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
