"""Testing a tree on the rows of another file."""

from pathlib import Path
from typing import Any

from dtgui.analysis.encode import input_of
from dtgui.analysis.new_rows import is_frame, typed_like
from dtgui.data.column import Column
from dtgui.data.formulas import computed, in_order, reads
from dtgui.data.frames import from_frame
from dtgui.data.options import ReadOptions
from dtgui.data.read import read_table
from dtgui.data.table import Table
from dtgui.feedback import Progress, UserError, no_progress


def read_test_table(table: Table, source: Any, progress: Progress = no_progress) -> Table:
    """Read a file or a DataFrame as `table` was read, to serve as a recipe's `test_table`."""
    like = [column.info for column in table.columns]
    if is_frame(source):
        return from_frame(source, "test", like)
    return read_table(Path(source), ReadOptions(), progress, like).table


def target_in(test: Table, table: Table, target: str) -> Column:
    """The test file's target, typed, spelled or worked out as it is in `table`."""
    if target not in test:
        for name in in_order({column.name: column.formula for column in table.columns}):
            formula = table[name].formula
            if formula and name not in test and reads(formula) <= test.positions.keys():
                test = test.with_column(len(test.columns), computed(test, name, formula))
    if target not in test:
        raise UserError(f"The test file “{test.name}” has no column named “{target}”.")
    return typed_like(input_of(table[target]), test[target])
