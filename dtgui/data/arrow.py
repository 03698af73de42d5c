"""Columns to and from Arrow arrays, the common ground of Parquet and pandas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import types

from dtgui.data.assemble import Raw
from dtgui.data.cells import distinct_texts, spelled
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.dates import seconds_of, timestamps
from dtgui.data.numbers import EXACT_WHOLE_LIMIT
from dtgui.data.texts import STRING, Texts, null_if_empty, strings


def raw_column(cells: pa.Array | pa.ChunkedArray) -> Raw:
    if types.is_large_string(cells.type):
        return Texts.of(cells)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if types.is_dictionary(cells.type):
        return categories(raw_column(cells.dictionary), _positions(cells.indices))
    if types.is_boolean(cells.type):
        return categories(Texts.of(["False", "True"]), _positions(cells))
    if types.is_timestamp(cells.type) or types.is_date(cells.type):
        return Column(ColumnInfo("", "date"), seconds_of(cells))
    if types.is_duration(cells.type):
        counts = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return Column(ColumnInfo("", "number"), counts.to_numpy(zero_copy_only=False) / 1e6)
    if types.is_floating(cells.type) or (types.is_integer(cells.type) and _fit_floats(cells)):
        return Column(
            ColumnInfo("", "number"), cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
        )
    return Texts.of(_as_text(cells))


def _positions(cells: pa.Array) -> NDArray[np.int32]:
    return cells.cast(pa.int32()).fill_null(-1).to_numpy()


def _fit_floats(wholes: pa.Array) -> bool:
    ends = pc.min_max(wholes).as_py().values()
    return all(abs(end or 0) <= EXACT_WHOLE_LIMIT for end in ends)


def _as_text(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(STRING)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Lists, records and raw bytes.
        return strings([None if cell is None else str(cell) for cell in cells.to_pylist()])


def categories(levels: Raw, positions: NDArray[np.integer]) -> Column:
    """From each row's position among `levels`, with -1 for a blank."""
    names = distinct_texts(levels) if isinstance(levels, Column) else levels
    return Column(
        ColumnInfo("", "category"), np.append(names.codes, np.int32(-1))[positions], names.labels
    )


def arrow_column(column: Column) -> pa.Array:
    """A column with strays goes as text, so that they are kept."""
    if column.kind == "category":
        codes = pa.array(column.values, mask=column.values < 0)
        return pa.DictionaryArray.from_arrays(codes, strings(column.labels))
    if column.kind == "text" or column.strays is not None:
        return null_if_empty(spelled(column))
    if column.kind == "date":
        return timestamps(column.values)
    return pa.array(column.values, from_pandas=True)
