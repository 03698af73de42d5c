"""Every figure, for the tree as a whole and for each class."""

from functools import cache
from itertools import product

from PySide6.QtWidgets import QVBoxLayout

from dtgui.analysis.metrics import FIGURES, ClassFigures, ClassScores, Scores
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, decimal, formula, percent
from dtgui.ui.metrics.table import Cell, FigureTable

_OVERALL = ("accuracy", "balanced_accuracy", "mcc")
_COUNTS, _RATES = ClassFigures._fields[:4], ClassFigures._fields[4:]
_FIGURES = (*_OVERALL, *_RATES, "auc", *_COUNTS)
_SHORT_TITLES = {"mcc": "MCC", "auc": "AUC", "npv": "Neg. predictive value"}


class DetailsPanel(ScoresPanel):
    def __init__(self, controller: Controller, basis: Basis) -> None:
        super().__init__(controller, basis)
        self.table = FigureTable("Figures by class", narrowest=64)
        layout = QVBoxLayout(self.body)
        layout.setContentsMargins(6, 2, 0, 2)
        layout.addWidget(self.table)

    def refresh(self) -> None:
        sides = self.basis.sides()
        names = ("All", *sides[0].analysis.model.classes)
        columns = list(product(range(len(names)), sides))

        @cache
        def cell(row: int, column: int) -> Cell:
            position, side = columns[column]
            return Cell(_text(side.scores, _FIGURES[row], position - 1 if position else None))

        self.table.show_cells(
            [Cell(_SHORT_TITLES.get(name, FIGURES[name][0]), formula(name)) for name in _FIGURES],
            [Cell(f"{names[position]}\n{side.name.lower()}".strip()) for position, side in columns],
            cell,
        )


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
    return decimal(value) if figure in ("mcc", "auc", "f1") else percent(value)
