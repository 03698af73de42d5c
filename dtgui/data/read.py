"""Open a file or pasted text as a table."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pyarrow as pa

from dtgui.data.columns import distinct_names, typed_columns
from dtgui.data.delimited import Delimited, encoding_of
from dtgui.data.options import Like, Reading, ReadOptions
from dtgui.data.rows import read_rows
from dtgui.data.table import Table
from dtgui.data.texts import matches, strings
from dtgui.feedback import Notice, Progress, UserError, no_progress, part_of

__all__ = ["ReadOptions", "Reading", "file_format", "opening", "read_table", "read_text"]

GUESS_ALL = ReadOptions()
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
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
    path: Path | str,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = no_progress,
    like: Like | None = None,
) -> Reading:
    """Columns named in `like` get the kind and the spelling given there."""
    path = Path(path)
    with opening(path):
        kind = file_format(path)
        if options.sheet is not None and kind != "workbook":
            raise UserError("It is not a workbook, so it has no sheets to choose from.")
        reader = {"workbook": _workbook, "parquet": _parquet, "text": _text_file}[kind]
        return reader(path, options, like or {}, progress)


def read_text(
    text: str, options: ReadOptions = GUESS_ALL, progress: Progress = no_progress
) -> Reading:
    """A whole table from the clipboard."""
    if not text.strip():
        raise UserError("The clipboard holds no table.")
    source = Delimited(lambda: io.StringIO(text, newline=None), len(text), options.delimiter, False)
    return _delimited(source, "pasted", options, {}, progress)


def _text_file(path: Path, options: ReadOptions, like: Like, progress: Progress) -> Reading:
    encoding = options.encoding or encoding_of(path)
    try:
        source = Delimited(
            lambda: path.open(encoding=encoding), path.stat().st_size, options.delimiter, True
        )
        return _delimited(source, path.stem, replace(options, encoding=encoding), like, progress)
    except UnicodeError as error:
        raise UserError(f"Not all of its text is in the encoding {encoding}.") from error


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
        options = replace(options, sheet=sheet.name, kinds=(*sheet.label_kinds, *options.kinds))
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
    from dtgui.data.parquet import parquet_columns

    found = list(parquet_columns(path, part_of(progress, 0, 0.8)))
    if not found:
        raise UserError("It is empty.")
    names, renamed = distinct_names([name for name, _ in found])
    raws = [raw for _, raw in found]
    columns, notices = typed_columns(names, raws, options, like, part_of(progress, 0.8, 1))
    return Reading(Table(tuple(columns), path.stem), options, (*renamed, *notices))
