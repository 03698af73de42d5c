"""Dividing rows into parts that resemble each other."""

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.growing.defaults import FEW_ROWS
from dtgui.data.column import Column

Rows = NDArray[np.int32]  # rising row numbers

TEST_MARKS = frozenset(
    ("test", "testing", "holdout", "hold-out", "held out", "held-out", "validation", "validate")
) | {"valid", "val", "yes", "y", "true", "x", "1"}
QUANTITY_STRATA = 10
CHANCE_GAP = 2.5  # standard errors


def deal(values: NDArray, class_count: int, seed: int) -> NDArray[np.intp]:
    """Each row's turn, when rows are shuffled and then dealt one class after another.

    Taking every k-th turn gives a stratified part. Quantities are stratified by tenths.
    """
    shuffled = np.random.default_rng(seed).permutation(len(values))
    strata = values[shuffled]
    if not class_count:
        edges = np.quantile(strata[:4096], np.arange(1, QUANTITY_STRATA) / QUANTITY_STRATA)
        strata = np.searchsorted(edges, strata)
    turns = np.empty(len(values), np.intp)
    # A stable sort of 16-bit keys is a radix sort.
    turns[shuffled[np.argsort(strata.astype(np.uint16), kind="stable")]] = np.arange(len(values))
    return turns


def strata_for_folds(values: NDArray, class_count: int) -> NDArray:
    """The classes, except that those which are level with the largest but for chance go together.

    Kept apart, they would give every fold the majority that the table has by accident, and a tree
    that guessed it would seem to predict: by four points of accuracy, at 100 rows. An exact tie
    favours no class, so it is left alone.
    """
    if not class_count or len(values) < FEW_ROWS:
        return values
    counts = np.bincount(values)
    gaps = counts.max() - counts
    level = gaps < CHANCE_GAP * np.sqrt(counts.max() + counts)
    if gaps[level].max() <= 1:
        return values
    return np.where(level, counts.argmax(), np.arange(len(counts)))[values]


def marked_for_testing(column: Column) -> NDArray[np.bool_]:
    if column.is_numeric:
        return column.values == 1
    return np.append(column.labels.str.lower().isin(TEST_MARKS), False)[column.values]
