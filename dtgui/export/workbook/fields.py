"""The table's columns and the tree's answers, as the cells of a sheet."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.encode import is_whole
from dtgui.analysis.model import Model
from dtgui.data.column import Column, spell
from dtgui.data.dates import to_serials
from dtgui.data.formulas import reads
from dtgui.export.excel_rule import column_formula
from dtgui.export.workbook.extract import FIRST_DAY, Extract
from dtgui.export.workbook.sheet import LONGEST_TEXT, length_of, style_for, width_for
from dtgui.feedback import UserError

LARGEST_NUMBER = 9.99999999999999e307  # Excel's nearest to infinity

Rows = NDArray[np.integer]


@dataclass(frozen=True)
class Field:
    """A column of the sheet. Its formula is written for row 2."""

    title: str
    values: Callable[[Rows], NDArray]
    formula: str | None = None
    style: str = ""
    meaning: str = ""


def numbers_for_excel(values: NDArray, kind: str) -> NDArray:
    if kind != "date":
        return values.clip(-LARGEST_NUMBER, LARGEST_NUMBER)
    days = to_serials(values)
    cells, early = days.astype(object), days < FIRST_DAY
    cells[early] = [spell("date", value) for value in values[early]]
    return cells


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
        return numbers_for_excel(np.array(classes, "datetime64[us]").astype(np.int64) / 1e6, kind)
    if kind == "number":
        return numbers_for_excel(np.array(classes, float), kind)
    return np.array(classes, object)


def number_style(column: Column) -> str:
    return "" if column.kind != "date" else "date" if is_whole(column) else "moment"


def own_field(extract: Extract, column: Column, title: str) -> Field:
    _check_lengths(column, extract.rows)
    labels = column.labels.append(pd.Index([""], dtype="str"))  # Blank, -1, takes the last.

    def values(rows: Rows) -> NDArray:
        if not column.is_numeric:
            return labels[column.values[rows]].to_numpy(object)
        numbers = numbers_for_excel(column.values[rows], column.kind)
        words = "" if column.strays is None else labels[column.strays[rows]].to_numpy(object)
        return np.where(np.isnan(column.values[rows]), words, numbers.astype(object))

    style = number_style(column)
    if not column.formula or not reads(column.formula) <= set(extract.table.names):
        return Field(title, values, style=style if column.is_numeric else "text")
    try:
        if column in extract.early_dates:
            raise UserError("Excel cannot work out dates before March 1900.")
        formula = column_formula(extract.table, column.name, extract.cell)
    except UserError as error:
        return Field(title, values, style=style, meaning=f"{error} These are its values.")
    return Field(title, values, formula, style, meaning=f"The formula {column.formula}")


def _check_lengths(column: Column, rows: Rows) -> None:
    codes = column.strays if column.is_numeric else column.values
    for code in np.flatnonzero(column.labels.str.len() > LONGEST_TEXT // 2).tolist():
        is_held = codes is not None and code in codes[rows]
        if is_held and length_of(column.labels[code]) > LONGEST_TEXT:
            raise UserError(
                f"“{column.name}” has a text longer than Excel’s {LONGEST_TEXT:,} characters."
            )
