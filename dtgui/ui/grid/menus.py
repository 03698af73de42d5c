"""The grid's commands, in the menu bar and in its own menus."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from dtgui.data.column import Kind
from dtgui.ui.commands import Commands
from dtgui.ui.grid.arranging import Arranging
from dtgui.ui.grid.clipboard import Clipboard
from dtgui.ui.grid.editing import Editing
from dtgui.ui.grid.find_bar import ReplaceBar
from dtgui.ui.grid.headers import KIND_WORDS
from dtgui.ui.grid.view import GridView

Keys = QKeySequence.StandardKey
KINDS = "Data/Kind of column"
CELL_MENU = (
    ("Cut", "Copy", "Copy with names", "Paste"),
    ("Fill down", "Clear"),
    ("Insert rows above", "Insert rows below", "Duplicate rows", "Delete rows"),
    ("Filter by this cell", "Show wrongly predicted rows"),
)
ROW_MENU = CELL_MENU[:3]
COLUMN_MENU = (
    ("Predict this column", "Use as a predictor", "Leave out of the tree"),
    ("Sort ascending", "Sort descending", "Original order", "Filter"),
    ("Rename column", KINDS, "Merge categories", "Turn formula into values"),
    ("Insert columns left", "Insert columns right", "Duplicate columns", "Delete columns"),
)
PREDICTED_MENU = (("Show wrongly predicted rows", "Copy", "Copy with names"),)


class Menus:
    """Call the `add_` methods in the order in which their commands should be listed."""

    def __init__(self, commands: Commands, view: GridView, editing: Editing) -> None:
        self._commands, self._view, self._cells, self._editing = commands, view, view.cells, editing
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda point: self._pop_up(CELL_MENU, view.viewport().mapToGlobal(point))
        )

    def _add(
        self,
        menu: str,
        section: str,
        text: str,
        slot: Callable[[], object],
        keys: Any = None,
        enabled: Callable[[], object] = lambda: True,
        checked: Callable[[], object] | None = None,
    ) -> None:
        """Every command waits its turn, and first takes in a half-typed cell."""
        queue = self._cells.queue

        def run() -> None:
            queue.in_turn(self._view.commit)
            queue.in_turn(lambda: enabled() and slot())

        self._commands.add(
            menu,
            text,
            run,
            keys,
            lambda: self._cells.width and enabled(),
            checked,
            section,
            None if section == "find" else self._view,
        )

    def add_cell_commands(self, clipboard: Clipboard, finder: ReplaceBar) -> None:
        editing = self._editing
        add = partial(self._add, "Edit", "clipboard")
        add("Cut", lambda: clipboard.copy(then=lambda: editing.clear("Cut")), Keys.Cut)
        add("Copy", clipboard.copy, Keys.Copy)
        add("Copy with names", lambda: clipboard.copy(names=True))
        add("Paste", clipboard.paste, Keys.Paste)
        add = partial(self._add, "Edit", "cells")
        add("Fill down", editing.fill_down, "Ctrl+D")
        add("Clear", editing.clear, "Del")
        add("Select all", self._view.selectAll, Keys.SelectAll)
        add = partial(self._add, "Edit", "find")
        add("Find", finder.begin, "Ctrl+F")
        add("Find next", finder.find_next, "F3")
        add("Replace…", lambda: finder.begin(replacing=True), "Ctrl+H")

    def add_shape_commands(self, rename: Callable[[], None]) -> None:
        editing = self._editing
        add = partial(self._add, "Edit", "rows")
        add("Insert rows above", editing.insert_rows)
        add("Insert rows below", lambda: editing.insert_rows(below=True))
        add("Duplicate rows", editing.duplicate_rows)
        add("Delete rows", editing.delete_rows)
        add = partial(self._add, "Edit", "columns")
        add("Insert columns left", editing.insert_columns)
        add("Insert columns right", lambda: editing.insert_columns(right=True))
        add("Duplicate columns", editing.duplicate_columns, enabled=self._on_column)
        add("Delete columns", editing.delete_columns, enabled=self._on_column)
        add("Rename column", rename, "Shift+F2", self._on_column)

    def add_order_commands(self, arranging: Arranging) -> None:
        cells, controller, on_column = self._cells, self._cells.controller, self._on_column
        add = partial(self._add, "Data", "sort")
        add("Sort ascending", lambda: arranging.sort(False), enabled=on_column)
        add("Sort descending", lambda: arranging.sort(True), enabled=on_column)
        add("Original order", arranging.unsort, enabled=lambda: cells.arrangement.sort)
        add = partial(self._add, "Data", "filter")
        add("Filter…", arranging.ask_filter, ["Ctrl+Shift+L", "Alt+Down"], on_column)
        add("Filter by this cell", arranging.filter_by_cell, enabled=on_column)
        add("Clear filters", lambda: arranging.set_filters({}), enabled=self._filtered)
        add(
            "Show wrongly predicted rows",
            arranging.show_wrong_rows,
            enabled=lambda: cells.predictions.analysis,
        )
        add("Grow from the filtered rows", arranging.grow_from_filtered, enabled=self._filtered)
        add("Grow from all rows", arranging.grow_from_all, None, lambda: controller.recipe.only)

    def add_column_commands(self, add_formula: Callable[[], None]) -> None:
        editing, on_column = self._editing, self._on_column

        def may_be_input() -> bool:
            return on_column() and editing.role() != "target"

        def has_role(role: str) -> Callable[[], bool]:
            return lambda: editing.role() == role

        def kind() -> Kind | None:
            return None if editing.column is None else editing.column.kind

        def has_formula() -> bool:
            return editing.column is not None and editing.column.formula is not None

        add = partial(self._add, "Data", "role")
        add("Predict this column", editing.make_target, None, on_column, has_role("target"))
        for text, role in (("Use as a predictor", "input"), ("Leave out of the tree", "unused")):
            use = partial(editing.set_used, role == "input")
            add(text, use, None, may_be_input, has_role(role))
        add = partial(self._add, "Data", "column")
        add("Add formula column", add_formula)
        add("Turn formula into values", editing.keep_values, enabled=has_formula)
        for each, text in KIND_WORDS.items():
            is_now = partial(lambda each: kind() == each, each)
            change = partial(editing.change_kind, each)
            self._add(KINDS, "column", text, change, None, on_column, is_now)
        add(
            "Merge categories…",
            editing.merge_categories,
            enabled=lambda: kind() in ("category", "text") and not has_formula(),
        )
        add(
            "Use first row as names",
            editing.names_from_first_row,
            enabled=lambda: self._cells.table.row_count,
        )

    def _on_column(self) -> bool:
        return self._editing.column is not None

    def _filtered(self) -> bool:
        return bool(self._cells.arrangement.filters)

    def pop_up_for_row(self, point: QPoint) -> None:
        self._pop_up(ROW_MENU, point)

    def pop_up_for_column(self, point: QPoint) -> None:
        self._pop_up(COLUMN_MENU if self._on_column() else PREDICTED_MENU, point)

    def _pop_up(self, sections: Sequence[Sequence[str]], point: QPoint) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for texts in sections:
            menu.addSeparator()
            for text in texts:
                if text == KINDS:
                    menu.addAction(self._commands.menu(KINDS).menuAction())
                else:
                    menu.addAction(self._commands.action(text))
        menu.popup(point)
