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
            values = np.delete(values, self.removed)
        if len(self.added):
            values = np.insert(values, self.added - np.arange(len(self.added)), fill)
        return values

    def new_row(self, row: int) -> int:
        return int(self.new_rows(np.array([row]))[0]) if self else row

    def new_rows(self, rows: NDArray[np.integer]) -> NDArray[np.intp]:
        """Where these old rows are now; -1 for the removed."""
        return self.reversed().carry(np.arange(self.count_after), -1)[rows]
