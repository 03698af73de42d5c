"""The growth loop: one level of the tree at a time, with a chance to cancel between tasks."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.grower import Grower
from dtgui.engine.inputs import Problem
from dtgui.engine.midpoints import midpoints
from dtgui.engine.pins import Pins
from dtgui.engine.prune import prune
from dtgui.engine.tree import Stop, Tree, runs
from dtgui.engine.workspace import NODE, root_node
from dtgui.feedback import Progress, no_progress


def grow(problem: Problem, rows: NDArray[np.integer], progress: Progress = no_progress) -> Tree:
    """The full tree of these rows, of which there must be at least one."""
    rules, done, step = problem.rules, 0.0, 0.0
    grower = Grower(problem, rows, lambda share: progress(done + share * step))
    pins = Pins(grower)
    nodes = root_node(len(rows))
    usable = np.ones((len(problem.features), 1), bool)
    levels: list[tuple[NDArray, ...]] = []
    while len(nodes):
        counts, stats = grower.begin(nodes)
        stop, depth = nodes["stop"], len(levels)
        if rules.max_depth is not None and depth >= rules.max_depth:
            stop[stop == Stop.SPLIT] = Stop.DEPTH
        stop[(stop == Stop.SPLIT) & (nodes["end"] - nodes["start"] < rules.min_split)] = (
            Stop.TOO_FEW_ROWS
        )
        step = (1 - done) / max(2, min(8, (rules.max_depth or depth + 8) - depth))
        pins.apply()
        if len(free := np.flatnonzero((stop == Stop.SPLIT) & ~nodes["pinned"])):
            grower.split(free, usable, rules.min_leaf)
        done += step
        pins.descend()
        if levels:
            _undo_fruitless(levels[-1][0], nodes)
        out, rule = grower.outcome, runs(nodes["start"], nodes["rule_size"])
        levels.append((nodes, counts, stats, out.lows[rule], out.highs[rule], out.branches[rule]))
        children = _children(nodes, out.child_rows)
        if rules.once:
            usable = np.ascontiguousarray(usable[:, children["parent"]])
            usable[nodes["column"][children["parent"]], np.arange(len(children))] = False
        else:
            usable = np.ones((len(usable), len(children)), bool)
        nodes = children
    return _assemble(levels)


def _undo_fruitless(parents: NDArray[np.void], nodes: NDArray[np.void]) -> None:
    """A split that gains nothing stays only if one right below it gains."""
    fruitless = (parents["children"] > 0) & ~parents["gains"]
    if fruitless.any():
        fruitless[nodes["parent"][nodes["gains"]]] = False
        parents["stop"][fruitless] = Stop.NO_GAIN
        doomed = fruitless[nodes["parent"]]
        nodes["children"][doomed] = nodes["rule_size"][doomed] = 0


def _children(nodes: NDArray[np.void], child_rows: NDArray[np.int64]) -> NDArray[np.void]:
    sizes = child_rows[runs(nodes["start"], nodes["children"])]
    children = np.zeros(len(sizes), NODE)
    parent = children["parent"] = np.arange(len(nodes)).repeat(nodes["children"])
    dealt = (nodes["end"] - nodes["start"]) * (nodes["children"] > 0)
    ends = children["end"] = sizes.cumsum() + (nodes["end"] - dealt.cumsum())[parent]
    children["start"] = ends - sizes
    return children


def _assemble(levels: list[tuple[NDArray, ...]]) -> Tree:
    records, *others = zip(*levels, strict=True)
    nodes = np.frombuffer(b"".join(level.tobytes() for level in records), NODE)
    counts, stats, lows, highs, branches = (np.concatenate(arrays) for arrays in others)
    children, is_cut = nodes["children"].copy(), ~np.isnan(highs)
    lows[is_cut], branches[is_cut] = midpoints(lows[is_cut], highs[is_cut]), 0
    tree = Tree(
        parent=np.append(-1, np.arange(len(nodes)).repeat(children)).astype(np.int32),
        first_child=(1 + children.cumsum() - children).astype(np.int32),
        child_count=children,
        column=nodes["column"].copy(),
        otherwise=nodes["otherwise"].copy(),
        saw_blanks=nodes["saw_blanks"].copy(),
        score=nodes["score"].copy(),
        stop=nodes["stop"].copy(),
        pinned=nodes["pinned"].copy(),
        rows=nodes["end"] - nodes["start"],
        counts=counts,
        stats=stats,
        rule_start=np.append(0, nodes["rule_size"].cumsum()).astype(np.int64),
        rule_values=lows,
        rule_branches=branches,
    )
    fruitless = tree.stop == Stop.NO_GAIN
    return prune(tree, ~fruitless)[0] if fruitless.any() else tree
