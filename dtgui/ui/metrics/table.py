"""A read-only table of figures that works out only the cells on show, and can be copied."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from dtgui.ui.commands import offer_copy
from dtgui.ui.style import tooltip

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Cell(NamedTuple):
    text: str
    tip: str = ""


class FigureModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.rows: Sequence[Cell] = ()
        self.columns: Sequence[Cell] = ()
        self.numbered = False  # Columns then go by number, and the rows' names are the key.
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell("")

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.cell(index.row(), index.column()).text
        if role == Role.ToolTipRole:
            return tooltip(self.cell(index.row(), index.column()).tip or self.rows[index.row()].tip)
        return _RIGHT if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        headers = self.columns if side == Qt.Orientation.Horizontal else self.rows
        if section >= len(headers):
            return None
        if role == Role.ToolTipRole:
            return tooltip(headers[section].tip or headers[section].text)
        if role != Role.DisplayRole:
            return None
        if not self.numbered:
            return headers[section].text
        name = "" if side == Qt.Orientation.Horizontal else f"  {headers[section].text}"
        return f"{section + 1}{name}"


class FigureTable(QTableView):
    corner = ""  # what a copy has above the rows' names

    def __init__(self, name: str, narrowest: int = 72, widest_header: int = 180) -> None:
        super().__init__()
        self.narrowest = narrowest
        self.figures = FigureModel(self)
        self.setModel(self.figures)
        self.setAccessibleName(name)
        self.setProperty("role", "figures")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setMinimumSize(120, 50)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setMinimumSectionSize(14)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setDefaultAlignment(_RIGHT)
        self.verticalHeader().setDefaultSectionSize(21)
        self.verticalHeader().setMaximumWidth(widest_header)
        offer_copy(self, "Copy table", self.copy)

    def show_cells(
        self, rows: Sequence[Cell], columns: Sequence[Cell], cell: Callable[[int, int], Cell]
    ) -> None:
        model = self.figures
        if (rows, columns) == (model.rows, model.columns):
            model.cell = cell
            self.viewport().update()
            return
        model.beginResetModel()
        model.rows, model.columns, model.cell = rows, columns, cell
        model.endResetModel()
        self.updateGeometries()
        self.fit()

    def fit(self) -> None:
        """Share the width among the columns, or scroll once they would be too narrow."""
        share = self.viewport().width() // max(len(self.figures.columns), 1)
        self.horizontalHeader().setDefaultSectionSize(max(share, self.narrowest))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def copy(self) -> None:
        """As tab-separated text, which a spreadsheet pastes into cells."""
        model, text = self.figures, io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow([self.corner, *(_name(column) for column in model.columns)])
        for row, header in enumerate(model.rows):
            cells = (model.cell(row, column).text for column in range(len(model.columns)))
            writer.writerow([_name(header), *(cell.replace("−", "-") for cell in cells)])
        QGuiApplication.clipboard().setText(text.getvalue())


def _name(header: Cell) -> str:
    """A name from the user's table must not be pasted as a formula."""
    name = " ".join(header.text.split())
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
