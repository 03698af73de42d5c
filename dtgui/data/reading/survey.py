"""A look through a zipped workbook for what its reader does not check or tell.

The reader sets aside memory for every cell up to the farthest one with a value, and ends the
process if it cannot, so a sheet past the limit has to be refused first.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from dtgui.data.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_archive, is_mostly_gaps
from dtgui.feedback import Progress, UserError

# The first and the last cell of a merged block, each as (row, column) from 0.
Block = tuple[tuple[int, int], tuple[int, int]]

_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_ANY_CELL = re.compile(rb' r="([A-Z]{1,3})\d+"[^>/]*>')
_CELL_ROW = re.compile(rb' r="[A-Z]+(\d{1,9})"')
_NO_RESULT = re.compile(rb"</f>(</c>|<v></v>|<v ?/>)")


@dataclass
class Survey:
    uncalculated: bool = False  # Some formula has no stored result.
    totalled: list[str] = field(default_factory=list)  # The Excel tables with a totals row.
    merges: dict[str, list[Block]] | None = None  # By sheet; only for OpenDocument.


def survey(path: Path, progress: Progress) -> Survey:
    found = Survey()
    if not zipfile.is_zipfile(path):
        return found
    with zipfile.ZipFile(path) as archive:
        check_archive(archive, MAX_WORKBOOK_BYTES)
        for member in archive.infolist():
            pieces = _pieces(archive, member, progress)
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                found.uncalculated |= _excel_sheet(pieces)
            elif member.filename.startswith("xl/tables/"):
                start = next(pieces, b"")[:4_000].decode(errors="replace")
                if 'totalsRowCount="1"' in start:
                    found.totalled += re.findall(r' displayName="([^"]+)"', start)
            elif member.filename == "content.xml":
                found.merges = _OpenDocument(pieces).merges
    return found


def _pieces(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, progress: Progress
) -> Iterator[bytes]:
    with archive.open(member) as file:
        while piece := file.read(2**20):
            progress(file.tell() / member.file_size)
            yield piece


def _check_span(cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        raise UserError(f"A sheet is too large: it spans more than {MAX_SHEET_CELLS:,} cells.")


def _check_filled(rows: int, columns: int, cells: int) -> None:
    if is_mostly_gaps(rows * columns, cells, 100):
        raise UserError(
            f"A sheet has only {cells:,} cells, but they reach over {rows:,} rows and "
            f"{columns:,} columns: delete those that lie far from its table."
        )


def _excel_sheet(pieces: Iterator[bytes]) -> bool:
    """Whether a formula lacks its result. Cells that are only formatted do not count as filled."""
    rows, columns, cells, uncalculated, tail = 0, 0, 0, False, b""
    for piece in pieces:
        # Past the first piece, it is quicker to suppose that A to Z are all in use.
        pattern, columns = (_WIDE_CELL, max(columns, 26)) if tail else (_ANY_CELL, 0)
        text, tail = tail + piece, piece[-200:]
        cells += piece.count(b"c>")
        for letters in set(pattern.findall(text)):
            columns = max(columns, sum(26**n * (code - 64) for n, code in enumerate(letters[::-1])))
        last = max(text.rfind(b"</c>"), text.rfind(b":c>"))
        rows = max([rows, *map(int, _CELL_ROW.findall(text, max(last - 50_000, 0), last + 1))])
        _check_span(rows * columns)
        uncalculated = uncalculated or any(
            b't="str"' not in text[text.rfind(b"<c ", 0, found.start()) : found.start()]
            for found in _NO_RESULT.finditer(text)
        )
    _check_filled(rows, columns, cells)
    return uncalculated


class _OpenDocument:
    """Counts rows and columns, which this format gives only by order and repetition."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.merges: dict[str, list[Block]] = {}
        self._blocks: list[Block] = []
        # All the sheets are held at once, so they share the limit.
        self._earlier = self._rows = self._columns = self._next_row = self._row = self._column = 0
        self._cells = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        try:
            for piece in pieces:
                parser.Parse(piece)
            _check_filled(self._rows, self._columns, self._cells)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if isinstance(error, UserError):
                raise
            raise zipfile.BadZipFile from error

    def _start(self, name: str, facts: dict[str, str]) -> None:
        if name in ("table:table-cell", "table:covered-table-cell"):
            first = self._column
            self._column += int(facts.get("table:number-columns-repeated", 1))
            if "office:value-type" in facts or "office:value" in facts or "table:formula" in facts:
                self._rows, self._columns = self._next_row, max(self._columns, self._column)
                self._cells += (self._column - first) * (self._next_row - self._row)
                _check_span(self._earlier + self._rows * self._columns)
            down = int(facts.get("table:number-rows-spanned", 1)) - 1
            across = int(facts.get("table:number-columns-spanned", 1)) - 1
            if down or across:
                self._blocks.append(((self._row, first), (self._row + down, first + across)))
        elif name == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += int(facts.get("table:number-rows-repeated", 1))
        elif name == "table:table":
            _check_filled(self._rows, self._columns, self._cells)
            self._earlier += self._rows * self._columns
            self._rows = self._columns = self._next_row = self._cells = 0
            self._blocks = self.merges[facts.get("table:name", "")] = []
