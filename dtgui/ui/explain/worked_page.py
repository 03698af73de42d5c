"""One candidate's working, typeset as rich text and as plain text."""

from html import escape

import numpy as np

from dtgui.analysis.explain import worked
from dtgui.analysis.explain.arithmetic import number_text, typeset
from dtgui.analysis.explain.candidates import Candidate
from dtgui.analysis.model import Model
from dtgui.draw.theme import Theme

LONGEST_UNBROKEN = 24  # characters of a branch's label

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
        key = f'<p style="color:{theme.muted}; margin-top:6px">{escape(self.key)}</p>'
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
        for position, (letter, label, *numbers) in enumerate(self.table):
            look = f"padding:0 7px; color:{theme.text if position else theme.muted};"
            look += f"border-bottom:1px solid {theme.border}" * (position in (0, self._branches))
            label = _unbroken(label) if len(label) <= LONGEST_UNBROKEN else escape(label)
            cells = [("left", f"<i>{letter}</i>"), ("left", label)]
            cells += [("right", escape(number)) for number in numbers]
            line = (
                f'<td align="{side}" valign="bottom" style="{look}">{text}</td>'
                for side, text in cells
            )
            rows.append(f"<tr>{''.join(line)}</tr>")
        return f'<table style="border-collapse:collapse" cellspacing="0">{"".join(rows)}</table>'

    def _steps_html(self, theme: Theme) -> str:
        parts = []
        for name, formula, lines in self.steps:
            general = f'<span style="color:{theme.muted}">{_unbroken(formula)}</span>'
            parts.append(
                f'<p style="margin:3px 0 0 0"><b>{escape(name)}</b>&nbsp;&nbsp; {general}</p>'
            )
            colour = theme.accent if lines is self.steps[-1][2] else theme.text
            for line in lines:
                *working, value = dict.fromkeys(line)
                terms = " = ".join(
                    " + ".join(map(_unbroken, side.split(" + "))) for side in working
                )
                answer = f'=&nbsp;<b style="color:{colour}">{value}</b>'
                parts.append(
                    f'<p style="margin:0 0 0 50px; text-indent:-43px">{terms} {answer}</p>'
                )
        return "".join(parts)


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")


def _equation(line: Line) -> str:
    return " = ".join(dict.fromkeys(line))
