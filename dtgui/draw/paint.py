"""The one painter of trees, for the screen and for files."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QPainter

from dtgui.draw.batch import CENTRE, RIGHT, Batch, grown
from dtgui.draw.branches import paint_branches, trace_branches
from dtgui.draw.cards import CHIP_HEIGHT, PAD, SPACE
from dtgui.draw.inks import GREY, Ink, Inks
from dtgui.draw.scene import Box, Scene
from dtgui.draw.theme import Theme, blend
from dtgui.draw.wording import spread
from dtgui.feedback import Progress, no_progress

HALO, STACK, CARD, TRACK, BAR, DOT, BADGE = range(7)  # layers, from the back
SMALL_PRINT = 0.45  # the zoom below which a card shows only its title and its bar
_RADIUS = 8
_CHUNK = 1000  # items between two reports of progress


@dataclass(frozen=True)
class Marks:
    """The items of a scene that stand out."""

    selected: int = -1
    hovered: int = -1
    lit: Collection[int] = ()  # a path from the root
    glowing: Collection[int] = ()
    found: Collection[int] = ()
    differing: Collection[int] = ()


def paint_tree(
    painter: QPainter,
    scene: Scene,
    inks: Inks,
    marks: Marks,
    view: Box | None = None,
    zoom: float = 1,
    progress: Progress = no_progress,
) -> None:
    """Paint what lies in `view`, in the scene's coordinates, with the detail that suits `zoom`."""
    view = grown(view or scene.bounds, 12)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    branches, cards = scene.branches_in(view), scene.cards_in(view)
    for start in range(0, len(branches), _CHUNK):
        progress(0.3 * start / len(branches))
        paint_branches(painter, scene, inks, branches[start : start + _CHUNK], zoom)
    if len(marks.lit) > 1:
        trace_branches(painter, scene, np.array(sorted(marks.lit)[1:]), inks.theme.accent)
    for start in range(0, len(cards), _CHUNK):
        progress(0.3 + 0.7 * start / len(cards))
        _Cards(scene, inks, marks, zoom >= SMALL_PRINT).paint(painter, cards[start:][:_CHUNK])


def add_pin(batch: Batch, x: float, y: float, theme: Theme) -> None:
    """The badge of a pinned node, about its centre."""
    batch.box(BADGE, grown((x, y, x, y), 8), 8, theme.text, theme.panel)
    batch.line((x + 1.2, y - 1.2, x + 2, y - 2), theme.panel, 3.6)
    batch.line((x - 2.2, y - 1.8, x + 1.8, y + 2.2), theme.panel, 1.5)
    batch.line((x, y, x - 3.2, y + 3.2), theme.panel, 1.1)


def add_difference(batch: Batch, x: float, y: float, theme: Theme) -> None:
    """The badge, a ≠, of a node that the other tree does not have."""
    batch.box(BADGE, grown((x, y, x, y), 8), 8, theme.bad, theme.panel)
    for ends in ((-3.4, -1.5, 3.4, -1.5), (-3.4, 1.5, 3.4, 1.5), (-1.7, 3.8, 1.7, -3.8)):
        batch.line((x + ends[0], y + ends[1], x + ends[2], y + ends[3]), theme.panel, 1.2)


def add_spread(batch: Batch, band: Box, mean: float, ink: Ink, theme: Theme) -> None:
    """A band for the spread of a number, and a dot on it for the mean."""
    y, half = (band[1] + band[3]) / 2, (band[3] - band[1]) / 2
    batch.box(BAR, band, half, ink.colour)
    batch.box(DOT, grown((mean, y, mean, y), half + 0.8), half + 0.8, theme.text, theme.panel)


