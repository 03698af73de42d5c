"""The chips above the grid: why rows are hidden, and an offer to name a new sheet's columns."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from dtgui.data.filters import filter_formula
from dtgui.data.table import Table
from dtgui.document.edits import is_unnamed
from dtgui.feedback import plural
from dtgui.ui.grid.arranging import Arranging
from dtgui.ui.grid.editing import Editing
from dtgui.ui.grid.model import GridModel
from dtgui.ui.style import ElidedLabel, button, label


class Chip(QFrame):
    """The count always shows in full; the words give way."""

    def __init__(self, name: str, closing: str, close: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setProperty("role", "chip")
        self.words, self.count, self.cross = ElidedLabel(), label(), button("×", "link")
        self.cross.setToolTip(closing)
        self.cross.setAccessibleName(closing)
        self.cross.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cross.clicked.connect(lambda: close())
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.addWidget(self.words, 1)
        self.row.addWidget(self.count)
        self.row.addWidget(self.cross)
        self.hide()

    def say(self, words: str, count: str = "") -> None:
        self.words.set_text(words)
        self.count.setText(count)
        self.setVisible(bool(words))


class Chips(QWidget):
    def __init__(self, cells: GridModel, arranging: Arranging, editing: Editing) -> None:
        super().__init__()
        self._cells, controller, queue = cells, cells.controller, cells.queue
        self.picked = Chip("picked_rows", "Show all rows", lambda: controller.show_rows(None))
        self.filters = Chip(
            "filters", "Clear the filters", lambda: queue.in_turn(lambda: arranging.set_filters({}))
        )
        self._grow = button("Grow from these", "link")
        self._grow.clicked.connect(lambda: queue.in_turn(arranging.grow_from_filtered))
        self.filters.row.insertWidget(2, self._grow)
        self._names = Chip("names", "Keep the first row as it is", self._decline_names)
        self._declined = False
        use = button("Use the first row", "link")
        use.clicked.connect(lambda: queue.in_turn(editing.names_from_first_row))
        self._names.row.insertWidget(2, use)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 0, 10, 0)
        layout.setSpacing(4)
        for chip in (self.picked, self.filters, self._names):
            layout.addWidget(chip)
        cells.changed.connect(self._refresh)
        cells.opened.connect(lambda: self._decline_names(False))

    def _decline_names(self, declined: bool = True) -> None:
        self._declined = declined
        self._refresh()

    def _refresh(self) -> None:
        cells, controller = self._cells, self._cells.controller
        table, filters = cells.table, cells.arrangement.filters
        shown, only = controller.shown_rows, controller.recipe.only
        total = plural(table.row_count, "row")
        self.picked.say(
            shown.label if shown else "", f"{len(shown.rows) if shown else 0:,} of {total}"
        )
        words = "; ".join(each.words(table[name]) for name, each in filters.items())
        self.filters.say(words, plural(len(cells.order), "row"))
        self._grow.setVisible(bool(filters) and only != filter_formula(table, filters))
        offer = not self._declined and _starts_with_names(table)
        self._names.say("The columns have no names." if offer else "")
        self.setContentsMargins(0, 0, 0, 7 if shown or words or offer else 0)


def _starts_with_names(table: Table) -> bool:
    """People who come from Excel type the names into the first row."""
    return table.row_count > 1 < len(table.columns) and all(
        is_unnamed(column) and not column.is_numeric and column.text(0) for column in table.columns
    )
