"""Charts of how well the tree ranks a class, or fits a quantity."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from dtgui.analysis.metrics import ClassScores, Curve, NumberScores, figure_text
from dtgui.draw.theme import current
from dtgui.ui.charts import Chart
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import Basis, ScoresPanel, Side, formula, positive_code
from dtgui.ui.settings.fields import Choice, describe
from dtgui.ui.style import ElidedLabel, tooltip
from dtgui.ui.tabs.layouts import across, down
from dtgui.ui.tabs.plotting import curve
from dtgui.ui.worker import Latest

_OF_CLASSES = [("ROC", "roc"), ("Gains", "gains"), ("Lift", "lift")]
_OF_NUMBERS = [("Predicted against actual", "fit"), ("Residuals", "residuals")]
_AXES = {
    "roc": ("False positive rate", "True positive rate"),
    "gains": ("Share of rows, likeliest first", "Share found"),
    "lift": ("Share of rows, likeliest first", "Lift"),
    "fit": ("Actual", "Predicted"),
    "residuals": ("Predicted", "Actual − predicted"),
}
_MOST_POINTS = 2000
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
        self._worker = Latest(self)
        head = across(self.kind, (self.caption, 1), gap=10, margins=(8, 0, 0, 0))
        self.body.setLayout(down(head, (self.chart, 1), gap=0, margins=(4, 4, 8, 0)))

    def refresh(self) -> None:
        sides = self.basis.sides()
        has_classes = bool(sides[0].analysis.model.classes)
        kinds = _OF_CLASSES if has_classes else _OF_NUMBERS
        if self._kind not in dict(kinds).values():
            self._kind = kinds[0][1]
        self.kind.show_value(self._kind, kinds)
        if has_classes:
            self._worker.cancel()
            self._draw_curves(sides)
        else:
            self._worker.submit(
                lambda _: [_some_points(side.scores) for side in sides],
                lambda points: self._draw_points(sides, points),
            )

    def _choose(self, kind: str) -> None:
        self._kind = kind
        self.invalidate()

    def _start(self, sides: list[Side]) -> list[QColor]:
        self.chart.reset(*_AXES[self._kind])
        if len(sides) > 1:
            self.chart.add_legend((-4, -4) if self._kind in ("roc", "gains") else (-4, 4))
        return [QColor(current().accent), QColor(_SECOND_COLOUR)]

    def _draw_guide(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.chart.plot(x, y, pen=self.chart.pen(current().muted, dashed=True))

    def _draw_curves(self, sides: list[Side]) -> None:
        kind, code = self._kind, positive_code(self.controller.analysis or sides[0].analysis)
        name = sides[0].analysis.model.classes[code]
        colours = self._start(sides)
        self._draw_guide((0, 1), (1, 1) if kind == "lift" else (0, 1))
        curves: list[Curve | None] = [getattr(side.scores, kind)(code) for side in sides]
        for side, line, colour in zip(sides, curves, colours, strict=False):
            if line is not None:
                x, y = _from_zero(line) if kind == "lift" else line
                curve(self.chart, x, y, colour, name=side.name or None)
        top = max((float(line[1].max()) for line in curves if line is not None), default=1)
        self.chart.setRange(xRange=(0, 1), yRange=(0, top), padding=0.04)
        words = "undefined" if all(line is None for line in curves) else ""
        if kind == "roc":
            scores = [side.scores for side in sides if isinstance(side.scores, ClassScores)]
            words = "AUC " + " and ".join(figure_text("auc", each.auc(code)) for each in scores)
        self.caption.set_text(f"{words} for “{name}”".strip())
        tip = tooltip(f"{formula('auc' if kind == 'roc' else kind)}\nThe dashed line is guessing.")
        self.caption.setToolTip(tip)
        self.chart.setToolTip(tip)

    def _draw_points(self, sides: list[Side], points: list[tuple[NDArray, NDArray]]) -> None:
        colours = self._start(sides)
        reach = []
        for side, (actual, predicted), colour in zip(sides, points, colours, strict=False):
            x, y = (actual, predicted) if self._kind == "fit" else (predicted, actual - predicted)
            colour.setAlpha(70 if len(x) > 300 else 160)
            dots = pg.ScatterPlotItem(x, y, size=5, pen=None, brush=colour, name=side.name or None)
            self.chart.addItem(dots)
            reach += [float(x.min()), float(x.max())]
        ends = min(reach), max(reach)
        self._draw_guide(ends, ends if self._kind == "fit" else (0, 0))
        self.chart.enableAutoRange()
        count = sides[0].scores.count
        self.caption.set_text(f"{_MOST_POINTS:,} of {count:,} rows" if count > _MOST_POINTS else "")
        self.chart.setToolTip("Each dot is a row. A perfect tree would put all on the dashed line.")


def _from_zero(lift: Curve) -> Curve:
    """The best-ranked rows share one lift, however few of them are taken."""
    return np.r_[0, lift[0]], np.r_[lift[1][0], lift[1]]


def _some_points(scores: object) -> tuple[NDArray, NDArray]:
    assert isinstance(scores, NumberScores)
    count = len(scores.actual)
    some = np.random.default_rng(0).choice(count, min(count, _MOST_POINTS), replace=False)
    return scores.actual[some], scores.predicted[some]
