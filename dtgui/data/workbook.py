"""A sheet of an Excel or OpenDocument workbook, as rows of text."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
from dtgui.data.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_archive, check_size
from dtgui.data.numbers import spell_numbers
from dtgui.data.texts import strings
from dtgui.feedback import Notice, Progress, UserError, plural

_BATCH_CELLS = 100_000
_ROWS_OF_A_TABLE = 10


class Sheet:
    """The sheet called `name`, or else the one most likely to hold the data."""

    def __init__(
        self, path: Path, name: str | None, decimal_comma: bool, progress: Progress
    ) -> None:
        self._uncalculated, totalled = _survey(path, progress)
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
        self._merges: list[tuple[tuple[int, int], tuple[int, int]]] = []
        with suppress(calamine.MergedCellsNotSupported):
            self._merges = self._sheet.merged_cell_ranges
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
        return pc.if_else(pc.equal(texts, ""), None, texts)

    def notices(self) -> list[Notice]:
        notices = []
        if self._guessed and len(self.names) > 1:
            others = [name for name in self.names if name != self.name]
            text = (
                f"This is the sheet “{self.name}”; the workbook has {plural(len(others), 'other')}."
            )
            notices.append(Notice(text, f"Open “{others[0]}”", {"sheet": others[0]}))
        if self._uncalculated:
            notices.append(
                Notice(
                    "Some of the workbook’s formulas have no stored result and are read as blank: "
                    "open and save it in a spreadsheet program to calculate them."
                )
            )
        return notices


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=True)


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
        return cell.isoformat(" ")
    if isinstance(cell, timedelta):
        return spell("number", cell.total_seconds())
    if isinstance(cell, calamine.CellError):
        return cell.value
    return "" if cell is None else str(cell)


def _survey(path: Path, progress: Progress) -> tuple[bool, list[str]]:
    """Refuse a workbook that would not fit in memory, before the reader tries.

    Gives whether any formula lacks a result, and the Excel tables that have a totals row.
    """
    uncalculated, totalled = False, []
    if not zipfile.is_zipfile(path):
        return uncalculated, totalled
    with zipfile.ZipFile(path) as archive:
        check_archive(archive, MAX_WORKBOOK_BYTES)
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                uncalculated |= _survey_sheet(archive, member, progress)
            elif member.startswith("xl/tables/"):
                with archive.open(member) as file:
                    start = file.read(4_000).decode(errors="replace")
                if 'totalsRowCount="1"' in start:
                    totalled += re.findall(r' displayName="([^"]+)"', start)
    return uncalculated, totalled


def _survey_sheet(archive: zipfile.ZipFile, member: str, progress: Progress) -> bool:
    """One value in a far corner makes the reader set aside every cell up to it."""
    rows, columns, uncalculated, tail = 0, 26, False, b""
    with archive.open(member) as file:
        while chunk := file.read(2**20):
            progress(0)
            text, tail = tail + chunk, chunk[-200:]
            for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', text)):
                columns = max(
                    columns, sum(26**n * (code - 64) for n, code in enumerate(letters[::-1]))
                )
            # Cells with a value only: formatting alone often runs to the end of the sheet.
            last = max(text.rfind(b"</c>"), text.rfind(b":c>"))
            numbers = re.findall(rb' r="[A-Z]+(\d{1,9})"', text[max(last - 50_000, 0) : last + 1])
            rows = max([rows, *map(int, numbers)])
            uncalculated |= any(
                mark in text for mark in (b"</f></c>", b"</f><v></v>", b"</f><v/>", b"</f><v />")
            ) and bool(
                re.search(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(</c>|<v></v>|<v ?/>)', text)
            )
            if rows * columns > MAX_SHEET_CELLS:
                raise UserError(
                    f"A sheet is too large: it spans more than {MAX_SHEET_CELLS:,} cells."
                )
    return uncalculated
