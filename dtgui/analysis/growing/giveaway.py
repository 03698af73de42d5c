"""Columns that predict the target perfectly by themselves, as a restatement of it would."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.encode import thinned
from dtgui.analysis.task.base import Rows, Task
from dtgui.engine.inputs import Feature

FEWEST_ROWS = 4


def giveaways(features: Sequence[Feature], task: Task, values: NDArray, rows: Rows) -> list[int]:
    """The positions of such columns. A few rows clear most columns, so few are tried first."""
    unlike_first = rows[values[rows] != values[rows[0]]]
    if len(rows) < FEWEST_ROWS or not len(unlike_first):
        return []
    suspects = list(range(len(features)))
    for count in (128, 8192, len(rows)):
        tried = rows
        if count < len(rows):
            tried = np.union1d(thinned(rows, count), thinned(unlike_first, count // 4))
        answers = values[tried]
        suspects = [
            position
            for position in suspects
            if _decides(features[position], tried, answers, task, tried is rows)
        ]
        if tried is rows or not suspects:
            break
    return suspects


def _decides(feature: Feature, rows: Rows, answers: NDArray, task: Task, is_all: bool) -> bool:
    values = feature.values[rows]
    order = np.argsort(values)
    values, answers = values[order], answers[order]
    blank = np.isnan(values)
    same = (values[1:] == values[:-1]) | (blank[1:] & blank[:-1])
    changes = answers[1:] != answers[:-1]
    if (same & changes).any():
        return False
    if same.mean() >= 0.5 or (feature.is_category and not is_all):
        return True  # Each value has one answer, and not just because it occurs once.
    if feature.is_category:
        return False
    return task.follows_order(answers[~blank], len(rows) if is_all else None)
