"""The tree as the steps of a program, which SQL and Python then only have to spell."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from dtgui.analysis.model import Model
from dtgui.analysis.split import Input
from dtgui.data.formulas import TYPES, in_order
from dtgui.expr.nodes import Expr, Ref
from dtgui.expr.parse import parse
from dtgui.expr.resolve import as_cells, resolve
from dtgui.expr.typed import Typed
from dtgui.feedback import Progress


@dataclass(frozen=True)
class Step:
    """If the row passes the branches into all `gates`, answer with `leaf`, or else open a block.

    A step with no gates answers outright, and closes the block that it is in.
    """

    depth: int
    gates: tuple[int, ...]
    leaf: int | None


def outline(model: Model, max_depth: int, progress: Progress) -> Iterator[Step]:
    """Steps to be tried in order, so that each split's catch-all branch needs no test.

    Parsers limit nesting, so below `max_depth` blocks each leaf lists its gates instead.
    """
    tree, done = model.tree, 0
    waiting: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
    while waiting:
        node, depth, gates = waiting.pop()
        progress((done := done + 1) / len(tree))
        if not tree.child_count[node]:
            yield Step(depth, gates, node)
            continue
        if gates and depth < max_depth:
            yield Step(depth, gates, None)
            depth, gates = depth + 1, ()
        children = list(tree.children(node))
        waiting.append((children.pop(tree.otherwise[node]), depth, gates))
        waiting += [(child, depth, (*gates, child)) for child in reversed(children)]


def answers(model: Model, numeric_classes: bool) -> Callable[[int], str | float]:
    """What each leaf returns. Classes from a column of numbers come back as numbers."""
    if not numeric_classes or not all(math.isfinite(float(label)) for label in model.classes):
        return model.prediction
    whole = all(label.lstrip("-").isdigit() for label in model.classes)
    return lambda leaf: (int if whole and model.classes else float)(model.prediction(leaf))


def formulas_of(inputs: Mapping[str, Input], inline: bool) -> dict[str, Expr]:
    """Each formula among `inputs` as operators, in an order in which they can be worked out."""
    found: dict[str, Expr] = {}

    def column(ref: Ref) -> Typed:
        expr = found.get(ref.name, ref) if inline else ref
        return Typed(expr, TYPES[inputs[ref.name].kind])

    for name in in_order({name: input.formula for name, input in inputs.items()}):
        found[name] = as_cells(resolve(parse(inputs[name].formula or ""), column)).expr
    return found
