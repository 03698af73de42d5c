"""Tables to and from pandas."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtgui.data.arrow import arrow_column, categories, raw_column
from dtgui.data.cells import AS_WRITTEN
from dtgui.data.column import Column, spell
from dtgui.data.columns import Raw, distinct_names, typed_columns
from dtgui.data.limits import check_size
from dtgui.data.options import Like
from dtgui.data.table import Table
from dtgui.data.texts import Texts


class _Shared:
    """Lends numpy a Series' memory, and keeps the Series alive for as long as the array is.

    While pandas knows of that second user, it copies the values before any edit to the frame.
    """

    def __init__(self, series: pd.Series) -> None:
        self._series = series
        self.__array_interface__ = series.to_numpy().__array_interface__


def from_frame(frame: pd.DataFrame, name: str = "data", like: Like | None = None) -> Table:
    """The index is not a column. Columns of text are typed as a file's would be."""
    check_size(*frame.shape)
    written = [" ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in frame]
    names, _ = distinct_names(written)
    raws = [_raw(series) for _, series in frame.items()]
    columns, _ = typed_columns(names, raws, AS_WRITTEN, like or {})
    return Table(tuple(columns), name)


def _raw(series: pd.Series) -> Raw:
    if series.dtype == np.float64:
        return Column("", "number", np.ascontiguousarray(_Shared(series)))
    if isinstance(series.dtype, pd.CategoricalDtype):
        return categories(_raw(series.cat.categories.to_series()), series.cat.codes.to_numpy())
    if pd.api.types.infer_dtype(series).startswith(("mixed", "period", "interval")):
        return _mixed(series)
    try:
        return raw_column(pa.array(series, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        return _mixed(series)


def _mixed(series: pd.Series) -> Texts:
    return Texts.of([_text(cell) for cell in series.astype(object).where(series.notna(), "")])


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return spell("number", cell)
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def to_frame(table: Table) -> pd.DataFrame:
    """Categories become categoricals. A number column with strays becomes text, to keep them."""
    return pd.DataFrame({column.name: arrow_column(column).to_pandas() for column in table.columns})
