"""Every figure, for the tree as a whole and for each class."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from textwrap import wrap

from PySide6.QtCore import Qt

from dtgui.analysis.task.measures import MEASURES
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, Side
from dtgui.ui.widgets.cells import RIGHT, Cell, Heading, text_width
from dtgui.ui.widgets.layouts import down
from dtgui.ui.widgets.listing import Listing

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
        first = sides[0].scores
        names, by_class = ("All", *first.task.classes), list(first.of_class(0))
        keys = [*first.overall, *by_class[4:], *by_class[:4]]  # The four counts go last.
        columns = list(product(range(len(names)), sides))

        @cache
        def values(column: int) -> Mapping[str, float | None]:
            position, side = columns[column]
            if position:
                return side.scores.of_class(position - 1)
            return {key: getattr(side.scores, key) for key in first.overall}

        def cell(row: int, column: int) -> Cell:
            key, measure = keys[row], MEASURES[keys[row]]
            text = measure.text(values(column)[key]) if key in values(column) else ""
            return Cell(text, measure.definition)

        rows = [Heading(MEASURES[key].short_title, tip=MEASURES[key].definition) for key in keys]
        self.table.fill([_heading(names[position], side) for position, side in columns], rows, cell)


def _heading(name: str, side: Side) -> Heading:
    """A long name takes two lines."""
    lines = wrap(name, max(len(name) * 2 // 3, 10), break_long_words=False)
    lines = [*lines[:1], " ".join(lines[1:])]
    width = min(max(text_width(lines, bold=False) - 6, _NARROWEST), _WIDEST)
    shown = "\n".join(filter(None, [*lines, side.name.lower()]))
    return Heading(f"{name} {side.name.lower()}".strip(), width, RIGHT, short=shown)
