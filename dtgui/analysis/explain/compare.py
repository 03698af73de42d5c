"""Where two trees differ, and on which rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.model import Model

Nodes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Pairing:
    """Nodes that stand in the same place in two trees, under questions on the same columns."""

    first: Nodes
    second: Nodes
    same: NDArray[np.bool_]  # the same split, or leaves with the same class
    topmost: NDArray[np.bool_]  # differs, while everything above is the same


def pair_nodes(a: Analysis, b: Analysis) -> Pairing:
    """Walks both trees together, a level at a time."""
    column_in_b = np.array([*_columns_in(b, a), -1])[a.tree.column]
    rules_a, rules_b = _fingerprints(a.model), _fingerprints(b.model)
    first = second = np.zeros(1, np.intp)
    same_above = np.ones(1, bool)
    levels = []
    while len(first):
        branches = a.tree.child_count[first]
        alike = (column_in_b[first] == b.tree.column[second]) & (
            branches == b.tree.child_count[second]
        )
        same = alike & (rules_a[first] == rules_b[second])
        levels.append((first, second, same, same_above & ~same))
        branches = branches * alike
        branch = np.arange(branches.sum()) - np.repeat(branches.cumsum() - branches, branches)
        first = np.repeat(a.tree.first_child[first], branches) + branch
        second = np.repeat(b.tree.first_child[second], branches) + branch
        same_above = np.repeat(same_above & same, branches)
    return Pairing(*(np.concatenate(part) for part in zip(*levels, strict=True)))


def differing_nodes(a: Analysis, b: Analysis) -> tuple[set[int], set[int]]:
    """In each tree, the splits that the other lacks, and the leaves that it treats otherwise."""
    pairs = pair_nodes(a, b)

    def differing(analysis: Analysis, paired: Nodes) -> set[int]:
        differs = analysis.tree.child_count > 0
        differs[paired] = ~pairs.same
        return set(np.flatnonzero(differs).tolist())

    return differing(a, pairs.first), differing(b, pairs.second)


def forks(a: Analysis, b: Analysis) -> list[tuple[int, int]]:
    """The pairs of nodes at which the trees first part ways, those with most rows first."""
    pairs = pair_nodes(a, b)
    first, second = pairs.first[pairs.topmost], pairs.second[pairs.topmost]
    order = np.argsort(-b.tree.rows[second], kind="stable")
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def same_question(a: Analysis, b: Analysis) -> bool:
    """Whether both predict the same column in the same way, so that their answers compare."""
    same_target = _name_in(b, a, a.model.target) == b.model.target
    return same_target and a.tree.is_regression == b.tree.is_regression


def disagreements(a: Model, by_a: NDArray, b: Model, by_b: NDArray) -> NDArray[np.intp]:
    """The rows on which two models' predictions (class codes, or means) differ."""
    if b.classes:
        return np.flatnonzero(pd.Index(b.classes).get_indexer(pd.Index(a.classes))[by_a] != by_b)
    weight, _, rss = b.tree.stats[0]
    rounding = 1e-9 * np.sqrt(rss / weight)
    return np.flatnonzero(~np.isclose(by_a, by_b, rtol=1e-14, atol=rounding))


def _name_in(b: Analysis, a: Analysis, name: str) -> str:
    """What `b` calls a column of `a`. A renamed column still holds the very same array."""
    if name in b.table:
        return name
    values = a.table[name].values
    return next((column.name for column in b.table.columns if column.values is values), name)


def _columns_in(b: Analysis, a: Analysis) -> list[int]:
    """The position among the inputs of `b` of each input of `a`, or -2."""
    positions = {column.name: position for position, column in enumerate(b.model.inputs)}
    return [positions.get(_name_in(b, a, column.name), -2) for column in a.model.inputs]


def _fingerprints(model: Model) -> NDArray[np.uint64]:
    """A hash of each split's rule and each leaf's class, by label, since codes shift with edits."""
    tree = model.tree
    owner = np.repeat(np.arange(len(tree)), np.diff(tree.rule_start))
    column_of = tree.column[owner]
    parts = pd.util.hash_array(tree.rule_values + 0.0)
    for column in np.unique(column_of):
        if not model.inputs[column].is_numeric:
            here = column_of == column
            labels = _hashes((*model.inputs[column].levels, ""))
            codes = tree.rule_values[here].astype(np.intp)
            parts[here] = labels[codes] * (2 * tree.rule_branches[here] + 1).astype(np.uint64)
    prints = np.where(tree.saw_blanks & (tree.child_count > 0), tree.otherwise + 1, 0)
    prints = prints.astype(np.uint64)
    np.add.at(prints, owner, parts)
    classes = _hashes(model.classes)[tree.predictions[tree.leaves]] if model.classes else 0
    prints[tree.leaves] = classes
    return prints


def _hashes(labels: tuple[str, ...]) -> NDArray[np.uint64]:
    return np.array([hash(("label", label)) for label in labels], np.int64).view(np.uint64)
