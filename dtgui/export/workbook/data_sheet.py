"""The Data sheet: the table with its live predictions, written a few rows at a time."""

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.predict import displaced
from dtgui.export.workbook.added_fields import ACTUAL_CLASS, RANGE_NAMES, AddedFields
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import Field, own_field
from dtgui.export.workbook.routing import Routing
from dtgui.export.workbook.sheet import Sheet
from dtgui.feedback import Progress

CELLS_AT_A_TIME, ROWS_AT_A_TIME = 20_000, 50
LONGEST_NOTE = 2_000


def fields_of(extract: Extract, routing: Routing) -> list[Field]:
    table, added = extract.table, AddedFields(extract, routing).fields
    titles = {name: name for name in table.names} | displaced(
        table.names, [field.title for field in added]
    )
    return [*(own_field(extract, table[name], title) for name, title in titles.items()), *added]


def write_data(sheet: Sheet, extract: Extract, fields: list[Field], progress: Progress) -> None:
    _write_header(sheet, extract, fields)
    step = max(ROWS_AT_A_TIME, CELLS_AT_A_TIME // len(fields))
    looks = [sheet.format(field.style) for field in fields]
    for start in range(0, len(extract.rows), step):
        progress(start / len(extract.rows))
        rows = extract.rows[start : start + step]
        cells = [field.values(rows).tolist() for field in fields]
        sheet.page.append_rows(start + 1, list(zip(cells, looks, strict=True)))


def _write_header(sheet: Sheet, extract: Extract, fields: list[Field]) -> None:
    page, count, own = sheet.page, len(extract.rows), len(extract.table.columns)
    for column, field in enumerate(fields):
        page.set_column(column, column, _width(field, extract), sheet.format(field.style))
        style = "head" if column < own else "band body" if column == own else "total note"
        page.write_string(0, column, field.title, sheet.format(style))
        if note := " ".join([*extract.notes * (column == 0), field.meaning]).strip():
            page.write_comment(0, column, note[:LONGEST_NOTE], {"x_scale": 2.5, "y_scale": 1.3})
        if field.formula:
            page.share_formula(column, count, field.formula)
        if column >= own and field.title in RANGE_NAMES:
            sheet.name(RANGE_NAMES[field.title], 1, extract.last_row, column)
        if column >= own and field.title == ACTUAL_CLASS:
            actual, predicted = xl_rowcol_to_cell(1, column), xl_rowcol_to_cell(1, column + 1)
            is_wrong = f"=AND({actual}>0,{actual}<>{predicted})"
            sheet.highlight(xl_range(1, own, count, own), is_wrong, "bad")
    page.set_row(0, 22)
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    page.print_area(0, 0, count, own + 1)
    page.autofilter(0, 0, count, len(fields) - 1)
    page.ignore_errors({"number_stored_as_text": xl_range(0, 0, count, len(fields) - 1)})


def _width(field: Field, extract: Extract) -> int:
    """Room for the first rows, and for the title beside its filter button."""
    cells = field.values(extract.rows[:50]).tolist()
    longest = max(len(cell) if isinstance(cell, str) else len(f"{cell:,.4f}") for cell in cells)
    return min(40, 2 + max(len(field.title) + 2, longest, 19 if field.style == "moment" else 9))
