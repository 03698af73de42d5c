"""Save a table as CSV, TSV, XLSX or Parquet, whole or not at all."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dtgui.atomic import replacing
from dtgui.data.cells import would_be_misread
from dtgui.data.column import Column
from dtgui.data.parquet import write_parquet
from dtgui.data.quoting import blank_line, guarded, guarded_cells, quoted
from dtgui.data.table import Table
from dtgui.data.texts import as_bytes, concatenated, strings
from dtgui.feedback import Progress, UserError, no_progress

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
_BATCH_CELLS = 500_000
_NEEDS_QUOTES = '[,;\t|"\r\n]'  # Anything that a reader might take for a separator.


def write_table(table: Table, path: Path | str, progress: Progress = no_progress) -> None:
    from dtgui.data.write_sheet import write_sheet  # XlsxWriter is slow to import.

    path = Path(path)
    writers: dict[str, Callable[[Table, Path, Progress], None]] = {
        ".csv": partial(_write_delimited, delimiter=","),
        ".tsv": partial(_write_delimited, delimiter="\t"),
        ".xlsx": write_sheet,
        ".parquet": write_parquet,
    }
    if path.suffix.lower() not in writers:
        raise UserError(
            f"Cannot write {path.name}: a table is saved as .csv, .tsv, .xlsx or .parquet."
        )
    with replacing(path) as temporary:
        writers[path.suffix.lower()](table, temporary, progress)


def _write_delimited(table: Table, path: Path, progress: Progress, delimiter: str) -> None:
    quotes = ["." if would_be_misread(column) else _NEEDS_QUOTES for column in table.columns]
    names = guarded(strings(table.names))
    header = pc.if_else(
        [one == "." for one in quotes], quoted(names, "."), quoted(names, _NEEDS_QUOTES)
    )
    blank = blank_line(len(names), delimiter)
    with path.open("wb") as file:
        # Without the mark, Excel reads UTF-8 as the system's own code page.
        words = [names, *(strings(column.labels) for column in table.columns)]
        if any(pc.string_is_ascii(texts).false_count for texts in words):
            file.write("\ufeff".encode())
        file.write((delimiter.join(header.to_pylist()) + "\r\n").encode())
        for batch in table.batches(_BATCH_CELLS, progress):
            lines = concatenated(*map(_fields, batch.columns, quotes), between=delimiter)
            lines = pc.if_else(pc.equal(lines, blank.lstrip('"')), blank, lines)
            file.write(as_bytes(concatenated(lines, "\r\n")))


def _fields(column: Column, quotes: str) -> pa.Array:
    cells = guarded_cells(column)
    return quoted(cells, quotes) if len(column.labels) else cells
