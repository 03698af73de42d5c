"""The user's sort and filters, and the order of rows that they give."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dtgui.data.filters import ColumnFilter, passing
from dtgui.data.moves import RowMove
from dtgui.data.order import RowOrder, sorted_rows
from dtgui.data.table import Table
from dtgui.document.history import column_successors


@dataclass(frozen=True)
class SortAndFilter:
    """Columns go by name. As in Excel, typing does not sort or filter the rows anew."""

    sort: tuple[str, bool] | None = None  # (name, descending)
    filters: Mapping[str, ColumnFilter] = field(default_factory=dict)

    def applied(self, table: Table, order: RowOrder, old: "SortAndFilter") -> RowOrder:
        """`order` came from `old`. Only what the user has since chosen is worked out again."""
        if self.sort is not old.sort:
            order = self._sorted(table, order)
        if self.filters is not old.filters:
            order = replace(order, passes=passing(table, self.filters))
        return order

    def after_edit(
        self, before: Table, after: Table, order: RowOrder, move: RowMove
    ) -> tuple["SortAndFilter", RowOrder]:
        order = order.moved(move)
        if self == SortAndFilter():
            return self, order
        new = self._following(before, after)
        # Rows that come back take their places. Blank ones, and one being typed, stay put.
        typed = len(move.added) == 1 and move.added[0] == before.row_count
        filled = new.sort and not typed and not after[new.sort[0]].take(move.added).blanks().all()
        if filled or (self.sort and not new.sort):
            order = new._sorted(after, order)
        if len(new.filters) != len(self.filters):
            order = replace(order, passes=passing(after, new.filters))
        return new, order

    def _sorted(self, table: Table, order: RowOrder) -> RowOrder:
        if self.sort is None:
            return replace(order, ranking=None)
        name, descending = self.sort
        return replace(order, ranking=sorted_rows(table[name], descending, order.ranking))

    def _following(self, before: Table, after: Table) -> "SortAndFilter":
        """What is left once columns are renamed or deleted, or change their kind."""
        pairs = zip(before.columns, column_successors(before, after), strict=True)
        names = {
            old.name: after.columns[at].name
            for old, at in pairs
            if at >= 0 and after.columns[at].kind == old.kind
        }
        sort = (names[self.sort[0]], self.sort[1]) if self.sort and self.sort[0] in names else None
        return SortAndFilter(sort, {names[n]: f for n, f in self.filters.items() if n in names})
