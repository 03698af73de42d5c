"""What a picture shows of an analysis: its tree and the words of its caption."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.explain.compare import differing_nodes
from dtgui.analysis.model import Model
from dtgui.feedback import UserError, plural
from dtgui.schema.records import checked, encoded
from dtgui.schema.trees import ModelRecord


@dataclass(frozen=True)
class Subject:
    model: Model
    title: str
    facts: Sequence[str]
    root: int = 0
    differing: Sequence[int] = ()

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "model": json.loads(encoded(ModelRecord.of(self.model)))}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{**data, "model": checked(data["model"], ModelRecord).restored()})


def subjects_of(analyses: Sequence[Analysis], root: int) -> list[Subject]:
    """`root` is a node of the first tree. A branch of it is drawn alone."""
    if not analyses:
        raise UserError("There is no tree to draw yet.")
    first = analyses[0]
    if not 0 <= root < len(first.tree):
        raise UserError(f"The tree has no node number {root}.")
    if root or len(analyses) == 1:
        return [replace(_subject(first, alone=True), root=root)]
    return [
        replace(_subject(analysis, alone=False), differing=sorted(differing))
        for analysis, differing in zip(analyses, differing_nodes(*analyses), strict=True)
    ]


def _subject(analysis: Analysis, alone: bool) -> Subject:
    """Of two trees, each is headed by its criterion."""
    tree, criterion = analysis.tree, CRITERIA[analysis.model.criterion].title
    purpose = f"Decision tree for {analysis.model.target}"
    facts = [
        plural(int(tree.rows[0]), "row"),
        criterion,
        plural(len(tree.leaves), "leaf", "leaves"),
        f"{analysis.summary.training.phrase} on these rows",
    ]
    if analysis.validation is not None:
        facts.append(f"{analysis.validation.phrase} on unseen rows ({analysis.validation_words})")
    if alone:
        return Subject(analysis.model, purpose, facts)
    return Subject(analysis.model, criterion, [purpose, facts[0], *facts[2:]])
