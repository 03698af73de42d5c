"""What colour each class, mean and leaf is drawn in."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, inf, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.model import Model
from dtgui.draw.theme import Theme, blend, class_colours
from dtgui.draw.wording import spread

GREY = Theme(
    dark=False,
    window="#ffffff",
    panel="#ffffff",
    text="#000000",
    muted="#4a4a4a",
    border="#b4b4b4",
    accent="#000000",
    accent_soft="#eeeeee",
    good="#000000",
    bad="#000000",
    bad_soft="#eeeeee",
)
_GREYS = ("#bdbdbd", "#262626", "#777777")
_HATCHES = ("", "/", "|", "-", "\\", "/\\", "|-")
_RAMP = ("#3560c4", "#1f97b8", "#45b380", "#dfb22e", "#dc6a1e")
_SHADES = 12
_MOST_STRIPES = 24


class Ink(NamedTuple):
    colour: str
    hatch: str = ""  # the directions of the lines drawn over it, out of / \ | and -


class Inks:
    """`palette` has an ink for each class, or for each step from low means to high ones."""

    def __init__(
        self, model: Model, theme: Theme, colours: Mapping[str, str], beside: Sequence[Model] = ()
    ) -> None:
        """Trees shown `beside` this one share its axis, if they predict the same number."""
        self.tree, self.theme = model.tree, theme
        self.rest = Ink(blend(theme.border, theme.muted, 0.45))
        if model.classes:
            self.palette = _class_inks(model.classes, colours, theme is GREY)
            return
        ramp = ("#c4c4c4", "#1a1a1a") if theme is GREY else _RAMP
        self.palette = [Ink(_shade(ramp, step / (_SHADES - 1))) for step in range(_SHADES)]
        fellows = [m for m in beside if m.target == model.target and not m.classes]
        stats = [fellow.tree.stats for fellow in (model, *fellows)]
        self.low, self.high = _rounded_outward(
            min(float((each[:, 1] - spread(each)).min()) for each in stats),
            max(float((each[:, 1] + spread(each)).max()) for each in stats),
        )

    def on_axis(self, values: NDArray) -> NDArray:
        """From 0 to 1 along the axis that all cards share."""
        if self.high <= self.low:
            return np.full(np.shape(values), 0.5)
        return (values - self.low) / (self.high - self.low)

    def codes(self, nodes: NDArray) -> NDArray[np.intp]:
        """The place in the palette of what each node predicts."""
        predictions = self.tree.predictions[nodes]
        if not self.tree.is_regression:
            return predictions
        return np.minimum(self.on_axis(predictions) * _SHADES, _SHADES - 1).astype(np.intp)

    def stripes(self, amounts: NDArray) -> list[tuple[Ink, float]]:
        """Each class's share of the amounts. Past two dozen classes, the smallest go together."""
        listed = amounts.tolist()
        total = sum(listed)
        present = [code for code, amount in enumerate(listed) if amount > 0]
        kept = present
        if len(present) > _MOST_STRIPES:
            kept = sorted(sorted(present, key=lambda code: -listed[code])[:_MOST_STRIPES])
        stripes = [(self.palette[code], listed[code] / total) for code in kept]
        if kept is not present:
            stripes.append((self.rest, 1 - sum(share for _, share in stripes)))
        return stripes


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    if not 0 < high - low < inf:
        return low, high
    step = 10.0 ** (floor(log10(high - low)) - 1)
    return floor(low / step) * step, ceil(high / step) * step


def _class_inks(classes: Sequence[str], colours: Mapping[str, str], grey: bool) -> list[Ink]:
    if not grey:
        return [Ink(colour) for colour in class_colours(classes, colours)]
    # Three greys and seven hatches have no common factor, so 21 classes pass before a repeat.
    hatches = _HATCHES if len(classes) > len(_GREYS) else ("",)
    return [Ink(_GREYS[code % 3], hatches[code % len(hatches)]) for code in range(len(classes))]


def _shade(ramp: Sequence[str], share: float) -> str:
    place = share * (len(ramp) - 1)
    step = min(int(place), len(ramp) - 2)
    return blend(ramp[step], ramp[step + 1], place - step)
