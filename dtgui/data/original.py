"""The text that a table was read from, kept so that untouched cells are saved as they were."""

import re
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from types import NoneType

import numpy as np
from numpy.typing import NDArray

from dtgui.data.column import Column
from dtgui.data.fields import Fields
from dtgui.data.limits import MAX_ROW_BYTES
from dtgui.feedback import UserError

_HELD_IN_MEMORY = 2**20
_LINES_BACK = 200


class Snapshot:
    """Lines of UTF-8 that no other program can change. A long text goes to a nameless file."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._file = SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        self.size = sum(map(self._file.write, pieces))
        found = re.search(rb"\r\n?|\n", re.sub(rb'"[^"]*"', b"", self.read(0, 2**16)))
        self.newline = found[0].decode() if found else "\r\n"
        self.last_newline = self.read(max(self.size - 1, 0), 1) in b"\r\n"
        if not self.last_newline:
            self.size += self._file.write(self.newline.encode())

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def lines(self, offset: int, size: int) -> bytes:
        """At most `size` bytes, up to a line's end that is probably outside quotes."""
        data = self.read(offset, size)
        if offset + size >= self.size:
            return data
        end = last = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        quotes = data.count(b'"', 0, end) if b'"' in data else 0
        for _ in range(_LINES_BACK):
            if end and quotes % 2:
                before = data.rfind(b"\n", 0, end - 1) + 1
                end, quotes = before, quotes - data.count(b'"', before, end)
        return data[: end if end and not quotes % 2 else last]

    def rows(self, offset: int, size: int, separator: str, row: int) -> Fields:
        """At least one whole row, of about `size` bytes in all. The first is number `row`."""
        while not len(fields := Fields(self.lines(offset, size), separator)):
            if offset + size >= self.size and size < MAX_ROW_BYTES:
                raise UserError(f"Row {row + 1:,} opens a quote that is never closed.")
            if size >= MAX_ROW_BYTES:
                raise UserError(
                    f"Row {row + 1:,} has more than {MAX_ROW_BYTES:,} bytes, "
                    "or a quote that is never closed."
                )
            size = min(4 * size, MAX_ROW_BYTES)
        return fields


@dataclass(frozen=True)
class TextFormat:
    """How the text lay in its file. Lines count from 0, and a quoted line break starts none."""

    separator: str
    ending: str | None = None  # the file's; None for pasted text, or the text cells of a workbook
    encoding: str = "utf-8"
    byte_order_mark: bool = False
    last_newline: bool = True
    wrapped: bool = False  # Each whole line was in quotes.
    top: int = 0  # Titles lie above this line.
    header: int | None = None
    short_header: bool = False  # The names start above the second column, as R writes them.
    start: int = 0  # the first line below the names and their units


@dataclass(frozen=True, eq=False)
class Original:
    """A cell is untouched while it holds what `columns` hold, so edits need leave no mark."""

    text: Snapshot
    format: TextFormat
    columns: tuple[Column, ...]  # as they were read, each with its `place` among a line's fields
    other_lines: NDArray[np.intp]  # those that are no rows of `columns`: names, totals, notes
    rows: NDArray[np.int32]  # for each row of the table now, its row in `columns`; -1 if it is new

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A pickled table is its values alone."""
        return NoneType, ()
