"""Dividing rows into parts that resemble each other."""

import numpy as np
from numpy.typing import NDArray

from dtgui.data.column import Column

Rows = NDArray[np.int32]  # rising row numbers

TEST_MARKS = frozenset(
    ("test", "testing", "holdout", "hold-out", "held out", "held-out", "validation", "validate")
) | {"valid", "val", "yes", "y", "true", "x", "1"}
QUANTITY_STRATA = 10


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


def marked_for_testing(column: Column) -> NDArray[np.bool_]:
    if column.is_numeric:
        return column.values == 1
    return np.append(column.labels.str.lower().isin(TEST_MARKS), False)[column.values]
