"""One candidate's working, typeset as rich text and as plain text."""

from html import escape

import numpy as np

from dtgui.analysis import worked
from dtgui.analysis.arithmetic import number_text, typeset
from dtgui.analysis.candidates import Candidate
from dtgui.analysis.model import Model
from dtgui.draw.theme import Theme

Line = tuple[str, str, str]  # the symbol, the formula with numbers in it, and the value


class WorkedPage:
    def __init__(self, model: Model, candidate: Candidate, criterion: str) -> None:
        stats, self._classes = candidate.stats, list(model.classes)
        if len(self._classes) > 2:  # Classes that the node lacks would only add zeros.
            present = np.flatnonzero(stats.any(axis=0))
            stats, self._classes = stats[:, present], [self._classes[j] for j in present]
        self._candidate, self._branches = candidate, len(stats)
        adjusted = candidate.log10_bonferroni > 0
        steps = worked.steps(criterion, len(stats), len(self._classes), adjusted)
        given = worked.givens(stats, not self._classes, candidate.log10_bonferroni)
        self._values = worked.rounded(steps, worked.work_out(steps, given))
        self.result = self._number(worked.result_of(steps))
        self.table = self._table()
        self.steps = [(step.name, step.formula, self._lines(step)) for step in steps]
        self.key = worked.key(criterion, len(self._classes))

    def text(self) -> str:
        """With tabs between the table's cells, so that it pastes into a spreadsheet."""
        lines = ["\t".join(" ".join(cell.split()) for cell in row) for row in self.table]
        for name, formula, working in self.steps:
            lines += ["", f"{name}: {formula}", *map(_equation, working)]
        return "\n".join([*lines, "", self.key])

    def html(self, theme: Theme) -> str:
        key = (
            f'<p style="color:{theme.muted}; font-size:11px; margin-top:6px">{escape(self.key)}</p>'
        )
        return self._table_html(theme) + self._steps_html(theme) + key

    def _number(self, quantity: worked.Quantity) -> str:
        return number_text(self._values[quantity.ref.name])

    def _table(self) -> list[list[str]]:
        total = "rows" if self._is_unweighted() else "weight"
        titles = (
            [*self._classes, f"{total}, n"] if self._classes else [f"{total}, n", "mean", "RSS"]
        )
        rows = [["", self._candidate.column, *titles]]
        for branch, row in worked.table_of(self._branches, len(self._classes)).items():
            label = "whole node" if branch is None else self._candidate.split.label(branch)
            letter = worked.branch_letter(branch, self._branches)
            rows.append([letter, label, *map(self._number, row)])
        return rows

    def _is_unweighted(self) -> bool:
        stats = self._candidate.stats
        weights = stats.sum(axis=1) if self._classes else stats[:, 0]
        return np.array_equal(weights, self._candidate.rows)

    def _lines(self, step: worked.Step) -> list[Line]:
        return [
            (
                quantity.text(self._branches, self._classes),
                typeset(expr, self._values),
                self._number(quantity),
            )
            for quantity, expr in step.lines.items()
        ]

    def _table_html(self, theme: Theme) -> str:
        rows = []
        for position, (letter, label, *cells) in enumerate(self.table):
            rule = f"border-bottom:1px solid {theme.border};" * (position in (0, self._branches))
            style = f'style="padding:0 9px; {rule}color:{theme.text if position else theme.muted}"'
            numbers = "".join(f'<td align="right" {style}>{escape(cell)}</td>' for cell in cells)
            rows.append(
                f"<tr><td {style}><i>{letter}</i></td><td {style}>{escape(label)}</td>{numbers}</tr>"
            )
        return f'<table style="border-collapse:collapse" cellspacing="0">{"".join(rows)}</table>'

    def _steps_html(self, theme: Theme) -> str:
        rows = []
        for name, formula, lines in self.steps:
            rows.append(
                f'<tr><td colspan="2" style="padding-top:5px"><b>{escape(name)}</b>&emsp;'
                f'<span style="color:{theme.muted}">{escape(formula)}</span></td></tr>'
            )
            for symbol, numbers, value in lines:
                colour = theme.accent if lines is self.steps[-1][2] else theme.text
                working = "" if numbers == value else f"{escape(numbers)} = "
                rows.append(
                    f'<tr><td align="right" style="padding:0 4px 0 9px"><nobr>{escape(symbol)} =</nobr>'
                    f'</td><td width="100%">{working}<b style="color:{colour}">{value}</b></td></tr>'
                )
        return f'<table cellspacing="0">{"".join(rows)}</table>'


def _equation(line: Line) -> str:
    return " = ".join(dict.fromkeys(line))
