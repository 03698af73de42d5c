"""A selection as rectangles. Qt's own lists of selected cells take seconds on a large table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtgui.data.column import Column, spell
from dtgui.data.order import Mask, RowOrder, Rows
from dtgui.data.table import Table
from dtgui.feedback import Progress


def filled(column: Column) -> Mask:
    """The cells that show something, stray words included."""
    return ~column.blanks() if column.strays is None else ~column.blanks() | (column.strays >= 0)


class Area(NamedTuple):
    lines: range
    columns: range


@dataclass(frozen=True)
class Selection:
    """A snapshot, which another thread may read. The spare line is no part of it."""

    areas: tuple[Area, ...]
    table: Table
    order: RowOrder

    @property
    def cells(self) -> int:
        return sum(len(area.lines) * len(area.columns) for area in self.areas)

    @property
    def columns(self) -> list[int]:
        """Positions in the table, so without Predicted."""
        chosen = {column for area in self.areas for column in area.columns}
        return sorted(column for column in chosen if column < len(self.table.columns))

    def rows(self) -> Rows:
        """The rows that any area touches, as they are shown."""
        return self._rows(tuple(area.lines for area in self.areas))

    def by_column(self) -> Iterator[tuple[int, Rows]]:
        known: dict[tuple[range, ...], Rows] = {}
        for column in self.columns:
            spans = tuple(area.lines for area in self.areas if column in area.columns)
            if spans not in known:
                known[spans] = self._rows(spans)
            yield column, known[spans]

    def _rows(self, spans: tuple[range, ...]) -> Rows:
        if len(spans) == 1:
            return self.order.between(spans[0].start, min(spans[0].stop, len(self.order)))
        chosen = np.zeros(len(self.order), bool)
        for span in spans:
            chosen[span.start : span.stop] = True
        return self.order.between(0, len(self.order))[chosen]

    def summary(self, progress: Progress) -> str:
        """Count is of filled cells, and the sum and mean are of the numbers among them."""
        count, numbers, total = 0, 0, 0.0
        for position, rows in self.by_column():
            progress(position / len(self.table.columns))
            column = self.table.columns[position].take(rows)
            count += int(filled(column).sum())
            if column.kind == "number":
                values = column.values[~column.blanks()]
                numbers += len(values)
                with np.errstate(invalid="ignore", over="ignore"):
                    total += float(values.sum())
        if not numbers:
            return f"Count {count:,}"
        return f"Count {count:,} · Sum {_figure(total)} · Mean {_figure(total / numbers)}"


def _figure(value: float) -> str:
    return f"{value:,.10g}" if abs(value) < 1e10 else spell("number", value) or "undefined"
