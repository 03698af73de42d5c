"""What the grid says in the notice bar and the status bar."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from dtgui.data.column import Column
from dtgui.data.kinds import stray_notice
from dtgui.document.history import stray_codes
from dtgui.ui.controller import Changed, Message
from dtgui.ui.grid.view import GridView
from dtgui.ui.worker import LIGHT_CELLS, Latest

MOST_STRAY_NOTICES = 3


class Remarks(QObject):
    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self._view, self._cells, self._controller = view, view.cells, view.cells.controller
        self._adder = Latest(self)
        self._summed = False
        self._strayed: list[Column] = []
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._sum_up)
        view.selectionModel().selectionChanged.connect(lambda: self._soon.start())
        self._controller.watch(Changed.PROJECT, self._follow_table)

    def _sum_up(self) -> None:
        selection, status = self._view.selection(), self._controller.status
        self._adder.cancel()
        if selection.cells > LIGHT_CELLS // 4 or len(selection.columns) > 100:
            self._adder.submit(selection.summary, status)
        elif selection.cells > 1:
            status(selection.summary(lambda share: None))
        elif self._summed:
            status("")
        self._summed = selection.cells > 1

    def _follow_table(self) -> None:
        columns = self._controller.project.table.columns
        if self._summed:
            self._soon.start()
        strayed = [column for column in columns if column.strays is not None][:MOST_STRAY_NOTICES]
        if strayed != self._strayed or Changed.FILE in self._controller.changed:
            self._strayed = strayed
            self._controller.post("strays", list(filter(None, map(self._about_strays, strayed))))

    def _about_strays(self, column: Column) -> Message | None:
        notice = stray_notice(column)
        show = partial(self._show_strays, column.name)
        return Message(notice.text, "Show", show) if notice else None

    def _show_strays(self, name: str) -> None:
        rows = np.flatnonzero(stray_codes(self._cells.table[name]) >= 0)
        self._controller.show_rows(rows, f"Stray words in {name}")
        position = self._cells.table.positions[name]
        self._view.go(0, position)
        self._view.select_columns(position, position)  # Delete now clears them all.
        self._view.setFocus()
