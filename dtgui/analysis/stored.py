"""Saved JSON. Reading checks everything, because routing trusts a tree's arrays."""

from dataclasses import asdict, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from dtgui.analysis.split import Input
from dtgui.data.column import ColumnInfo, to_datetime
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


def checked(value: Any, hint: Any) -> Any:
    """A JSON value as the type that `hint` names, with lists as tuples."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is UnionType:
        options = [option for option in parts if option is not NoneType]
        if value is None and NoneType in parts:
            return None
        return checked(value, type(value) if type(value) in options else options[0])
    if origin is tuple:
        require(isinstance(value, list))
        hints = parts[:1] * len(value) if parts[-1] is ... else parts
        return tuple(checked(item, part) for item, part in zip(value, hints, strict=True))
    if isinstance(hint, type) and is_dataclass(hint):
        by_name = get_type_hints(hint)
        return hint(**{name: checked(value[name], by_name[name]) for name in value})
    if origin is Literal:
        require(value in parts)
    elif type(value) is not hint:
        require(hint is float, type(value) is int)
    elif isinstance(value, str):
        value.encode()  # JSON can spell half a character, which nothing else can hold.
    return value


def require(*conditions: Any) -> None:
    """Each is a truth value, or an array of them."""
    if not all(np.all(condition) for condition in conditions):
        raise ValueError("damaged")


def input_json(input: Input) -> dict[str, Any]:
    flat = asdict(input)
    return flat.pop("info") | flat


def tree_json(tree: Tree) -> dict[str, list]:
    return {name: np.nan_to_num(getattr(tree, name)).tolist() for name in ARRAYS}


def read_inputs(data: Any) -> tuple[Input, ...]:
    described = [field.name for field in fields(ColumnInfo)]
    nested = [
        {name: flat[name] for name in flat if name not in described}
        | {"info": {name: flat[name] for name in flat if name in described}}
        for flat in data
    ]
    inputs = checked(nested, tuple[Input, ...])
    require(*(len(set(input.levels)) == len(input.levels) for input in inputs))
    return inputs


def read_tree(data: Any, inputs: tuple[Input, ...], class_count: int) -> Tree:
    arrays: dict[str, Any] = {name: np.array(data[name], kind) for name, kind in ARRAYS.items()}
    tree = Tree(**arrays)
    size = len(tree)
    require(size > 0 and all(arrays[name].shape == (size,) for name in BY_NODE))
    require(all(np.isfinite(array).all() for array in arrays.values()))
    require(tree.counts.shape == (size, class_count))
    require(tree.stats.shape == (size, class_count or 3))
    require(tree.rows >= 0, tree.counts >= 0, tree.stop >= 0, tree.stop <= max(Stop))
    require(tree.stats[:, ::2] >= 0 if tree.is_regression else tree.stats >= 0)
    _check_shape(tree)
    require(tree.rule_start.shape == (size + 1,), tree.rule_start[0] == 0)
    require(np.diff(tree.rule_start) >= 0, tree.rule_values.shape == (tree.rule_start[-1],))
    require(tree.rule_branches.shape == tree.rule_values.shape)
    for node in np.flatnonzero(tree.child_count).tolist():
        require(tree.column[node] >= 0)
        _check_rule(tree, node, inputs[tree.column[node]])
    return tree


def _check_shape(tree: Tree) -> None:
    """Breadth-first numbering, in which every path ends."""
    nodes, splits = np.arange(len(tree)), tree.child_count > 0
    require(tree.child_count >= 0, tree.child_count.sum() == len(tree) - 1)
    require(tree.parent[0] == -1, tree.parent < nodes, tree.column[~splits] == -1)
    require(tree.parent[1:] == np.repeat(nodes, tree.child_count))
    require((tree.first_child == 1 + np.cumsum(tree.child_count) - tree.child_count)[splits])


def _check_rule(tree: Tree, node: int, input: Input) -> None:
    values, count = tree.rule_values[tree.rule(node)], tree.child_count[node]
    require(count >= 2, 0 <= tree.otherwise[node] < count, np.diff(values) > 0)
    if input.is_numeric:
        require(count - len(values) in (1, 2))
        if input.kind == "date":
            for cut in values:
                to_datetime(cut)  # Raises if it is no date.
    else:
        branches = tree.rule_branches[tree.rule(node)]
        require(values >= 0, values <= len(input.levels), values % 1 == 0)
        require(np.array_equal(np.unique(branches), np.arange(count)))
