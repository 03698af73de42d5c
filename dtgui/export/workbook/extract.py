"""The columns and rows that go into the workbook, and where each column stands."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.metrics import Landed, Scores, scores_of
from dtgui.data.column import Column
from dtgui.data.dates import to_serials
from dtgui.data.formulas import sources
from dtgui.data.table import Table
from dtgui.export.workbook.sheet import SHEET_ROWS, check_fits
from dtgui.feedback import UserError

MAX_ROWS, MAX_CELLS = SHEET_ROWS - 1, 30_000_000
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 2_000_000
FIRST_DAY = 61  # Excel has no dates before 1900, and is a day out until March of that year.
SPARE_ROWS = 200  # Ranges reach this far below the table, so that added rows are counted.


class TooManyRows(UserError):
    """The table does not fit in a workbook, but a sample of it would."""


@dataclass(frozen=True, eq=False)
class Extract:
    analysis: Analysis
    table: Table  # the columns that go in, with all their rows
    rows: NDArray[np.integer]  # the rows that go in
    sampled_from: int = 0  # how many rows there were, if these are a sample

    @classmethod
    def of(cls, analysis: Analysis, whole_table: bool) -> Self:
        """Unless the whole table is wanted, only what the tree learned from or was tested on."""
        table, tested = analysis.table, analysis.growth.outcome.tested
        if whole_table:
            return cls(analysis, table, np.arange(table.row_count))
        rows = analysis.learned if tested is None else np.union1d(analysis.learned, tested)
        names = _needed_columns(analysis)
        columns = (_spelled_as_in(table[name], rows) for name in table.names if name in names)
        return cls(analysis, Table(tuple(columns), table.name), rows)

    def fitted(self, width: int, sample: bool) -> Self:
        """`width` counts the Data sheet's columns, with those that the workbook adds."""
        count, most = len(self.rows), min(MAX_ROWS, MAX_CELLS // width)
        check_fits(1, width)
        if count <= most:
            return self
        size = min(count, SAMPLE_ROWS, SAMPLE_CELLS // width)
        if not sample:
            raise TooManyRows(
                f"With this tree a workbook holds {most:,} rows and the table has {count:,}; "
                f"export a sample of {size:,} rows instead."
            )
        chosen = np.random.default_rng(self.analysis.settled.seed).choice(count, size, False)
        return replace(self, rows=self.rows[np.sort(chosen)], sampled_from=count)

    @property
    def notes(self) -> list[str]:
        if not self.sampled_from:
            return []
        return [
            f"SAMPLE: Data holds {len(self.rows):,} rows drawn at random from the table’s "
            f"{self.sampled_from:,}. The tree was grown on the whole table, but every "
            "live count and score here is of the sample."
        ]

    @cached_property
    def early_dates(self) -> list[Column]:
        """The columns with dates that Excel can hold only as text."""
        dates = (column for column in self.table.columns if column.kind == "date")
        return [column for column in dates if (to_serials(column.values) < FIRST_DAY).any()]

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where formulas read each column. Day numbers follow the prediction and the leaf."""
        days = enumerate(self.early_dates, len(self.table.columns) + 2)
        return self.table.positions | {column.name: position for position, column in days}

    def cell(self, name: str) -> str:
        """A column's value in the first row of data."""
        return xl_rowcol_to_cell(1, self.positions[name])

    def typed_cell(self, name: str) -> str:
        """The column's own cell in that row, in which an early date is text."""
        return xl_rowcol_to_cell(1, self.table.positions[name])

    @property
    def last_row(self) -> int:
        return min(len(self.rows) + SPARE_ROWS, MAX_ROWS)

    @cached_property
    def landed(self) -> Landed:
        rows = self.rows[np.isin(self.rows, self.analysis.learned)]
        return Landed(rows, self.analysis.actual[rows], self.analysis.leaf_of_row[rows])

    @cached_property
    def scores(self) -> Scores:
        tree = self.analysis.tree
        return scores_of(self.landed, tree.stats, tree.predictions, tree.counts.shape[1])

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """By node, the numbers of the first and the last leaf at or below it."""
        model = self.analysis.model
        return np.column_stack([model.leaf_numbers, model.leaf_numbers + model.leaf_counts - 1])

    def rows_of(self, node: int) -> NDArray[np.integer]:
        return self.landed.rows[self.analysis.tree.below(node)[self.landed.nodes]]

    def cells_of(self, name: str) -> str:
        """A column of the table, as another sheet refers to it."""
        column = self.positions[name]
        return "Data!" + xl_range_abs(1, column, self.last_row, column)


def _needed_columns(analysis: Analysis) -> set[str]:
    """The target, weights and predictors, and what formulas must read to predict and count."""
    model = analysis.model
    live = {model.target, analysis.settled.weights or model.target}
    live.update(asked.name for asked in model.asked)
    read = set().union(*(sources(analysis.table, name) for name in live))
    return live | read | {input.name for input in model.inputs}


def _spelled_as_in(column: Column, rows: NDArray[np.integer]) -> Column:
    """Formulas list a column's other spellings, which must not name labels of other rows."""
    if not column.spelling.merged or column.is_numeric:
        return column
    codes = np.unique(column.values[rows])
    held = set(column.labels[codes[codes >= 0]])
    merged = tuple(pair for pair in column.spelling.merged if pair[1] in held)
    return column.with_info(spelling=replace(column.spelling, merged=merged))
