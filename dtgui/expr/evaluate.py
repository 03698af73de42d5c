"""Work out an expression over whole columns."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from dtgui.expr.nodes import Call, Expr, Ref, Value, fold
from dtgui.expr.operators import OPERATORS, TESTS
from dtgui.expr.parse import parse
from dtgui.expr.texts import TextColumn

PARAMETERS = "abc"
NEUTRAL = {"*": 1, "/": 1, "+": 0, "-": 0}


def evaluate(expr: Expr, columns: Mapping[str, Any]) -> Any:
    """Columns and the result are float64 arrays or `TextColumn`. A constant has length one."""

    def visit(node: Expr, arguments: list[Any]) -> Any:
        if isinstance(node, Ref):
            return columns[node.name]
        if isinstance(node, Call):
            return _apply(node.operator, arguments)
        if isinstance(node.value, str):
            return TextColumn.of([node.value])
        return np.array([node.value], np.float64)

    with np.errstate(all="ignore"):
        return fold(expr, visit)


def _apply(operator: str, arguments: list[Any]) -> Any:
    function = OPERATORS[operator].numpy
    if function is None:
        return evaluate(definition(operator), dict(zip(PARAMETERS, arguments, strict=False)))
    return function(*arguments)


@cache
def definition(operator: str) -> Expr:
    return parse(OPERATORS[operator].means)


def simplified(operator: str, *arguments: Expr) -> Expr:
    """The call, or less: its value if that is a constant, or the argument that it leaves alone."""
    node = Call(operator, arguments)
    if operator in NEUTRAL and arguments[1] == Value(NEUTRAL[operator]):
        return arguments[0]
    if operator in TESTS or not all(isinstance(argument, Value) for argument in arguments):
        return node
    result = evaluate(node, {})
    if isinstance(result, TextColumn):
        return Value(result.at(np.zeros(1, np.intp))[0])
    return Value(float(result[0]) + 0.0 if np.isfinite(result[0]) else None)


def expanded(
    expr: Expr, spelling: str, shortcut: Callable[[str, list[Expr]], Expr | None] | None = None
) -> Expr:
    """With each operator that lacks this spelling ("sql" or "excel") replaced by its meaning.

    `shortcut` may offer something better for a call.
    """

    def make(operator: str, arguments: list[Expr]) -> Expr:
        row = OPERATORS.get(operator)
        if shortcut and (better := shortcut(operator, arguments)):
            return better
        if row is None:
            return Call(operator, tuple(arguments))
        if getattr(row, spelling) or not row.means:
            return simplified(operator, *arguments)
        return substituted(definition(operator), dict(zip(PARAMETERS, arguments, strict=False)))

    def substituted(template: Expr, bound: Mapping[str, Expr]) -> Expr:
        def visit(node: Expr, arguments: list[Expr]) -> Expr:
            if isinstance(node, Call):
                return make(node.operator, arguments)
            return bound.get(node.name, node) if isinstance(node, Ref) else node

        return fold(template, visit)

    return substituted(expr, {})
