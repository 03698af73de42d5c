"""The Compare tab: two trees' figures, where they part ways, and the rows they disagree on."""

from dataclasses import replace

import numpy as np

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.explain.compare import disagreements, forks, same_question
from dtgui.analysis.explain.reasons import figures_of, node_words, place_words
from dtgui.analysis.model import format_quantity
from dtgui.analysis.recipe import Recipe
from dtgui.draw.theme import current
from dtgui.feedback import plural
from dtgui.samples import SAMPLES
from dtgui.ui.controller import Controller
from dtgui.ui.panel import Panel
from dtgui.ui.style import ElidedLabel, button
from dtgui.ui.tabs.cells import Cell, Heading
from dtgui.ui.tabs.layouts import across, down
from dtgui.ui.tabs.listing import Listing
from dtgui.ui.worker import Latest

SIDES = ("Left tree", "Right tree")
SMALL_TREE = 4  # leaves


def rival_of(recipe: Recipe, analysis: Analysis | None) -> Recipe:
    """A second tree worth seeing: this one without its pins, or by another criterion or size."""
    if recipe.pins or analysis is None:
        return replace(recipe, pins=())
    if analysis.tree.is_regression:
        return replace(
            recipe, size=SMALL_TREE if len(analysis.tree.leaves) > SMALL_TREE else "full"
        )
    other = "phi" if recipe.splits == "binary" else "gain-ratio"
    return replace(recipe, criterion=other if analysis.model.criterion == "entropy" else "entropy")


class ComparePanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._worker = Latest(self)
        self._pair: tuple[Analysis, Analysis]
        self._rows = np.zeros(0, np.intp)
        self._forks: list[tuple[int, int]] = []
        self._figures: list[tuple[str, str, str]] = []
        self.summary = ElidedLabel()
        self.summary.setContentsMargins(6, 0, 0, 0)
        self.show_rows = button("Show those rows", "link")
        self.show_rows.clicked.connect(self._show_rows)
        self.steered = button("Show the pinned trees", "link")
        self.steered.clicked.connect(lambda: controller.queue.in_turn(self._apply_steered))
        self.listing = Listing("The two trees")
        self.listing.wraps = True
        self.listing.picked.connect(self._select)
        top = across(self.summary, self.show_rows, None, self.steered)
        self.body.setLayout(down(top, (self.listing, 1), margins=(8, 4, 8, 6)))

    def refresh(self) -> None:
        self._worker.cancel()
        a, b, *_ = (*self.controller.analyses, None)
        if a is None or b is None:
            self.show_empty("The comparison appears once both trees have grown.")
        elif a.table is not b.table:
            self.show_rows.setEnabled(False)  # One tree has yet to catch up with an edit.
        elif not same_question(a, b):
            self.show_empty(
                "The two trees predict different things, so their answers do not compare."
            )
        else:
            self._worker.submit(
                lambda _: _differences(a, b), lambda found: self._show(a, b, *found)
            )

    def _show(
        self,
        a: Analysis,
        b: Analysis,
        rows: np.ndarray,
        parted: list[tuple[int, int]],
        summary: str,
    ) -> None:
        self._pair, self._rows, self._forks = (a, b), rows, parted
        left, right = figures_of(a), figures_of(b)
        self._figures = [(title, left[title], right[title]) for title in left]
        self.summary.set_text(summary)
        self.show_rows.setVisible(len(rows) > 0)
        self.show_rows.setEnabled(True)
        self.steered.setVisible(self._steered_recipes() is not None)
        headings = [Heading(""), *map(Heading, SIDES)]
        self.listing.fill(headings, len(self._figures) + max(len(parted), 1), self._cell)

    def _cell(self, row: int, column: int) -> Cell:
        theme = current()
        if row < len(self._figures):
            return Cell(self._figures[row][column], colour="" if column else theme.muted)
        if not self._forks:
            return Cell("the same") if column else Cell("Splits", colour=theme.muted)
        side = max(column - 1, 0)
        model, node = self._pair[side].model, self._forks[row - len(self._figures)][side]
        return (
            Cell(node_words(model, node), bold=True)
            if column
            else Cell(place_words(model, node), colour=theme.accent)
        )

    def _select(self, row: int, column: int) -> None:
        if 0 <= row - len(self._figures) < len(self._forks):
            side = column - 1 if column else self.controller.active
            node = self._forks[row - len(self._figures)][side]
            self.controller.set_active(side)
            self.controller.select(self._pair[side].tree.path(node))

    def _show_rows(self) -> None:
        if self._pair[0].table is self.controller.project.table:
            self.controller.show_rows(self._rows, "The trees disagree")

    def _steered_recipes(self) -> tuple[Recipe, ...] | None:
        """The pinned trees that come with the open sample, unless they are already shown."""
        project = self.controller.project
        for sample in SAMPLES:
            if (
                sample.name == project.table.name
                and sample.steered
                and sample.steered != project.recipes
            ):
                asked = {pin.column for recipe in sample.steered for pin in recipe.pins} - {None}
                return sample.steered if asked <= set(project.table.names) else None
        return None

    def _apply_steered(self) -> None:
        if recipes := self._steered_recipes():
            edit = self.controller.document.edit
            edit(lambda old, _: replace(old, recipes=recipes), "Show the pinned trees")


def _differences(a: Analysis, b: Analysis) -> tuple[np.ndarray, list[tuple[int, int]], str]:
    rows = disagreements(a.model, a.predicted, b.model, b.predicted)
    total = plural(a.table.row_count, "row")
    summary = (
        f"They disagree on {len(rows):,} of {total}" if len(rows) else f"They agree on all {total}"
    )
    if len(rows) and a.tree.is_regression:
        gap = np.abs(a.predicted[rows] - b.predicted[rows]).mean()
        summary += f", by {format_quantity(gap)} on average"
    return rows, forks(a, b), summary + "."
