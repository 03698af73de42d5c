"""What else a node could have been split on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dtgui.engine import buckets, threads
from dtgui.engine.criteria import GAIN_RATIO, allowed, gain_of, score_of, weight_of
from dtgui.engine.grow import grow
from dtgui.engine.grower import Grower
from dtgui.engine.histogram import add_row, clear, combine
from dtgui.engine.inputs import Forced, Problem
from dtgui.engine.kernels import kernel, runnable
from dtgui.engine.midpoints import midpoints
from dtgui.engine.scores import split_score
from dtgui.engine.significance import ordered_ways, unordered_ways
from dtgui.engine.summarise import judge_of, node_of
from dtgui.engine.tree import Tree
from dtgui.engine.workspace import (
    BLANK,
    LEFT,
    PROBE,
    Desk,
    Level,
    Settings,
    new_desk,
    root_node,
)
from dtgui.feedback import Progress, no_progress

__all__ = ["best_splits", "cut_scores", "log10_bonferroni", "split_score", "winner"]


def best_splits(
    problem: Problem, rows: NDArray[np.integer], progress: Progress = no_progress
) -> list[Tree | None]:
    """Each column's best split of these rows, as a tree of one question."""
    trees: list[Tree | None] = [None] * len(problem.features)
    rules, forced = replace(problem.rules, max_depth=0), (Forced((), 0, strict=True),)

    def find(column: int, seat: int) -> None:
        alone = replace(problem, features=(problem.features[column],), rules=rules, forced=forced)
        if column in problem.tenths:
            alone.tenths[0] = problem.tenths[column]
        if len(tree := grow(alone, rows)) > 1:
            tree.column[0], tree.pinned[0] = column, False
            trees[column] = tree

    threads.share(find, range(len(trees)), progress)
    return trees


def winner(problem: Problem, rows: NDArray[np.integer]) -> int:
    """The column that would split these rows, or -1."""
    grower, root = Grower(problem, rows, no_progress), root_node(len(rows))
    grower.begin(root)
    if not root["stop"][0]:
        usable = np.ones((len(problem.features), 1), bool)
        grower.split(np.zeros(1, np.int64), usable, problem.rules.min_leaf)
    return int(root["column"][0])


def cut_scores(
    problem: Problem, rows: NDArray[np.integer], column: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Every allowed cut of a number column, and its score with blanks on their better side.

    The score is the one that places the cut: gain for gain ratio, and unadjusted for chi-square.
    """
    values = problem.features[column].values[rows]
    order = np.argsort(values)
    values = values[order]
    grower = Grower(replace(problem, features=()), rows[order], no_progress)
    grower.begin(root_node(len(rows)))
    scores = np.full(len(rows), -np.inf)
    desk = new_desk(1, 0, grower.level.totals.shape[1])
    runnable(_score_cuts)(grower.settings, grower.level, values, scores, desk)
    cuts = np.flatnonzero(scores > -np.inf)
    return midpoints(values[cuts], values[cuts + 1]), scores[cuts]


@kernel
def _score_cuts(
    settings: Settings, level: Level, values: NDArray, scores: NDArray, desk: Desk
) -> None:
    root = len(level.nodes) - 1
    node, judge = node_of(level, root), judge_of(settings, level, root, desk)
    left, blank, both = desk.sums[LEFT], desk.sums[BLANK], desk.sums[PROBE]
    clear(left, judge.width)
    filled = len(values)
    while filled and values[filled - 1] != values[filled - 1]:
        filled -= 1
        add_row(node, filled, blank)
    for at in range(filled - 1):
        add_row(node, at, left)
        gain = -np.inf
        for side in range((1 + (filled < len(values))) * (values[at] < values[at + 1])):
            combine(both, left, float(side), blank, judge.width)
            if allowed(judge, both):
                gain = max(gain, gain_of(judge, both))
        if gain > -np.inf and judge.criterion == GAIN_RATIO:
            scores[at] = max(gain, 0.0) / weight_of(judge, judge.total)
        elif gain > -np.inf:
            scores[at] = score_of(judge, gain, gain, np.int64(2), level.nodes[root]["unit"])


def log10_bonferroni(
    problem: Problem, rows: NDArray[np.integer], column: int, branches: int
) -> float:
    """Kass's count of the ways to make this many branches from the column's values here."""
    feature, rules = problem.features[column], problem.rules
    if not rules.bonferroni or rules.criterion != "chi-square":
        return 0.0
    values = feature.values[rows]
    if feature.is_category:
        present, blank = len(np.unique(values)), False
    else:
        filled = ~np.isnan(values)
        if rules.is_chaid:
            bands = problem.tenths.get(column) or buckets.tenths(feature.values, problem.population)
            values = bands.codes[rows]
        present, blank = len(np.unique(values[filled])), not filled.all()
    if not 2 <= branches <= present + blank:
        return 0.0
    scratch = np.empty(branches + 1)
    return float(runnable(_ways)(feature.is_category, present, blank, int(branches), scratch))


@kernel
def _ways(is_category: bool, present: int, blank: bool, branches: int, scratch: NDArray) -> float:
    if is_category:
        return unordered_ways(present, branches, scratch)
    return ordered_ways(present, blank, branches)
