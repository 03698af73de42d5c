"""A model's parts as JSON. Reading checks everything, because routing trusts the arrays."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from dtgui.analysis.recipe import CRITERIA
from dtgui.analysis.split import Input
from dtgui.data.column import Kind, Spelling, to_datetime
from dtgui.engine.tree import Stop, Tree

BY_NODE = {
    "parent": np.int32,
    "first_child": np.int32,
    "child_count": np.int32,
    "column": np.int32,
    "otherwise": np.int32,
    "saw_blanks": np.bool_,
    "score": np.float64,
    "stop": np.int8,
    "pinned": np.bool_,
    "rows": np.int64,
}
ARRAYS = BY_NODE | {
    "counts": np.int64,
    "stats": np.float64,
    "rule_start": np.int64,
    "rule_values": np.float64,
    "rule_branches": np.int32,
}


def input_json(input: Input) -> dict[str, Any]:
    spelling = asdict(input.spelling) | {"merged": [list(pair) for pair in input.spelling.merged]}
    return vars(input) | {"levels": list(input.levels), "spelling": spelling}


def tree_json(tree: Tree) -> dict[str, list]:
    return {name: np.nan_to_num(getattr(tree, name)).tolist() for name in ARRAYS}


def read_text(value: Any) -> str:
    _require(isinstance(value, str))
    return value


def read_labels(values: Any) -> tuple[str, ...]:
    _require(isinstance(values, list) and len(set(values)) == len(values))
    return tuple(map(read_text, values))


def read_criterion(value: Any) -> str:
    _require(value in CRITERIA)
    return value


def read_input(data: Any) -> Input:
    _require(data["kind"] in get_args(Kind))
    merged = tuple((read_text(old), read_text(new)) for old, new in data["spelling"]["merged"])
    spelling = Spelling(**data["spelling"] | {"merged": merged})
    read_text(spelling.date_format)
    return Input(
        read_text(data["name"]),
        data["kind"],
        read_labels(data["levels"]),
        bool(data["whole"]),
        spelling,
        None if data["formula"] is None else read_text(data["formula"]),
        bool(data["zero_one"]),
    )


def read_tree(data: Any, inputs: tuple[Input, ...], class_count: int) -> Tree:
    arrays: dict[str, Any] = {name: np.array(data[name], kind) for name, kind in ARRAYS.items()}
    tree = Tree(**arrays)
    size = len(tree)
    _require(size > 0 and all(arrays[name].shape == (size,) for name in BY_NODE))
    _require(all(np.isfinite(array).all() for array in arrays.values()))
    _require(tree.counts.shape == (size, class_count))
    _require(tree.stats.shape == (size, class_count or 3))
    _require(tree.rows >= 0, tree.counts >= 0, tree.stop >= 0, tree.stop <= max(Stop))
    _require(tree.stats[:, ::2] >= 0 if tree.is_regression else tree.stats >= 0)
    _check_shape(tree)
    _require(tree.rule_start.shape == (size + 1,), tree.rule_start[0] == 0)
    _require(np.diff(tree.rule_start) >= 0, tree.rule_values.shape == (tree.rule_start[-1],))
    _require(tree.rule_branches.shape == tree.rule_values.shape)
    for node in np.flatnonzero(tree.child_count).tolist():
        _require(tree.column[node] >= 0)
        _check_rule(tree, node, inputs[tree.column[node]])
    return tree


def _check_shape(tree: Tree) -> None:
    """Breadth-first numbering, in which every path ends."""
    nodes, splits = np.arange(len(tree)), tree.child_count > 0
    _require(tree.child_count >= 0, tree.child_count.sum() == len(tree) - 1)
    _require(tree.parent[0] == -1, tree.parent < nodes, tree.column[~splits] == -1)
    _require(tree.parent[1:] == np.repeat(nodes, tree.child_count))
    _require((tree.first_child == 1 + np.cumsum(tree.child_count) - tree.child_count)[splits])


def _check_rule(tree: Tree, node: int, input: Input) -> None:
    values, count = tree.rule_values[tree.rule(node)], tree.child_count[node]
    _require(count >= 2, 0 <= tree.otherwise[node] < count, np.diff(values) > 0)
    if input.is_numeric:
        _require(count - len(values) in (1, 2))
        if input.kind == "date":
            for cut in values:
                to_datetime(cut)  # Raises if it is no date.
    else:
        branches = tree.rule_branches[tree.rule(node)]
        _require(values >= 0, values <= len(input.levels), values % 1 == 0)
        _require(np.array_equal(np.unique(branches), np.arange(count)))


def _require(*conditions: Any) -> None:
    if not all(np.all(condition) for condition in conditions):
        raise ValueError("not a tree")
