"""What the grid's commands do to the selected cells, rows and columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dtgui.data.column import Column, Kind
from dtgui.document import column_edits, edits
from dtgui.document.project import Project
from dtgui.ui.grid.areas import Area
from dtgui.ui.grid.checklist import Tally, tally
from dtgui.ui.grid.merge_dialog import MergeDialog
from dtgui.ui.grid.view import GridView
from dtgui.ui.worker import SLOW


class Editing:
    def __init__(self, view: GridView) -> None:
        self._view, self._cells, self._controller = view, view.cells, view.cells.controller

    @property
    def column(self) -> Column | None:
        """The cursor's column, unless that is Predicted."""
        return self._cells.column(self._view.cell[1])

    def _edit(
        self,
        label: str,
        change: Callable[[Project], Project],
        cost: int = 1,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Any of these may touch the whole table, through its formulas if not directly."""
        cells = self._cells.table.row_count * max(self._cells.width, cost)
        self._controller.document.edit(lambda project, _: change(project), label, cells, then)

    # Cells

    def clear(self, label: str = "Clear") -> None:
        selection = self._view.selection()
        if not any(map(self._cells.editable, selection.columns)):
            self._controller.status("These cells are worked out, and cannot be cleared.")
        self._edit(label, lambda project: edits.clear_cells(project, selection.by_column()))

    def fill_down(self) -> None:
        """A selection one line high is filled from the line above."""
        selection = self._view.selection()
        areas = tuple(
            Area(range(max(0, lines.start - 1), lines.stop), columns)
            if len(lines) == 1
            else Area(lines, columns)
            for lines, columns in selection.areas
        )
        selection = replace(selection, areas=areas)
        self._edit("Fill down", lambda project: edits.fill_down(project, selection.by_column()))

    # Rows

    def insert_rows(self, below: bool = False) -> None:
        """As many as are selected."""
        self._controller.show_rows(None)  # A blank row is in no node, and would be hidden.
        (line, column), areas = self._view.cell, self._view.areas()
        lines = areas[-1].lines if areas else range(line, line + 1)
        order = self._cells.order
        first = min(lines.stop if below else lines.start, len(order))
        change = partial(edits.insert_rows, at=order.row(first), count=len(lines))
        self._edit("Insert rows", change, then=lambda: self._view.go(first, column))

    def duplicate_rows(self) -> None:
        selection = self._view.selection()
        self._edit(
            "Duplicate rows", lambda project: edits.duplicate_rows(project, selection.rows())
        )

    def delete_rows(self) -> None:
        selection = self._view.selection()
        line = min((area.lines.start for area in selection.areas), default=0)

        def then() -> None:
            self._view.go(min(line, len(self._cells.order) - 1), self._view.cell[1])

        self._edit("Delete rows", lambda old: edits.delete_rows(old, selection.rows()), then=then)

    def names_from_first_row(self) -> None:
        self._edit("Names from first row", column_edits.names_from_first_row, SLOW)

    # Columns

    def insert_columns(self, right: bool = False) -> None:
        chosen = self._view.selection().columns
        at = self._cells.width if not chosen else chosen[-1] + 1 if right else chosen[0]
        change = partial(edits.insert_columns, at=at, count=max(1, len(chosen)))
        self._edit("Insert columns", change, then=lambda: self._view.go(self._view.cell[0], at))

    def _on_columns(self, label: str, change: Callable[..., Project], cost: int = 1) -> None:
        if chosen := self._view.selection().columns:
            self._edit(label, lambda project: change(project, chosen), cost)

    def duplicate_columns(self) -> None:
        self._on_columns("Duplicate columns", column_edits.duplicate_columns)

    def delete_columns(self) -> None:
        self._on_columns("Delete columns", column_edits.delete_columns)

    def keep_values(self) -> None:
        self._on_columns("Turn into values", column_edits.keep_values)

    def change_kind(self, kind: Kind) -> None:
        self._on_columns("Change kind", partial(column_edits.change_kind, kind=kind), SLOW)

    def insert_or_delete(self, insert: bool) -> None:
        if self._view.whole_lines_selected():
            (self.insert_rows if insert else self.delete_rows)()
        else:
            (self.insert_columns if insert else self.delete_columns)()

    def merge_categories(self) -> None:
        column, position = self.column, self._view.cell[1]
        if column is None:
            return
        selection = self._view.selection()
        few = selection.cells < min(len(self._cells.order), 100)
        ticked = set(map(column.text, selection.rows().tolist() if few else ()))

        def merge(labels: list[str], into: str) -> None:
            change = column_edits.merge_categories
            self._edit("Merge categories", lambda old: change(old, position, labels, into), 10)

        def ask(found: Tally) -> None:
            MergeDialog(self._view.window(), found, ticked, merge).open()

        self._cells.queue.run("Counting", lambda _: tally(column), ask, 10 * len(column))

    # Roles

    def role(self) -> str:
        return "" if self.column is None else self._cells.predictions.role(self.column.name)

    def make_target(self) -> None:
        if self.column is not None:
            self._controller.change_recipe("Change target", target=self.column.name)

    def set_used(self, used: bool) -> None:
        chosen = [self._cells.name(position) for position in self._view.selection().columns]
        names = tuple(name for name in chosen if name != self._cells.predictions.target)
        self._controller.use_columns("Use columns" if used else "Leave columns out", names, used)
