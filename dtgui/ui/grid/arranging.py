"""What the commands for sorting and filtering do."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dtgui.data.column import Column
from dtgui.data.filters import ColumnFilter, filter_formula
from dtgui.expr.parse import MAX_LENGTH
from dtgui.feedback import UserError
from dtgui.ui.grid.checklist import Tally, tally
from dtgui.ui.grid.filter_popup import FilterPopup
from dtgui.ui.grid.headers import ColumnHeader


class Arranging:
    def __init__(self, header: ColumnHeader) -> None:
        self._header, self._view, self._cells = header, header.view, header.cells

    def _column(self) -> Column:
        return self._cells.table.columns[self._view.cell[1]]

    def sort(self, descending: bool) -> None:
        self._cells.document.arrange(
            replace(self._cells.arrangement, sort=(self._column().name, descending))
        )

    def unsort(self) -> None:
        self._cells.document.arrange(replace(self._cells.arrangement, sort=None))

    def set_filter(self, name: str, new: ColumnFilter) -> None:
        filters = {**self._cells.arrangement.filters, name: new}
        self.set_filters({name: each for name, each in filters.items() if each != ColumnFilter()})

    def set_filters(self, filters: Mapping[str, ColumnFilter]) -> None:
        self._cells.document.arrange(replace(self._cells.arrangement, filters=filters))

    def ask_filter(self) -> None:
        column, queue = self._column(), self._cells.queue
        old = self._cells.arrangement.filters.get(column.name, ColumnFilter())

        def chosen(new: ColumnFilter) -> None:
            queue.in_turn(lambda: self.set_filter(column.name, new))

        def ask(found: Tally) -> None:
            popup = FilterPopup(self._view.window(), column, found, old, chosen)
            popup.move(self._header.mapToGlobal(self._header.box(self._view.cell[1]).bottomLeft()))
            popup.show()

        self._view.scrollTo(self._view.currentIndex())
        queue.run("Counting", lambda _: tally(column), ask, 10 * len(column))

    def filter_by_cell(self) -> None:
        column, row = self._column(), self._cells.order.row(self._view.cell[0])
        listed: tuple[str | float, ...] = ()
        if row < len(column) and not column.take(np.array([row])).blanks()[0]:
            listed = (float(column.values[row]) if column.is_numeric else column.text(row),)
        self.set_filter(column.name, ColumnFilter(listed, only=True, blanks=not listed))

    def show_wrong_rows(self) -> None:
        wrong = self._cells.predictions.wrong_rows()
        self._cells.controller.show_rows(wrong, "Predicted wrongly")

    def grow_from_filtered(self) -> None:
        formula = filter_formula(self._cells.table, self._cells.arrangement.filters)
        if len(formula) > MAX_LENGTH:
            raise UserError("The filters list too many values to grow from: merge some first.")
        self._cells.controller.change_recipe("Grow from the filtered rows", only=formula)

    def grow_from_all(self) -> None:
        self._cells.controller.change_recipe("Grow from all rows", only=None)
