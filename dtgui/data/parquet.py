"""Parquet files, read and written a column at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dtgui.data.arrow import arrow_column, raw_column
from dtgui.data.assemble import Raw
from dtgui.data.cells import AS_WRITTEN
from dtgui.data.column import Kind
from dtgui.data.kinds import decide
from dtgui.data.limits import MAX_UNPACKED_BYTES, check_size, check_unpacked
from dtgui.data.table import Table
from dtgui.data.texts import Texts
from dtgui.feedback import Progress, UserError

_KIND = b"dtgui.kind"
_GROUP_CELLS = 4_000_000


def check_footer(facts: pq.FileMetaData, columns: int) -> None:
    """Refuse a file that is past the limits, before any of it is unpacked."""
    check_size(facts.num_rows, columns)
    groups = [facts.row_group(group) for group in range(facts.num_row_groups)]
    check_size(sum(group.num_rows for group in groups), columns)
    check_unpacked(sum(group.total_byte_size for group in groups), MAX_UNPACKED_BYTES)


def parquet_columns(path: Path, progress: Progress) -> Iterator[tuple[str, Raw]]:
    with path.open("rb") as source:
        file = pq.ParquetFile(source, page_checksum_verification=True)
        check_footer(file.metadata, file.metadata.num_columns)
        fields = list(file.schema_arrow)
        for position, field in enumerate(fields):
            progress(position / len(fields))
            if field.name.startswith("__index_level_"):  # pandas' unnamed index is not data.
                continue
            namesakes = [other.name for other in fields[:position]].count(field.name)
            raw = raw_column(file.read([field.name], use_threads=False).column(namesakes))
            if len(raw) != file.metadata.num_rows:
                raise UserError("The file is damaged.")
            kind = (field.metadata or {}).get(_KIND, b"").decode()
            if isinstance(raw, Texts) and kind in get_args(Kind):
                raw = decide("", raw, AS_WRITTEN, kind).column
            yield field.name, raw


def write_parquet(table: Table, path: Path, progress: Progress) -> None:
    def arrays(batch: Table) -> pa.Table:
        cells = [arrow_column(column) for column in batch.columns]
        fields = [
            pa.field(column.name, array.type, metadata={_KIND: column.kind})
            for column, array in zip(batch.columns, cells, strict=True)
        ]
        return pa.table(cells, schema=pa.schema(fields))

    write_groups(table, arrays, path, progress)


def write_groups(
    table: Table, arrays: Callable[[Table], pa.Table], target: Path | IO[bytes], progress: Progress
) -> None:
    """Write the table a group of rows at a time, each in the form that `arrays` gives it."""
    schema = arrays(table.take(np.arange(0))).schema
    # Looking for repeats among measurements costs more time than it saves room.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(
        target, schema, use_dictionary=repeating, write_page_checksum=True
    ) as writer:
        for batch in table.batches(_GROUP_CELLS, progress):
            writer.write_table(arrays(batch))
