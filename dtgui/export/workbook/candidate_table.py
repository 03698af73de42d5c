"""One candidate on the Working sheet: its table of live counts, then the criterion's steps."""

from dataclasses import dataclass
from functools import cached_property

from xlsxwriter.utility import xl_range

from dtgui.analysis.explain import worked
from dtgui.analysis.explain.arithmetic import evaluate, excel
from dtgui.analysis.explain.candidates import Candidate
from dtgui.analysis.explain.worked import Branch, Quantity, Step
from dtgui.export.code.excel import MAX_LENGTH, condition_formula
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import answer_style
from dtgui.export.workbook.sheet import Live, Sheet, length_of, style_for
from dtgui.expr.nodes import Call, Expr, Ref, fold

LETTER, LABEL, FIRST = range(3)
MOST_COUNTS = 2_000
MOST_LABELS = 200  # More would not fit in one formula.
LONGEST_STEP = 1_000  # The terms of a longer formula get cells of their own.


@dataclass(frozen=True, eq=False)
class CandidateTable:
    extract: Extract
    node: int
    candidate: Candidate

    @cached_property
    def fits(self) -> bool:
        """Whether its counts can be formulas."""
        labels = sum(map(len, self.candidate.split.groups))
        if self.candidate.stats.size > MOST_COUNTS or labels > 2 * MOST_LABELS:
            return False
        return max(map(length_of, self.masks)) < MAX_LENGTH - 200

    @property
    def effort(self) -> int:
        """About how many operations one recalculation takes."""
        terms = sum(3 + len(mask) // 40 for mask in self.masks) * self.candidate.stats.shape[1]
        return terms * len(self.extract.rows)

    @cached_property
    def masks(self) -> list[str]:
        """For each branch, an array that is 1 for the node's rows that take it."""
        split = self.candidate.split
        tests = [
            condition_formula(split.reach(branch), self.extract.cells_of, arrays=True)
            for branch in range(split.branch_count)
            if branch != split.otherwise
        ]
        tests.insert(split.otherwise, f"(1-{'-'.join(tests)})")
        return [self._in_node + test for test in tests]

    @property
    def _in_node(self) -> str:
        first, last = self.extract.spans[self.node]
        return f"(Leaf>={first})*(Leaf<={last})*" if self.node else ""

    def write(self, sheet: Sheet) -> "Written":
        written = Written(self, sheet)
        written.write_counts(self._in_node)
        written.write_steps()
        return written


class Written:
    """A table as it goes onto the sheet, and then where each of its quantities is."""

    def __init__(self, table: CandidateTable, sheet: Sheet) -> None:
        analysis, self._candidate = table.extract.analysis, table.candidate
        self._sheet, self._masks, self._classes = sheet, table.masks, analysis.model.classes
        self._mean_style = answer_style(analysis.model)
        self._is_weighted = analysis.problem.target.weights is not None
        stats, adjustment = self._candidate.stats, self._candidate.log10_bonferroni
        self._steps = worked.steps(
            analysis.model.criterion, len(stats), len(self._classes), adjustment > 0
        )
        self._values = worked.work_out(
            self._steps, worked.givens(stats, not self._classes, adjustment)
        )
        self._addresses: dict[str, str] = {}
        self._top = sheet.row + 1
        self._width = FIRST + stats.shape[1] + bool(self._classes)
        self.sizes = xl_range(
            self._top, self._size_column, self._top + len(stats) - 1, self._size_column
        )

    @property
    def _size_column(self) -> int:
        return FIRST + len(self._classes)

    @property
    def score(self) -> Live:
        return self.cell_of(worked.result_of(self._steps))

    def cell_of(self, quantity: Quantity) -> Live:
        return Live(self._addresses[quantity.ref.name], self._values[quantity.ref.name])

    def write_counts(self, in_node: str) -> None:
        total = "Weight, n" if self._is_weighted else "Rows, n"
        titles = [*self._classes, total] if self._classes else [total, "Mean", "RSS"]
        self._sheet.add(
            ("b", "head centre"),
            (self._candidate.column, "head"),
            *((title, "head right") for title in titles),
        )
        for branch, quantities in worked.table_of(len(self._masks), len(self._classes)).items():
            row, style = self._label(branch)
            mask = in_node if branch is None else self._masks[branch] + "*"
            for column, quantity in enumerate(quantities, FIRST):
                whole = quantity.symbol.startswith("n(") and not self._is_weighted
                look = "count" if whole else self._style_for(quantity)
                self._put(
                    row,
                    column,
                    quantity,
                    self._tally(quantity, mask, row, column),
                    f"{style} {look}",
                )

    def _label(self, branch: Branch) -> tuple[int, str]:
        style = "total" if branch is None else "row"
        label = "whole node" if branch is None else self._candidate.split.label(branch, 4)
        letter = worked.branch_letter(branch, len(self._masks))
        return self._sheet.add((letter, f"{style} note centre"), (label, style)), style

    def _tally(self, quantity: Quantity, mask: str, row: int, column: int) -> str:
        if quantity.branch is None and quantity.symbol.startswith("n("):
            return f"SUM({xl_range(self._top, column, row - 1, column)})"
        if self._classes:
            if quantity.class_code is None:
                return f"SUM({xl_range(row, FIRST, row, column - 1)})"
            weight = "*Weight" * self._is_weighted
            return f"SUMPRODUCT({mask}(ActualClass={quantity.class_code + 1}){weight})"
        weighed = mask + ("Weight" if self._is_weighted else "Counted")
        size, mean = worked.count(quantity.branch), worked.mean(quantity.branch)
        if quantity == size:
            return f"SUMPRODUCT({weighed})"
        if quantity == mean:
            return f"IFERROR(SUMPRODUCT({weighed}*Actual)/{self.cell_of(size).formula},0)"
        return f"SUMPRODUCT({weighed}*(Actual-{self.cell_of(mean).formula})^2)"

    def write_steps(self) -> None:
        for step in self._steps:
            if step is self._steps[-1] and self._candidate.log10_bonferroni > 0:
                row = self._title(
                    "Splits tried, as log₁₀ m", "Bonferroni’s m, as it was at export", ""
                )
                value = self._values[worked.BONFERRONI.ref.name]
                self._addresses[worked.BONFERRONI.ref.name] = self._sheet.put(
                    row, FIRST, value, "score"
                )
            first = next(iter(step.lines))
            style = "result" if step is self._steps[-1] else ""
            row = self._title(step.name, step.formula, style)
            if first.class_code is not None:
                self._write_grid(step)
            elif len(step.lines) > 1:
                self._write_column(step, row)
            else:
                self._work(row, FIRST, first, step.lines[first], style)

    def _title(self, name: str, formula: str, style: str) -> int:
        row = self._sheet.add((None, ""), (name, style))
        self._sheet.put(row, FIRST + 1, formula, "note", 1)
        return row

    def _write_grid(self, step: Step) -> None:
        for quantity, expr in step.lines.items():
            if quantity.class_code == 0:
                self._label(quantity.branch)
            self._work(
                self._sheet.row - 1, FIRST + (quantity.class_code or 0), quantity, expr, "row"
            )

    def _write_column(self, step: Step, title_row: int) -> None:
        """A quantity that each branch has stands beside the counts."""
        column, self._width = self._width, self._width + 1
        self._sheet.put(self._top - 1, column, step.formula.partition(" =")[0], "head right")
        self._sheet.put(title_row, FIRST, "in the table", "note right")
        for quantity, expr in step.lines.items():
            place, style = (
                (len(self._masks), "total") if quantity.branch is None else (quantity.branch, "row")
            )
            self._work(self._top + place, column, quantity, expr, style)

    def _work(self, row: int, column: int, quantity: Quantity, expr: Expr, style: str) -> None:
        formula = excel(expr, self._addresses.__getitem__)
        if len(formula) > LONGEST_STEP:
            formula = excel(self._spilled(expr, row), self._addresses.__getitem__)
        look = "count" if quantity.symbol == "df" else self._style_for(quantity)
        self._put(row, column, quantity, formula, f"{style} {look}")

    def _spilled(self, expr: Expr, row: int) -> Expr:
        """With the terms of each sum written out to the right, past the formulas in words."""
        free = self._width + 8

        def visit(node: Expr, terms: list[Expr]) -> Expr:
            nonlocal free
            if not isinstance(node, Call) or node.operator != "SUM":
                return Call(node.operator, tuple(terms)) if isinstance(node, Call) else node
            for column, term in enumerate(terms, free):
                live = Live(excel(term, self._addresses.__getitem__), evaluate(term, self._values))
                self._sheet.put(row, column, live, "note score")
            total = f"SUM({xl_range(row, free, row, free + len(terms) - 1)})"
            free += len(terms) + 1
            self._addresses[total] = total
            return Ref(total)

        return fold(expr, visit)

    def _style_for(self, quantity: Quantity) -> str:
        """Scores of classes are alike in size, and noise in them should read as 0."""
        if quantity == worked.mean(quantity.branch):
            return self._mean_style
        value = self._values[quantity.ref.name]
        return style_for(max(abs(value), 1) if self._classes else value)

    def _put(self, row: int, column: int, quantity: Quantity, formula: str, style: str) -> None:
        name = quantity.ref.name
        self._addresses[name] = self._sheet.put(
            row, column, Live(formula, self._values[name]), style
        )
