"""The small histogram in a column's header."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtgui.data.cells import natural_order
from dtgui.data.column import Column
from dtgui.data.order import RowOrder

BARS = 12
SAMPLE = 5_000  # rows; more would not move a bar by a pixel


@dataclass(frozen=True)
class Histogram:
    heights: list[float]  # the tallest is 1
    labels: list[str]  # empty when the bars are ranges of numbers


def histogram(column: Column, order: RowOrder) -> Histogram:
    """Counts the rows on show, in bars that fit the whole column, so that filters compare."""
    every = _sample(len(column))
    lines = _sample(len(order))
    rows = lines if order.rows is None else order.rows[lines]
    present = np.isfinite if column.is_numeric else lambda codes: codes >= 0
    shown, whole = (
        values[present(values)] for values in (column.values[rows], column.values[every])
    )
    if order.rows is not None:
        whole = np.concatenate([whole, shown])
    levels, totals = np.unique(whole, return_counts=True)
    if column.is_numeric and len(levels) > BARS:
        # Halved, so that the widest range of floats does not overflow.
        share = (shown / 2 - levels[0] / 2) / (levels[-1] / 2 - levels[0] / 2)
        bars = np.minimum((share * BARS).astype(int), BARS - 1)
        return _scaled(np.bincount(bars, minlength=BARS), [])
    if not column.is_numeric:
        levels = levels[np.argsort(-totals, kind="stable")[:BARS]]
        levels = levels[natural_order(column.labels[levels])]
    cells = Column(column.info, levels, column.labels)
    counts = (shown == levels[:, None]).sum(axis=1)
    return _scaled(counts, [cells.text(bar) for bar in range(len(levels))])


def _sample(count: int) -> NDArray[np.integer]:
    if count <= SAMPLE:
        return np.arange(count)
    return np.random.default_rng(0).integers(0, count, SAMPLE)


def _scaled(counts: NDArray[np.integer], labels: list[str]) -> Histogram:
    return Histogram((counts / counts.max(initial=1)).tolist(), labels)
