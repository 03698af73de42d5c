"""The Data sheet: the table, its live predictions, and the columns that other sheets count."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.encode import is_whole
from dtgui.analysis.predictions import displaced
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.formulas import computed, matching_rows, reads
from dtgui.data.values.dates import to_serials
from dtgui.export.code.excel import cell_key, column_formula
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.routing import Routing
from dtgui.export.workbook.sheet import SheetWriter
from dtgui.expr.parse import bracket
from dtgui.feedback import Progress, UserError

CELLS_AT_A_TIME, ROWS_AT_A_TIME = 40_000, 500
LONGEST_NOTE = 2_000
LARGEST_NUMBER = 9.99999999999999e307  # Excel's nearest to infinity
PREDICTED, LEAF = "predicted", "leaf"

Cells = Callable[[Extract], Column]  # for some rows at a time, since there may be thousands


@dataclass(frozen=True)
class DataColumn:
    cells: Cells
    formula: str = ""  # as it stands in row 2
    meaning: str = ""
    name: str = ""  # by which other sheets know it
    style: str = "note"


class DataColumns:
    """The columns that follow the table's own, by title."""

    def __init__(self, extract: Extract, routing: Routing) -> None:
        self.extract, self.routing, analysis = extract, routing, extract.analysis
        self.is_wrong = ""  # a formula that is true where the prediction is to be red
        # These two stand first, but are filled in last.
        self.added = dict.fromkeys((PREDICTED, LEAF), DataColumn(by_row(analysis.leaf_of_row)))
        for name in extract.text_dates:
            self.added[f"day number of {name}"] = _day_numbers(name, extract.typed_cell(name))
        for name in routing.keys:
            self.added[f"key of {name}"] = _keys(name, extract.cell(name))
        self._counted = np.zeros(analysis.table.row_count, bool)
        self._counted[analysis.learned] = True
        self.gates = ""  # factors that are 0 for a row that does not count, though it has a target
        if not (allowed := _allowed(extract))[extract.rows].all():
            meaning = "0 for a row that was held out or left out. It is predicted, but not counted."
            cell = self.add("learn from", DataColumn(by_row(allowed), meaning=meaning, style=""))
            self.gates += f"*({cell}=1)"
        settled, set_aside = analysis.fit.settled, analysis.fit.training.set_aside
        # What each row counts for and what one case of it weighs, as formulas; empty for 1.
        self.cases, self.weight = (
            f"N({extract.cell(name)})" if name else "" for name in (settled.counts, settled.weights)
        )
        if set_aside is not None and self._counted[set_aside.rows].any():
            held = by_row(np.bincount(set_aside.rows, set_aside.counts, len(self._counted)))
            meaning = "How many of the row’s cases were held out. Only the others are counted."
            self.cases += "-" + self.add("held out", DataColumn(held, meaning=meaning, style=""))
        self.gates += "".join(f"*({factor}>0)" for factor in (self.cases, self.weight) if factor)

    @property
    def count(self) -> int:
        return len(self.extract.table.columns) + len(self.added)

    def at(self, title: str) -> str:
        """The address of a column's first cell."""
        return xl_rowcol_to_cell(1, len(self.extract.table.columns) + list(self.added).index(title))

    def add(self, title: str, column: DataColumn) -> str:
        self.added[title] = column
        return self.at(title)

    def add_count(self, title: str, name: str, values: NDArray, formula: str, meaning: str) -> str:
        """A column that is 0 in the rows that do not count."""
        cells = by_row(np.where(self._counted, values, 0))
        return self.add(title, DataColumn(cells, formula, meaning, name))

    def add_amount(self, title: str, name: str, values: NDArray, formula: str, meaning: str) -> str:
        """Like `add_count`, from values for the rows that were learned from alone."""
        spread = np.bincount(self.extract.analysis.learned, values, len(self._counted))
        return self.add(title, DataColumn(by_row(spread), formula, meaning, name))

    def of_leaf(self, name: str) -> str:
        """The entry for the row's leaf in a named column of the Tree sheet."""
        return f"INDEX({name},MATCH({self.at(LEAF)},LeafNumbers,0))"

    def add_routing(self, answers: Column, style: str) -> None:
        """`answers` are by node."""
        model, previous = self.extract.analysis.model, None
        parts = list(self.routing.answers(len(model.tree.leaves)))
        for number in range(len(parts), 0, -1):
            cells = by_node(number_column(parts[number - 1][model.leaf_numbers]))
            formula = self.routing.formula(number, previous)
            if number > 1:
                meaning = "Part of a large tree. It gives a leaf, or minus the next part’s number."
                previous = self.add(f"part {number}", DataColumn(cells, formula, meaning))
        meaning = "The tree’s questions. The answer is the number of the row’s leaf."
        self.add(LEAF, DataColumn(cells, formula, meaning, "Leaf"))
        meaning = "What the row’s leaf predicts, from the Tree sheet."
        formula = self.of_leaf("LeafAnswers")
        self.add(PREDICTED, DataColumn(by_node(answers), formula, meaning, style=f"bold {style}"))


def number_column(values: NDArray) -> Column:
    finite = values.astype(float).clip(-LARGEST_NUMBER, LARGEST_NUMBER)
    return Column(ColumnInfo("", "number"), finite)


def by_row(values: NDArray) -> Cells:
    return lambda batch: number_column(values[batch.rows])


def by_node(column: Column) -> Cells:
    return lambda batch: column.take(batch.analysis.leaf_of_row[batch.rows])


