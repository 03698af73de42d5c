"""The formulas that differ between kinds of target. Nothing else in the workbook asks which."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.encode import input_of
from dtgui.analysis.explain import worked
from dtgui.analysis.explain.worked import Quantity
from dtgui.analysis.task.classification import ClassFigures, tally
from dtgui.analysis.task.regression import QuantityFigures
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.values.dates import to_serials
from dtgui.data.writing.sheet import held_as_number
from dtgui.export.code.excel import cell_value
from dtgui.export.workbook.data_sheet import (
    PREDICTED,
    DataColumn,
    DataColumns,
    by_node,
    date_style,
    number_column,
)
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.metrics_sheet import write_class_scores, write_errors, write_matrix
from dtgui.export.workbook.routing import label_formula
from dtgui.export.workbook.sheet import Cell, Live, SheetWriter, style_for, width_for
from dtgui.feedback import Progress, UserError

MOST_CLASS_COLUMNS = 20

# From a node, the criteria of COUNTIFS that pick its rows, and the address of its first cell.
NodeCells = Callable[[int, str, str], list[Cell]]


class TargetFormulas(ABC):
    answers: Column  # by node
    answer_style: str
    answer_width: int
    node_titles: list[str]  # on the Tree sheet
    last_node_column = ""  # the name by which Data reads it, if it does

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.is_weighted = analysis, analysis.problem.target.weights is not None

    @abstractmethod
    def add_columns(self, data: DataColumns) -> None:
        """Add to the Data sheet what the other sheets count."""

    @abstractmethod
    def node_cells(self, extract: Extract) -> NodeCells:
        """The live figures under `node_titles`."""

    @abstractmethod
    def tally(self, quantity: Quantity, mask: str, addresses: Mapping[str, str]) -> str:
        """The formula of a cell in a candidate's table, over the rows of `mask`."""

    @abstractmethod
    def step_style(self, quantity: Quantity | None, value: float) -> str:
        """The style of a number on the Working sheet."""

    @abstractmethod
    def write_scores(self, sheet: SheetWriter, scores: Any, progress: Progress) -> None:
        """The live part of the Metrics sheet."""


class ClassFormulas(TargetFormulas):
    last_node_column = "LeafClasses"

    def __init__(self, analysis: Analysis, figures: ClassFigures) -> None:
        super().__init__(analysis)
        self._figures, self._classes = figures, figures.task.classes
        self._column = analysis.table[analysis.model.target]
        self._shown = self._classes if len(self._classes) <= MOST_CLASS_COLUMNS else ()
        self.node_titles = ["Rows", *self._shown, "Right", "Class no."]
        self.answer_style, self.answer_width = "left", width_for(self._classes)
        self.answers = figures.task.column(PREDICTED, figures.predictions)
        if self._column.kind == "number":
            self.answers = number_column(np.array(self._classes, float)[figures.predictions])

    def add_columns(self, data: DataColumns) -> None:
        name, kind = self._column.name, self._column.kind
        input, cell = input_of(data.extract.table[name]), data.extract.typed_cell(name)
        if kind == "number":
            number = f"IFERROR(MATCH({cell_value(input, cell)},ClassNames,0),0)"
        elif kind == "date":
            number = f"SUMPRODUCT(({cell}=ClassNames)*ClassNumbers)"
        else:  # MATCH would ignore case, and take * for a wildcard.
            label = label_formula(input, cell, self._classes, data.routing)
            number = f"SUMPRODUCT(EXACT({label},ClassNames)*ClassNumbers)"
        meaning = "The class’s number on the Metrics sheet; 0 if the row does not count."
        numbers, formula = self.analysis.actual + 1, number + data.gates
        actual = data.add_count("actual class no.", "ActualClass", numbers, formula, meaning)
        cells = by_node(number_column(self._figures.predictions + 1))
        column = DataColumn(cells, data.of_leaf(self.last_node_column), name="PredictedClass")
        data.is_wrong = f"=AND({actual}>0,{actual}<>{data.add('predicted class no.', column)})"
        data.add_weights(actual, f"INDEX(ClassWeights,{actual})")

    def node_cells(self, extract: Extract) -> NodeCells:
        tree = self.analysis.tree
        by_class = tree.add_up(tally(*extract.outcomes, self._figures.counts.shape))

        def cells(node: int, within: str, rows: str) -> list[Cell]:
            def count(criterion: object, value: int) -> Live:
                return Live(f"COUNTIFS({within},ActualClass,{criterion})", value)

            counts, code = by_class[node].tolist(), int(self._figures.predictions[node])
            live = [count('">0"', sum(counts))]
            live += [count(at + 1, counts[at]) for at in range(len(self._shown))]
            found: list[Cell] = [(each, "count") for each in live]
            if tree.child_count[node]:
                return [*found, (None, ""), (None, "")]
            right = f'IFERROR({count(code + 1, 0).formula}/{rows},"")'
            share = counts[code] / sum(counts) if sum(counts) else ""
            return [*found, (Live(right, share), "share"), (code + 1, "count note")]

        return cells

    def tally(self, quantity: Quantity, mask: str, addresses: Mapping[str, str]) -> str:
        if (code := quantity.class_code) is None:
            ends = (worked.count(quantity.branch, end) for end in (0, len(self._classes) - 1))
            return f"SUM({':'.join(addresses[end.ref.name] for end in ends)})"
        weight = "*Weight" * self.is_weighted
        return f"SUMPRODUCT({mask}(ActualClass={code + 1}){weight})"

    def step_style(self, quantity: Quantity | None, value: float) -> str:
        """Scores of classes are alike in size, and noise in them should read as 0."""
        return style_for(max(abs(value), 1))

    def write_scores(self, sheet: SheetWriter, scores: Any, progress: Progress) -> None:
        weights = self._figures.task.decision.class_weights
        weights = weights or (1.0,) * len(self._classes) * self.is_weighted
        names: list[Cell] = [(name, date_style(self._column)) for name in self._class_cells()]
        write_class_scores(sheet, scores, write_matrix(sheet, scores, names, weights, progress))

    def _class_cells(self) -> list[Any]:
        """The classes as the target's column holds them."""
        if self._column.kind == "number":
            return number_column(np.array(self._classes, float)).values.tolist()
        if self._column.kind != "date":
            return list(self._classes)
        seconds = np.array(self._classes, "datetime64[us]").astype(np.int64) / 1e6
        held = held_as_number(Column(ColumnInfo("", "date"), seconds))
        days = to_serials(seconds).tolist()
        return [days[code] if held[code] else name for code, name in enumerate(self._classes)]


