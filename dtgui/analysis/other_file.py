"""Testing a tree on the rows of another file."""

from pathlib import Path

import numpy as np

from dtgui.analysis.metrics import Landed
from dtgui.analysis.model import Model
from dtgui.analysis.outcome import actual_values
from dtgui.data.cells import as_kind
from dtgui.data.table import Table
from dtgui.feedback import Progress, UserError, no_progress


def read_test_table(table: Table, source: object, progress: Progress = no_progress) -> Table:
    """Read a file or a DataFrame as `table` was read, to serve as a recipe's `test_table`."""
    like = {column.name: (column.kind, column.spelling) for column in table.columns}
    if isinstance(source, str | Path):
        from dtgui.data.read import ReadOptions, read_table

        return read_table(Path(source), ReadOptions(), progress, like).table
    from dtgui.data.frames import from_frame

    return from_frame(source, "test", like)


def land_other_file(model: Model, table: Table, test: Table) -> Landed:
    """Send down the tree those rows of `test` that have a target."""
    test = _aligned(test, table, {model.target, *(input.name for input in model.asked)})
    actual = actual_values(test[model.target], model.classes)
    rows = np.flatnonzero(actual >= 0 if model.classes else ~np.isnan(actual))
    if not len(rows):
        raise UserError(f"The test file “{test.name}” has no values of “{model.target}”.")
    return Landed(rows, actual[rows], model.route(test)[rows])


def _aligned(test: Table, table: Table, names: set[str]) -> Table:
    """The named columns of `test`, with the kinds and formulas that they have in `table`."""
    formulas = [name for name in names if table[name].formula and name not in test]
    if formulas:
        from dtgui.data.formulas import formula_column, sources

        names = names.union(*(sources(table, name) for name in formulas))
    aligned = Table((), test.name)
    for column in (column for column in table.columns if column.name in names):
        if column.name in test:
            own = test[column.name]
            own = own if own.kind == column.kind else as_kind(own, column.kind)
        elif column.formula:
            own = formula_column(aligned, column.name, column.formula)
        else:
            raise UserError(f"The test file “{test.name}” has no column named “{column.name}”.")
        aligned = Table((*aligned.columns, own), test.name)
    return aligned
