"""Open a file or pasted text as a table."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from dtgui.data.assemble import distinct_names, typed_columns
from dtgui.data.cells import spelled
from dtgui.data.delimited import DELIMITERS, NAME_THE_ENCODING, Delimited, encoding_of
from dtgui.data.frames import read_frame
from dtgui.data.options import GUESS_ALL, Like, Reading, ReadOptions
from dtgui.data.parquet import parquet_columns
from dtgui.data.rows import read_rows
from dtgui.data.table import Table
from dtgui.data.texts import matches, strings
from dtgui.feedback import Notice, Progress, UserError, no_progress, part_of

__all__ = ["ReadOptions", "Reading", "file_format", "opening", "read_table", "read_text"]

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_GARBLED = 0.2  # The detector's own mark for text that reads as nonsense.
_OTHER_FORMATS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"<?xml": "an XML document",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<table": "a web page",
    b'[{"': "a JSON document",
    b'{"': "a JSON document",
}


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn whatever stops a file from being read into one sentence that names it."""
    try:
        yield
    except UserError as error:
        reason = str(error)
        raise UserError(f"Cannot open {path.name}: {reason[0].lower()}{reason[1:]}") from error
    except FileNotFoundError as error:
        raise UserError(f"Cannot open {path}: there is no such file.") from error
    except MemoryError as error:
        raise UserError(f"Cannot open {path.name}: there is not enough memory.") from error
    except (OSError, pa.ArrowException, zipfile.BadZipFile, zlib.error, EOFError) as error:
        if path.is_dir():
            reason = "it is a folder"
        elif isinstance(error, PermissionError):
            reason = "it is locked by another program, or you have no permission to read it"
        else:
            reason = (getattr(error, "strerror", None) or "the file is damaged").lower()
        raise UserError(f"Cannot open {path.name}: {reason}.") from error


def file_format(path: Path) -> Literal["workbook", "parquet", "text"]:
    """By content, since exports are often named .xls and are not."""
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if start.startswith(b"PAR1") and (path.suffix.lower() == ".parquet" or b"\x15" in start):
        return "parquet"
    for mark, description in _OTHER_FORMATS.items():
        if start.lower().startswith(mark.lower()):
            raise UserError(f"It is {description}, not a CSV file, a workbook or a Parquet file.")
    if start and path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods", ".parquet"):
        raise UserError(f"It is damaged, or is not really a {path.suffix.lower()} file.")
    return "text"


def read_table(
    source: object,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = no_progress,
    like: Like = (),
) -> Reading:
    """A file or a DataFrame. Columns named in `like` get the kind and the spelling given there."""
    if isinstance(source, pd.DataFrame):
        return read_frame(source, like=like)
    if not isinstance(source, str | PathLike):
        raise UserError(f"A table must be a DataFrame or a path, not a {type(source).__name__}.")
    path = Path(source)
    with opening(path):
        kind = file_format(path)
        if options.sheet is not None and kind != "workbook":
            raise UserError("It is not a workbook, so it has no sheets to choose from.")
        reader = {"workbook": _workbook, "parquet": _parquet, "text": _text_file}[kind]
        reading = reader(path, options, like, progress)
        if kind == "parquet" or options.delimiter is not None:
            return reading
        return _split_if_joined(reading, options, like, progress)


def _split_if_joined(
    reading: Reading, asked: ReadOptions, like: Like, progress: Progress
) -> Reading:
    """Whole rows land in one column when a spreadsheet opens a CSV with the wrong separator."""
    column, *others = reading.table.columns
    if others or column.is_numeric or len(column) < 2:
        return reading
    labels = strings(column.labels)
    for mark in DELIMITERS + " ":
        # Spaces separate only where there are numbers, since a label may have several words.
        row = r"\s-?[\d.]+(\s|$)|^-?[\d.]+\s" if mark == " " else f"\\x{ord(mark):02x}"
        count = column.name.count(mark)
        if count > (mark == " ") and matches(labels, row).all():
            text = "\n".join([column.name, *spelled(column).to_pylist()])
            source = Delimited(partial(io.StringIO, text), len(text), mark, False)
            split = _delimited(
                source, reading.table.name, replace(asked, header_row=None), like, progress
            )
            said = "Each row was a single cell, and is split into columns."
            notice = Notice(said, "Keep one column", {"delimiter": ""})
            notices = (notice, *reading.notices, *split.notices)
            return replace(reading, table=split.table, notices=notices)
    return reading


