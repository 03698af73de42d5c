"""The left of the window: the table, with its chips, find box and formula bar."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from dtgui.document.edits import is_unnamed
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller
from dtgui.ui.grid.arranging import Arranging
from dtgui.ui.grid.chips import Chips
from dtgui.ui.grid.clipboard import Clipboard
from dtgui.ui.grid.editing import Editing
from dtgui.ui.grid.find_bar import ReplaceBar
from dtgui.ui.grid.formula_bar import FormulaBar
from dtgui.ui.grid.headers import ColumnHeader, RowHeader
from dtgui.ui.grid.menus import Menus
from dtgui.ui.grid.model import GridModel
from dtgui.ui.grid.remarks import Remarks
from dtgui.ui.grid.renamer import Renamer
from dtgui.ui.grid.view import GridView


class GridPane(QWidget):
    def __init__(self, controller: Controller, commands: Commands) -> None:
        super().__init__()
        self._controller = controller
        self.cells = GridModel(controller, self)
        self.view = view = GridView(self.cells)
        self.header, self.row_header = ColumnHeader(view), RowHeader(view)
        view.setHorizontalHeader(self.header)
        view.setVerticalHeader(self.row_header)
        self.renamer = Renamer(self.header)
        self.editing, self.arranging = Editing(view), Arranging(self.header)
        self.clipboard = Clipboard(view)
        self.finder, self.formula_bar = ReplaceBar(view), FormulaBar(view)
        self.chips = Chips(self.cells, self.arranging, self.editing)
        self._remarks = Remarks(view)
        self._menus = menus = Menus(commands, view, self.editing)
        menus.add_cell_commands(self.clipboard, self.finder)
        menus.add_shape_commands(self.renamer.open)
        menus.add_order_commands(self.arranging)
        menus.add_column_commands(self.formula_bar.add_column)
        self.header.menu_wanted.connect(menus.pop_up_for_column)
        self.row_header.menu_wanted.connect(menus.pop_up_for_row)
        self._lay_out()
        self.setFocusProxy(view)
        self.header.sectionResized.connect(view.remember_width)
        self.header.rename_wanted.connect(self.renamer.open)
        self.formula_bar.name_wanted.connect(self.renamer.open)
        self.renamer.cells_pasted.connect(lambda: commands.run("edit.paste"))
        view.filled.connect(self.clipboard.fill)
        view.plus_or_minus.connect(
            lambda plus: controller.queue.in_turn(partial(self.editing.insert_or_delete, plus))
        )
        view.visited.connect(self._light_row)
        self.cells.reshaped.connect(lambda move: controller.light_row(None) if move else None)
        self.cells.opened.connect(self._go_home)
        self.cells.opened.connect(lambda: QTimer.singleShot(0, self, self._begin_new_sheet))

    def _lay_out(self) -> None:
        layout, top = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        top.setContentsMargins(6, 7, 10, 7)
        top.setSpacing(8)
        top.addWidget(self.formula_bar, 1)
        top.addWidget(self.finder.find_box)
        self.finder.find_box.setFixedWidth(120)
        self.formula_bar.note.setContentsMargins(12, 0, 10, 6)
        layout.addLayout(top)
        for widget in (self.formula_bar.note, self.finder, self.chips):
            layout.addWidget(widget)
        layout.addWidget(self.view, 1)

    def _light_row(self) -> None:
        row = self.cells.order.row(self.view.cell[0])
        self._controller.light_row(row if self.cells.predictions.analysis else None)

    def _go_home(self) -> None:
        self.view.go(0, 0)
        self.view.horizontalScrollBar().setValue(0)
        self.cells.controller.light_row(None)

    def _begin_new_sheet(self) -> None:
        table = self.cells.table
        if not table.row_count and all(map(is_unnamed, table.columns)):
            self.renamer.open()
