"""What the workbook needs of a worksheet that XlsxWriter does not offer.

A column's formula can hold a whole tree, so repeating it on every row would take gigabytes: the
file format's shared formulas hold it once. Numbers keep all 17 digits, where XlsxWriter writes 16.
"""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

Cells = tuple[list[str | float], Format]  # part of a column; "" is an empty cell


class ExactWorksheet(Worksheet):
    """For a workbook in constant-memory mode, where each row goes to disk as it is written."""

    def __init__(self) -> None:
        super().__init__()
        self._shared: dict[int, tuple[str, str]] = {}  # the first cell's formula, and the others'

    def share_formula(self, column: int, last_row: int, formula: str) -> None:
        """Make a column's cells the results of this formula, which is written for row 2."""
        tag, letter = f'f t="shared" si="{len(self._shared)}"', xl_col_to_name(column)
        first = f'<{tag} ref="{letter}2:{letter}{last_row + 1}">{escape(formula)}</f>'
        self._shared[column] = first, f"<{tag}/>"

    def append_rows(self, first_row: int, columns: Sequence[Cells]) -> None:
        """Several times quicker than writing cell by cell."""
        self._write_single_row(first_row)  # The header may still be waiting.
        rows = list(map(str, range(first_row + 1, first_row + 1 + len(columns[0][0]))))
        self._check_dimensions(int(rows[-1]) - 1, len(columns) - 1)
        cells = [self._column(place, rows, *column) for place, column in enumerate(columns)]
        for row, *line in zip(rows, *cells, strict=True):
            self.fh.write(f'<row r="{row}">{"".join(line)}</row>')

    def _column(self, place: int, rows: list[str], values: list, look: Format) -> list[str]:
        first, formula = self._shared.get(place, ("", ""))
        start, style = f'<c r="{xl_col_to_name(place)}', f'" s="{look._get_xf_index()}"'
        texts = {text: self._text(text, formula) for text in set(values) if isinstance(text, str)}
        cells = [
            f"{start}{row}{style}{texts.get(value) or f'>{formula}<v>{_digits(value)}</v>'}</c>"
            for row, value in zip(rows, values, strict=True)
        ]
        if formula and rows[0] == "2":
            cells[0] = cells[0].replace(formula, first, 1)
        return cells

    def _text(self, text: str, formula: str) -> str:
        text = escape(self._escape_control_characters(text))
        if formula:
            return f' t="str">{formula}<v>{text}</v>'
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>' if text else ">"

    def _xml_number_element(self, number: float, attributes: Any = ()) -> None:
        self._xml_start_tag("c", attributes)
        self.fh.write(f"<v>{_digits(number)}</v></c>")


def _digits(number: float) -> str:
    return str(number).removesuffix(".0")
