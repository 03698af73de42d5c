"""The grid's commands, in the menu bar and in its own menus."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence

from dtgui.data.column import Kind
from dtgui.ui.commands import Commands
from dtgui.ui.grid.arranging import Arranging
from dtgui.ui.grid.clipboard import Clipboard
from dtgui.ui.grid.editing import Editing
from dtgui.ui.grid.find_bar import ReplaceBar
from dtgui.ui.grid.headers import KIND_WORDS
from dtgui.ui.grid.view import GridView

Keys = QKeySequence.StandardKey
CELL_MENU = (
    ("edit.cut", "edit.copy", "edit.copy_names", "edit.paste"),
    ("edit.fill_down", "edit.clear"),
    ("edit.rows_above", "edit.rows_below", "edit.duplicate_rows", "edit.delete_rows"),
    ("data.filter_cell", "data.wrong_rows"),
)
ROW_MENU = CELL_MENU[:3]
COLUMN_MENU = (
    ("data.target", "data.input", "data.unused"),
    ("data.sort_up", "data.sort_down", "data.unsort", "data.filter"),
    ("edit.rename", "data.kind", "data.merge", "data.values"),
    ("edit.columns_left", "edit.columns_right", "edit.duplicate_columns", "edit.delete_columns"),
)
PREDICTED_MENU = (("data.wrong_rows", "edit.copy", "edit.copy_names"),)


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
        section: str,
        id: str,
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
            id,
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
        add = partial(self._add, "clipboard")
        add("edit.cut", "Cut", lambda: clipboard.copy(then=lambda: editing.clear("Cut")), Keys.Cut)
        add("edit.copy", "Copy", clipboard.copy, Keys.Copy)
        add("edit.copy_names", "Copy with names", lambda: clipboard.copy(names=True))
        add("edit.paste", "Paste", clipboard.paste, Keys.Paste)
        add = partial(self._add, "cells")
        add("edit.fill_down", "Fill down", editing.fill_down, "Ctrl+D")
        add("edit.clear", "Clear", editing.clear, "Del")
        add("edit.select_all", "Select all", self._view.selectAll, Keys.SelectAll)
        add = partial(self._add, "find")
        add("edit.find", "Find", finder.begin, "Ctrl+F")
        add("edit.find_next", "Find next", finder.find_next, "F3")
        add("edit.replace", "Replace…", lambda: finder.begin(replacing=True), "Ctrl+H")

    def add_shape_commands(self, rename: Callable[[], None]) -> None:
        editing = self._editing
        add = partial(self._add, "rows")
        add("edit.rows_above", "Insert rows above", editing.insert_rows)
        add("edit.rows_below", "Insert rows below", lambda: editing.insert_rows(below=True))
        add("edit.duplicate_rows", "Duplicate rows", editing.duplicate_rows)
        add("edit.delete_rows", "Delete rows", editing.delete_rows)
        add = partial(self._add, "columns")
        add("edit.columns_left", "Insert columns left", editing.insert_columns)
        add(
            "edit.columns_right", "Insert columns right", lambda: editing.insert_columns(right=True)
        )
        add(
            "edit.duplicate_columns",
            "Duplicate columns",
            editing.duplicate_columns,
            enabled=self._on_column,
        )
        add(
            "edit.delete_columns", "Delete columns", editing.delete_columns, enabled=self._on_column
        )
        add("edit.rename", "Rename column", rename, "Shift+F2", self._on_column)

    def add_order_commands(self, arranging: Arranging) -> None:
        cells, controller, on_column = self._cells, self._cells.controller, self._on_column
        add = partial(self._add, "sort")
        add("data.sort_up", "Sort ascending", lambda: arranging.sort(False), enabled=on_column)
        add("data.sort_down", "Sort descending", lambda: arranging.sort(True), enabled=on_column)
        add(
            "data.unsort",
            "Original order",
            arranging.unsort,
            enabled=lambda: cells.arrangement.sort,
        )
        add = partial(self._add, "filter")
        add("data.filter", "Filter…", arranging.ask_filter, ["Ctrl+Shift+L", "Alt+Down"], on_column)
        add("data.filter_cell", "Filter by this cell", arranging.filter_by_cell, enabled=on_column)
        add(
            "data.unfilter",
            "Clear filters",
            lambda: arranging.set_filters({}),
            enabled=self._filtered,
        )
        add(
            "data.wrong_rows",
            "Show wrongly predicted rows",
            arranging.show_wrong_rows,
            enabled=lambda: cells.predictions.analysis,
        )
        add(
            "data.grow_filtered",
            "Grow from the filtered rows",
            arranging.grow_from_filtered,
            enabled=self._filtered,
        )
        add(
            "data.grow_all",
            "Grow from all rows",
            arranging.grow_from_all,
            None,
            lambda: controller.recipe.only,
        )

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

        add = partial(self._add, "role")
        add(
            "data.target",
            "Predict this column",
            editing.make_target,
            None,
            on_column,
            has_role("target"),
        )
        for text, role in (("Use as a predictor", "input"), ("Leave out of the tree", "unused")):
            use = partial(editing.set_used, role == "input")
            add(f"data.{role}", text, use, None, may_be_input, has_role(role))
        add = partial(self._add, "column")
        add("data.formula", "Add formula column", add_formula)
        add("data.values", "Turn formula into values", editing.keep_values, enabled=has_formula)
        self._commands.add_menu("data.kind", "Kind of column", "column")
        for each, text in KIND_WORDS.items():
            is_now = partial(lambda each: kind() == each, each)
            change = partial(editing.change_kind, each)
            add(f"data.kind.{each}", text, change, None, on_column, is_now)
        add(
            "data.merge",
            "Merge categories…",
            editing.merge_categories,
            enabled=lambda: kind() in ("category", "text") and not has_formula(),
        )
        add(
            "data.names",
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
        self._commands.pop_up(self._view, point, *sections)
