"""The growth loop: one level of the tree at a time, with a chance to cancel between tasks."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.grower import Grower
from dtgui.engine.inputs import Problem
from dtgui.engine.layers import Layer, assemble, children_of, layer_of, roots
from dtgui.engine.pins import Pins
from dtgui.engine.prune import prune
from dtgui.engine.reuse import Earlier, reuse_of
from dtgui.engine.tree import Stop, Tree
from dtgui.feedback import Progress, no_progress

SPLIT = int(Stop.SPLIT)  # numpy compares with an enumeration slowly.


def grow(
    problem: Problem,
    rows: NDArray[np.integer],
    progress: Progress = no_progress,
    earlier: Earlier | None = None,
) -> Tree:
    """The full tree of these rows, of which there must be one. `earlier` only saves time."""
    rules, done, step = problem.rules, 0.0, 0.0
    grower = Grower(problem, rows, lambda share: progress(done + share * step))
    pins, reuse = Pins(grower), reuse_of(earlier, problem, rows)
    nodes = roots(len(rows))
    usable = np.ones((len(problem.features), 1), bool)
    layers: list[Layer] = []
    while len(nodes):
        counts, stats = grower.begin(nodes)
        stop, depth = nodes["stop"], len(layers)
        if rules.max_depth is not None and depth >= rules.max_depth:
            stop[stop == SPLIT] = Stop.DEPTH
        stop[(stop == SPLIT) & (nodes["end"] - nodes["start"] < rules.min_split)] = (
            Stop.TOO_FEW_ROWS
        )
        if reuse:
            reuse.hold_back(nodes)
        step = (1 - done) / max(2, min(8, (rules.max_depth or depth + 8) - depth))
        pins.apply()
        if len(free := np.flatnonzero((stop == SPLIT) & ~nodes["pinned"])):
            grower.split(free, usable, rules.min_leaf)
        done += step
        pins.descend()
        if layers:
            _undo_fruitless(layers[-1].nodes, nodes)
        layers.append(layer_of(nodes, counts, stats, grower.outcome))
        if reuse:
            reuse.descend(layers[-1])
        children = children_of(nodes, grower.outcome.child_rows)
        if rules.once:
            usable = np.ascontiguousarray(usable[:, children["parent"]])
            usable[nodes["column"][children["parent"]], np.arange(len(children))] = False
        else:
            usable = np.ones((len(usable), len(children)), bool)
        nodes = children
    tree = reuse.complete(assemble(layers)) if reuse else assemble(layers)
    fruitless = (tree.stop == Stop.NO_GAIN) & (tree.child_count > 0)
    return prune(tree, ~fruitless)[0] if fruitless.any() else tree


def _undo_fruitless(parents: NDArray[np.void], nodes: NDArray[np.void]) -> None:
    """A split that gains nothing stays only if one right below it gains."""
    fruitless = (parents["children"] > 0) & ~parents["gains"]
    if fruitless.any():
        fruitless[nodes["parent"][nodes["gains"]]] = False
        parents["stop"][fruitless] = Stop.NO_GAIN
        doomed = fruitless[nodes["parent"]]
        nodes["children"][doomed] = nodes["rule_size"][doomed] = 0
