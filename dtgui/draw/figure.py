"""One tree of a picture, with its caption."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtGui import QPainter

from dtgui.analysis.model import Model
from dtgui.draw.batch import Batch
from dtgui.draw.cards import Spacing, Style
from dtgui.draw.folds import largest_splits, open_mask
from dtgui.draw.inks import Inks
from dtgui.draw.legend import Legend
from dtgui.draw.lettering import Lettering, Typecase, printable
from dtgui.draw.paint import Marks, add_difference, add_pin, paint_tree
from dtgui.draw.scene import Scene
from dtgui.draw.subject import Subject
from dtgui.draw.theme import Theme
from dtgui.draw.wording import Wording
from dtgui.feedback import Progress

LACKING_LETTERS = "Some letters cannot be drawn: this computer has no font for their script."


class Figure:
    def __init__(
        self,
        subject: Subject,
        beside: Sequence[Model],
        theme: Theme,
        colours: Mapping[str, str],
        most_nodes: int | None,
    ) -> None:
        self.subject, self.case, tree = subject, Typecase(), subject.model.tree
        # Paper has no tooltips, so a label may take many lines.
        self.wording = Wording(subject.model, label_letters=300)
        self.inks = Inks(subject.model, theme, colours, beside)
        self.leaves = int(subject.model.leaf_counts[subject.root])
        self._open = tree.child_count > 0
        if most_nodes:
            self._open = open_mask(tree, largest_splits(tree, subject.root, most_nodes))
            self.leaves = min(self.leaves, most_nodes // 2 + 1)

    def scene(self, sideways: bool, spacing: Spacing) -> Scene:
        style = Style(sideways, spacing, label_lines=14, most_measured=len(self._open))
        return Scene(self.wording, self.case, style, self._open, self.subject.root)

    def paint(self, painter: QPainter, scene: Scene, progress: Progress) -> None:
        differing = np.flatnonzero(np.isin(scene.nodes, self.subject.differing))
        marks = Marks(differing=set(differing.tolist()))
        paint_tree(painter, scene, self.inks, marks, progress=progress)


class Caption:
    """The title, facts and legend of a figure, set to a width."""

    def __init__(self, figure: Figure, scene: Scene, width: float) -> None:
        subject, case, theme = figure.subject, figure.case, figure.inks.theme
        self._batch, self._width = Batch(), width
        self.height = 0.0
        self._paragraph(subject.title, case.heading, theme.text)
        if subject.root:
            place = figure.wording.place(subject.root)
            self._paragraph(f"The branch where {place}", case.body, theme.text)
        facts = ["Whole tree: " * bool(subject.root) + subject.facts[0], *subject.facts[1:]]
        for line in _joined(facts, case.body, width):
            self._paragraph(line, case.body, theme.muted)
        self._legend = Legend(figure.wording, figure.inks, case, width)
        if scene.style.spacing.terse and subject.model.classes:
            self._legend.remark("“6 of 7”: rows that a leaf gets right")
        if subject.differing:
            self._legend.remark("differs from the other tree", add_difference)
        if scene.tree.pinned[scene.nodes].any():
            self._legend.remark("pinned", add_pin)
        self._legend_top = self.height + 1
        self.height = self._legend_top + self._legend.height
        if case.lacks_letters:
            self._paragraph(LACKING_LETTERS, case.body, theme.bad)

    def paint(self, painter: QPainter) -> None:
        self._batch.paint(painter)
        painter.translate(0, self._legend_top)
        self._legend.batch.paint(painter)
        painter.translate(0, -self._legend_top)

    def _paragraph(self, text: str, lettering: Lettering, colour: str) -> None:
        lines = lettering.wrap(printable(text), self._width, 6)
        self._batch.text(lines, 0, self.height, lettering, colour)
        self.height += len(lines) * lettering.line_height + 3


def _joined(facts: Sequence[str], lettering: Lettering, width: float) -> list[str]:
    """Lines that break between facts."""
    lines = [facts[0]]
    for fact in facts[1:]:
        longer = f"{lines[-1]} · {fact}"
        if lettering.width(longer) <= width:
            lines[-1] = longer
        else:
            lines.append(fact)
    return lines
