"""A table's original text as a part of a project file.

It is the text as Save would write it now, so that it holds no value that has been deleted.
"""

import re
from dataclasses import dataclass, replace
from typing import IO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dtgui.data.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES, check_unpacked
from dtgui.data.original import ColumnsAsRead, Original, Snapshot, TextFormat
from dtgui.data.table import Table
from dtgui.data.values.texts import STRING, as_bytes
from dtgui.data.writing.lines import EditedLines
from dtgui.feedback import Progress

_KEY = b"dtgui.original"
_SCHEMA = pa.schema({"line": STRING, "is_row": pa.bool_()})


@dataclass(frozen=True)
class _About:
    format: TextFormat
    places: tuple[int | None, ...]  # for each of the table's columns


def has_original(table: Table) -> bool:
    return table.original is not None and any(c.info.place is not None for c in table.columns)


def write_original(table: Table, file: IO[bytes], progress: Progress) -> None:
    original = table.original
    assert original is not None
    columns = [column for column in table.columns if column.info.place is not None]
    kept = table.with_columns(columns if original.format.separator else columns[:1])
    # Checking the text can wait until it is written to a table's file.
    lines, done = EditedLines(kept, replace(original, trusted=True)), 0
    places = dict(zip(kept.names, lines.places, strict=True))
    about = _About(lines.format, tuple(map(places.get, table.names)))
    schema = _SCHEMA.with_metadata({_KEY: msgspec.json.encode(about)})
    with pq.ParquetWriter(
        file, schema, compression="zstd", use_dictionary=False, write_statistics=False
    ) as writer:
        for batch in lines.batches(progress):
            is_row = lines.rows[done : done + len(batch)] >= 0
            writer.write_table(pa.table([batch, is_row], schema=schema))
            done += len(batch)


def read_original(table: Table, file: IO[bytes], progress: Progress) -> Table:
    """Raises ValueError, or another error of a damaged file, unless it fits the table."""
    stored = pq.ParquetFile(file)
    groups = range(stored.num_row_groups)
    check_unpacked(
        sum(stored.metadata.row_group(n).total_byte_size for n in groups), MAX_UNPACKED_BYTES
    )
    about = msgspec.json.decode(stored.schema_arrow.metadata[_KEY], type=_About)
    format = about.format
    "".encode(format.encoding)

    def piece(group: int) -> bytes:
        progress(group / len(groups))
        lines = stored.read_row_group(group, ["line"], use_threads=False)[0].combine_chunks()
        lines.validate(full=True)
        return as_bytes(lines).to_pybytes()

    text = Snapshot(map(piece, groups))
    is_row = stored.read(["is_row"], use_threads=False)[0].to_numpy()
    if not (
        re.fullmatch(r'[^"\0\r\n]?', format.separator)
        and format.separator.isascii()
        and len(text.line_starts(format.separator)) - 1 == len(is_row)
        and is_row.sum() == table.row_count
        and 0 <= format.top <= format.start <= len(is_row)
        and not is_row[: format.start].any()
        and (format.header is None or format.top <= format.header < format.start)
        and all(0 <= (place or 0) < MAX_COLUMNS for place in about.places)
    ):
        raise ValueError("The text does not fit the table.")
    placed = zip(table.columns, about.places, strict=True)
    table = table.with_columns(column.with_info(place=place) for column, place in placed)
    columns, rows = ColumnsAsRead(table.columns), np.arange(table.row_count, dtype=np.int32)
    original = Original(text, format, columns, np.flatnonzero(~is_row), rows, trusted=False)
    return replace(table, original=original)
