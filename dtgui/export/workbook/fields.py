"""The table's columns and the tree's answers, as the cells of a sheet."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xlsxwriter.utility import xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.encode import is_whole
from dtgui.analysis.model import Model
from dtgui.data.column import Column
from dtgui.data.dates import to_serials
from dtgui.export.excel_rule import column_formula
from dtgui.export.workbook.sheet import style_for, width_for
from dtgui.feedback import UserError

LARGEST_NUMBER = 9.99999999999999e307  # Excel's nearest to infinity
LONGEST_TEXT = 32_767

Rows = NDArray[np.integer]


@dataclass(frozen=True)
class Field:
    """A column of the sheet. Its formula is written for row 2."""

    title: str
    values: Callable[[Rows], NDArray]
    formula: str | None = None
    style: str = ""
    meaning: str = ""


def cell_in(analysis: Analysis) -> Callable[[str], str]:
    """A column's name to its address in the first row of data."""
    return lambda name: xl_rowcol_to_cell(1, analysis.table.positions[name])


def numbers_for_excel(values: NDArray, kind: str) -> NDArray[np.float64]:
    return to_serials(values) if kind == "date" else values.clip(-LARGEST_NUMBER, LARGEST_NUMBER)


def answers_of(analysis: Analysis) -> NDArray:
    """Each node's prediction as a cell. Classes that are numbers stay numbers."""
    model = analysis.model
    if not model.classes:
        return model.tree.predictions
    is_number = analysis.table[model.target].kind == "number"
    cells = class_cells(analysis) if is_number else np.array(model.classes, object)
    return cells[model.tree.predictions]


def answer_style(model: Model) -> str:
    """Means that differ only in their later digits show those."""
    if model.classes:
        return "left"
    size = float(np.abs(model.tree.predictions).max())
    if model.digits <= 4 or not 1e-3 <= size < 1e15:
        return style_for(size)
    places = min(model.digits - 1 - math.floor(math.log10(size)), 15)
    return f"places{places}" if places > 0 else "count"


def answer_width(model: Model) -> int:
    """Room for a class, or for a mean in `answer_style`."""
    return width_for(model.classes or ["0" * (model.digits * 4 // 3 + 2)])


def class_cells(analysis: Analysis) -> NDArray:
    """The classes as the target's column holds them."""
    classes, kind = analysis.model.classes, analysis.table[analysis.model.target].kind
    if kind == "date":
        return to_serials(np.array(classes, "datetime64[us]").astype(np.int64) / 1e6)
    if kind == "number":
        return numbers_for_excel(np.array(classes, float), kind)
    return np.array(classes, object)


def number_style(column: Column) -> str:
    return "" if column.kind != "date" else "date" if is_whole(column) else "moment"


def own_field(analysis: Analysis, column: Column, title: str) -> Field:
    if len(column.labels) and column.labels.str.len().max() > LONGEST_TEXT // 2:
        longest = max(len(label.encode("utf-16-le", "replace")) // 2 for label in column.labels)
        if longest > LONGEST_TEXT:
            raise UserError(
                f"“{title}” has a text longer than Excel’s {LONGEST_TEXT:,} characters."
            )
    labels = column.labels.append(pd.Index([""], dtype="str"))  # Blank, -1, takes the last.

    def values(rows: Rows) -> NDArray:
        if not column.is_numeric:
            return labels[column.values[rows]].to_numpy(object)
        numbers = numbers_for_excel(column.values[rows], column.kind)
        words = "" if column.strays is None else labels[column.strays[rows]].to_numpy(object)
        return np.where(np.isnan(numbers), words, numbers.astype(object))

    style = number_style(column)
    if not column.formula:
        return Field(title, values, style=style if column.is_numeric else "text")
    try:
        formula = column_formula(analysis.table, column.name, cell_in(analysis))
    except UserError as error:
        return Field(title, values, style=style, meaning=f"{error} These are its values.")
    return Field(title, values, formula, style, meaning=f"The formula {column.formula}")
