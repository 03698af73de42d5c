"""A column's values, with their counts, as a list to tick."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from dtgui.data.cells import natural_order
from dtgui.data.column import Column
from dtgui.ui.grid.painting import one_line

MOST_LABELS, MOST_NUMBERS = 1_000, 40
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True)
class Tally:
    """A column's commonest values in order, with their counts, and the rows that have others."""

    counts: dict[str | float, int]
    others: int
    blanks: int


def tally(column: Column) -> Tally:
    filled = column.values[~column.blanks()]
    values: np.ndarray | pd.Index
    if column.is_numeric:
        values, counts = np.unique(filled, return_counts=True)
        listed = np.flatnonzero(np.isfinite(values) & (len(values) <= MOST_NUMBERS))
    else:
        values, counts = column.labels, np.bincount(filled, minlength=len(column.labels))
        listed = np.argsort(-counts, kind="stable")[: min(MOST_LABELS, np.count_nonzero(counts))]
        listed = listed[natural_order(values[listed])]
    found = dict(zip(values[listed].tolist(), counts[listed].tolist(), strict=True))
    return Tally(found, len(filled) - sum(found.values()), len(column) - len(filled))


class Checklist(QListWidget):
    """A click anywhere on a line ticks it."""

    def __init__(self) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setAccessibleName("Values")
        self.setSpacing(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemPressed.connect(self._toggle)
        self.itemDoubleClicked.connect(self._toggle)

    def add(self, text: str, count: int, ticked: bool) -> QListWidgetItem:
        item = QListWidgetItem(f"{one_line(text)}  ({count:,})", self)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setCheckState(CHECKED if ticked else UNCHECKED)
        return item

    def _toggle(self, item: QListWidgetItem) -> None:
        item.setCheckState(UNCHECKED if is_ticked(item) else CHECKED)

    def keyboardSearch(self, search: str) -> None:
        if search == " " and self.currentItem():
            self._toggle(self.currentItem())
        else:
            super().keyboardSearch(search)

    def tick_all(self, ticked: bool) -> None:
        for row in range(self.count()):
            self.item(row).setCheckState(CHECKED if ticked else UNCHECKED)

    def fit_height(self) -> None:
        self.setFixedHeight(min(self.count(), 11) * (self.sizeHintForRow(0) + 2) + 6)


def is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == CHECKED