def date_style(column: Column) -> str:
    return "" if column.kind != "date" else "date" if is_whole(column) else "moment"


def write_data(
    sheet: SheetWriter, extract: Extract, added: DataColumns, progress: Progress
) -> None:
    names, count = extract.table.names, len(extract.rows)
    titles = displaced(names, list(added.added))
    by_title = {titles.get(name, name): _own(extract, name) for name in names} | added.added
    _write_header(sheet, extract, by_title)
    if added.is_wrong:
        sheet.highlight(xl_range(1, len(names), count, len(names)), added.is_wrong, "bad")
    # A formula can hold a whole tree, so it is written once and shared by the rows below it.
    columns, first, later = list(by_title.values()), list[str](), list[str]()
    for place, column in enumerate(columns):
        tag, cells = f'f t="shared" si="{sum(map(bool, first))}"', xl_range(1, place, count, place)
        first.append(column.formula and f'<{tag} ref="{cells}">{escape(column.formula)}</f>')
        later.append(column.formula and f"<{tag}/>")
    looks = [sheet.format(column.style) for column in columns]
    step = max(ROWS_AT_A_TIME, CELLS_AT_A_TIME // len(columns))
    for start, stop in pairwise([0, *range(1, count, step), count]):
        progress(start / count)
        batch = extract.take(slice(start, stop))
        cells_by_column = [column.cells(batch) for column in columns]
        sheet.page.append_rows(start + 1, cells_by_column, looks, later if start else first)


def _write_header(sheet: SheetWriter, extract: Extract, columns: dict[str, DataColumn]) -> None:
    page, count, own = sheet.page, len(extract.rows), len(extract.table.columns)
    top_rows = extract.take(slice(50))
    for place, (title, column) in enumerate(columns.items()):
        width = max(len(title) + 2, _widest(column.cells(top_rows)), 9)  # with a filter button
        page.set_column(place, place, min(40, 2 + width), sheet.format(column.style))
        style = "head" if place < own else "band body" if place == own else "total note"
        page.write_string(0, place, title, sheet.format(style))
        if note := " ".join([*extract.notes * (place == 0), column.meaning]).strip():
            page.write_comment(0, place, note[:LONGEST_NOTE], {"x_scale": 2.5, "y_scale": 1.3})
        if column.name:
            sheet.name(column.name, 1, extract.last_row, place)
    page.set_row(0, 22)
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    page.print_area(0, 0, count, own + 1)
    page.autofilter(0, 0, count, len(columns) - 1)
    page.ignore_errors({"number_stored_as_text": xl_range(0, 0, count, len(columns) - 1)})


def _widest(column: Column) -> int:
    if column.kind == "number":
        return max(len(f"{value:,.4f}") for value in column.values.tolist())
    if column.kind == "date":
        return 19 if date_style(column) == "moment" else 11
    return max(len(column.text(row)) for row in range(len(column)))


def _own(extract: Extract, name: str) -> DataColumn:
    """One of the table's columns. Its formula is live if the workbook has all that it reads."""

    def cells(batch: Extract) -> Column:
        part = batch.table[name]
        return replace(part, values=number_column(part.values).values) if part.is_numeric else part

    column = extract.table[name]
    plain = DataColumn(cells, style=date_style(column) if column.is_numeric else "text")
    if not column.formula or not reads(column.formula) <= set(extract.table.names):
        return plain
    try:
        if name in extract.text_dates:
            raise UserError("Excel cannot hold all the dates that its formula gives.")
        formula = column_formula(extract.table, name, extract.cell)
    except UserError as error:
        return replace(plain, meaning=f"{error} These are its values.")
    return DataColumn(cells, formula, f"The formula {column.formula}", style=date_style(column))


def _keys(name: str, cell: str) -> DataColumn:
    def cells(batch: Extract) -> Column:
        text = f'LOWER(SUBSTITUTE(SUBSTITUTE({bracket(name)}," ",""),"_",""))'
        return computed(batch.table, "", text)

    meaning = "The category in small letters, with no spaces or underscores. The tree asks this."
    return DataColumn(cells, cell_key(cell), meaning)


def _day_numbers(name: str, cell: str) -> DataColumn:
    """The calendar repeats every 400 years, so an early date is read 2,000 years on."""
    month = f"--MID({cell},6,2)"
    later = f"DATE(LEFT({cell},4)+2000,{month},MID({cell},9,2))"
    time = f"IF(LEN({cell})>10,TIMEVALUE(MID({cell},12,15)),0)"
    is_date = f'AND(MID({cell},5,1)="-",MONTH({later})={month})'
    return DataColumn(
        lambda batch: number_column(to_serials(batch.table[name].values)),
        f'IF(ISNUMBER({cell}),{cell},IFERROR(IF({is_date},{later}-730485+{time},""),""))',
        "Dates that Excel lacks, such as those before March 1900, are text. Formulas read this.",
        style="note score",
    )


def _allowed(extract: Extract) -> NDArray[np.bool_]:
    """By row of the analysis: whether it counts when it has a target and a weight."""
    analysis, tested = extract.analysis, extract.analysis.fit.training.tested
    # An infinite number is no target, but the sheet has a finite one in its place.
    infinite = np.isinf(analysis.table[analysis.model.target].values)
    allowed = analysis.task.known(analysis.actual) | ~infinite
    if analysis.recipe.only:
        allowed &= matching_rows(analysis.table, analysis.recipe.only)
    if tested is not None:
        allowed[np.setdiff1d(tested, analysis.learned)] = False
    return allowed
