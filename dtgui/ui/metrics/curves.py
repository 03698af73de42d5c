"""Charts of how well the tree ranks a class, or fits a quantity."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtGui import QColor

from dtgui.analysis.task.base import ScoreChart
from dtgui.analysis.task.measures import MEASURES
from dtgui.draw.theme import current
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, Side
from dtgui.ui.settings.fields import Choice, describe
from dtgui.ui.widgets.charts import Chart
from dtgui.ui.widgets.controls import ElidedLabel, tooltip
from dtgui.ui.widgets.layouts import across, down
from dtgui.ui.worker import LatestWorker

_SECOND_COLOUR = "#e0701f"


class CurvesPanel(ScoresPanel):
    def __init__(self, controller: Controller, basis: Basis) -> None:
        super().__init__(controller, basis)
        self._kind = ""
        self.kind = Choice(90, 200)
        describe(self.kind, "Chart", "What to draw.")
        self.kind.picked.connect(self._choose)
        self.kind.setProperty("role", "small")
        self.caption = ElidedLabel()
        self.chart = Chart("Scores chart")
        self._worker = LatestWorker(self)
        head = across(self.kind, (self.caption, 1), gap=10, margins=(8, 0, 0, 0))
        self.body.setLayout(down(head, (self.chart, 1), gap=0, margins=(4, 4, 8, 0)))

    def refresh(self) -> None:
        sides = self.basis.sides()
        titles = sides[0].scores.window_charts
        kind = self._kind = self._kind if self._kind in titles else next(iter(titles))
        self.kind.show_value(kind, [(title, key) for key, title in titles.items()])
        active = self.controller.analysis or sides[0].analysis

        def chart_of(side: Side) -> ScoreChart | None:
            # Both trees are charted for the class that the picker shows.
            task = replace(side.scores.task, positive=active.task.positive)
            return replace(side.scores, task=task).chart(kind, side.rows)

        self._worker.submit(
            lambda _: list(map(chart_of, sides)), lambda charts: self._draw(sides, charts)
        )

    def _choose(self, kind: str) -> None:
        self._kind = kind
        self.invalidate()

    def _draw(self, sides: list[Side], charts: list[ScoreChart]) -> None:
        first, theme = charts[0], current()
        self.chart.reset(first.x_title, first.y_title)
        if len(sides) > 1:
            self.chart.add_legend((-4, -4 if first.of_shares else 4))
        if first.guide:
            self.chart.plot(*first.guide, pen=self.chart.pen(theme.muted, dashed=True))
        colours = QColor(theme.accent), QColor(_SECOND_COLOUR)
        for side, chart, colour in zip(sides, charts, colours, strict=False):
            name = side.name or None
            if chart.points and chart.dots:
                colour.setAlpha(70 if len(chart.points[0]) > 300 else 160)
                dots = pg.ScatterPlotItem(*chart.points, size=5, pen=None, brush=colour, name=name)
                self.chart.addItem(dots)
            elif chart.points:
                self.chart.curve(*chart.points, colour, name=name)
        tops = [float(chart.points[1].max()) for chart in charts if chart.points]
        if first.dots:
            self.chart.enableAutoRange()
        else:
            self.chart.setRange(xRange=(0, 1), yRange=(0, max(tops, default=1)), padding=0.04)
        words = "" if tops else "undefined"
        if measure := MEASURES.get(first.measure):
            values = " and ".join(measure.text(chart.value) for chart in charts)
            words = f"{measure.short_title} {values}"
        self.caption.set_text(f"{words} {first.subject}".strip())
        for widget in (self.caption, self.chart):
            widget.setToolTip(tooltip(first.meaning))
