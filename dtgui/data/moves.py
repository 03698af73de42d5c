"""How the rows of one table line up with the rows of the next."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _no_rows() -> NDArray[np.intp]:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class RowMove:
    """Rows leave and rows arrive; the others keep their order.

    `removed` numbers rows of the old table and `added` rows of the new one. Both rise.
    """

    count_before: int
    removed: NDArray[np.intp] = field(default_factory=_no_rows)
    added: NDArray[np.intp] = field(default_factory=_no_rows)

    @classmethod
    def at_end(cls, before: int, after: int) -> "RowMove":
        return cls(before, np.arange(after, before), np.arange(before, after))

    @property
    def count_after(self) -> int:
        return self.count_before - len(self.removed) + len(self.added)

    def __bool__(self) -> bool:
        return bool(len(self.removed) or len(self.added))

    def reversed(self) -> "RowMove":
        return RowMove(self.count_after, self.added, self.removed)

    def carry(self, values: NDArray, fill: Any) -> NDArray:
        """Values by old row, as values by new row. Added rows get `fill`, or one each of it."""
        if len(self.removed):
            values = values[_others(self.count_before, self.removed)]
        if len(self.added):
            kept, values = values, np.empty(self.count_after, values.dtype)
            values[_others(self.count_after, self.added)] = kept
            values[self.added] = fill
        return values

    def new_row(self, row: int) -> int:
        """Where an old row is now; -1 if it was removed."""
        above = int(np.searchsorted(self.removed, row))
        if above < len(self.removed) and self.removed[above] == row:
            return -1
        kept_above = self.added - np.arange(len(self.added))
        return row - above + int(np.searchsorted(kept_above, row - above, side="right"))

    def new_rows(self, rows: NDArray[np.integer]) -> NDArray[np.int32]:
        """`new_row` for many rows at once."""
        return self.reversed().carry(np.arange(self.count_after, dtype=np.int32), -1)[rows]


def _others(count: int, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
    others = np.ones(count, bool)
    others[rows] = False
    return others
