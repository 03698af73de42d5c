"""What else a node could have been split on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dtgui.engine import buckets, threads
from dtgui.engine.criteria import GAIN_RATIO, allowed, gain_of, score_of, weight_of
from dtgui.engine.grower import Grower
from dtgui.engine.histogram import add_row, clear, combine
from dtgui.engine.inputs import Problem
from dtgui.engine.kernels import as_int, kernel, runnable
from dtgui.engine.layers import assemble, children_of, layer_of, roots
from dtgui.engine.midpoints import midpoints
from dtgui.engine.significance import ordered_ways, unordered_ways
from dtgui.engine.summarise import judge_of, node_of
from dtgui.engine.tree import Stop, Tree
from dtgui.engine.workspace import (
    BLANK,
    LEFT,
    PROBE,
    Desk,
    Level,
    Settings,
    new_desk,
)
from dtgui.feedback import Progress, no_progress

BATCH_ROWS = 500_000


def best_splits(
    problem: Problem, rows: NDArray[np.integer], progress: Progress = no_progress
) -> list[Tree | None]:
    """Each column's best split of these rows, as a tree of one question."""
    columns = len(problem.features)
    stumps: list[Tree | None] = []
    # Several columns at a time, each splitting its own copy of the rows.
    batch = max(1, min(columns, 128, max(threads.core_count(), BATCH_ROWS // len(rows))))
    copies = np.tile(rows.astype(np.uint32), batch)
    grower = Grower(problem, copies, lambda _: progress(len(stumps) / max(1, columns)))
    for first in range(0, columns, batch):
        nodes = roots(len(rows), min(batch, columns - first))
        nodes["pinned"] = True  # Wanted even where insignificant.
        grower.outcome.rows[:] = copies
        summary = grower.begin(nodes)
        usable = np.eye(columns, len(nodes), -first, bool)
        if not nodes["stop"].any():
            grower.split(np.arange(len(nodes)), usable, problem.rules.min_leaf)
        nodes["pinned"] = False
        layers = [layer_of(nodes, *summary, grower.outcome)]
        if len(children := children_of(nodes, grower.outcome.child_rows)):
            summary = grower.begin(children)
            children["stop"][children["stop"] == Stop.SPLIT] = Stop.DEPTH
            layers.append(layer_of(children, *summary, grower.outcome))
        forest = assemble(layers)
        stumps += [_stump(forest, root, len(nodes)) for root in range(len(nodes))]
    return stumps


def _stump(forest: Tree, root: int, root_count: int) -> Tree | None:
    if not forest.child_count[root]:
        return None
    children = np.array(forest.children(root)) + root_count - 1  # They follow all the roots.
    return forest.take(np.append(root, children))


def winner(problem: Problem, rows: NDArray[np.integer]) -> int:
    """The column that would split these rows, or -1."""
    grower, root = Grower(problem, rows, no_progress), roots(len(rows))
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
    grower.begin(roots(len(rows)))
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
            scores[at] = score_of(judge, gain, gain, as_int(2), level.nodes[root]["unit"])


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
