"""Following one case down the tree from a person's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from dtgui.analysis.model import Model
from dtgui.analysis.split import Split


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
