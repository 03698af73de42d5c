"""The Data sheet: the table, its live predictions, and the few columns that other sheets count."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.encode import input_of, is_whole
from dtgui.analysis.predict import displaced, leaf_numbers
from dtgui.data.column import Column
from dtgui.data.dates import to_serials
from dtgui.data.formulas import matching_rows
from dtgui.export.excel_rule import cell_value, column_formula
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.routing import Routing
from dtgui.export.workbook.sheet import SHARED, Sheet, style_for
from dtgui.feedback import Progress, UserError

LARGEST_NUMBER = 9.99999999999999e307  # Excel's nearest to infinity
LONGEST_TEXT = 32_767
CELLS_AT_A_TIME = 20_000

Rows = NDArray[np.integer]


@dataclass(frozen=True)
class Field:
    """A column of the sheet. Its formula is written for row 2, and `name` names its range."""

    title: str
    values: Callable[[Rows], NDArray]
    formula: str | None = None
    style: str = ""
    name: str = ""
    meaning: str = ""


def cell_in(analysis: Analysis) -> Callable[[str], str]:
    """A column's name to its address in the first row of data."""
    return lambda name: xl_rowcol_to_cell(1, analysis.table.positions[name])


def numbers_for_excel(values: NDArray, kind: str) -> NDArray[np.float64]:
    return to_serials(values) if kind == "date" else values.clip(-LARGEST_NUMBER, LARGEST_NUMBER)


def answers_of(analysis: Analysis) -> NDArray:
    """Each node's prediction as a cell. A class that is a number stays one, like the target's cells."""
    model = analysis.model
    if not model.classes:
        return model.tree.predictions
    is_number = analysis.table[model.target].kind == "number"
    return (class_cells(analysis) if is_number else np.array(model.classes, object))[
        model.tree.predictions
    ]


def class_cells(analysis: Analysis) -> NDArray:
    """The classes as the target's column holds them."""
    classes, kind = analysis.model.classes, analysis.table[analysis.model.target].kind
    if kind == "date":
        seconds = np.array(classes, "datetime64[us]").astype(np.int64) / 1e6
        return numbers_for_excel(seconds, kind)
    return (
        numbers_for_excel(np.array(classes, float), kind)
        if kind == "number"
        else np.array(classes, object)
    )


def number_style(column: Column) -> str:
    return "" if column.kind != "date" else "date" if is_whole(column) else "moment"


def fields_of(analysis: Analysis, routing: Routing) -> list[Field]:
    table = analysis.table
    added = list(_Added(analysis, routing).fields())
    renamed = displaced(table.names, [field.title for field in added])
    own = [
        _own(analysis, column, renamed.get(column.name, column.name)) for column in table.columns
    ]
    return [*own, *added]


