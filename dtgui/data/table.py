"""An immutable table. An edit makes a new one that shares every untouched column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dtgui.data.column import Column
from dtgui.feedback import Progress, UserError


@dataclass(frozen=True, eq=False)
class Table:
    """Columns have one length and distinct names. `name` is the stem of the file it came from."""

    columns: tuple[Column, ...]
    name: str = "data"

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.positions)

    def __contains__(self, name: object) -> bool:
        return name in self.positions

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise UserError(f"The table has no column named “{name}”.")
        return self.columns[self.positions[name]]

    def with_column(self, position: int, column: Column) -> "Table":
        return Table((*self.columns[:position], column, *self.columns[position + 1 :]), self.name)

    def take(self, rows: NDArray[np.integer] | slice) -> "Table":
        return Table(tuple(column.take(rows) for column in self.columns), self.name)

    def batches(self, cells: int, progress: Progress) -> Iterator["Table"]:
        """The rows in order, in tables of about `cells` cells that share this one's memory."""
        step = cells // max(len(self.columns), 1) + 1
        for start in range(0, self.row_count, step):
            progress(start / self.row_count)
            yield self.take(slice(start, start + step))
