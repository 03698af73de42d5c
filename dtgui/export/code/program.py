"""The tree as a program, which each language then only has to spell."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from dtgui.analysis.matching import matcher_of
from dtgui.analysis.model import Model
from dtgui.analysis.split import BranchRange, Input
from dtgui.data.column import to_datetime
from dtgui.data.formulas import TYPES, in_order
from dtgui.expr.nodes import Expr, Ref, Value, call
from dtgui.expr.parse import parse
from dtgui.expr.resolve import as_cells, resolve
from dtgui.expr.typed import Typed
from dtgui.feedback import Progress


@dataclass(frozen=True)
class Clause:
    """If the row takes the branches into all `tested`, answer with `leaf`, or else open a block.

    A clause that tests none answers outright, and closes the block that it is in.
    """

    depth: int
    tested: tuple[int, ...]
    leaf: int | None


def clauses(model: Model, max_depth: int, progress: Progress) -> Iterator[Clause]:
    """Clauses to be tried in order, so that each split's catch-all branch needs no test.

    Parsers limit nesting, so below `max_depth` blocks each leaf lists all its tests instead.
    """
    tree, done = model.tree, 0
    waiting: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
    while waiting:
        node, depth, tested = waiting.pop()
        progress((done := done + 1) / len(tree))
        if not tree.child_count[node]:
            yield Clause(depth, tested, node)
            continue
        if tested and depth < max_depth:
            yield Clause(depth, tested, None)
            depth, tested = depth + 1, ()
        children = list(tree.children(node))
        waiting.append((children.pop(tree.otherwise[node]), depth, tested))
        waiting += [(child, depth, (*tested, child)) for child in reversed(children)]


def branch_test(
    reach: BranchRange, blank_passes: Collection[str] = (), brief: bool = False
) -> Expr:
    """The test of a branch that is not its split's catch-all. It is never true of a blank.

    Blanks and unseen categories thus fall through to the catch-all, in every language. FILLED
    guards the comparisons that the language would let a blank pass.
    """
    input, column = reach.input, Ref(reach.input.name)
    if not input.is_numeric:
        return matcher_of(input, brief).test(column, reach.labels)
    cuts = {sign: cut for sign, cut in ((">", reach.low), ("<=", reach.high)) if math.isfinite(cut)}
    tests = [
        call(sign, column, Value(to_datetime(cut) if input.kind == "date" else cut))
        for sign, cut in cuts.items()
    ]
    if all(sign in blank_passes for sign in cuts):
        tests.insert(0, call("FILLED", column))
    return tests[0] if len(tests) == 1 else call("AND", *tests)


def answers(model: Model) -> Callable[[int], str | float]:
    """What each leaf returns. Classes from a column of numbers come back as numbers."""
    labels = model.classes
    if not model.task.numeric_classes or not all(math.isfinite(float(one)) for one in labels):
        return model.prediction
    number = int if all(label.lstrip("-").isdigit() for label in labels) else float
    return lambda leaf: number(model.prediction(leaf))


def formula_of(input: Input, sources: Mapping[str, Input]) -> Expr:
    """A formula column as operators, over the columns that it names."""

    def column(ref: Ref) -> Typed:
        source = sources[ref.name]
        return Typed(Ref(ref.name, computed=bool(source.formula)), TYPES[source.kind])

    return as_cells(resolve(parse(input.formula or ""), column)).expr


def formulas_of(inputs: Mapping[str, Input]) -> dict[str, Expr]:
    """Each formula among `inputs`, in an order in which they can be worked out."""
    names = in_order({name: input.formula for name, input in inputs.items()})
    return {name: formula_of(inputs[name], inputs) for name in names}


def respelled(input: Input, cell: Expr, label: Expr) -> Expr:
    """A formula's text column in the tree's own labels. `label` is the `cell`, tidied.

    LOOKUP takes a text, the answer if it is not listed, and then pairs of text and answer.
    """
    matcher, text = matcher_of(input, brief=True), label
    keys = {key: meant for meant in matcher.loose.values() for key in matcher.keys([meant])}
    forms = {form: meant for form, meant in matcher.exact.items() if form != meant}
    for subject, pairs in ((call("MATCH_KEY", cell), keys), (label, forms)):
        if pairs:
            text = call("LOOKUP", subject, text, *map(Value, chain(*pairs.items())))
    return text


def may_be_guarded(input: Input) -> bool:
    """Whether a cell like ="007" or '-ve could only be a file's spelling of some other text."""
    return not any(level.startswith(("'", '="')) for level in input.levels)
