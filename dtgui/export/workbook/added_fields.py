"""The columns that Data adds to the table: the prediction, and what the other sheets count."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.encode import input_of
from dtgui.data.column import Column
from dtgui.data.dates import to_serials
from dtgui.data.formulas import matching_rows
from dtgui.export.excel_rule import cell_value
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import Field, Rows, answer_style, answers_of
from dtgui.export.workbook.routing import Routing, label_formula

PREDICTED, LEAF = "predicted", "leaf"
ALLOWED, WEIGHT = "learn from", "weight used"
ACTUAL_CLASS, PREDICTED_CLASS = "actual class no.", "predicted class no."
COUNTED, ACTUAL, RESIDUAL = "counted", "actual value", "residual"
RANGE_NAMES = {
    LEAF: "Leaf",
    WEIGHT: "Weight",
    ACTUAL_CLASS: "ActualClass",
    PREDICTED_CLASS: "PredictedClass",
    COUNTED: "Counted",
    ACTUAL: "Actual",
    RESIDUAL: "Residual",
}
MEANINGS = {
    PREDICTED_CLASS: "The number of the predicted class.",
    PREDICTED: "What the row’s leaf predicts, from the Tree sheet.",
    LEAF: "The tree’s questions. The answer is the number of the row’s leaf.",
    ALLOWED: "0 for a row that was held out or left out. It is predicted, but not counted.",
    WEIGHT: "How much the row weighs on the Working sheet.",
    ACTUAL_CLASS: "The class’s number on the Metrics sheet; 0 if the row does not count.",
    COUNTED: "1 if the other sheets count the row.",
    RESIDUAL: "Actual less predicted.",
    "part": "Part of a large tree. It gives a leaf, or minus the number of the part to carry on.",
    "day": "Excel has no dates before March 1900, so those are text, and formulas read this.",
}


class AddedFields:
    def __init__(self, extract: Extract, routing: Routing) -> None:
        analysis = extract.analysis
        self._extract, self._analysis, self._cell = extract, analysis, extract.cell
        self._routing = routing
        self._counted = np.zeros(analysis.table.row_count, bool)
        self._counted[analysis.learned] = True
        self._places = {PREDICTED: 0, LEAF: 1}  # These two come first, but are made last.
        self._fields: dict[str, Field] = {}
        for column in extract.early_dates:
            self._add_day_numbers(column)
        self._add_counts()
        self._add_routing(routing)
        answers = self._by_node(answers_of(analysis))
        self._add(
            PREDICTED, answers, self._of_leaf("LeafAnswers"), f"bold {answer_style(analysis.model)}"
        )

    @property
    def fields(self) -> list[Field]:
        return [self._fields[title] for title in self._places]

    def _add(
        self,
        title: str,
        values: Callable[[Rows], NDArray],
        formula: str | None,
        style: str = "note",
    ) -> str:
        """Returns the address of the column's first cell."""
        self._places.setdefault(title, len(self._places))
        meaning = next((text for start, text in MEANINGS.items() if title.startswith(start)), "")
        self._fields[title] = Field(title, values, formula, style, meaning)
        return self._at(title)

    def _add_count(self, title: str, values: NDArray, formula: str) -> str:
        """A column that is 0 in the rows that do not count."""
        return self._add(
            title, lambda rows: np.where(self._counted[rows], values[rows], 0), formula
        )

    def _at(self, title: str) -> str:
        return xl_rowcol_to_cell(1, len(self._extract.table.columns) + self._places[title])

    def _by_node(self, values: NDArray) -> Callable[[Rows], NDArray]:
        return lambda rows: values[self._analysis.leaf_of_row[rows]]

    def _of_leaf(self, name: str) -> str:
        return f"INDEX({name},MATCH({self._at(LEAF)},LeafNumbers,0))"

    def _add_day_numbers(self, column: Column) -> None:
        """The calendar repeats every 400 years, so an early date is read 2,000 years on."""
        cell, days = self._extract.typed_cell(column.name), to_serials(column.values)
        month = f"--MID({cell},6,2)"
        later = f"DATE(LEFT({cell},4)+2000,{month},MID({cell},9,2))"
        time = f"IF(LEN({cell})>10,TIMEVALUE(MID({cell},12,15)),0)"
        is_date = f'AND(MID({cell},5,1)="-",MONTH({later})={month})'
        self._add(
            f"day number of {column.name}",
            lambda rows: np.where(np.isnan(days[rows]), "", days[rows].astype(object)),
            f'IF(ISNUMBER({cell}),{cell},IFERROR(IF({is_date},{later}-730485+{time},""),""))',
            "note score",
        )

    def _add_routing(self, routing: Routing) -> None:
        tree, previous = self._analysis.tree, None
        numbers, answers = (
            self._analysis.model.leaf_numbers,
            list(routing.answers(len(tree.leaves))),
        )
        for number in range(len(answers), 0, -1):
            values = self._by_node(answers[number - 1][numbers])
            title = LEAF if number == 1 else f"part {number}"
            previous = self._add(title, values, routing.formula(number, previous))

    def _add_counts(self) -> None:
        analysis, gates, factors = self._analysis, "", []
        if not (allowed := _allowed(analysis))[self._extract.rows].all():
            gates += f"*({self._add(ALLOWED, (1 * allowed).take, None, '')}=1)"
        if analysis.settled.weights:
            factors.append(f"N({self._cell(analysis.settled.weights)})")
            gates += f"*({factors[0]}>0)"
        if analysis.model.classes:
            counted = self._add_classes(gates)
            factors.append(f"INDEX(ClassWeights,{counted})")
        else:
            counted = self._add_quantities(gates)
        if (weights := analysis.problem.target.weights) is not None:
            self._add_count(WEIGHT, weights, f"IF({counted}>0,{'*'.join(factors)},0)")

    def _add_classes(self, gates: str) -> str:
        analysis = self._analysis
        target = self._extract.table[analysis.model.target]
        input, cell = input_of(target), self._extract.typed_cell(target.name)
        if target.kind == "number":
            number = f"IFERROR(MATCH({cell_value(input, cell)},ClassNames,0),0)"
        elif target.kind == "date":
            number = f"SUMPRODUCT(({cell}=ClassNames)*ClassNumbers)"
        else:  # MATCH would ignore case, and take * for a wildcard.
            label = label_formula(input, cell, analysis.model.classes, self._routing)
            number = f"SUMPRODUCT(EXACT({label},ClassNames)*ClassNumbers)"
        actual = self._add_count(ACTUAL_CLASS, analysis.actual + 1, number + gates)
        numbers = self._by_node(analysis.tree.predictions + 1)
        self._add(PREDICTED_CLASS, numbers, self._of_leaf("LeafClasses"))
        return actual

    def _add_quantities(self, gates: str) -> str:
        analysis = self._analysis
        target = self._cell(analysis.model.target)
        counted = self._add_count(COUNTED, 1 * self._counted, f"IF(ISNUMBER({target}),1,0){gates}")
        self._add_count(ACTUAL, analysis.actual, f"IF({counted}=1,{target},0)")
        residual = f"IF({counted}=1,{target}-{self._at(PREDICTED)},0)"
        self._add_count(RESIDUAL, analysis.actual - analysis.predicted, residual)
        return counted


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
