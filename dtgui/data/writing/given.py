"""A table's cells as its source gave them, wherever they are untouched."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtgui.data.cells import as_kind
from dtgui.data.column import Column, Spelling
from dtgui.data.fields import Fields, between, unguarded, unquoted
from dtgui.data.original import Original, Snapshot
from dtgui.data.table import Table
from dtgui.data.values.codes import PADDED
from dtgui.data.values.shown import spelled, words_of
from dtgui.data.values.texts import STRING, Texts, matches, null_if_empty, strings
from dtgui.data.writing.styles import CellStyle
from dtgui.feedback import Progress, no_progress

_BATCH_CELLS = 300_000
_EXAMPLES = 300
_FLOAT_DIGITS = 17
_LONG_WHOLE = r"^-?\d{16,}$"  # A spreadsheet shows only 15 digits.
_GUESSED_DATE = r"^\D*(\d\d?\D+)*\d\d?\D*$|:.*[-+](0[1-9]|1\d)(:?\d\d)?$"  # No century, or a zone.


def line_starts(text: Snapshot, separator: str) -> NDArray[np.intp]:
    """Where each line starts, and where the last ends."""
    parts, count = [np.zeros(1, np.intp)], 0
    while (offset := int(parts[-1][-1])) < text.size:
        parts.append(offset + text.rows(offset, 2**21, separator, count).line_starts[1:])
        count += len(parts[-1])
    return np.concatenate(parts)


class Given:
    """Lines up a table with its original. Columns are given by their position in the table."""

    def __init__(self, table: Table, original: Original) -> None:
        self.table, self.original, self.separator = table, original, original.format.separator
        self._starts = line_starts(original.text, self.separator)
        self._first_lines = np.delete(np.arange(len(self._starts) - 1), original.other_lines)
        self.line_of_row = np.append(self._first_lines, -1)[original.rows]
        by_place = {column.info.place: column for column in original.columns}
        self.as_read = [by_place.get(column.info.place) for column in table.columns]
        self._same_rows = np.array_equal(original.rows, np.arange(len(self._first_lines)))
        self.changed = list(map(self._changed, table.columns, self.as_read))
        self._styles: dict[int, CellStyle] = {}

    def _changed(self, column: Column, old: Column | None) -> NDArray[np.bool_]:
        """A new kind alone changes no cell."""
        if old is None or not len(old):
            return np.ones(len(column), bool)
        if not self._same_rows:
            old = old.take(self.original.rows)
        elif old.values is column.values and old.strays is column.strays:
            return np.zeros(len(column), bool)
        old, changed = as_kind(old, column.kind), self.original.rows < 0
        if column.is_numeric:
            changed |= (old.values != column.values) & ~(old.blanks() & column.blanks())
        if len(old.labels) or len(column.labels):
            before, now = words_of(old), words_of(column)
            renumbered = pc.index_in(before.distinct, now.distinct).fill_null(-2).to_numpy()
            changed |= before.by_row(renumbered, -1) != now.codes
        return changed

    def batches(self, count: int, progress: Progress) -> Iterator[slice]:
        step = _BATCH_CELLS // len(self.table.columns) + 1
        for start in range(0, count, step):
            progress(start / count)
            yield slice(start, start + step)

    def lines(self, numbers: NDArray[np.intp]) -> pa.Array:
        """With their endings. The number -1 gives an empty line."""
        old = numbers[numbers >= 0]
        first, last = (old.min(), old.max()) if len(old) else (0, -1)
        bounds = self._starts[first : last + 2]
        data = self.original.text.read(bounds[0], bounds[-1] - bounds[0])
        lines = between(data, bounds - bounds[0]).take(pa.array(numbers - first, mask=numbers < 0))
        return lines.fill_null(self.original.text.newline)

    def fields(self, numbers: NDArray[np.intp]) -> Fields:
        return Fields.of(pc.ascii_rtrim(self.lines(numbers), "\r\n"), self.separator)

    @cached_property
    def examples(self) -> Fields:
        return self.fields(self._first_lines[:_EXAMPLES])

    def restyled(self, position: int, rows: NDArray[np.intp]) -> pa.Array:
        """Some cells, in the style of their column or, for a new column, of the file."""
        column, old = self.table.columns[position], self.as_read[position]
        if position not in self._styles:
            comma = any(one.spelling.decimal_comma for one in self.original.columns)
            examples, spelling = strings([]), Spelling(comma)
            if old is not None and old.info.place is not None and not old.blanks().all():
                examples, spelling = unquoted(self.examples.column(old.info.place)), column.spelling
            self._styles[position] = CellStyle(examples, column.kind, spelling)
        return self._styles[position].spell(column.take(rows))

    def untouched(self, fields: Fields, position: int, rows: slice) -> pa.Array:
        """A column's cells as they were given, from the `fields` of those rows; null elsewhere."""
        if (old := self.as_read[position]) is None or old.info.place is None:
            return pa.nulls(len(fields), STRING)
        cells = unquoted(fields.column(old.info.place))
        if self.original.format.ending is not None and fields.has_guards:
            cells = unguarded(cells)
        return pc.if_else(self.changed[position][rows], None, null_if_empty(cells))

    def texts(self, progress: Progress) -> Iterator[list[pa.Array]]:
        """Every cell as text, a batch of rows at a time."""
        for rows in self.batches(self.table.row_count, progress):
            fields, batch = self.fields(self.line_of_row[rows]), []
            for position in range(len(self.table.columns)):
                cells = self.untouched(fields, position, rows)
                others = cells.is_null().to_numpy(zero_copy_only=False)
                new = self.restyled(position, rows.start + np.flatnonzero(others))
                batch.append(pc.replace_with_mask(cells, others, new))
            yield batch

    def where_values_lose(self, progress: Progress) -> dict[str, Column]:
        """For formats with types: the columns in which some cells must go as text, with those."""
        columns = self.table.columns
        parts: dict[int, list[Texts]] = {
            at: [] for at, c in enumerate(self.as_read) if c is not None
        }
        for rows in self.batches(self.table.row_count, progress):
            fields = self.fields(self.line_of_row[rows])
            for position, found in parts.items():
                cells = pc.ascii_trim(self.untouched(fields, position, rows), " ")
                column = columns[position].take(rows)
                found.append(Texts.encode(pc.if_else(_would_lose(column, cells), cells, None)))
        return {
            columns[position].name: _with_words(columns[position], Texts.join(found))
            for position, found in parts.items()
            if any(len(part.distinct) for part in found)
        }


