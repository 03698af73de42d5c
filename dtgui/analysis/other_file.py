"""Testing a tree on the rows of another file."""

from pathlib import Path
from typing import Any

import numpy as np

from dtgui.analysis.growing.outcome import actual_values
from dtgui.analysis.metrics import Landed
from dtgui.analysis.model import Model
from dtgui.data.cells import as_kind
from dtgui.data.column import Column
from dtgui.data.table import Table
from dtgui.feedback import Progress, UserError, no_progress


def read_test_table(table: Table, source: Any, progress: Progress = no_progress) -> Table:
    """Read a file or a DataFrame as `table` was read, to serve as a recipe's `test_table`."""
    like = {column.name: (column.kind, column.spelling) for column in table.columns}
    if isinstance(source, str | Path):
        from dtgui.data.read import ReadOptions, read_table

        return read_table(Path(source), ReadOptions(), progress, like).table
    from dtgui.data.frames import from_frame

    return from_frame(source, "test", like)


def land_other_file(model: Model, table: Table, test: Table) -> Landed:
    """Send down the tree those rows of `test` that have a target."""
    from dtgui.analysis.new_rows import prepared

    actual = actual_values(_target_of(test, table, model.target), model.classes)
    rows = np.flatnonzero(actual >= 0 if model.classes else ~np.isnan(actual))
    if not len(rows):
        raise UserError(f"The test file “{test.name}” has no values of “{model.target}”.")
    return Landed(rows, actual[rows], model.route(prepared(model, test))[rows])


def _target_of(test: Table, table: Table, target: str) -> Column:
    """The test file's target, typed or worked out as it is in `table`."""
    from dtgui.data.formulas import computed, in_order, reads

    if target not in test:
        for name in in_order({column.name: column.formula for column in table.columns}):
            formula = table[name].formula
            if formula and name not in test and reads(formula) <= test.positions.keys():
                test = test.with_column(len(test.columns), computed(test, name, formula))
    if target not in test:
        raise UserError(f"The test file “{test.name}” has no column named “{target}”.")
    return as_kind(test[target], table[target].kind)
