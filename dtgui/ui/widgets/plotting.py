"""Curves and words on a chart, in the one style that all the tabs share."""

from typing import Any

import pyqtgraph as pg

from dtgui.draw.theme import font
from dtgui.ui.charts import Chart


def curve(chart: Chart, x: Any, y: Any, colour: Any, dots: bool = False, **more: Any) -> None:
    if dots:
        more |= {"symbol": "o", "symbolSize": 4, "symbolBrush": colour, "symbolPen": None}
    chart.plot(x, y, antialias=True, **{"pen": chart.pen(colour), **more})


def write(
    chart: Chart, text: str, colour: str, at: tuple, anchor: tuple, bold: bool = False
) -> None:
    """`anchor` is the point of the text, in shares of its size, that stands `at` the place."""
    words = pg.TextItem(text, colour, anchor=anchor)
    words.setFont(font(11, bold))
    words.setPos(*at)
    chart.addItem(words)
