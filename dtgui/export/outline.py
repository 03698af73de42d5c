"""The tree as the steps of a program, which SQL and Python then only have to spell."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dtgui.analysis.model import Model
from dtgui.analysis.spellings import by_label, loose_spellings, other_spellings
from dtgui.analysis.split import Input
from dtgui.data.formulas import TYPES, in_order
from dtgui.expr.nodes import Call, Expr, Ref, Value, call, fold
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


def gate(model: Model, node: int) -> tuple[Input, Expr]:
    """The test on the branch into a node, and the column that it asks about."""
    split = model.split(int(model.tree.parent[node]))
    assert split is not None
    return split.input, split.condition(model.tree.branch(node))


class Matcher:
    """Widens the tests on a category column to the other spellings of its labels."""

    def __init__(self, input: Input) -> None:
        self.exact = by_label(other_spellings(input))
        self.loose = by_label(loose_spellings(input))
        self.has_doubled_spaces = any("  " in level for level in input.levels)

    def test(self, column: Expr, labels: Sequence[str]) -> Expr:
        forms = [*labels, *(form for label in labels for form in self.exact.get(label, ()))]
        test = call("IN", column, *map(Value, forms))
        words = [word for label in labels for word in self.loose.get(label, ())]
        if not words:
            return test
        folded = (Value(word + stop) for word in words for stop in ("", "."))
        return call("OR", test, call("IN", call("LOWER", column), *folded))

    def widened(self, condition: Expr) -> Expr:
        def visit(node: Expr, arguments: list[Expr]) -> Expr:
            if not isinstance(node, Call):
                return node
            if node.operator != "IN":
                return Call(node.operator, tuple(arguments))
            labels = [str(label.value) for label in arguments if isinstance(label, Value)]
            return self.test(arguments[0], labels)

        return fold(condition, visit)


@lru_cache(maxsize=256)
def matcher_of(input: Input) -> Matcher:
    """Remembered, because a split of 10,000 branches asks 10,000 times."""
    return Matcher(input)


def formulas_of(inputs: Mapping[str, Input], inline: bool) -> dict[str, Expr]:
    """Each formula among `inputs` as operators, in an order in which they can be worked out."""
    found: dict[str, Expr] = {}

    def column(ref: Ref) -> Typed:
        expr = found.get(ref.name, ref) if inline else ref
        return Typed(expr, TYPES[inputs[ref.name].kind])

    for name in in_order({name: input.formula for name, input in inputs.items()}):
        found[name] = as_cells(resolve(parse(inputs[name].formula or ""), column)).expr
    return found
