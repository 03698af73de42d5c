"""A number column at one node: its histogram above the score at every cut, and the cut itself."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from dtgui.analysis.model import format_quantity
from dtgui.analysis.spread import NumberSpread
from dtgui.data.column import to_datetime
from dtgui.draw.theme import current, font
from dtgui.ui.charts import Chart

# Both parts share one plot, whose height runs from 0 to 1.
CURVE_TOP = 0.3
BARS_BOTTOM, BARS_TOP = 0.42, 0.98
GRIP = 10  # pixels either side of a cut
MOST_STRIPES = 14


class CutChart(Chart):
    dragged = Signal(int, int)  # which cut, and the allowed cut that it now stands on
    dropped = Signal()

    def __init__(self) -> None:
        self._spread: NumberSpread | None = None
        self._lines: list[pg.InfiniteLine] = []
        self._held: int | None = None
        self._moved = False
        super().__init__("Histogram and score at every cut")
        self.getPlotItem().hideAxis("left")
        self.getPlotItem().layout.setContentsMargins(8, 0, 8, 0)

    def draw(
        self,
        spread: NumberSpread,
        cuts: tuple[float, ...],
        is_date: bool,
        colours: list[str],
        target: str,
    ) -> None:
        self.reset()
        self._spread = spread
        low, high = spread.edges[[0, -1]]
        self._draw_bars(spread, colours)
        if spread.bars.means is not None:
            self._draw_means(spread, spread.bars.means, target)
        self._draw_curve(spread)
        pen = pg.mkPen(current().text, width=1.4, style=Qt.PenStyle.DashLine)
        self._lines = [pg.InfiniteLine(cut, pen=pen) for cut in cuts]
        for line in self._lines:
            line.addMarker("o", 0.955, 11)
            self.addItem(line)
        self.setRange(xRange=(low, high), yRange=(-0.02, 1), padding=0.01)
        dates = (
            [(at, _date_words(at, high - low)) for at in np.linspace(low, high, 7)[1::2]]
            if is_date
            else []
        )
        self.getAxis("bottom").setTicks([dates] if is_date else None)

    def move_cut(self, which: int, value: float) -> None:
        self._lines[which].setValue(value)

    def _draw_bars(self, spread: NumberSpread, colours: list[str]) -> None:
        theme, counts = current(), spread.bars.counts
        if counts is None:
            counts, colours = spread.bars.rows[:, None], [theme.border]
        elif counts.shape[1] > MOST_STRIPES:
            shown = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:MOST_STRIPES])
            others = spread.bars.rows - counts[:, shown].sum(axis=1)
            counts = np.column_stack([counts[:, shown], others])
            colours = [*(colours[code] for code in shown), theme.border]
        heights = counts * (BARS_TOP - BARS_BOTTOM) / max(spread.bars.rows.max(), 1)
        bottoms = BARS_BOTTOM + heights.cumsum(axis=1) - heights
        gap = (spread.edges[1] - spread.edges[0]) * 0.05
        for stripe in np.flatnonzero(counts.any(axis=0)):
            sides = {"x0": spread.edges[:-1] + gap, "x1": spread.edges[1:] - gap}
            self.addItem(
                pg.BarGraphItem(
                    **sides,
                    y0=bottoms[:, stripe],
                    height=heights[:, stripe],
                    brush=colours[stripe],
                    pen=pg.mkPen(None),
                )
            )

    def _draw_means(self, spread: NumberSpread, means: np.ndarray, target: str) -> None:
        filled = ~np.isnan(means)
        middles, means = ((spread.edges[:-1] + spread.edges[1:]) / 2)[filled], means[filled]
        heights = BARS_BOTTOM + 0.04 + _scaled(means, means.min()) * (BARS_TOP - BARS_BOTTOM - 0.2)
        colour = current().text
        self.plot(
            middles,
            heights,
            pen=pg.mkPen(current().muted),
            symbol="o",
            symbolSize=4,
            symbolBrush=colour,
            symbolPen=None,
        )
        reach = f"{format_quantity(means.min())} to {format_quantity(means.max())}"
        self._caption(f"• mean {target[:20]}, {reach}", spread.edges[-1], 0.98)

    def _draw_curve(self, spread: NumberSpread) -> None:
        theme = current()
        cuts, scores = spread.cuts[spread.drawn], spread.scores[spread.drawn]
        if not len(cuts):
            return
        heights = _scaled(scores, min(scores.min(), 0)) * CURVE_TOP
        dots = {"symbol": "o", "symbolSize": 4, "symbolBrush": theme.accent, "symbolPen": None}
        self.plot(
            cuts, heights, pen=pg.mkPen(theme.accent, width=1.5), **(dots if len(cuts) < 20 else {})
        )
        self._caption("score at each cut", spread.edges[-1], BARS_BOTTOM)

    def _caption(self, text: str, right: float, top: float) -> None:
        caption = pg.TextItem(text, QColor(current().muted), anchor=(1, 0.1))
        caption.setFont(font(11))
        caption.setPos(right, top)
        self.addItem(caption)

    def pixel_of(self, value: float) -> int:
        return self.mapFromScene(self.getViewBox().mapViewToScene(pg.Point(value, 0))).x()

    def _cut_under(self, event: QMouseEvent) -> int | None:
        gaps = [abs(self.pixel_of(line.value()) - event.position().x()) for line in self._lines]
        movable = gaps and min(gaps) <= GRIP and self._spread and len(self._spread.cuts)
        return gaps.index(min(gaps)) if movable else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held, self._moved = self._cut_under(event), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None and self._held < len(self._lines) and self._spread:
            place = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
            value = float(np.clip(place.x(), *self._spread.edges[[0, -1]]))
            self._moved = True
            self.dragged.emit(self._held, self._spread.nearest(value))
        else:
            shapes = Qt.CursorShape
            near = self._cut_under(event) is not None
            self.viewport().setCursor(shapes.SplitHCursor if near else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held is not None and self._moved:
            self.dropped.emit()

    @property
    def is_held(self) -> bool:
        return self._held is not None


def _scaled(values: np.ndarray, floor: float) -> np.ndarray:
    return (values - floor) / ((values.max() - floor) or 1)


def _date_words(seconds: float, span: float) -> str:
    days = span / 86_400
    return to_datetime(seconds).isoformat(" ")[slice(10) if days > 5 else slice(5, 16)]
