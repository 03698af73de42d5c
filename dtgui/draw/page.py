"""A page of one or two figures, arranged so that their text is as large as it can be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil, inf

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPaintEngine, QPainter

from dtgui.draw.cards import AIRY, ROOMY, TALL, TERSE, TIGHT
from dtgui.draw.figure import Caption, Figure
from dtgui.draw.scene import Scene
from dtgui.feedback import Progress, part_of

DPI = 96  # a page is measured in pixels of this size
_MM = DPI / 25.4
_BELOW_CAPTION = 16
_BETWEEN_FIGURES = 52
_NARROWEST = 460  # so that a small tree's caption does not turn into a column
_FEW_LEAVES, _MOST_LEAVES_ACROSS = 8, 40
# What each spacing is worth, beside roomy cards at the same scale.
_WORTH = {AIRY: 1.04, ROOMY: 1, TIGHT: 0.8, TALL: 0.71, TERSE: 0.7}


@dataclass(frozen=True)
class Preset:
    title: str
    sizes: tuple[tuple[float, float], ...]  # the ways round that the page may lie
    margin: float
    caption_scale: float
    most_scale: float
    trimmed: bool = False  # to the height that the picture needs


PRESETS = {
    "slide": Preset("Slide (16:9)", ((1280, 720),), 36, 1.3, 1.8),
    "a4": Preset("A4 page", ((210 * _MM, 297 * _MM), (297 * _MM, 210 * _MM)), 15 * _MM, 1, 1.2),
    "column": Preset("Journal column (88 mm)", ((88 * _MM, 230 * _MM),), 6, 0.72, 0.9, True),
}
_NATURAL = Preset("Natural size", ((inf, inf),), 24, 1, 1, trimmed=True)


class Page:
    def __init__(
        self,
        figures: Sequence[Figure],
        scenes: Sequence[Scene],
        preset: Preset,
        size: tuple[float, float],
        stacked: bool,
    ) -> None:
        self.figures, self.scenes, self._preset, self._stacked = figures, scenes, preset, stacked
        self.width, self.height = size
        margins, gaps = 2 * preset.margin, _BETWEEN_FIGURES * (len(figures) - 1)
        wants = [max(scene.span[0], 0 if stacked else _NARROWEST) for scene in scenes]
        if self.width == inf:
            self.width = ceil(margins + (max(_NARROWEST, *wants) if stacked else sum(wants) + gaps))
        room = self.width - margins
        self._widths = [room if stacked else (room - gaps) * want / sum(wants) for want in wants]
        self._captions = [
            Caption(figure, scene, width / preset.caption_scale)
            for figure, scene, width in zip(figures, scenes, self._widths, strict=True)
        ]
        heads = [(c.height + _BELOW_CAPTION) * preset.caption_scale for c in self._captions]
        self._heads = heads if stacked else [max(heads)] * len(heads)
        used = margins + (sum(heads) + gaps if stacked else max(heads))
        heights = [scene.span[1] for scene in scenes]
        trees = sum(heights) if stacked else max(heights)
        across = (width / s.span[0] for width, s in zip(self._widths, scenes, strict=True))
        self.scale = min(preset.most_scale, (self.height - used) / trees, *across)
        if preset.trimmed:
            self.height = ceil(used + trees * self.scale)
        self._spare = (self.height - used - trees * self.scale) / (len(scenes) if stacked else 1)

    def paint(self, painter: QPainter, progress: Progress) -> None:
        """In the page's own pixels; the caller scales the painter."""
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:  # An image comes white.
            painter.fillRect(QRectF(0, 0, self.width, self.height), QColor("#ffffff"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x = y = self._preset.margin
        for index, (figure, scene) in enumerate(zip(self.figures, self.scenes, strict=True)):
            width, head = self._widths[index], self._heads[index]
            painter.save()
            painter.translate(x, y)
            painter.scale(self._preset.caption_scale, self._preset.caption_scale)
            self._captions[index].paint(painter)
            painter.restore()
            painter.save()
            left = x + (width - scene.span[0] * self.scale) / 2
            painter.translate(left, y + head + min(self._spare / 2, 48))
            painter.scale(self.scale, self.scale)
            painter.translate(-scene.bounds[0], -scene.bounds[1])
            share = 1 / len(self.figures)
            figure.paint(painter, scene, part_of(progress, index * share, (index + 1) * share))
            painter.restore()
            if self._stacked:
                y += head + scene.span[1] * self.scale + self._spare + _BETWEEN_FIGURES
            else:
                x += width + _BETWEEN_FIGURES


def best_page(figures: Sequence[Figure], preset: Preset | None, sideways: bool | None) -> Page:
    """With `sideways` None, trees run down the page unless to the right is clearly better."""
    if preset is None:
        leaves = max(figure.leaves for figure in figures)
        many = leaves > _MOST_LEAVES_ACROSS
        sideways = many if sideways is None else sideways
        spacing = TIGHT if many and sideways else ROOMY if leaves > _FEW_LEAVES else AIRY
        scenes = [figure.scene(sideways, spacing) for figure in figures]
        wide = sum(scene.span[0] for scene in scenes) > 4 * sum(scene.span[1] for scene in scenes)
        return Page(figures, scenes, _NATURAL, _NATURAL.sizes[0], len(figures) == 1 or wide)

    def merit(page: Page) -> float:
        style = page.scenes[0].style
        # Once text is large enough, the looks count for more than further size.
        size = min(page.scale, 1) + 0.2 * page.scale
        return size * (0.85 if style.sideways else 1) * _WORTH[style.spacing]

    return max(_pages(figures, preset, sideways), key=merit)


def _pages(figures: Sequence[Figure], preset: Preset, sideways: bool | None) -> Iterator[Page]:
    directions = (False, True) if sideways is None else (sideways,)
    for direction, spacing in product(directions, _WORTH):
        scenes = [figure.scene(direction, spacing) for figure in figures]
        for size, stacked in product(preset.sizes, (False, True) if len(scenes) > 1 else (True,)):
            yield Page(figures, scenes, preset, size, stacked)
