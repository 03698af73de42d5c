"""From rows of cells, as a text file or a sheet has them, to the table that they hold."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa

from dtgui.data.assemble import Raw, distinct_names, known_columns, typed_columns, wanted_kind
from dtgui.data.column import Column, Kind
from dtgui.data.dates import parse_dates
from dtgui.data.extras import Extras, cell_text, is_empty
from dtgui.data.gather import gather
from dtgui.data.kinds import doubtful_number
from dtgui.data.layout import Head, Layout
from dtgui.data.numbers import parse_numbers
from dtgui.data.options import Like, Reading, ReadOptions
from dtgui.data.table import Table
from dtgui.data.texts import Texts, matches
from dtgui.feedback import Notice, Progress, UserError, part_of, plural

_ENOUGH = 5_000
_CATEGORY: Kind = "category"


class Rows(Protocol):
    head: list[list[str]]
    marked_totals: frozenset[int]  # Rows that the file itself calls totals.
    label_names: list[str]  # Columns that it marks as labels, to be kept as written.
    keeps_empty_rows: bool  # Whether the batches so far marked an empty row as data.

    def batches(self, start: int, progress: Progress) -> Iterator[list[pa.Array]]: ...

    def notices(self) -> list[Notice]: ...


def read_rows(
    source: Rows, name: str, options: ReadOptions, like: Like, progress: Progress
) -> Reading:
    head = Head(source.head)
    if not head.filled.any():
        raise UserError(
            "It is empty." if len(source.head) < 100 else "Its first hundred rows are empty."
        )
    if not 0 <= (options.header_row or 0) <= len(source.head):
        raise UserError(f"Row {options.header_row} cannot be the one with the column names.")
    layout = head.layout(options.header_row, options.skip_extras)
    header = head.names(layout)
    notices = _layout_notices(head, layout) if options.header_row is None or layout.captions else []
    if source.label_names:
        marked_kinds = dict.fromkeys(source.label_names, _CATEGORY) | dict(options.kinds)
        options = replace(options, kinds=tuple(marked_kinds.items()), merge_spellings=False)
    if options.header_row is None and _lacks_first_name(source.head, head, layout):
        header = ["", *header[:-1]]
        text = "Every row has one cell more than there are names, so the first column has none."
        notices.append(Notice(text, "Name from the left", {"header_row": layout.start}))
    options, doubts = _with_habits(options, head.texts_from(layout.start), like)

    names = distinct_names(header)[0]
    known = known_columns(names, like)
    as_text = {
        position
        for position, written in enumerate(names)
        if wanted_kind(written, options, known) not in (None, "number")
    }
    raws = gather(
        lambda report: islice(source.batches(layout.start, report), 1 if options.preview else None),
        head.codes.shape[1],
        bool(options.decimal_comma),
        as_text,
        part_of(progress, 0, 0.85),
    )
    header += [""] * (len(raws) - len(header))
    kept = [n for n, raw in enumerate(raws) if header[n] or not is_empty(raw, slice(None)).all()]
    header, raws = [header[n] for n in kept], [raws[n] for n in kept]
    notices += _drop_extras(raws, header, source, layout.start, options)
    names, renamed = distinct_names(header)
    if layout.header is not None:
        notices += _overflow_notices(raws, header, names)

    columns, guesses = typed_columns(names, raws, options, like, part_of(progress, 0.85, 1))
    header_row = 0 if layout.header is None else layout.header + 1
    return Reading(
        Table(tuple(columns), name),
        replace(options, header_row=header_row),
        (*source.notices(), *notices, *renamed, *doubts, *guesses),
        respelled=any(map(_is_respelled, raws, columns)),
    )


def _lacks_first_name(written: list[list[str]], head: Head, layout: Layout) -> bool:
    """R writes a label before each row, and no name above those labels."""
    if layout.header is None or layout.start != layout.header + 1:
        return False
    rows = [row for row in written[layout.start :] if row]
    full = all(len(row) == len(written[layout.header]) + 1 == head.codes.shape[1] for row in rows)
    return full and any(row[-1] for row in rows) and len({row[0] for row in rows}) == len(rows) > 1


def _is_respelled(raw: Raw, column: Column) -> bool:
    if not column.is_numeric or not isinstance(raw, Texts):
        return column.spelling.decimal_comma
    return any(cell_text(raw, row) != column.text(row) for row in range(min(len(raw), 100)))


def _with_habits(
    options: ReadOptions, cells: Texts, like: Like
) -> tuple[ReadOptions, list[Notice]]:
    """One file has one way with numbers and dates, so any column can settle it for the others."""
    notices = []
    # One bare number with a decimal point tells as much as thousands of them.
    bare = matches(cells.distinct, r"^-?(\d*|\d*\.(\d\d?|\d{4,})|0\.\d+)$")
    telling = cells.distinct.filter(~bare | (np.cumsum(bare) <= _ENOUGH))
    if options.decimal_comma is None:
        numbers = parse_numbers(telling)
        if numbers.proven:
            options = replace(options, decimal_comma=numbers.decimal_comma)
        elif any(info.spelling.decimal_comma for info in like) and options.delimiter != ",":
            options = replace(options, decimal_comma=True)
        elif numbers.doubtful and options.delimiter == ";":
            options = replace(options, decimal_comma="," in numbers.doubtful)
            notices.append(doubtful_number(numbers.doubtful, "," in numbers.doubtful))
    if options.day_first is None:
        dates = parse_dates(telling)
        if dates.proven:
            options = replace(options, day_first=dates.day_first)
    return options, notices


def _layout_notices(head: Head, layout: Layout) -> list[Notice]:
    notices = []
    first = layout.start if layout.header is None else layout.header
    above = np.flatnonzero(head.filled[: first - (layout.groups is not None)].any(axis=1))
    if len(above):
        title = next(cell for cell in head.row(above[0]) if cell)
        text = f"Left out {plural(len(above), 'row')} above the table, starting “{title[:40]}”."
        notices.append(Notice(text, "Start there", {"header_row": int(above[0]) + 1}))
    if layout.header is None:
        text = "The first row looks like data, so the columns are numbered."
        notices.append(Notice(text, "Use it as names", {"header_row": first + 1}))
    if layout.groups is not None:
        text = f"The column names are joined from rows {first} and {first + 1} of the file."
        notices.append(Notice(text, f"Use row {first + 1} alone", {"header_row": first + 1}))
    if layout.captions:
        text = f"Left out {plural(layout.captions, 'row')} of units or captions below the names."
        notices.append(Notice(text, "Keep every row", {"skip_extras": False}))
    return notices


def _drop_extras(
    raws: list[Raw], header: list[str], source: Rows, start: int, options: ReadOptions
) -> list[Notice]:
    """Changes `raws` in place, a column at a time, so that a large table is never held twice."""
    if not options.skip_extras or not raws or not len(raws[0]):
        return []
    marked = [row - start for row in source.marked_totals if row >= start]
    extras = Extras(raws, header, marked, bool(options.decimal_comma))
    keep = np.arange(len(raws[0])) < extras.end
    empty = extras.empty[extras.empty < extras.end]
    if source.keeps_empty_rows:
        keep[extras.empty] = True
    if source.keeps_empty_rows or len(raws) == 1:  # With one column, an empty row is a blank cell.
        empty = empty[:0]
    notices = []
    for rows, noun, nouns in (
        (extras.totals, "row of totals", "rows of totals"),
        (extras.notes, "line of notes", "lines of notes"),
        (extras.headers, "repeat of the column names", "repeats of the column names"),
        (empty, "empty row", ""),
    ):
        if len(rows):
            keep[rows] = False
            where = f"{'row' if len(rows) == 1 else 'from row'} {start + rows[0] + 1:,} of the file"
            text = f"Left out {plural(len(rows), noun, nouns)} ({where})."
            notices.append(Notice(text, "Keep every row", {"skip_extras": False}))
    if not keep.all():
        kept = np.flatnonzero(keep)
        for position, raw in enumerate(raws):
            raws[position] = raw.take(kept)
    return notices


def _overflow_notices(raws: list[Raw], header: list[str], names: list[str]) -> list[Notice]:
    """Cells beyond the last name often mean that a separator in a cell has shifted its row."""
    beyond = max((position + 1 for position, name in enumerate(header) if name), default=0)
    if beyond == len(raws):
        return []
    rows = np.flatnonzero(~is_empty(raws[beyond], slice(None)))
    if not len(rows):
        return []
    return [
        Notice(
            f"There are more cells than names in {plural(len(rows), 'row')}, such as row "
            f"{rows[0] + 1:,}: they are kept in “{names[beyond]}”, but may be in the wrong columns."
        )
    ]