def read_text(
    text: str, options: ReadOptions = GUESS_ALL, progress: Progress = no_progress, like: Like = ()
) -> Reading:
    """A whole table from the clipboard."""
    if not text.strip():
        raise UserError("The clipboard holds no table.")
    source = Delimited(lambda: io.StringIO(text, newline=None), len(text), options.delimiter, False)
    return _delimited(source, "pasted", options, like, progress)


def _text_file(path: Path, options: ReadOptions, like: Like, progress: Progress) -> Reading:
    encoding, doubts = options.encoding, []
    if encoding is None:
        match = encoding_of(path)
        encoding = match.encoding
        if encoding == "cp1252" and match.chaos > _GARBLED:
            text = f"The file is read as Windows-1252; if letters look wrong, {NAME_THE_ENCODING}."
            doubts.append(Notice(text))
    try:
        source = Delimited(
            lambda: path.open(encoding=encoding), path.stat().st_size, options.delimiter, True
        )
        options = replace(options, encoding=encoding)
        reading = _delimited(source, path.stem, options, like, progress)
    except UnicodeError as error:
        raise UserError(f"Not all of its text is in {encoding}; {NAME_THE_ENCODING}.") from error
    return replace(reading, notices=(*doubts, *reading.notices))


def _delimited(
    source: Delimited, name: str, options: ReadOptions, like: Like, progress: Progress
) -> Reading:
    reading = read_rows(source, name, replace(options, delimiter=source.delimiter), like, progress)
    columns = reading.table.columns
    if len(columns) < 2 or not source.delimiter:
        return reading
    # Two stray quotes make one cell of all the lines between them.
    mark = f"\\x{ord(source.delimiter):02x}"
    whole_row = rf"\n([^\n{mark}]*{mark}){{{min(len(columns) - 1, 50)}}}"
    for column in columns:
        if len(column.labels) and matches(strings(column.labels), whole_row).any():
            text = f"A cell of “{column.name}” may hold whole rows, joined by a stray quote."
            return replace(reading, notices=(Notice(text), *reading.notices))
    return reading


def _workbook(path: Path, options: ReadOptions, like: Like, progress: Progress) -> Reading:
    from python_calamine import CalamineError, PasswordError

    from dtgui.data.workbook import Sheet

    try:
        sheet = Sheet(path, options.sheet, bool(options.decimal_comma), part_of(progress, 0, 0.4))
        options = replace(options, sheet=sheet.name)
        if sheet.as_saved and options.header_row is None:
            options = replace(options, header_row=1, skip_extras=False, blank_words=False)
        reading = read_rows(sheet, path.stem, options, like, part_of(progress, 0.4, 1))
    except PasswordError as error:
        raise UserError("It is protected by a password.") from error
    except BaseException as error:
        # When the reader's Rust code panics, what it raises is no `Exception` and has no import.
        panic = type(error).__name__ == "PanicException"
        if not panic and not isinstance(error, CalamineError | RuntimeError | UnicodeError):
            raise
        raise UserError(
            "It is damaged or protected by a password, or is not a workbook."
        ) from error
    return replace(reading, sheets=sheet.names)


def _parquet(path: Path, options: ReadOptions, like: Like, progress: Progress) -> Reading:
    found = list(parquet_columns(path, part_of(progress, 0, 0.8)))
    if not found:
        raise UserError("It is empty.")
    names, renamed = distinct_names([name for name, _ in found])
    raws = [raw for _, raw in found]
    columns, notices = typed_columns(names, raws, options, like, part_of(progress, 0.8, 1))
    return Reading(Table(tuple(columns), path.stem), options, (*renamed, *notices))
