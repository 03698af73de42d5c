"""The rows that go into the workbook: all of them, or else a stated sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range_abs

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.metrics import Landed, Scores, scores_of
from dtgui.feedback import UserError

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384  # Excel's, less the header
MAX_CELLS = 30_000_000
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 2_000_000
SPARE_ROWS = 200  # Ranges reach this far below the table, so that added rows are counted.


class TooManyRows(UserError):
    """The table does not fit in a workbook, but a sample of it would."""


@dataclass(frozen=True, eq=False)
class Extract:
    analysis: Analysis
    rows: NDArray[np.integer]

    @classmethod
    def of(cls, analysis: Analysis, width: int, sample: bool) -> "Extract":
        """`width` counts the Data sheet's columns, with those that the workbook adds."""
        count = analysis.table.row_count
        if width > MAX_COLUMNS:
            raise UserError("The tree is too large for a workbook; choose a smaller tree.")
        if count <= min(MAX_ROWS, MAX_CELLS // width):
            return cls(analysis, np.arange(count))
        size = min(count, SAMPLE_ROWS, SAMPLE_CELLS // width)
        if not sample:
            raise TooManyRows(
                f"With this tree a workbook holds {min(MAX_ROWS, MAX_CELLS // width):,} rows and "
                f"the table has {count:,}; export a sample of {size:,} rows instead."
            )
        random = np.random.default_rng(analysis.settled.seed)
        return cls(analysis, np.sort(random.choice(count, size, replace=False)))

    @property
    def is_sample(self) -> bool:
        return len(self.rows) < self.analysis.table.row_count

    @property
    def notes(self) -> list[str]:
        if not self.is_sample:
            return []
        return [
            f"SAMPLE: Data holds {len(self.rows):,} rows drawn at random from the table’s "
            f"{self.analysis.table.row_count:,}. The tree was grown on the whole table, but every "
            "live count and score here is of the sample."
        ]

    @property
    def last_row(self) -> int:
        return min(len(self.rows) + SPARE_ROWS, MAX_ROWS)

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """Which of the rows were learned from."""
        return np.isin(self.rows, self.analysis.learned)

    @cached_property
    def landed(self) -> Landed:
        rows = self.rows[self.counted]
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
        column = self.analysis.table.positions[name]
        return "Data!" + xl_range_abs(1, column, self.last_row, column)
