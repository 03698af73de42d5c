"""The arrays that kernels read and write.

A set of rows is summed up in a vector of *sums*: its row count first, then the weight of each
class present in the node or, for a numeric target, the weight, sum and sum of squares.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROWS, WEIGHT, SUM, SQUARES = range(4)
MOST_BUCKETS = 4096
MOST_DISTINCT = 1024  # A column with no more values than this gets a code for each.
TOP_CODE = 32767
MOST_CHAID_GROUPS = 64
TIE = 1e-9  # Of the node's own cost.

Record = Any  # One element of a structured array.
# One record for each node of a level.
NODE = np.dtype(
    [
        ("start", "i8"),  # Its rows are `Level.rows[start:end]`.
        ("end", "i8"),
        ("parent", "i8"),  # Position in the level above.
        ("width", "i8"),  # Length of its sums.
        ("unit", "f8"),  # What its centred targets were divided by.
        ("cost", "f8"),
        ("floor", "f8"),  # The best found so far in any column.
        ("score", "f8"),
        ("column", "i4"),
        ("children", "i4"),
        ("otherwise", "i4"),
        ("rule_size", "i4"),
        ("stop", "i1"),
        ("saw_blanks", "?"),
        ("gains", "?"),
        ("pinned", "?"),
    ],
    align=True,
)


# What the search of one column at one node leaves behind. A number's cut sends left the rows
# whose code is at most KEY and whose value is at most VALUE; SIDE is 1 if blanks go left.
GAIN, SCORE, KEY, VALUE, SIDE, SPREAD, TOP, NEED = range(8)
FOUND = SIDE + 1


class Settings(NamedTuple):
    criterion: int
    class_count: int
    multiway: bool
    bonferroni: bool
    min_leaf: int
    length: int  # Of every column.
    columns: NDArray[np.int64]  # [column, (address of values, of codes, levels, distinct)]
    xlogx: NDArray[np.float64]  # x·log2(x) by whole x; empty where weights are not whole.


VALUES_AT, CODES_AT, LEVELS, DISTINCT = range(4)  # LEVELS is -1 for a number column.


class Level(NamedTuple):
    """All the nodes at one depth. The first four arrays run in step."""

    rows: NDArray[np.uint32]
    labels: NDArray[np.uint32]  # Where the row's class stands in its node's sums.
    targets: NDArray[np.float64]  # Centred and scaled for each node; empty for classes.
    weights: NDArray[np.float64]  # Empty if there are none.
    nodes: Any  # An array of NODE.
    totals: NDArray[np.float64]  # [node, sums]


class Outcome(NamedTuple):
    """How a level was split. Each node writes from its own `start` on."""

    rows: NDArray[np.uint32]
    child_rows: NDArray[np.int64]
    lows: NDArray[np.float64]  # The value just under each cut, or each category's code.
    highs: NDArray[np.float64]  # The value just over each cut; NaN for a category.
    branches: NDArray[np.int32]  # Of each category.


class Judge(NamedTuple):
    """All that is needed to score a split of one node."""

    criterion: int
    width: int
    min_leaf: int
    cost: float
    total: NDArray[np.float64]
    nothing: NDArray[np.float64]  # The sums of no rows.
    xlogx: NDArray[np.float64]


class Node(NamedTuple):
    """One node's part of a `Level`."""

    rows: NDArray[np.uint32]
    labels: NDArray[np.uint32]
    targets: NDArray[np.float64]
    weights: NDArray[np.float64]


class Desk(NamedTuple):
    """One thread's scratch space."""

    codes: NDArray[np.int16]  # By row of the node: its number's code...
    keys: NDArray[np.int32]  # ...or its category, and later its branch.
    values: NDArray[np.float64]  # Things to sort...
    items: NDArray[np.uint32]  # ...and what each belongs to.
    tallies: NDArray[np.int32]
    histogram: NDArray[np.float64]  # [bucket or category, sums]
    before: NDArray[np.float64]  # [edge, sums of the rows below it]
    sums: NDArray[np.float64]  # [NOTHING..., sums]
    reals: NDArray[np.float64]  # Rows that each search names for itself.
    wholes: NDArray[np.int64]
    best: NDArray[np.float64]  # [GAIN...]


NOTHING, LEFT, BLANK, PROBE = range(4)


def new_desk(rows: int, levels: int, width: int) -> Desk:
    """Untouched parts of these arrays take no memory."""
    slots = max(levels, MOST_BUCKETS) + 2
    buckets = max(min(levels, rows), MOST_BUCKETS) + 2
    return Desk(
        np.empty(rows, np.int16),
        np.empty(rows, np.int32),
        np.empty(3 * rows + 16),
        np.empty(rows, np.uint32),
        np.empty(buckets * width, np.int32),
        np.empty((buckets, width)),
        np.empty((MOST_BUCKETS + 2, width)),
        np.zeros((4, width)),
        np.empty((3, max(MOST_CHAID_GROUPS**2, MOST_BUCKETS + 2))),
        np.empty((4, max(2 * slots, width)), np.int64),
        np.empty(NEED + 1),
    )
