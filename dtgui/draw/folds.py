"""Which nodes of a tree are on show. The work grows with what is shown, not with the tree."""

import heapq
from collections.abc import Collection
from math import inf

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.tree import Tree


def largest_splits(tree: Tree, root: int, most_nodes: int, most_depth: float = inf) -> set[int]:
    """The splits to open, those with most rows first, so that about `most_nodes` are shown."""
    opened: set[int] = set()
    waiting = [(0, root, 0)]
    shown = 1
    while waiting:
        _, node, depth = heapq.heappop(waiting)
        children = tree.children(node)
        if not children or depth >= most_depth or (opened and shown + len(children) > most_nodes):
            continue
        opened.add(node)
        shown += len(children)
        if shown >= most_nodes:
            break
        for child in children:
            heapq.heappush(waiting, (-int(tree.rows[child]), child, depth + 1))
    return opened


def shown_levels(tree: Tree, root: int, is_open: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The nodes at each depth that are reached from `root` through open splits."""
    levels = [np.array([root], np.intp)]
    while True:
        splits = levels[-1][is_open[levels[-1]]]
        counts = tree.child_count[splits]
        if not counts.any():
            return levels
        before = np.cumsum(counts) - counts
        levels.append(
            np.repeat(tree.first_child[splits] - before, counts) + np.arange(counts.sum())
        )


def open_mask(tree: Tree, splits: Collection[int]) -> NDArray[np.bool_]:
    is_open = np.zeros(len(tree), bool)
    is_open[list(splits)] = True
    return is_open
