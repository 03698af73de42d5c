"""What is kept of each level as it is grown, and how those layers become a Tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.midpoints import midpoints
from dtgui.engine.tree import Tree, links, runs
from dtgui.engine.workspace import NODE, Outcome


class Layer(NamedTuple):
    nodes: NDArray[np.void]
    counts: NDArray[np.int64]
    stats: NDArray[np.float64]
    lows: NDArray[np.float64]  # These three are as in `Outcome`, without its gaps.
    highs: NDArray[np.float64]
    branches: NDArray[np.int32]


def layer_of(nodes: NDArray[np.void], counts: NDArray, stats: NDArray, out: Outcome) -> Layer:
    rule = runs(nodes["start"], nodes["rule_size"])
    return Layer(nodes, counts, stats, out.lows[rule], out.highs[rule], out.branches[rule])


def roots(rows: int, count: int = 1) -> NDArray[np.void]:
    """Nodes with no parent, that have this many rows each."""
    nodes = np.zeros(count, NODE)
    nodes["start"] = np.arange(count) * rows
    nodes["end"], nodes["parent"] = nodes["start"] + rows, -1
    return nodes


def children_of(nodes: NDArray[np.void], child_rows: NDArray[np.int64]) -> NDArray[np.void]:
    sizes = child_rows[runs(nodes["start"], nodes["children"])]
    children = np.zeros(len(sizes), NODE)
    parent = children["parent"] = np.arange(len(nodes)).repeat(nodes["children"])
    dealt = (nodes["end"] - nodes["start"]) * (nodes["children"] > 0)
    ends = children["end"] = sizes.cumsum() + (nodes["end"] - dealt.cumsum())[parent]
    children["start"] = ends - sizes
    return children


def thresholds_of(lows: NDArray, highs: NDArray, branches: NDArray) -> tuple[NDArray, NDArray]:
    """Rules as a Tree holds them."""
    is_cut = ~np.isnan(highs)
    return np.where(is_cut, midpoints(lows, highs), lows), branches * ~is_cut


def assemble(layers: list[Layer]) -> Tree:
    records, *others = zip(*layers, strict=True)
    nodes = np.frombuffer(b"".join(level.tobytes() for level in records), NODE)
    counts, stats, lows, highs, branches = (np.concatenate(arrays) for arrays in others)
    values, branches = thresholds_of(lows, highs, branches)
    score = nodes["score"].copy()
    if not counts.shape[1]:  # From the nodes, so that the buckets leave no trace of rounding.
        parents = np.arange(len(nodes)).repeat(nodes["children"])
        below = np.bincount(parents, stats[len(nodes) - len(parents) :, 2], len(nodes))
        score = (stats[:, 2] - below).clip(0) * (nodes["children"] > 0)
    return Tree(
        **links(nodes["children"].copy()),
        column=nodes["column"].copy(),
        otherwise=nodes["otherwise"].copy(),
        saw_blanks=nodes["saw_blanks"].copy(),
        score=score,
        stop=nodes["stop"].copy(),
        pinned=nodes["pinned"].copy(),
        rows=nodes["end"] - nodes["start"],
        counts=counts,
        stats=stats,
        rule_start=np.append(0, nodes["rule_size"].cumsum()).astype(np.int64),
        rule_values=values,
        rule_branches=branches,
    )
