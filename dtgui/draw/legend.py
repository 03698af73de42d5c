"""The key to a tree: each class with its colour and rows, or the axis of a numeric target."""

from collections.abc import Callable
from math import inf

from dtgui.draw.batch import Batch
from dtgui.draw.inks import Inks
from dtgui.draw.lettering import Typecase, printable
from dtgui.draw.paint import BAR, add_spread
from dtgui.draw.scene import Box
from dtgui.draw.theme import Theme
from dtgui.draw.wording import Wording
from dtgui.feedback import plural

MORE = -1  # stands for the classes that there was no room for
_SWATCH, _BETWEEN, _WIDEST_NAME = 12, 16, 280


class Legend:
    """Entries flow into lines of a given width; what `most_lines` cannot hold is left out."""

    def __init__(
        self, wording: Wording, inks: Inks, case: Typecase, width: float, most_lines: float = inf
    ) -> None:
        self._wording, self._inks, self._case = wording, inks, case
        self._width, self._most_lines = width, most_lines
        self._line = 20 if most_lines == inf else 15
        self._x = self._y = 0.0
        self.batch = Batch()
        self.entries: list[tuple[Box, int]] = []  # with the class that each is for
        if wording.model.classes:
            self._classes()
        else:
            self._axis()
        if wording.weighted:
            kinds = "Bars and percentages" if wording.model.classes else "Means and spreads"
            self.remark(f"{kinds} are weighted")

    @property
    def height(self) -> float:
        return self._y + self._line

    def remark(
        self, text: str, badge: Callable[[Batch, float, float, Theme], None] | None = None
    ) -> None:
        indent = 20 if badge else 0
        if box := self._take(indent + self._case.body.width(text)):
            if badge:
                badge(self.batch, box[0] + 7, box[1] + self._line / 2, self._inks.theme)
            self._write(text, box[0] + indent)

    def _take(self, width: float, after: float = 0) -> Box | None:
        """Room for the next entry; on the last line, only with more room `after` it."""
        on_last_line = self.height >= self._most_lines * self._line
        if self._x and self._x + width + after * on_last_line > self._width:
            if on_last_line:
                return None
            self._x, self._y = 0, self.height
        box = (self._x, self._y, self._x + width, self.height)
        self._x += width + _BETWEEN
        return box

    def _write(self, text: str, x: float, colour: str = "") -> None:
        top = self._y + (self._line - self._case.body.line_height) / 2
        self.batch.text([text], x, top, self._case.body, colour or self._inks.theme.muted)

    def _classes(self) -> None:
        body, classes = self._case.body, [printable(name) for name in self._wording.model.classes]
        short = body.wrap_apart(classes, max(min(_WIDEST_NAME, self._width - 100), 60), 1)
        names = [short[name][0] for name in classes]
        counts = [plural(count, "row") for count in self._wording.tree.counts[0].tolist()]
        named = [_SWATCH + 6 + body.width(name) for name in names]
        widths = [width + 6 + body.width(rows) for width, rows in zip(named, counts, strict=True)]
        if self._most_lines < inf and sum(widths) + _BETWEEN * (len(widths) - 1) > self._width:
            widths, counts = named, []
        for code, name in enumerate(names):
            more = f"+{len(names) - code} more"
            # The last line keeps room to say how many are left out.
            after = _BETWEEN + body.width(more) if code + 1 < len(names) else 0
            box = self._take(widths[code], after)
            if box is None:
                self.entries.append(((self._x, self._y, self._width, self.height), MORE))
                self._write(more, self._x, self._inks.theme.accent)
                self._x = self._width
                return
            left, top = box[0], box[1] + (self._line - _SWATCH) / 2
            swatch = (left, top, left + _SWATCH, top + _SWATCH)
            self.batch.swatch(BAR, swatch, 3, self._inks.palette[code])
            self._write(name, left + _SWATCH + 6, self._inks.theme.text)
            if counts:
                self._write(counts[code], left + named[code] + 6)
            self.entries.append((box, code))

    def _axis(self) -> None:
        inks, body = self._inks, self._case.body
        low, high = self._wording.quantity(inks.low), self._wording.quantity(inks.high)
        start = f"Axis from {low}"
        step, ramp, middle = 6, body.width(start) + 6, self._line / 2
        end = ramp + step * len(inks.palette) + 6
        self._take(end + body.width(f"to {high}"))
        self._write(start, 0, inks.theme.text)
        for place, ink in enumerate(inks.palette):
            left = ramp + place * step
            self.batch.box(BAR, (left, middle - 3, left + step - 0.6, middle + 3), 1, ink.colour)
        self._write(f"to {high}", end, inks.theme.text)
        text = "mean ± standard deviation"
        if box := self._take(38 + body.width(text)):
            left, top = box[0], box[1] + middle - 3
            add_spread(
                self.batch, (left, top, left + 32, top + 6), left + 16, inks.rest, inks.theme
            )
            self._write(text, left + 38)
