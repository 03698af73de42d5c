"""A sheet of an Excel or OpenDocument workbook, as rows of text."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from dtgui.data.column import spell
from dtgui.data.layout import HEAD_ROWS
from dtgui.data.limits import check_size
from dtgui.data.numbers import spell_numbers
from dtgui.data.survey import survey
from dtgui.data.texts import null_if_empty, strings
from dtgui.expr.values import date_text
from dtgui.feedback import Notice, Progress, UserError, part_of, plural

LABELS_PROPERTY, ROWS_PROPERTY = "dtgui labels", "dtgui rows"
_BATCH_CELLS = 50_000
_ROWS_OF_A_TABLE = 10


class Sheet:
    """The sheet called `name`, or else the one most likely to hold the data."""

    keeps_empty_rows = False

    def __init__(
        self, path: Path, name: str | None, decimal_comma: bool, progress: Progress
    ) -> None:
        self._survey = survey(path, part_of(progress, 0, 0.5))
        totalled, merges = self._survey.totalled, self._survey.merges
        progress = part_of(progress, 0.5, 0.5)
        # From a file object, the format is told by the content and not by the name's ending.
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file, load_tables=bool(totalled))
        sheets = [
            one for one in book.sheets_metadata if one.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.names = tuple(one.name for one in sheets)
        if not sheets:
            raise UserError("It has no sheet with cells.")
        self._guessed = name is None
        if name is None:
            shown = [one.name for one in sheets if one.visible == calamine.SheetVisibleEnum.Visible]
            self._sheet = _likeliest(book, shown or self.names, progress)
        else:
            self._sheet = _load(book, self._spelled(name))
        self.name = self._sheet.name
        check_size(self._sheet.height, self._sheet.width)
        tables = [
            book.get_table_by_name(one) for one in totalled if one in (book.table_names or ())
        ]
        self.marked_totals = frozenset(
            table.end[0] + 1 for table in tables if table.sheet == self.name and table.end
        )
        self._merges = (
            self._sheet.merged_cell_ranges if merges is None else merges.get(self.name, [])
        )
        properties = book.workbook_properties.custom_properties
        self.label_names = [name for key, name in properties.items() if LABELS_PROPERTY in key]
        # Saved here, with no rows added or removed since: names in row 1, and then only data.
        self.as_saved = properties.get(ROWS_PROPERTY) == f"{self.name} {self._sheet.height}"
        head = list(islice(self._rows(), HEAD_ROWS))
        self._commas = decimal_comma or any(_has_comma(row) for row in head)
        self.head = [[_text(cell) for cell in row] for row in head]

    def _spelled(self, name: str) -> str:
        alike = [one for one in self.names if one.strip().lower() == name.strip().lower()]
        if not alike:
            listed = ", ".join(f"“{one}”" for one in self.names[:12])
            raise UserError(f"It has no sheet named “{name}”, only {listed}.")
        return name if name in alike else alike[0]

    def _rows(self, spread_from: int | None = None) -> Iterator[list[Any]]:
        """From the sheet's first row. A merged block's value fills it, as the sheet shows it.

        Across columns that is right only for data: a title would come to look like a row of names.
        """
        if not self._sheet.start:
            return
        left, width = self._sheet.start[1], self._sheet.width
        waiting = sorted(self._merges, reverse=True)
        open_blocks: list[tuple[int, int, int, Any]] = []
        for number, row in enumerate(
            self._sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        ):
            while waiting and waiting[-1][0][0] <= number:
                (_, first), (bottom, last) = waiting.pop()
                first, last = first - left, min(last - left, width - 1)
                across = (
                    spread_from is not None and number >= spread_from and last - first + 1 < width
                )
                if 0 <= first < width:
                    open_blocks.append((bottom, first, last if across else first, row[first]))
            for _, first, last, value in open_blocks:
                # An amount merged across columns is still one amount.
                for position in range(first, last + 1 if isinstance(value, str) else first + 1):
                    row[position] = value if row[position] is None else row[position]
            open_blocks = [block for block in open_blocks if block[0] > number]
            yield row

    def batches(self, start: int, progress: Progress) -> Iterator[list[pa.Array]]:
        rows, done = islice(self._rows(start), start, None), 0
        while batch := list(islice(rows, _BATCH_CELLS // self._sheet.width + 1)):
            progress(min(done / self._sheet.height, 1))
            yield [self._column(cells) for cells in zip(*batch, strict=True)]
            done += len(batch)

    def _column(self, cells: Sequence[Any]) -> pa.Array:
        kinds = set(map(type, cells)) - {type(None)}
        if kinds <= {float}:
            texts = spell_numbers(np.array(cells, np.float64))
        else:
            texts = strings(cells if kinds == {str} else [_text(cell) for cell in cells])
        if float in kinds and (self._commas or (str in kinds and _has_comma(cells))):
            # Beside text with decimal commas, the true number 1.234 must not pass for a thousand.
            padded = pc.replace_substring_regex(texts, r"^-?[1-9]\d{0,2}\.\d{3}$", r"\00")
            texts = pc.if_else([type(cell) is float for cell in cells], padded, texts)
        return null_if_empty(texts)

    def notices(self) -> list[Notice]:
        notices = []
        if self._guessed and len(self.names) > 1:
            others = [name for name in self.names if name != self.name]
            text = (
                f"This is the sheet “{self.name}”; the workbook has {plural(len(others), 'other')}."
            )
            notices.append(Notice(text, f"Open “{others[0]}”", {"sheet": others[0]}))
        if self._survey.uncalculated:
            notices.append(
                Notice(
                    "Some of the workbook’s formulas have no stored result and are read as blank: "
                    "open and save it in a spreadsheet program to calculate them."
                )
            )
        return notices


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _likeliest(
    book: calamine.CalamineWorkbook, names: Sequence[str], progress: Progress
) -> calamine.CalamineSheet:
    """A sheet called Data, or the first with a table of some size, or else the largest."""
    small = []
    for name in sorted(names, key=lambda name: name.lower() != "data"):
        progress(0)
        sheet = _load(book, name)
        if sheet.width > 1 and (sheet.height >= _ROWS_OF_A_TABLE or name.lower() == "data"):
            return sheet
        small.append(sheet)
    return max(small, key=lambda sheet: sheet.height * sheet.width)


def _has_comma(cells: Sequence[Any]) -> bool:
    return any(isinstance(cell, str) and re.search(r"\d,\d|\d\.\d{3}\.", cell) for cell in cells)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return spell("number", cell)
    if isinstance(cell, datetime):
        return date_text(cell)
    if isinstance(cell, timedelta):
        return spell("number", cell.total_seconds())
    if isinstance(cell, calamine.CellError):
        return cell.value
    return "" if cell is None else str(cell)
