"""Collect a source's batches into columns, keeping plain numbers as numbers from the start.

A large table is then never held as text. The rare column that turns out not to be numbers after
all is read a second time.
"""

from collections.abc import Callable, Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtgui.data.column import Column, Spelling
from dtgui.data.columns import Raw
from dtgui.data.kinds import BLANK_WORD, ERROR
from dtgui.data.limits import check_size
from dtgui.data.numbers import plain_numbers
from dtgui.data.texts import STRING, Texts, matches, strings
from dtgui.feedback import Progress, part_of

Batches = Callable[[Progress], Iterator[list[pa.Array]]]
_USUAL_BLANKS = ("NA", "N/A", "NaN", "nan", "NULL", "null", "?", "")


class _Gathered:
    """One column so far: numbers with a few words among them, or texts, or lost."""

    def __init__(self, decimal_comma: bool, as_text: bool) -> None:
        self._decimal_comma = decimal_comma
        # A bytearray grows in place, where joining arrays would need the memory twice.
        self._numbers = None if as_text else bytearray()
        self._texts: list[Texts] = []
        self._word_rows: list[NDArray[np.intp]] = []
        self.lost = False
        self.length = 0

    def add(self, cells: pa.Array) -> None:
        if self._numbers is not None and not self._add_numbers(cells, self._numbers):
            self.lost, self._numbers, self._texts = self.length > 0, None, []
        if self._numbers is None and not self.lost:
            self._texts.append(Texts.encode(cells))
        self.length += len(cells)

    def _add_numbers(self, cells: pa.Array, numbers: bytearray) -> bool:
        values = plain_numbers(cells, self._decimal_comma)
        if values is None:
            cells = pc.ascii_trim_whitespace(cells)
            words = pc.is_in(cells, strings(_USUAL_BLANKS))
            values = plain_numbers(pc.if_else(words, None, cells), self._decimal_comma)
            if values is None:
                words = pc.invert(pc.match_substring_regex(cells, r"\pN|∞|(?i)^[-+−]?inf"))
                values = plain_numbers(pc.if_else(words, None, cells), self._decimal_comma)
            if values is None:
                return False
            rows = np.flatnonzero(words.fill_null(False))
            texts = Texts.of(cells.take(rows))
            blank = matches(texts.distinct, BLANK_WORD) | matches(texts.distinct, ERROR)
            count = np.count_nonzero(~np.isnan(values))
            if 9 * texts.counts[~blank].sum() > count + self.length or not count + self.length:
                return False
            self._texts.append(texts)
            self._word_rows.append(rows + self.length)
        numbers += memoryview(values).cast("B") if len(values) else b""
        return True

    def finish(self) -> Raw | None:
        """None if the column has to be read again, as text."""
        if self.lost:
            return None
        texts = Texts.join(self._texts).cleaned()
        self._texts = []
        if self._numbers is None:
            return texts
        values = np.frombuffer(self._numbers, np.float64)
        spelling = Spelling(self._decimal_comma)
        if not len(texts.distinct):
            if np.isnan(values[:64]).all() and np.isnan(values).all():
                return Texts(texts.distinct, np.full(len(values), -1, np.int32))
            return Column("", "number", values, spelling=spelling)
        blank = matches(texts.distinct, BLANK_WORD) | matches(texts.distinct, ERROR)
        if 9 * texts.counts[~blank].sum() >= np.count_nonzero(~np.isnan(values)):
            return None
        strays = np.full(len(values), -1, np.int32)
        strays[np.concatenate(self._word_rows)] = texts.codes
        return Column("", "number", values, texts.labels, strays, spelling=spelling)


def gather(
    batches: Batches, width: int, decimal_comma: bool, as_text: Collection[int], progress: Progress
) -> list[Raw]:
    """At least `width` columns. Those at the positions `as_text` are never taken for numbers."""
    first = {position: _Gathered(decimal_comma, position in as_text) for position in range(width)}
    _fill(first, batches(part_of(progress, 0, 0.9)), lambda: _Gathered(decimal_comma, False))
    raws = {position: first.pop(position).finish() for position in list(first)}
    again = {position: _Gathered(False, True) for position, raw in raws.items() if raw is None}
    if again:
        _fill(again, batches(part_of(progress, 0.9, 1)), None)
        raws |= {position: column.finish() for position, column in again.items()}
    return [raw for raw in raws.values() if raw is not None]


def _fill(
    columns: dict[int, _Gathered],
    batches: Iterator[list[pa.Array]],
    new_column: Callable[[], _Gathered] | None,
) -> None:
    rows = 0
    for batch in batches:
        check_size(rows + len(batch[0]), max(len(batch), len(columns)))
        while new_column and len(columns) < len(batch):
            columns[len(columns)] = late = new_column()
            late.add(pa.nulls(rows, STRING))
        for position, column in columns.items():
            column.add(
                batch[position] if position < len(batch) else pa.nulls(len(batch[0]), STRING)
            )
        rows += len(batch[0])