class QuantityFormulas(TargetFormulas):
    def __init__(self, analysis: Analysis, figures: QuantityFigures) -> None:
        super().__init__(analysis)
        self.answers, self.node_titles = number_column(figures.predictions), ["Rows", "Their mean"]
        self.answer_width = width_for(["0" * (figures.digits * 4 // 3 + 2)])
        size = float(np.abs(figures.predictions).max())
        self.answer_style = style_for(size)
        if figures.digits > 4 and 1e-3 <= size < 1e15:  # The answers differ only in later digits.
            places = min(figures.digits - 1 - math.floor(math.log10(size)), 15)
            self.answer_style = f"places{places}" if places > 0 else "count"

    def add_columns(self, data: DataColumns) -> None:
        actual, cell = self.analysis.actual, data.extract.cell(self.analysis.model.target)
        formula = f"IF(ISNUMBER({cell}),1,0){data.gates}"
        meaning = "1 if the other sheets count the row."
        counted = data.add_count("counted", "Counted", np.ones(len(actual)), formula, meaning)
        data.add_count("actual value", "Actual", actual, f"IF({counted}=1,{cell},0)", "")
        residuals = actual - self.analysis.predicted
        formula = f"IF({counted}=1,{cell}-{data.at(PREDICTED)},0)"
        data.add_count("residual", "Residual", residuals, formula, "Actual less predicted.")
        data.add_weights(counted)

    def node_cells(self, extract: Extract) -> NodeCells:
        tree, (leaves, actual) = self.analysis.tree, extract.outcomes
        counts = tree.add_up(np.bincount(leaves, minlength=len(tree))).tolist()
        sums = tree.add_up(np.bincount(leaves, actual, len(tree))).tolist()

        def cells(node: int, within: str, rows: str) -> list[Cell]:
            value = sums[node] / counts[node] if counts[node] else ""
            mean = Live(f'IFERROR(AVERAGEIFS(Actual,{within},Counted,1),"")', value)
            count = Live(f"COUNTIFS({within},Counted,1)", counts[node])
            return [(count, "count"), (mean, self.answer_style)]

        return cells

    def tally(self, quantity: Quantity, mask: str, addresses: Mapping[str, str]) -> str:
        weighed = mask + ("Weight" if self.is_weighted else "Counted")
        size, mean = worked.count(quantity.branch), worked.mean(quantity.branch)
        if quantity == size:
            return f"SUMPRODUCT({weighed})"
        if quantity == mean:
            return f"IFERROR(SUMPRODUCT({weighed}*Actual)/{addresses[size.ref.name]},0)"
        if quantity == worked.rss(quantity.branch):
            return f"SUMPRODUCT({weighed}*(Actual-{addresses[mean.ref.name]})^2)"
        raise UserError("A workbook cannot show the working of this criterion.")

    def step_style(self, quantity: Quantity | None, value: float) -> str:
        is_mean = quantity and quantity == worked.mean(quantity.branch)
        return self.answer_style if is_mean else style_for(value)

    def write_scores(self, sheet: SheetWriter, scores: Any, progress: Progress) -> None:
        write_errors(sheet, scores)


def formulas_for(analysis: Analysis) -> TargetFormulas:
    figures = analysis.model.figures
    if isinstance(figures, ClassFigures):
        return ClassFormulas(analysis, figures)
    if isinstance(figures, QuantityFigures):
        return QuantityFormulas(analysis, figures)
    raise UserError(f"A workbook cannot show a tree that predicts {analysis.task.noun}.")
