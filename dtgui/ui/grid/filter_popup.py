"""Choosing which of a column's cells to show."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from dtgui.data.cells import with_cells
from dtgui.data.column import Column, spell
from dtgui.data.filters import ColumnFilter
from dtgui.feedback import UserError
from dtgui.ui.grid.checklist import UNCHECKED, Checklist, Tally, is_ticked
from dtgui.ui.grid.painting import one_line
from dtgui.ui.style import button, label


class FilterPopup(QDialog):
    def __init__(
        self,
        parent: QWidget,
        column: Column,
        found: Tally,
        old: ColumnFilter,
        chosen: Callable[[ColumnFilter], object],
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("filter")
        self.setStyleSheet("#filter { border: 1px solid palette(placeholder-text) }")
        self.setFixedWidth(270)
        self._column, self._chosen = column, chosen
        self.low, self.high, self.contains = QLineEdit(), QLineEdit(), QLineEdit(old.contains)
        self.list = Checklist()
        self._items = {
            value: self.list.add(
                value if isinstance(value, str) else spell(column.kind, value),
                count,
                (value in old.listed) == old.only,
            )
            for value, count in found.counts.items()
        }
        self._others = None
        if found.others:
            text = "All others" if found.counts else "Filled cells"
            self._others = self.list.add(text, found.others, not old.only)
        self._blanks = self.list.add("Blank", found.blanks, old.blanks) if found.blanks else None
        self._problem = label("", "error")
        self._problem.setWordWrap(True)
        self._lay_out(old)

    def _lay_out(self, old: ColumnFilter) -> None:
        layout, limits, buttons = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        title = label(f"Show rows by {one_line(self._column.name)}", "title")
        title.setWordWrap(True)
        layout.addWidget(title)
        boxes = {self.contains: "Contains"}
        if self._column.is_numeric:
            boxes = {self.low: "At least", self.high: "At most"}
            for box, bound in ((self.low, old.low), (self.high, old.high)):
                box.setText("" if bound is None else spell(self._column.kind, bound))
        for box, hint in boxes.items():
            box.setPlaceholderText(hint)
            box.setAccessibleName(hint)
            box.textEdited.connect(self._drop_blanks)
            limits.addWidget(box)
        layout.addLayout(limits)
        self.every = QCheckBox("All")
        self.every.setChecked(not (old.listed or old.only) and old.blanks)
        self.every.clicked.connect(self.list.tick_all)
        for widget in (self.every, self.list, self._problem):
            layout.addWidget(widget)
        self._problem.hide()
        self.list.fit_height()
        clear, apply = button("Clear"), button("Filter", "primary")
        clear.clicked.connect(lambda: self._finish(ColumnFilter()))
        apply.clicked.connect(self._apply)
        apply.setDefault(True)
        buttons.addStretch()
        buttons.addWidget(clear)
        buttons.addWidget(apply)
        layout.addLayout(buttons)
        next(iter(boxes)).setFocus()

    def _drop_blanks(self) -> None:
        if self._blanks:
            self._blanks.setCheckState(UNCHECKED)

    def _apply(self) -> None:
        ticked = [value for value, item in self._items.items() if is_ticked(item)]
        only = not is_ticked(self._others) if self._others else 2 * len(ticked) <= len(self._items)
        listed = tuple(value for value, item in self._items.items() if is_ticked(item) == only)
        try:
            low, high = self._bound(self.low), self._bound(self.high)
        except UserError as error:
            self._problem.setText(str(error))
            self._problem.show()
            return
        contains = self.contains.text()
        narrows = bool(listed or only or contains) or low is not None or high is not None
        blanks = is_ticked(self._blanks) if self._blanks else not narrows
        self._finish(ColumnFilter(listed, only, contains, low, high, blanks))

    def _bound(self, box: QLineEdit) -> float | None:
        """Read just as it would be in one of the column's cells."""
        if not box.text().strip():
            return None
        cell = Column(self._column.info, np.zeros(1))
        value = with_cells(cell, [0], [box.text()]).values[0]
        if not np.isfinite(value):
            raise UserError(f"“{box.text()}” is not a {self._column.kind}.")
        return float(value)

    def _finish(self, chosen: ColumnFilter) -> None:
        self.accept()
        self._chosen(chosen)
