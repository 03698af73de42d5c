"""Columns that predict the target perfectly by themselves, as a restatement of it would."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.encode import thinned
from dtgui.analysis.growing.parts import Rows
from dtgui.engine.inputs import Feature, Target

FEWEST_ROWS = 4


def giveaways(features: Sequence[Feature], target: Target, rows: Rows) -> list[int]:
    """The positions of such columns. A few rows clear most columns, so few are tried first."""
    values = target.values[rows]
    unlike_first = rows[values != values[0]]
    if len(rows) < FEWEST_ROWS or not len(unlike_first):
        return []
    suspects = list(range(len(features)))
    for count in (128, 8192, len(rows)):
        tried = rows
        if count < len(rows):
            tried = np.union1d(thinned(rows, count), thinned(unlike_first, count // 4))
        answers = target.values[tried]
        suspects = [
            position
            for position in suspects
            if _decides(features[position], tried, answers, target.class_count, tried is rows)
        ]
        if tried is rows or not suspects:
            break
    return suspects


def _decides(
    feature: Feature, rows: Rows, answers: NDArray, class_count: int, is_all: bool
) -> bool:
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
    answers = answers[~blank]
    if class_count:  # Each class has one stretch of the column to itself.
        classes = len(np.unique(answers))
        repeats = not is_all or 2 * classes <= len(rows)
        return repeats and np.count_nonzero(np.diff(answers)) == classes - 1
    steps = np.diff(answers)
    return bool((steps >= 0).all() or (steps <= 0).all())
