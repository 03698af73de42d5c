"""What the cards, branches and tooltips of a tree say. Each node is worded when first asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.model import Model, format_quantity
from dtgui.draw.lettering import printable
from dtgui.feedback import plural

_CLASSES_DESCRIBED = 8
_LABELS_DESCRIBED = 60
_LONGEST_DESCRIBED = 1500  # letters of one line in a tooltip


class Face(NamedTuple):
    """The text in the four corners of a card."""

    title: str
    aside: str
    foot: str
    foot_aside: str


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is exactly so."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def spread(stats: NDArray) -> NDArray:
    """The standard deviation of a numeric target, from nodes' weight, mean and RSS."""
    return np.sqrt(np.maximum(stats[..., 2], 0) / stats[..., 0])


class Wording:
    def __init__(self, model: Model, label_letters: int = 64) -> None:
        """Categories that would take a branch's label past `label_letters` are only counted."""
        self.model, self.tree, self._label_letters = model, model.tree, label_letters
        self._faces: dict[int, Face] = {}

    @cached_property
    def weighted(self) -> bool:
        tree = self.tree
        if tree.is_regression:
            return not np.isclose(tree.stats[0, 0], tree.rows[0])
        return not np.allclose(tree.stats[0], tree.counts[0])

    def quantity(self, value: float) -> str:
        return format_quantity(value, self.model.digits)

    def face(self, node: int, terse: bool = False) -> Face:
        if node not in self._faces:
            self._faces[node] = self._word(node)
        face = self._faces[node]
        if terse:
            foot = face.foot.rpartition(" ")[0] if " of " in face.foot else face.foot
            return Face(face.title, "", foot, "")
        return face

    def label(self, node: int) -> str:
        """The condition on the branch that leads to this node."""
        reach = self.model.reach(node)
        most = min(len(reach.labels), self._label_letters // 3)
        while len(label := reach.label(most)) > self._label_letters and most > 2:
            most -= 1
        return printable(label)

    def chip(self, node: int) -> str:
        return "+" + plural(int(self.model.leaf_counts[node]), "leaf", "leaves")

    def place(self, node: int) -> str:
        """The conditions that lead to a node."""
        return " and ".join(self.model.rule_words(node, _LABELS_DESCRIBED)) if node else "All rows"

    def describe(self, node: int) -> str:
        """A few plain lines with whole names, for a tooltip or a screen reader."""
        tree, model = self.tree, self.model
        rows = int(tree.rows[node])
        if tree.child_count[node]:
            lines = [f"Splits on {model.inputs[tree.column[node]].name}"]
        else:
            lines = [f"Predicts {model.answer(node)}"]
        if node:
            lines.append(f"Where {self.place(node)}")
        lines.append(f"{plural(rows, 'row')}, {percent(rows / tree.rows[0])} of all")
        lines += self._contents(node)
        if not tree.child_count[node]:
            lines.append(model.why_leaf(node))
        elif tree.pinned[node]:
            lines.append("This split is pinned.")
        return "\n".join(
            printable(line if len(line) <= _LONGEST_DESCRIBED else line[:_LONGEST_DESCRIBED] + "…")
            for line in lines
        )

    def _contents(self, node: int) -> list[str]:
        stats, counts = self.tree.stats[node], self.tree.counts[node]
        if self.tree.is_regression:
            mean, deviation = self.quantity(stats[1]), format_quantity(float(spread(stats)))
            return [f"Mean {self.model.target} {mean}, standard deviation {deviation}"]
        present = [code for code in np.argsort(-stats, kind="stable") if counts[code]]
        basis = " of the weight" if self.weighted else ""
        lines = [
            f"{self.model.classes[code]}: {plural(int(counts[code]), 'row')}"
            f" ({percent(stats[code] / stats.sum())}{basis})"
            for code in present[:_CLASSES_DESCRIBED]
        ]
        if others := len(present[_CLASSES_DESCRIBED:]):
            lines.append(f"and {plural(others, 'more class', 'more classes')}")
        return lines

    def _word(self, node: int) -> Face:
        tree = self.tree
        count, stats = int(tree.rows[node]), tree.stats[node].tolist()
        rows = plural(count, "row")
        if tree.child_count[node]:
            name = printable(self.model.inputs[tree.column[node]].name)
            question = name if name.endswith(("?", "？", "؟")) else name + "?"
            if tree.is_regression:
                return Face(question, "", rows, f"mean {self.quantity(stats[1])}")
            return Face(question, "", rows, f"{percent(count / int(tree.rows[0]))} of all")
        if tree.is_regression:
            deviation = float(spread(tree.stats[node]))
            return Face(self.quantity(stats[1]), "mean", rows, f"± {format_quantity(deviation, 3)}")
        code = tree.predictions[node]
        answer = printable(self.model.classes[code])
        right = int(tree.counts[node, code])
        return Face(answer, percent(stats[code] / sum(stats)), f"{right:,} of {rows}", "")
