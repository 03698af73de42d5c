"""What the cards, branches and tooltips of a tree say. Each node is worded when first asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtgui.analysis.model import Model
from dtgui.analysis.task.classification import ClassFigures
from dtgui.analysis.task.measures import format_quantity
from dtgui.analysis.task.regression import QuantityFigures
from dtgui.draw.fonts import printable
from dtgui.feedback import plural

_CLASSES_DESCRIBED = 8
_LABELS_DESCRIBED = 60
_LONGEST_DESCRIBED = 1500  # letters of one line in a tooltip


class CardText(NamedTuple):
    """The text in the four corners of a card. A terse card has only the two on its left."""

    title: str
    foot: str
    aside: str = ""
    foot_aside: str = ""
    bold_aside: bool = False


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is exactly so."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


class Wording:
    """What can be said whatever is predicted. The subclasses add their own figures."""

    terse_key = ""  # explains the foot of a terse leaf
    weighted_parts = "Figures"

    def __init__(self, model: Model) -> None:
        self.model, self.tree, self.figures = model, model.tree, model.figures
        self._cards: dict[tuple[int, bool], CardText] = {}

    @cached_property
    def weighted(self) -> bool:
        return not np.allclose(self.figures.total_weight, self.tree.rows)

    def card(self, node: int, terse: bool = False) -> CardText:
        if (node, terse) not in self._cards:
            text = self._question(node) if self.tree.child_count[node] else self._leaf(node, terse)
            self._cards[node, terse] = CardText(text.title, text.foot) if terse else text
        return self._cards[node, terse]

    def label(self, node: int, letters: int) -> str:
        """The condition on the branch to a node. Categories past `letters` are only counted."""
        reach = self.model.reach(node)
        most = min(len(reach.labels), letters // 3)
        while len(label := reach.label(most)) > letters and most > 2:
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
        if tree.child_count[node]:
            lines = [f"Splits on {model.inputs[tree.column[node]].name}"]
        else:
            lines = [f"Predicts {model.answer(node)}"]
        if node:
            lines.append(f"Where {self.place(node)}")
        lines.append(f"{self.rows(node)}, {self._part_of_all(node)}")
        lines += self._contents(node)
        if not tree.child_count[node]:
            lines.append(model.why_leaf(node))
        elif tree.pinned[node]:
            lines.append("This split is pinned.")
        return "\n".join(
            printable(line if len(line) <= _LONGEST_DESCRIBED else line[:_LONGEST_DESCRIBED] + "…")
            for line in lines
        )

    def rows(self, node: int) -> str:
        return plural(int(self.tree.rows[node]), "row")

    def class_rows(self, code: int) -> str:
        """How many rows one of the model's classes has."""
        return ""

    def _part_of_all(self, node: int) -> str:
        return f"{percent(int(self.tree.rows[node]) / int(self.tree.rows[0]))} of all"

    def _question(self, node: int) -> CardText:
        name = printable(self.model.inputs[self.tree.column[node]].name)
        question = name if name.endswith(("?", "？", "؟")) else name + "?"
        return CardText(question, self.rows(node), foot_aside=self._question_figure(node))

    def _question_figure(self, node: int) -> str:
        return self._part_of_all(node)

    def _leaf(self, node: int, terse: bool) -> CardText:
        return CardText(printable(self.model.answer(node)), self.rows(node))

    def _contents(self, node: int) -> list[str]:
        return []


class ClassWording(Wording):
    figures: ClassFigures
    terse_key = "“6 of 7”: rows that a leaf gets right"
    weighted_parts = "Bars and percentages"

    def class_rows(self, code: int) -> str:
        return plural(int(self.figures.counts[0, code]), "row")

    def _leaf(self, node: int, terse: bool) -> CardText:
        share = percent(self.figures.shares[node, self.figures.predictions[node]])
        evidence = self.figures.evidence(node)
        foot = evidence.rpartition(" ")[0] if terse else evidence
        return CardText(printable(self.model.answer(node)), foot, share, bold_aside=True)

    def _contents(self, node: int) -> list[str]:
        shares, counts = self.figures.shares[node], self.figures.counts[node]
        present = [code for code in np.argsort(-shares, kind="stable") if counts[code]]
        basis = " of the weight" if self.weighted else ""
        lines = [
            f"{self.model.classes[code]}: {plural(int(counts[code]), 'row')}"
            f" ({percent(shares[code])}{basis})"
            for code in present[:_CLASSES_DESCRIBED]
        ]
        if others := len(present[_CLASSES_DESCRIBED:]):
            lines.append(f"and {plural(others, 'more class', 'more classes')}")
        return lines


class QuantityWording(Wording):
    figures: QuantityFigures

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.statistic = self.figures.task.statistic
        self.weighted_parts = f"{self.statistic.capitalize()}s and spreads"

    def _question_figure(self, node: int) -> str:
        return f"{self.statistic} {self.model.answer(node)}"

    def _leaf(self, node: int, terse: bool) -> CardText:
        spread = f"± {format_quantity(float(self.figures.deviation[node]), 3)}"
        return CardText(self.model.answer(node), self.rows(node), self.statistic, spread)

    def _contents(self, node: int) -> list[str]:
        centre = f"{self.statistic.capitalize()} {self.model.target} {self.model.answer(node)}"
        return [f"{centre}, standard deviation {format_quantity(self.figures.deviation[node])}"]
