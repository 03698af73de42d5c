"""The choices made in reading a file, and what reading gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dtgui.data.column import Kind, Spelling
from dtgui.data.table import Table
from dtgui.feedback import Notice

# How the columns of an earlier table were read, so that a later one is read alike.
Like = Mapping[str, tuple[Kind, Spelling]]


@dataclass(frozen=True)
class ReadOptions:
    """None asks for a guess."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None  # Empty for a file of one column.
    header_row: int | None = None  # Counted from 1; 0 for a file with no names.
    decimal_comma: bool | None = None  # For numbers such as 1,234 that could be read both ways.
    day_first: bool | None = None  # For dates such as 01/02/2024.
    skip_extras: bool = True  # Empty rows, totals, units and notes are not data.
    blank_words: bool = True  # NA and its like among numbers, and error cells, are blanks.
    merge_spellings: bool = True  # Yes and YES are one category.
    kinds: tuple[tuple[str, Kind], ...] = ()
    preview: bool = False  # Stop after the first few thousand rows.

    def with_kind(self, name: str, kind: Kind) -> dict[str, Any]:
        """The change that gives one column a kind."""
        return {"kinds": tuple({**dict(self.kinds), name: kind}.items())}


@dataclass(frozen=True)
class Reading:
    """`options` has the guesses filled in. A notice's `changes` apply to `ReadOptions`."""

    table: Table
    options: ReadOptions
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    respelled: bool = False  # Numbers or dates were not written as the table spells them.
