"""Check a parsed formula, and reduce it to operators that leave nothing to guess."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches

from dtgui.expr.evaluate import simplified
from dtgui.expr.functions import FUNCTIONS, NOTHING, SYMBOLS
from dtgui.expr.nodes import Call, Expr, FormulaError, Ref, Value, fold
from dtgui.expr.typed import Typed, as_text
from dtgui.feedback import plural


def resolve(expr: Expr, column: Callable[[Ref], Typed]) -> Typed:
    """`column` says what each reference stands for, and its type."""

    def visit(node: Expr, arguments: list[Typed]) -> Typed:
        if isinstance(node, Call):
            result = _call(node, arguments)
        else:
            result = column(node) if isinstance(node, Ref) else _literal(node)
        return replace(result, position=node.position)

    return fold(expr, visit)


def as_cells(result: Typed) -> Typed:
    """A formula's result as a column holds it: a number, a date or text."""
    if result.type == "test":
        return Typed(as_text(result), "text")
    if result.type == "date":
        return Typed(simplified("AS_DATE", result.expr), "date")
    return Typed(result.expr, "number" if result.type == "blank" else result.type)


def _literal(node: Value) -> Typed:
    if isinstance(node.value, bool):
        return FUNCTIONS[str(node.value).upper()].build()
    if node.value == "":
        return NOTHING
    return Typed(node, "text" if isinstance(node.value, str) else "number")


def _call(node: Call, arguments: list[Typed]) -> Typed:
    name = node.operator
    function = SYMBOLS.get(name) or FUNCTIONS.get(name)
    if function is None:
        raise FormulaError(_unknown(name), node.position)
    if not function.accepts(len(arguments)):
        usage, given = f"{name}({function.parameters})", plural(len(arguments), "argument")
        raise FormulaError(f"{name} has {given} here, but is written {usage}.", node.position)
    return function.build(*arguments)


def _unknown(name: str) -> str:
    if name in ("TODAY", "NOW", "RAND", "RANDBETWEEN"):
        return f"{name} is not offered, because the same table must always give the same tree."
    close = get_close_matches(name, FUNCTIONS, 1)
    return f"There is no function named {name}" + (f"; did you mean {close[0]}?" if close else ".")
