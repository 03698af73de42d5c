"""Splits that the user chose."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.grower import Grower
from dtgui.engine.inputs import Feature, Forced
from dtgui.engine.scores import branch_stats, split_score
from dtgui.engine.tree import NodePath, Stop
from dtgui.engine.workspace import TIE


class Pins:
    """Follows the forced splits down the tree as it grows."""

    def __init__(self, grower: Grower) -> None:
        self._grower, self._problem = grower, grower.problem
        self._forced = {forced.path: forced for forced in grower.problem.forced}
        self._on_the_way = {path[:depth] for path in self._forced for depth in range(len(path) + 1)}
        self._here: dict[NodePath, int] = {(): 0} if self._forced else {}

    def apply(self) -> None:
        """Make the forced splits of the current level."""
        for path, index in list(self._here.items()):
            if forced := self._forced.get(path):
                record = self._grower.level.nodes[index]
                stop, record["pinned"] = record["stop"], True
                if forced.column < 0:
                    record["stop"] = Stop.PINNED
                elif not self._split(forced, index):
                    record["stop"], record["pinned"], record["floor"] = stop, False, -np.inf
                    del self._here[path]

    def descend(self) -> None:
        nodes, below = self._grower.level.nodes, {}
        for path, index in self._here.items():
            first = int(nodes["children"][:index].sum())
            nodes["gains"][index] = nodes["children"][index] > 0  # Pins are never undone.
            for branch in range(nodes["children"][index]):
                if (*path, branch) in self._on_the_way:
                    below[(*path, branch)] = first + branch
        self._here = below

    def _split(self, forced: Forced, index: int) -> bool:
        if forced.thresholds is not None or forced.groups is not None:
            return self._split_as_typed(forced, index)
        nodes, min_leaf = self._grower.level.nodes, self._problem.rules.min_leaf
        usable = np.zeros((len(self._problem.features), len(nodes)), bool)
        usable[forced.column, index] = True
        for limit in (min_leaf, 1):
            self._grower.split(np.array([index], np.int64), usable, limit)
            if nodes["children"][index]:
                return True
        return False

    def _split_as_typed(self, forced: Forced, index: int) -> bool:
        feature, out = self._problem.features[forced.column], self._grower.outcome
        record = self._grower.level.nodes[index]
        start, end = record["start"], record["end"]
        rows = self._grower.level.rows[start:end]
        if feature.is_category == (forced.groups is None):
            return False
        branch, count = _typed_branches(forced, feature, rows)
        blank = feature.values[rows] < 0 if feature.is_category else np.isnan(feature.values[rows])
        otherwise = self._otherwise(forced, rows, branch, blank, count)
        branch[branch < 0] = otherwise
        sizes = np.bincount(branch, minlength=count)
        if len(sizes) < 2 or not sizes.all() or otherwise >= len(sizes):
            return False
        out.rows[start:end] = rows[np.argsort(branch, kind="stable")]
        out.child_rows[start : start + len(sizes)] = sizes
        if feature.is_category:
            codes = np.where(blank, feature.levels, feature.values[rows])
            lows, first = np.unique(codes, return_index=True)
            highs = np.full(len(lows), np.nan)
            out.branches[start : start + len(lows)] = branch[first]
        else:
            lows = highs = np.array(forced.thresholds)  # Equal, so the threshold is kept as it is.
        out.lows[start : start + len(lows)], out.highs[start : start + len(lows)] = lows, highs
        record["stop"], record["column"] = Stop.SPLIT, forced.column
        record["children"], record["rule_size"] = len(sizes), len(lows)
        record["otherwise"], record["saw_blanks"] = otherwise, blank.any()
        record["score"] = self._score(rows, branch)
        return True

    def _otherwise(
        self, forced: Forced, rows: NDArray, branch: NDArray, blank: NDArray, count: int
    ) -> int:
        for number, group in enumerate(forced.groups or ()):
            if self._problem.features[forced.column].levels in group:
                return number
        if count == 1:  # Filled against blank.
            return 1
        if forced.otherwise is not None and (forced.otherwise < count or blank.any()):
            return forced.otherwise
        sizes = np.bincount(branch[branch >= 0], minlength=count)
        if forced.groups is not None:
            return int(sizes.argmax())
        if blank.any() and sizes.all():
            merits = np.array([self._score(rows, np.where(blank, b, branch)) for b in range(count)])
        else:
            merits = sizes
        return int(np.flatnonzero(merits >= merits.max() * (1 - TIE))[-1])

    def _score(self, rows: NDArray, branch: NDArray) -> float:
        stats = branch_stats(self._problem.target, rows, branch)
        return split_score(self._problem.rules.criterion, stats)


def _typed_branches(forced: Forced, feature: Feature, rows: NDArray) -> tuple[NDArray, int]:
    """Each row's branch, or -1 where the pin does not say; and the number of branches."""
    values = feature.values[rows]
    if forced.groups is None:
        thresholds = forced.thresholds or ()
        branch = np.where(np.isnan(values), -1, np.searchsorted(thresholds, values))
        return branch, len(thresholds) + 1
    branch_of = np.full(feature.levels + 1, -1)
    for number, group in enumerate(forced.groups):
        branch_of[list(group)] = number
    return branch_of[values], len(forced.groups)