def labels_as_given(table: Table, position: int) -> Column:
    """A column of numbers or dates as labels, in which 1.1 and 1.10 are still different."""
    column = table.columns[position]
    if table.original is None or column.info.place is None or not table.row_count:
        return column
    given = Given(table.with_columns([column]), table.original)
    texts = Texts.join([Texts.of(cells) for (cells,) in given.texts(no_progress)])
    blank = column.blanks() & (words_of(column).codes < 0)
    words = tuple(texts.take(np.flatnonzero(blank)).distinct.to_pylist())
    texts = texts.without(words)
    info = replace(column.info, kind="category", spelling=Spelling(blanks=words))
    return Column(info, texts.codes, texts.labels)


def _would_lose(column: Column, cells: pa.Array) -> NDArray[np.bool_]:
    if not column.is_numeric:
        lose = pc.not_equal(cells, spelled(column)).fill_null(False).to_numpy(zero_copy_only=False)
    elif column.kind == "date":
        lose = matches(cells, _GUESSED_DATE)
    else:
        lose = matches(cells, f"{PADDED}|{_LONG_WHOLE}").copy()
        long = pc.binary_length(cells).fill_null(0).to_numpy() > _FLOAT_DIGITS + 1
        for row in np.flatnonzero(long & ~column.blanks()).tolist():
            digits = _digits(cells[row].as_py()).strip("0")
            if len(digits) > _FLOAT_DIGITS:
                lose[row] = _digits(f"{column.values[row]:.{len(digits) - 1}e}") != digits
    return lose & ~column.blanks()


def _digits(number: str) -> str:
    return re.sub(r"[eE][-+]?\d+|\D", "", number)


def _with_words(column: Column, words: Texts) -> Column:
    old, given = words_of(column), words.codes >= 0
    both = Texts.join([old, words])
    codes = np.where(given, both.codes[len(column) :], both.codes[: len(column)])
    if column.is_numeric:
        return Column(column.info, np.where(given, np.nan, column.values), both.labels, codes)
    return Column(column.info, codes, both.labels)
