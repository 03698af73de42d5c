"""A sheet of an Excel or OpenDocument workbook, with each cell a number, a date or text."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine
from numpy.typing import NDArray

from dtgui.data.column import Column, ColumnInfo, Kind, spell
from dtgui.data.limits import check_size
from dtgui.data.options import ReadOptions
from dtgui.data.reading.layout import HEAD_ROWS
from dtgui.data.reading.survey import survey
from dtgui.data.values.kinds import Raw
from dtgui.data.values.shown import spelled
from dtgui.data.values.texts import STRING, Texts, strings
from dtgui.expr.values import EPOCH, date_text
from dtgui.feedback import Notice, Progress, UserError, part_of, plural

LABELS_PROPERTY, ROWS_PROPERTY = "dtgui labels", "dtgui rows"
_BATCH_CELLS = 50_000
_ROWS_OF_A_TABLE = 10
# Some cells of a column: their values, which of those are dates, and the text of the others.
_Part = tuple[NDArray[np.float64], NDArray[np.bool_], pa.Array]


class Sheet:
    """The sheet called `name`, or else the one most likely to hold the data."""

    keeps_empty_rows = False

    def __init__(self, path: Path, name: str | None, progress: Progress) -> None:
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
        self.text_cells = [[cell for cell in row if isinstance(cell, str)] for row in head]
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

    def columns(
        self,
        start: int,
        names: Sequence[str],
        as_text: Collection[int],
        options: ReadOptions,
        progress: Progress,
    ) -> list[Raw]:
        rows, size = islice(self._rows(start), start, None), _BATCH_CELLS // self._sheet.width + 1
        parts = [[_as_typed([])] for _ in range(self._sheet.width)]
        for done in range(0, size if options.preview else self._sheet.height, size):
            progress(done / self._sheet.height)
            for part, cells in zip(parts, zip(*islice(rows, size), strict=True), strict=False):
                part.append(_as_typed(cells))
        return [_joined(parts.pop(0)) for _ in range(len(parts))]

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


def _as_typed(cells: Sequence[Any]) -> _Part:
    kinds, count = set(map(type, cells)) - {type(None)}, len(cells)
    if kinds <= {float, int}:
        return np.array(cells, np.float64), np.zeros(count, bool), pa.nulls(count, STRING)
    if kinds == {str}:
        return np.full(count, np.nan), np.zeros(count, bool), strings(cells)
    values = list(map(_value, cells))
    texts = [_text(cell) if v is None else None for cell, v in zip(cells, values, strict=True)]
    dated = np.array([isinstance(cell, date) for cell in cells])
    return np.array(values, np.float64), dated, strings(texts)


def _joined(parts: list[_Part]) -> Raw:
    """Numbers or dates, whichever are more, with all the other cells as text among them."""
    values, dated = (np.concatenate([part[at] for part in parts]) for at in (0, 1))
    texts, held = pa.concat_arrays([part[2] for part in parts]), ~np.isnan(values)
    kinds: tuple[Kind, Kind] = ("number", "date")
    mostly_dates = bool(2 * dated.sum() > held.sum())
    if (others := held & (dated != mostly_dates)).any():
        fewer = Column(ColumnInfo("", kinds[not mostly_dates]), values[others])
        texts, values[others] = pc.replace_with_mask(texts, others, spelled(fewer)), np.nan
    words = Texts.of(texts)
    if not held.any():
        return words
    strays = words.codes if len(words.distinct) else None
    return Column(ColumnInfo("", kinds[mostly_dates]), values, words.labels, strays)


def _value(cell: Any) -> float | None:
    if isinstance(cell, date):
        cell = (cell if isinstance(cell, datetime) else datetime.combine(cell, time())) - EPOCH
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell if type(cell) in (float, int) else None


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