class _Cards:
    def __init__(self, scene: Scene, inks: Inks, marks: Marks, detailed: bool) -> None:
        self.scene, self.inks, self.marks, self.detailed = scene, inks, marks, detailed
        self.theme, self.case, self.batch = inks.theme, scene.case, Batch()
        self.edge = blend(self.theme.border, self.theme.muted, 0.2)

    def paint(self, painter: QPainter, items: NDArray[np.intp]) -> None:
        scene = self.scene
        nodes = scene.nodes[items]
        codes = self.inks.codes(nodes).tolist()
        for item, node, code in zip(items.tolist(), nodes.tolist(), codes, strict=True):
            box, ink = scene.card_box(item), self.inks.palette[code]
            self._frame(item, box, ink)
            self._emphasis(item, node, box)
            if self.detailed:
                self._face(item, node, box, ink)
                if item:
                    self._label(item)
            else:
                self._summary(node, box, ink)
            if scene.folded[item]:
                self._chip(item, node, box)
        self.batch.paint(painter)

    def _frame(self, item: int, box: Box, ink: Ink) -> None:
        theme, fill, edge, width = self.theme, self.theme.panel, self.edge, 1.0
        if self.scene.is_leaf[item]:
            fill = blend(theme.panel, ink.colour, 0.15 if theme.dark else 0.11)
            edge = blend(ink.colour, theme.text, 0.35) if theme is GREY else ink.colour
        if item in self.marks.lit:
            edge, width = theme.accent, 1.25
        elif item == self.marks.hovered:
            edge = blend(edge, theme.text, 0.4)
        self.batch.box(CARD, box, _RADIUS, fill, edge, width if self.detailed else 2 * width)

    def _emphasis(self, item: int, node: int, box: Box) -> None:
        batch, marks, theme = self.batch, self.marks, self.theme
        if item in marks.glowing:
            for margin in (3, 5.5, 8):
                batch.box(HALO, grown(box, margin), _RADIUS + margin, "#26" + theme.accent[1:])
        if item in marks.found:
            batch.box(HALO, grown(box, 5), _RADIUS + 5, "#c0ffd43b")
        if item == marks.selected:
            batch.box(BAR, grown(box, 1.5), _RADIUS + 0.5, "", theme.accent, 2.75)
        if item in marks.differing:
            add_difference(batch, box[0] + 1, box[1] + 1, theme)
        if self.scene.tree.pinned[node]:
            add_pin(batch, box[2] - 1, box[1] + 1, theme)
        if item == marks.hovered and self.scene.child_count[item] and self.detailed:
            left, top, right, bottom = handle = self.scene.chip_box(item)
            batch.box(BADGE, handle, CHIP_HEIGHT / 2, theme.accent_soft, theme.accent)
            middle = (top + bottom) / 2
            batch.line((left + 5.5, middle, right - 5.5, middle), theme.accent, 1.6)

    def _face(self, item: int, node: int, box: Box, ink: Ink) -> None:
        batch, theme, case, spacing = self.batch, self.theme, self.case, self.scene.style.spacing
        face, size = self.scene.wording.face(node, spacing.terse), self.scene.size(item)
        left, top, right = box[0] + PAD, box[1], box[2] - PAD
        title = size.title(face.title)
        y = top + spacing.top + (size.lines - len(title)) * case.title.line_height / 2
        batch.text(title, left, y, case.title, theme.text)
        if face.aside and self.scene.tree.is_regression:
            batch.text([face.aside], right, y + 1.7, case.small, theme.muted, RIGHT)
        elif face.aside:
            batch.text([face.aside], right, y, case.title, theme.text, RIGHT)
        self._bar(node, (left, top + size.bar_top, right, top + size.bar_top + spacing.bar), ink)
        foot = case.small.shorten(face.foot, right - left)
        batch.text([foot], left, top + size.foot_top, case.small, theme.muted)
        room = right - left - case.small.width(foot) - SPACE / 2
        if face.foot_aside and case.small.width(face.foot_aside) <= room:
            batch.text(
                [face.foot_aside], right, top + size.foot_top, case.small, theme.muted, RIGHT
            )

    def _summary(self, node: int, box: Box, ink: Ink) -> None:
        left, top, right, bottom = grown(box, -PAD)
        lettering = self.case.heading
        title = lettering.shorten(self.scene.wording.face(node).title, right - left + PAD)
        middle = (top + bottom - 8 - lettering.line_height) / 2
        self.batch.text([title], (left + right) / 2, middle, lettering, self.theme.text, CENTRE)
        self._bar(node, (left, bottom - 5, right, bottom + 2), ink)

    def _bar(self, node: int, box: Box, ink: Ink) -> None:
        stats = self.scene.tree.stats[node]
        left, top, right, bottom = box
        length, radius = right - left, (bottom - top) / 3
        if self.scene.tree.is_regression:
            low, mean, high = (
                left + length * self.inks.on_axis(stats[1] + spread(stats) * np.array([-1, 0, 1]))
            ).tolist()
            y = (top + bottom) / 2
            self.batch.box(TRACK, (left, y - 0.75, right, y + 0.75), 0, self.edge)
            add_spread(self.batch, (low, top, high, bottom), mean, ink, self.theme)
            return
        for stripe, share in self.inks.stripes(stats):
            stop = left + length * share
            gap = 1 if stop < right - 0.01 and stop - left > 2.5 else 0
            self.batch.swatch(BAR, (left, top, stop - gap, bottom), radius, stripe)
            left = stop

    def _label(self, item: int) -> None:
        theme, box = self.theme, self.scene.label_box(item)
        lit = item in self.marks.lit
        fill, edge = (theme.accent, theme.accent) if lit else (theme.panel, self.edge)
        self.batch.box(CARD, box, 8.5, fill, edge)
        lines, colour = self.scene.label(item).lines, theme.panel if lit else theme.text
        self.batch.text(lines, (box[0] + box[2]) / 2, box[1] + 1.5, self.case.label, colour, CENTRE)

    def _chip(self, item: int, node: int, card: Box) -> None:
        theme, box = self.theme, self.scene.chip_box(item)
        left, top, right, bottom = card
        behind = (left + 6, top + 8, right - 6, bottom + 4)
        self.batch.box(STACK, behind, _RADIUS, theme.panel, self.edge)
        strong = item in self.marks.lit
        fill, colour = (theme.accent, theme.panel) if strong else (theme.accent_soft, theme.accent)
        self.batch.box(DOT, box, CHIP_HEIGHT / 2, fill, blend(fill, theme.accent, 0.4))
        if self.detailed:
            text, middle = self.scene.wording.chip(node), (box[0] + box[2]) / 2
            self.batch.text([text], middle, box[1] + 2, self.case.label, colour, CENTRE)
