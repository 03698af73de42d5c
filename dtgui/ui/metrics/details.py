"""Every figure, for the tree as a whole and for each class."""

from functools import cache
from itertools import product
from textwrap import wrap

from PySide6.QtCore import Qt

from dtgui.analysis.metrics import FIGURES, ClassFigures, ClassScores, Scores, figure_text
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, Side, formula
from dtgui.ui.tabs.cells import RIGHT, Cell, Heading, text_width
from dtgui.ui.tabs.layouts import down
from dtgui.ui.tabs.listing import Listing

_OVERALL = ("accuracy", "balanced_accuracy", "mcc")
_COUNTS, _RATES = ClassFigures._fields[:4], ClassFigures._fields[4:]
_FIGURES = (*_OVERALL, *_RATES, "auc", *_COUNTS)
_SHORT_TITLES = {"mcc": "MCC", "auc": "AUC", "npv": "Neg. predictive value"}
_NARROWEST, _WIDEST = 62, 150  # pixels; "undefined" must fit


class DetailsPanel(ScoresPanel):
    def __init__(self, controller: Controller, basis: Basis) -> None:
        super().__init__(controller, basis)
        self.table = Listing("Figures by class")
        # Qt would shorten a heading of several lines as if it were one.
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.body.setLayout(down(self.table, margins=(6, 2, 0, 2)))

    def refresh(self) -> None:
        sides = self.basis.sides()
        names = ("All", *sides[0].analysis.model.classes)
        columns = list(product(range(len(names)), sides))

        @cache
        def cell(row: int, column: int) -> Cell:
            position, side = columns[column]
            text = _text(side.scores, _FIGURES[row], position - 1 if position else None)
            return Cell(text, formula(_FIGURES[row]))

        rows = [Heading(_SHORT_TITLES.get(f, FIGURES[f][0]), tip=formula(f)) for f in _FIGURES]
        self.table.fill([_heading(names[position], side) for position, side in columns], rows, cell)


def _heading(name: str, side: Side) -> Heading:
    """A long name takes two lines."""
    lines = wrap(name, max(len(name) * 2 // 3, 10), break_long_words=False)
    lines = [*lines[:1], " ".join(lines[1:])]
    width = min(max(text_width(lines, bold=False) - 6, _NARROWEST), _WIDEST)
    shown = "\n".join(filter(None, [*lines, side.name.lower()]))
    return Heading(f"{name} {side.name.lower()}".strip(), width, RIGHT, short=shown)


def _text(scores: Scores, figure: str, code: int | None) -> str:
    """A figure of one class, or with no `code` of all; empty where it has no such meaning."""
    if not isinstance(scores, ClassScores) or (code is None) != (figure in _OVERALL):
        return ""
    if code is None:
        value = getattr(scores, figure)
    else:
        value = scores.auc(code) if figure == "auc" else getattr(scores.of_class(code), figure)
    if figure in _COUNTS:
        return f"{value:,}"
    return figure_text(figure, value)
