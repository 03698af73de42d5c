"""Parquet files, read and written a column at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from dtgui.data.arrow import arrow_column, raw_column
from dtgui.data.cells import AS_WRITTEN
from dtgui.data.column import Kind
from dtgui.data.columns import Raw
from dtgui.data.kinds import decide
from dtgui.data.limits import MAX_UNPACKED_BYTES, check_size, check_unpacked
from dtgui.data.table import Table
from dtgui.data.texts import Texts
from dtgui.feedback import Progress

_KIND = b"dtgui.kind"
_GROUP_CELLS = 4_000_000


def open_parquet(source: IO[bytes]) -> pq.ParquetFile:
    """Refuses a file past the limits, from its footer alone."""
    file = pq.ParquetFile(source)
    facts = file.metadata
    check_size(facts.num_rows, facts.num_columns)
    groups = [facts.row_group(group) for group in range(facts.num_row_groups)]
    check_size(sum(group.num_rows for group in groups), facts.num_columns)
    check_unpacked(sum(group.total_byte_size for group in groups), MAX_UNPACKED_BYTES)
    return file


def parquet_columns(path: Path, progress: Progress) -> Iterator[tuple[str, Raw]]:
    with path.open("rb") as source:
        file = open_parquet(source)
        fields = list(file.schema_arrow)
        for position, field in enumerate(fields):
            progress(position / len(fields))
            if field.name.startswith("__index_level_"):  # pandas' unnamed index is not data.
                continue
            namesakes = [other.name for other in fields[:position]].count(field.name)
            raw = raw_column(file.read([field.name], use_threads=False).column(namesakes))
            kind = (field.metadata or {}).get(_KIND, b"").decode()
            if isinstance(raw, Texts) and kind in get_args(Kind):
                raw = decide("", raw, AS_WRITTEN, kind).column  # type: ignore[arg-type]
            yield field.name, raw


def write_parquet(table: Table, path: Path, progress: Progress) -> None:
    arrays = [arrow_column(column) for column in table.columns]
    fields = [
        pa.field(column.name, array.type, metadata={_KIND: column.kind})
        for column, array in zip(table.columns, arrays, strict=True)
    ]
    write_arrow(pa.table(arrays, schema=pa.schema(fields)), path, progress)


def write_arrow(table: pa.Table, target: Path | IO[bytes], progress: Progress) -> None:
    step = max(_GROUP_CELLS // max(table.num_columns, 1), 50_000)
    # Looking for repeats among measurements costs more time than it saves room.
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(target, table.schema, use_dictionary=repeating) as writer:
        for start in range(0, max(table.num_rows, 1), step):
            progress(start / max(table.num_rows, 1))
            writer.write_table(table.slice(start, step), step)
