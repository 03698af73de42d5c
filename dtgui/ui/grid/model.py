"""The table as a Qt model: its columns, then Predicted. It sends typing to the document."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from dtgui.data.column import Column
from dtgui.data.moves import RowMove
from dtgui.data.order import RowOrder
from dtgui.data.table import Table
from dtgui.document import edits
from dtgui.document.column_edits import delete_columns
from dtgui.ui.controller import Controller
from dtgui.ui.grid.areas import filled
from dtgui.ui.grid.arrangement import Arrangement
from dtgui.ui.grid.predictions import Predictions
from dtgui.ui.grid.queue import SLOW, EditQueue
from dtgui.ui.style import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
PREDICTED = "Predicted"
ROOT = QModelIndex()
_TEXT_ROLES = (Role.DisplayRole, Role.EditRole, Role.AccessibleTextRole)
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class GridModel(QAbstractTableModel):
    """A line is a row of the model; `order` gives the table's row on each.

    A `spare` line follows the last while the cursor is there. Typing makes it a row.
    """

    reshaping = Signal()
    reshaped = Signal(object)  # the RowMove, or None where the view should start from the top
    changed = Signal()  # after any change at all

    def __init__(self, controller: Controller, queue: EditQueue) -> None:
        super().__init__(queue)
        self.controller, self.queue = controller, queue
        self.table = Table(())
        self.order = RowOrder(0)
        self.arrangement = Arrangement()
        self.predictions = Predictions(controller)
        self.spare = False
        self._held = False
        self._coming = self.arrangement, self.order
        controller.document.foresee = self._foresee
        controller.loaded.connect(self._load)
        controller.project_changed.connect(self._follow)
        controller.rows_changed.connect(self._follow)
        for signal in (controller.analysis_changed, controller.active_changed):
            signal.connect(self._follow_tree)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order) + self.spare

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or not self.table.columns else self.width + 1

    @property
    def width(self) -> int:
        """The number of the table's columns, and so the position of Predicted."""
        return len(self.table.columns)

    def column(self, position: int) -> Column | None:
        return self.table.columns[position] if 0 <= position < self.width else None

    def name(self, position: int) -> str:
        return self.table.columns[position].name if position < self.width else PREDICTED

    def editable(self, position: int) -> bool:
        column = self.column(position)
        return column is not None and column.formula is None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE if self.editable(index.column()) else _READ_ONLY

    def text(self, row: int, position: int) -> str:
        if position == self.width:
            return self.predictions.text(row)
        return self.table.columns[position].text(row) if row < self.table.row_count else ""

    def marked(self, row: int, position: int) -> bool:
        """Whether the cell is a wrong prediction, or a word among numbers or dates."""
        if position == self.width:
            return self.predictions.wrong(row)
        strays = self.table.columns[position].strays
        return strays is not None and row < len(strays) and bool(strays[row] >= 0)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        row, position = self.order.row(index.row()), index.column()
        if role in _TEXT_ROLES:
            return self.text(row, position)
        if role == Role.ToolTipRole:
            return tooltip(self._explanation(row, position))
        return self._explanation(row, position) if role == Role.AccessibleDescriptionRole else None

    def _explanation(self, row: int, position: int) -> str:
        column, text = self.column(position), self.text(row, position)
        if column is None:
            return self.predictions.explanation(row)
        if self.marked(row, position):
            return f"“{text}” is not a {column.kind}, so the tree counts it as blank."
        return text[:1000] if len(text) > 20 else ""

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        if role not in _TEXT_ROLES:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.name(section)
        return str(self.order.row(section) + 1)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        line, position = index.row(), index.column()
        self.queue.wait()
        if role != Role.EditRole or not self.editable(position) or not 0 <= line < self.rowCount():
            return False
        self.type_in(self.order.row(line), position, "" if value is None else str(value))
        return True

    def type_in(self, row: int, position: int, text: str) -> None:
        rows, grows = np.array([row]), row >= self.table.row_count
        if self.editable(position) and text != self.text(row, position):
            if text.startswith("="):
                self.controller.status("That was kept as text. Click ƒx to add a formula column.")
            if grows:
                self.controller.show_rows(None)  # The new row would be in no node yet.
            labels = len(self.table.columns[position].labels)
            formulas = sum(column.formula is not None for column in self.table.columns)
            self.controller.document.edit(
                lambda project, _: edits.set_cells(project, rows, {position: [text]}),
                "Typing",
                self.table.row_count * (self.width if grows else formulas) + 5 * labels,
            )

    def widen_new_sheet(self) -> None:
        """Tab in the first row of a sheet without names goes on to a new column."""
        last = self.table.columns[-1]
        if len(last) == 1 and edits.is_unnamed(last) and last.text(0):
            self.add_column()

    def trim_new_sheet(self) -> None:
        """One Tab too many leaves no column behind."""
        last = self.table.columns[-1]
        if len(last) <= 1 < self.width and edits.is_unnamed(last) and not filled(last).any():
            self.controller.document.edit(
                lambda project, _: delete_columns(project, [self.width - 1]), "Delete column"
            )

    def add_column(self) -> None:
        self.controller.document.edit(
            lambda project, _: edits.insert_columns(project, self.width), "Add column"
        )

    def show_spare(self, wanted: bool) -> None:
        wanted, line = wanted or not self.table.row_count, len(self.order)
        if wanted and not self.spare:
            self.beginInsertRows(ROOT, line, line)
            self.spare = True
            self.endInsertRows()
        elif self.spare and not wanted:
            self.beginRemoveRows(ROOT, line, line)
            self.spare = False
            self.endRemoveRows()

    def hold_rows(self, held: bool) -> None:
        """While a cell is being typed in, a new tree must not take its row away."""
        self._held = held
        if not held:
            self._follow()

    def arrange(self, new: Arrangement) -> None:
        table, order, old = self.table, self.order, self.arrangement

        def done(order: RowOrder) -> None:
            self.arrangement = new
            self._reshape(table, self._picked(order), None)

        self.queue.run(
            "Sorting and filtering",
            lambda _: new.applied(table, order, old),
            done,
            table.row_count * SLOW,
        )

    def _picked(self, order: RowOrder) -> RowOrder:
        shown = self.controller.shown_rows
        return order.picking(shown.rows if shown else None)

    def _load(self) -> None:
        table = self.controller.project.table
        self.arrangement, self._held = Arrangement(), False
        self.predictions.follow(table, rows_moved=True)
        self._reshape(table, RowOrder(table.row_count), None)

    def _follow_tree(self) -> None:
        self.predictions.refresh()
        self._announce()

    def _foresee(self, table: Table, move: RowMove) -> None:
        """May run on the worker. Sorts and filters wait their turn, so none changes meanwhile."""
        self._coming = self.arrangement.after_edit(self.table, table, self.order, move)

    def _follow(self) -> None:
        if self.controller.project is None:
            return
        old, table, order = self.table, self.controller.project.table, self.order
        move = RowMove(old.row_count)
        if table is not old:
            move, (self.arrangement, order) = self.controller.document.moved, self._coming
        self.predictions.follow(table, bool(move))
        order = order if self._held and not move else self._picked(order)
        appended = len(move.added) == 1 and move.added[0] == old.row_count
        typed = self.spare and appended and order.line(old.row_count) == len(self.order)
        if table.names == old.names and (order is self.order or typed):
            self.table, self.order, self.spare = table, order, self.spare and not typed
            self._announce()
        else:
            self._reshape(table, order, move)

    def _reshape(self, table: Table, order: RowOrder, move: RowMove | None) -> None:
        self.reshaping.emit()
        self.beginResetModel()
        self.table, self.order, self.spare = table, order, not table.row_count
        self.endResetModel()
        self.reshaped.emit(move)
        self.changed.emit()

    def _announce(self) -> None:
        if self.rowCount() and self.columnCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.width))
        self.changed.emit()
