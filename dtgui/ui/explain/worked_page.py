"""One candidate's working, typeset as rich text and as plain text."""

from collections.abc import Sequence
from html import escape

import numpy as np

from dtgui.analysis.explain import worked
from dtgui.analysis.explain.arithmetic import number_text, typeset
from dtgui.analysis.explain.candidates import Candidate
from dtgui.analysis.model import Model
from dtgui.draw.theme import Theme

LONGEST_UNBROKEN = 24  # characters of a branch's label
MOST_CELLS = 400  # Beyond this nobody would read the working, and laying it out would be felt.
MOST_CLASSES_ACROSS = 8  # more are listed down the page

Line = tuple[str, str, str]  # the symbol, the formula with numbers in it, and the value


def count_cells(candidate: Candidate) -> int:
    return len(candidate.stats) * int(candidate.stats.any(axis=0).sum())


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

    @property
    def last_line(self) -> str:
        return _equation(self.steps[-1][2][-1])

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
        rows = [
            [f"<i>{letter}</i>", _label(label), *map(escape, numbers)]
            for letter, label, *numbers in self.table
        ]
        if len(self._classes) > max(MOST_CLASSES_ACROSS, self._branches):
            rows = [[f"{letter} {label}", *numbers] for letter, label, *numbers in rows]
            return html_table(list(zip(*rows, strict=True)), theme, names=1, has_total=True)
        return html_table(rows, theme, has_total=True)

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


def html_table(
    rows: Sequence[Sequence[str]], theme: Theme, names: int = 2, has_total: bool = False
) -> str:
    """Cells are HTML. The first row has the titles, and figures follow the `names` columns."""
    ruled = (0, len(rows) - 2) if has_total else (0,)
    lines = []
    for position, row in enumerate(rows):
        look = "padding:0 7px;" + f"color:{theme.muted};" * (position == 0)
        look += f"border-bottom:1px solid {theme.border}" * (position in ruled)
        cells = (
            f'<td align="{"left" if at < names else "right"}" valign="bottom" style="{look}">'
            f"{text}</td>"
            for at, text in enumerate(row)
        )
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return f'<table cellspacing="0">{"".join(lines)}</table>'


def _label(text: str) -> str:
    return _unbroken(text) if len(text) <= LONGEST_UNBROKEN else escape(text)


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")


def _equation(line: Line) -> str:
    return " = ".join(dict.fromkeys(line))
