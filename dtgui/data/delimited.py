"""Rows of text separated by commas, semicolons, tabs or bars, read a piece at a time."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from dtgui.data.layout import HEAD_ROWS
from dtgui.data.limits import MAX_CELLS, MAX_LINE_CHARACTERS, MAX_ROWS, check_size
from dtgui.data.quoting import blank_line, has_guards, quoted_names, unguarded
from dtgui.data.texts import STRING, strings
from dtgui.feedback import Notice, Progress, UserError, plural

DELIMITERS = ",;\t|"
NAME_THE_ENCODING = "choose its encoding, or name it with --encoding"

# In order of trust: text that is valid UTF-8 is hardly ever meant as anything else.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SNIFFED = 16_000
_PIECE = 2**21
_NO_DELIMITER = "\x1f"
# A row added after each piece. It comes back as a row only if no quote was left open.
_END_MARK = "\x1e"


def encoding_of(path: Path) -> charset_normalizer.CharsetMatch:
    """Judged on the first piece that is more than ASCII, which these encodings spell alike."""
    with path.open("rb") as file:
        while (data := file.read(_PIECE)) and data.isascii():
            pass
        data += file.readline(_PIECE)
    if data.endswith(b"\n"):  # End on an even byte, and so never inside a UTF-16 character.
        data = data[: len(data) // 2 * 2]
    # With a threshold, the library rejects true readings of cells such as €6 as too untidy.
    found = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not found:
        raise UserError(f"It is not text in UTF-8, UTF-16 or Windows-1252; {NAME_THE_ENCODING}.")
    return min(found, key=lambda match: _ENCODINGS.index(match.encoding))


class Delimited:
    """`open_text` gives the text from its start; `size` is about how long it is."""

    marked_totals: frozenset[int] = frozenset()
    keeps_empty_rows = False

    def __init__(
        self, open_text: Callable[[], TextIO], size: int, delimiter: str | None, guarded: bool
    ) -> None:
        self._open_text, self._size, self._guarded = open_text, size, guarded
        with self._open() as file:
            sample = "".join(_lines_up_to(file, _SNIFFED))
        if sample.count("\0") > len(sample) // 5 or re.search(
            "[\1-\6].{0,99}[\1-\6]", sample, re.S
        ):
            raise UserError(f"It holds binary data; if it is text, {NAME_THE_ENCODING}.")
        hint = re.match(r'"?sep=(.)"?[,;\t]*\n', sample, re.I)
        self.delimiter = (hint[1] if hint else _sniff(sample)) if delimiter is None else delimiter
        if not self.delimiter.isascii() or self.delimiter in ('"', "\0") or len(self.delimiter) > 1:
            raise UserError(f"“{self.delimiter}” cannot be used as the separator.")
        self._separator = self.delimiter or _NO_DELIMITER
        with self._open() as file:
            head = list(islice(self._rows(_lines(file), 0), HEAD_ROWS))
        check_size(0, max(map(len, head), default=0))
        self.head = [[] if hint and not n else self._unguarded(row) for n, row in enumerate(head)]
        self._width = (
            Counter(len(row) for row in head if row).most_common(1)[0][0] if any(head) else 1
        )
        self._short: list[int] = []
        self.label_names = quoted_names(sample, self._separator) if guarded else []

    def _open(self) -> TextIO:
        file = self._open_text()
        if file.read(1) != "\ufeff":
            file.seek(0)
        return file

    def _unguarded(self, row: list[str]) -> list[str]:
        guarded = self._guarded and has_guards("".join(row))
        return unguarded(strings(row)).to_pylist() if guarded else row

    def _rows(self, lines: Iterator[str], before: int) -> Iterator[list[str]]:
        try:
            for row in csv.reader(lines, delimiter=self._separator, skipinitialspace=True):
                yield row
                before += 1
        except csv.Error as error:
            raise UserError(
                f"Row {before + 1:,} has a cell of over {csv.field_size_limit():,} characters, "
                "or a quote that is never closed."
            ) from error

    def batches(self, start: int, progress: Progress) -> Iterator[list[pa.Array]]:
        """The rows from `start` on, a batch at a time, as columns with null for an empty cell."""
        self._short = []
        multiline = False
        with self._open() as file:
            row, done, unfinished = len(list(islice(self._rows(_lines(file), 0), start))), 0, ""
            while piece := _piece(file, max(_PIECE, 8_000 * self._width), multiline):
                progress(min(done / self._size, 1))
                text = unfinished + piece
                columns, unfinished = self._columns(text, row)
                multiline |= bool(unfinished)
                if not done:
                    self._refuse_if_too_long(len(columns[0]), text, progress)
                if self._guarded and has_guards(text):
                    columns = list(map(unguarded, columns))
                if '"' in text:
                    blank_row = blank_line(self._width, self._separator)
                    self.keeps_empty_rows |= f"\n{blank_row}\n" in "\n" + text
                yield columns
                row += len(columns[0])
                done += len(piece)
        if unfinished:
            raise UserError(f"Row {row + 1:,} opens a quote that is never closed.")

    def _columns(self, text: str, row: int) -> tuple[list[pa.Array], str]:
        """The whole rows in `text`, and the text of a last row that ends inside a quote."""
        ending = _END_MARK + self._separator * (self._width - 1) + "\n"
        columns = self._even_columns(text, ending)
        if columns is not None:
            return columns, ""
        source = io.StringIO(text + ending)
        rows, starts = [], [0]
        for cells in self._rows(_lines(source), row):
            rows.append(cells)
            starts.append(source.tell())
        rows.pop()
        self._short += [
            row + n for n, cells in enumerate(rows) if 1 < len(cells) < self._width and cells[-1]
        ]
        check_size(row + len(rows), max(map(len, rows), default=0))
        columns = [strings([cell or None for cell in cells]) for cells in zip_longest(*rows)]
        return columns or [pa.nulls(len(rows), STRING)], text[starts[-2] :]

    def _even_columns(self, text: str, ending: str) -> list[pa.Array] | None:
        """The quick way, for rows that all have the usual number of cells."""
        if self._separator == " " or ('"' in text and f'{self._separator} "' in text):
            return None
        names = [str(position) for position in range(self._width)]
        data = (text + ending).encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, STRING),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table[0][-1].as_py() != _END_MARK:
            return None
        return [strings(cells)[:-1] for cells in table]

    def _refuse_if_too_long(self, rows: int, first_piece: str, progress: Progress) -> None:
        """Count the lines of a file that looks too long, rather than fill the memory first."""
        likely = rows * self._size / len(first_piece)
        if likely <= MAX_ROWS and likely * self._width <= MAX_CELLS:
            return
        rows_per_line, lines = rows / first_piece.count("\n"), -HEAD_ROWS
        with self._open() as file:
            while piece := file.read(_PIECE):
                progress(0)
                lines += piece.count("\n")
                check_size(int(lines * rows_per_line), self._width)

    def notices(self) -> list[Notice]:
        if not self._short:
            return []
        return [
            Notice(
                f"The file has {plural(len(self._short), 'row')} with too few cells, such as its "
                f"row {self._short[0] + 1:,}; the last columns are left blank there."
            )
        ]


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise UserError(f"It has a line of more than {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _lines_up_to(file: TextIO, size: int) -> Iterator[str]:
    for line in _lines(file):
        yield line
        size -= len(line)
        if size <= 0:
            return


def _piece(file: TextIO, size: int, multiline: bool) -> str:
    """About `size` characters, to the end of a line and, if cells span lines, of such a cell."""
    parts = [file.read(size)]
    quotes = parts[0].count('"') if multiline else 0
    for line in islice(_lines(file), 200):
        parts.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0 or not multiline:
            break
    text = "".join(parts)
    return text + "\n" if text and not text.endswith("\n") else text


def _sniff(sample: str) -> str:
    """The separator, or nothing for a file of one column."""
    sample = sample[: 2 * _SNIFFED].replace("\0", "")
    lines = [line for line in sample.split("\n") if line.strip()]
    first, rest = lines[:1], lines[1:]
    if (
        rest
        and "," not in first[0]
        and all(re.fullmatch(r"-?[\d.]+(,\d+)*", line) for line in rest)
    ):
        return ""  # One name above numbers with decimal commas.
    unquoted = [line for line in re.sub(r'"[^"]*"', "x", sample).split("\n") if line.strip()]
    # A separator is on most lines, or on the first and some others. Titles and notes lack it.
    common = [
        mark
        for mark in DELIMITERS
        if sum(mark in line for line in unquoted) * 2 + (mark in "".join(first)) > len(unquoted)
    ] or [mark for mark in DELIMITERS if mark in "".join(unquoted[:1])]
    if len(common) < 2:
        return "".join(common)
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=common)
    return dialect.delimiter if dialect and dialect.delimiter else max(common, key=first[0].count)