def _own(analysis: Analysis, column: Column, title: str) -> Field:
    if len(column.labels) and column.labels.str.len().max() > LONGEST_TEXT // 2:
        longest = max(len(label.encode("utf-16-le", "replace")) // 2 for label in column.labels)
        if longest > LONGEST_TEXT:
            raise UserError(
                f"“{title}” has a text longer than Excel’s {LONGEST_TEXT:,} characters."
            )
    labels = np.append(column.labels.to_numpy(object), "")

    def values(rows: Rows) -> NDArray:
        if not column.is_numeric:
            return labels[column.values[rows]]
        numbers = numbers_for_excel(column.values[rows], column.kind)
        words = "" if column.strays is None else labels[column.strays[rows]]
        return np.where(np.isnan(numbers), words, numbers.astype(object))

    style = number_style(column)
    if not column.formula:
        return Field(title, values, style=style if column.is_numeric else "text")
    try:
        formula = column_formula(analysis.table, column.name, cell_in(analysis))
    except UserError as error:
        return Field(title, values, style=style, meaning=f"{error} These are its values.")
    return Field(title, values, formula, style, meaning=f"The formula {column.formula}")


class _Added:
    """The columns to the right of the table. Each can refer to those before it."""

    def __init__(self, analysis: Analysis, routing: Routing) -> None:
        self._analysis, self._routing, self._cell = analysis, routing, cell_in(analysis)
        self._counted = np.zeros(analysis.table.row_count, bool)
        self._counted[analysis.learned] = True
        self._titles = ["predicted", "leaf"]

    def fields(self) -> Iterator[Field]:
        analysis, routing = self._analysis, self._routing
        counts = []
        for field in self._counts():
            counts.append(field)
            self._titles.append(field.title)
        numbers = range(len(routing.parts), 1, -1)
        self._titles += [f"part {number}" for number in numbers]
        by_leaf = list(routing.answers(len(analysis.tree.leaves)))
        leaves = leaf_numbers(analysis.tree)[analysis.leaf_of_row]

        def part(number: int, title: str, name: str, meaning: str) -> Field:
            previous = self._at(f"part {number + 1}") if number < len(routing.parts) else None
            values = by_leaf[number - 1]
            return Field(
                title,
                lambda rows: values[leaves[rows]],
                routing.formula(number, previous),
                "note",
                name,
                meaning,
            )

        style = (
            "bold left"
            if analysis.model.classes
            else f"bold {style_for(np.abs(analysis.tree.predictions).max())}"
        )
        yield Field(
            "predicted",
            self._by_node(answers_of(analysis)),
            self._of_leaf("LeafAnswers"),
            style,
            meaning="What the row’s leaf predicts, from the Tree sheet.",
        )
        yield part(
            1, "leaf", "Leaf", "The tree’s questions. The answer is the number of the row’s leaf."
        )
        yield from counts
        for number in numbers:
            yield part(
                number,
                f"part {number}",
                "",
                "The tree is too large for one formula. Each part gives a leaf, or minus the number of the part that carries on.",
            )

    def _at(self, title: str) -> str:
        return xl_rowcol_to_cell(1, len(self._analysis.table.columns) + self._titles.index(title))

    def _by_node(self, values: NDArray) -> Callable[[Rows], NDArray]:
        return lambda rows: values[self._analysis.leaf_of_row[rows]]

    def _of_leaf(self, name: str) -> str:
        return f"INDEX({name},MATCH({self._at('leaf')},LeafNumbers,0))"

    def _counting(
        self, title: str, values: NDArray, formula: str, name: str, meaning: str
    ) -> Field:
        """A column that is 0 in the rows that do not count."""
        return Field(
            title,
            lambda rows: np.where(self._counted[rows], values[rows], 0),
            formula,
            "note",
            name,
            meaning,
        )

    def _counts(self) -> Iterator[Field]:
        analysis, recipe = self._analysis, self._analysis.settled
        target, gates = self._cell(analysis.model.target), ""
        if not (allowed := _allowed(analysis)).all():
            yield Field(
                "learn from",
                (1 * allowed).take,
                meaning="0 for a row that was held out for testing or left out. It is predicted, but not counted.",
            )
            gates += f"*({self._at('learn from')}=1)"
        row_weight = f"N({self._cell(recipe.weights)})" if recipe.weights else ""
        gates += f"*({row_weight}>0)" if row_weight else ""
        if analysis.model.classes:
            value = cell_value(input_of(analysis.table[analysis.model.target]), target)
            found = f"IFERROR(SUMPRODUCT(EXACT({value},ClassNames)*ClassNumbers),0){gates}"
            yield self._counting(
                "actual class no.",
                analysis.actual + 1,
                found,
                "ActualClass",
                "The class’s number on the Metrics sheet; 0 if the row does not count.",
            )
            yield Field(
                "predicted class no.",
                self._by_node(analysis.tree.predictions + 1),
                self._of_leaf("LeafClasses"),
                "note",
                "PredictedClass",
            )
            actual = self._at("actual class no.")
            weight = (
                f"IF({actual}>0,INDEX(ClassWeights,{actual}){row_weight and '*' + row_weight},0)"
            )
        else:
            yield self._counting(
                "counted",
                1 * self._counted,
                f"IF(ISNUMBER({target}),1,0){gates}",
                "Counted",
                "1 if the row counts in the other sheets.",
            )
            counted = self._at("counted")
            yield self._counting(
                "actual value", analysis.actual, f"IF({counted}=1,{target},0)", "Actual", ""
            )
            error = f"IF({counted}=1,{target}-{self._at('predicted')},0)"
            yield self._counting(
                "residual",
                analysis.actual - analysis.predicted,
                error,
                "Residual",
                "Actual less predicted.",
            )
            weight = f"{counted}*{row_weight}"
        if (weights := analysis.problem.target.weights) is not None:
            yield self._counting(
                "weight used",
                weights,
                weight,
                "Weight",
                "How much the row weighs on the Working sheet.",
            )


def _allowed(analysis: Analysis) -> NDArray[np.bool_]:
    """The rows that count whenever they have a target and a weight."""
    table, tested = analysis.table, analysis.growth.outcome.tested
    allowed = np.ones(table.row_count, bool)
    if analysis.settled.only:
        allowed &= matching_rows(table, analysis.settled.only)
    if analysis.tree.is_regression:
        allowed &= ~np.isinf(table[analysis.model.target].values)
    if tested is not None:
        allowed[tested] = False
    return allowed


def write_data(sheet: Sheet, extract: Extract, fields: list[Field], progress: Progress) -> None:
    _write_header(sheet, extract, fields)
    page, step = sheet.page, max(1, CELLS_AT_A_TIME // len(fields))
    looks = [sheet.format(field.style) for field in fields]
    for start in range(0, len(extract.rows), step):
        progress(start / len(extract.rows))
        columns = [field.values(extract.rows[start : start + step]).tolist() for field in fields]
        for row, cells in enumerate(zip(*columns, strict=True), start + 1):
            for column, cell in enumerate(cells):
                if fields[column].formula:
                    page.write_formula(row, column, SHARED, looks[column], cell)
                elif not isinstance(cell, str):
                    page.write_number(row, column, cell, looks[column])
                elif cell:
                    page.write_string(row, column, cell, looks[column])


def _write_header(sheet: Sheet, extract: Extract, fields: list[Field]) -> None:
    page, count, own = sheet.page, len(extract.rows), len(extract.analysis.table.columns)
    for column, field in enumerate(fields):
        shown = field.values(extract.rows[:50]).tolist()
        longest = max(len(cell) if isinstance(cell, str) else len(f"{cell:.10g}") for cell in shown)
        width = max(len(field.title) + 2, 19 if "moment" in field.style else longest, 10) + 2
        page.set_column(column, column, min(width, 40), sheet.format(field.style))
        style = "band" if column == own else "head" if column < own else "total note"
        page.write_string(0, column, field.title, sheet.format(style + " body left"))
        if note := " ".join([*extract.notes * (column == 0), field.meaning]).strip():
            page.write_comment(0, column, note[:2000], {"x_scale": 2.5, "y_scale": 1.3})
        if field.formula:
            page.share_formula(column, count, field.formula)
        if field.name:
            sheet.name(field.name, 1, extract.last_row, column)
    if extract.analysis.model.classes:
        actual = next(at for at, field in enumerate(fields) if field.name == "ActualClass")
        right, given = xl_rowcol_to_cell(1, actual), xl_rowcol_to_cell(1, actual + 1)
        sheet.highlight(
            xl_range(1, own, extract.last_row, own), f"=AND({right}>0,{right}<>{given})", "bad"
        )
    page.set_row(0, 22)
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    page.print_area(0, 0, count, own + 1)
    page.autofilter(0, 0, count, len(fields) - 1)
    page.ignore_errors({"number_stored_as_text": xl_range(0, 0, count, len(fields) - 1)})
