"""Cells as fields of separated text, for files and the clipboard, and the marks that they carry.

Such text has no types, so three marks stand in. An apostrophe keeps a spreadsheet from running
=1+1. Needless quotes round a column's name and cells say that its numerals are labels. A row that
starts with an empty pair of quotes is a blank row of the table, and no mere gap.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtgui.data.cells import spelled
from dtgui.data.column import Column
from dtgui.data.texts import concatenated, matches

_FORMULA_LIKE = r"'{0,98}[=+\-@]"
# Other programs write ="007" to the same end.
_GUARD = re.compile(r"""'[=+\-@]|="[^"]""")
_NEEDS_NO_QUOTES = re.compile(r'"[^",;|\s]+"')


def guarded(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, f"^{_FORMULA_LIKE}", r"'\0")


def guarded_cells(column: Column) -> pa.Array:
    """As the grid spells them. A negative number needs no guard."""
    cells, words = spelled(column), holds_words(column)
    return pc.if_else(words, guarded(cells), cells) if words.any() else cells


def holds_words(column: Column) -> NDArray[np.bool_]:
    codes = column.strays if column.is_numeric else column.values
    return np.zeros(len(column), bool) if codes is None else codes >= 0


def has_guards(text: str) -> bool:
    return ("'" in text or "=" in text) and bool(_GUARD.search(text) or '=""' in text)


def unguarded(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, f"""^(?:'({_FORMULA_LIKE})|="([^"]+)"$)""", r"\1\2")


def quoted(texts: pa.Array, where: str) -> pa.Array:
    """With quotes round the texts that match the pattern `where`."""
    needed = matches(texts, where)
    if not needed.any():
        return texts
    return pc.if_else(needed, concatenated('"', pc.replace_substring(texts, '"', '""'), '"'), texts)


def blank_line(width: int, separator: str) -> str:
    return '""' + separator * (width - 1)


def quoted_names(start: str, separator: str) -> list[str]:
    """The columns that the start of a file marks as labels. Quoting every name marks none."""
    mark = re.escape(separator)
    rows: list[list[str]] = [[]]
    if '"' in start.partition("\n")[0]:
        for field, end in re.findall(rf'("(?:[^"]|"")*+"|[^{mark}\n]*+)({mark}|\n|$)', start):
            rows[-1].append(field)
            rows += [[]] * (end == "\n")
    names = rows[0]
    if all(name.startswith('"') for name in names if name):
        return []
    columns = zip(*(row for row in rows if len(row) == len(names)), strict=True)
    return [
        name[1:-1].replace('""', '"')
        for name, *cells in columns
        if all(field.startswith('"') for field in (name, *cells) if field)
        and name
        and any(map(_NEEDS_NO_QUOTES.fullmatch, cells))
    ]
