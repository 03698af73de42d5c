"""Following one case down the tree from a person's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dtgui.analysis.model import Model, format_quantity
from dtgui.analysis.split import Split
from dtgui.feedback import plural

OTHER_CLASSES_NAMED = 3


@dataclass(frozen=True)
class Answer:
    column: str
    branch: int | None  # None is "don't know"
    label: str = ""

    @classmethod
    def of(cls, split: Split, branch: int | None) -> Self:
        return cls(split.input.name, branch, "" if branch is None else split.label(branch))

    def fits(self, split: Split) -> bool:
        return (self.branch or 0) < split.branch_count and self == self.of(split, self.branch)


def walk(model: Model, answers: Sequence[Answer]) -> tuple[int, int]:
    """The node that the answers reach, and how many of them fit the questions on the way.

    What is not known goes where a blank would, and is not asked about again.
    """
    node = used = 0
    unknown: set[str] = set()
    while split := model.split(node):
        branch = None
        if split.input.name not in unknown:
            if used == len(answers) or not answers[used].fits(split):
                break
            branch = answers[used].branch
            used += 1
        if branch is None:
            unknown.add(split.input.name)
        node = model.tree.children(node)[split.otherwise if branch is None else branch]
    return node, used


def outcome_words(model: Model, leaf: int) -> tuple[str, str]:
    """A leaf's prediction, and a sentence on the rows behind it."""
    tree = model.tree
    rows = plural(int(tree.rows[leaf]), "row")
    if tree.is_regression:
        weight, _, rss = tree.stats[leaf]
        spread = format_quantity(float(np.sqrt(rss / weight)))
        sentence = f"The mean of {rows} like this, which typically lie {spread} from it."
        return model.answer(leaf), sentence
    counts, predicted = tree.counts[leaf], tree.predictions[leaf]
    share = counts[predicted] / tree.rows[leaf]
    others = [
        code for code in np.argsort(-counts, kind="stable") if code != predicted and counts[code]
    ]
    rest = ", ".join(
        f"{model.classes[code]} {counts[code]:,}" for code in others[:OTHER_CLASSES_NAMED]
    )
    more = " and more" if len(others) > OTHER_CLASSES_NAMED else ""
    sentence = f"True of {counts[predicted]:,} of {rows} like this ({share:.0%})."
    return model.classes[predicted], sentence + (f" The rest: {rest}{more}." if rest else "")
