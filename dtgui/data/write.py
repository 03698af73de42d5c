"""Save a table as CSV, TSV, XLSX or Parquet, whole or not at all."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtgui.atomic import replacing
from dtgui.data.cells import AS_WRITTEN, distinct_texts, spelled
from dtgui.data.column import Column
from dtgui.data.dates import to_serials
from dtgui.data.delimited import FORMULA_LIKE
from dtgui.data.kinds import decide
from dtgui.data.table import Table
from dtgui.data.texts import STRING, strings
from dtgui.data.workbook import LABELS_PROPERTY
from dtgui.feedback import Progress, UserError, no_progress

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
_SHEET_ROWS, _CELL_CHARACTERS, _PROPERTY_CHARACTERS = 1_048_576, 32_767, 255
_FIRST_SERIAL = 61  # Excel's calendar is wrong before March 1900.
_BATCH_CELLS = 500_000


def write_table(table: Table, path: Path | str, progress: Progress = no_progress) -> None:
    from dtgui.data.parquet import write_parquet

    path = Path(path)
    writer = {
        ".csv": partial(_write_delimited, delimiter=","),
        ".tsv": partial(_write_delimited, delimiter="\t"),
        ".xlsx": _write_sheet,
        ".parquet": write_parquet,
    }.get(path.suffix.lower())
    if writer is None:
        raise UserError(
            f"Cannot write {path.name}: a table is saved as .csv, .tsv, .xlsx or .parquet."
        )
    with replacing(path) as temporary:
        writer(table, temporary, progress)  # type: ignore[operator]


def _write_delimited(table: Table, path: Path, progress: Progress, delimiter: str) -> None:
    separator, ending = pa.scalar(delimiter, STRING), pa.scalar("\r\n", STRING)
    with path.open("wb") as file:
        # Without the mark, Excel reads UTF-8 as the system's own code page.
        words = [strings(table.names), *(strings(column.labels) for column in table.columns)]
        if any(pc.all(pc.string_is_ascii(texts)).as_py() is False for texts in words):
            file.write("\ufeff".encode())
        file.write((delimiter.join(_escaped(strings(table.names)).to_pylist()) + "\r\n").encode())
        for batch in table.batches(_BATCH_CELLS, progress):
            lines = pc.binary_join_element_wise(*map(_fields, batch.columns), separator)
            lines = pa.LargeListArray.from_arrays([0, len(lines)], lines)
            file.write(pc.binary_join(lines, ending)[0].as_buffer())
            file.write(b"\r\n")


def _fields(column: Column) -> pa.Array:
    cells = spelled(column)
    if not column.is_numeric:
        return _escaped(cells)
    return (
        cells if column.strays is None else pc.if_else(column.strays >= 0, _escaped(cells), cells)
    )


def _escaped(texts: pa.Array) -> pa.Array:
    """Quoted if it holds anything that a reader might take for a separator."""
    texts = pc.replace_substring_regex(texts, f"^{FORMULA_LIKE}", r"'\0")
    needed = pc.match_substring_regex(texts, '[,;\t|"\r\n]')
    if not pc.any(needed).as_py():
        return texts
    quote, nothing = pa.scalar('"', STRING), pa.scalar("", STRING)
    doubled = pc.replace_substring(texts, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise(quote, doubled, quote, nothing), texts)


class _Exact(float):
    """XlsxWriter writes 16 digits, and a float64 can need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def _write_sheet(table: Table, path: Path, progress: Progress) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if table.row_count >= _SHEET_ROWS:
        raise UserError(
            f"A sheet holds only {_SHEET_ROWS - 1:,} rows, so save this table as CSV or Parquet."
        )
    for column in table.columns:
        if (column.labels.str.len() > _CELL_CHARACTERS).any():
            raise UserError(
                f"“{column.name}” has a cell of over {_CELL_CHARACTERS:,} characters, "
                "which a sheet cannot hold, so save this table as CSV or Parquet."
            )
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            sheet = book.add_worksheet("Data")
            sheet.freeze_panes(1, 0)
            bold = book.add_format({"bold": True})
            formats = [book.add_format({"num_format": _format(column)}) for column in table.columns]
            for position, column in enumerate(table.columns):
                sheet.set_column(
                    position,
                    position,
                    19 if column.kind == "date" else min(max(len(column.name) + 2, 10), 40),
                )
                sheet.write_string(0, position, column.name, bold)
                if _passes_for_numbers(column) and len(column.name) <= _PROPERTY_CHARACTERS:
                    book.set_custom_property(f"{LABELS_PROPERTY} {position}", column.name)
            rows = (
                cells
                for batch in table.batches(20_000, progress)
                for cells in zip(*map(_sheet_cells, batch.columns), strict=True)
            )
            for row, cells in enumerate(rows, 1):
                for position, cell in enumerate(cells):
                    if not isinstance(cell, str):
                        sheet.write_number(row, position, _Exact(cell), formats[position])
                    elif re.fullmatch("<r>.*</r>", cell, re.S):  # XlsxWriter takes this for markup.
                        sheet.write_rich_string(row, position, cell[:1], cell[1:2], cell[2:])
                    elif cell:
                        sheet.write_string(row, position, cell)
    except FileCreateError as error:
        raise error.args[0] from error


def _passes_for_numbers(column: Column) -> bool:
    return (
        not column.is_numeric and decide("", distinct_texts(column), AS_WRITTEN).column.is_numeric
    )


def _format(column: Column) -> str:
    if column.kind != "date":
        return "General"
    return "yyyy-mm-dd hh:mm:ss" if (column.values % 86_400 > 0).any() else "yyyy-mm-dd"


def _sheet_cells(column: Column) -> list[float | str]:
    """Numbers where a sheet holds the value exactly, and text elsewhere."""
    cells = spelled(column).to_numpy(zero_copy_only=False)
    if column.is_numeric:
        values, exact = column.values, np.isfinite(column.values)
        if column.kind == "date":
            values = to_serials(values)
            exact &= (values >= _FIRST_SERIAL) & (np.round(column.values, 3) == column.values)
        cells[exact] = values[exact]
    return cells.tolist()
