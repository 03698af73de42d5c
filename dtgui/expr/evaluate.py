"""Work out an expression over whole columns."""

from collections.abc import Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from dtgui.expr.nodes import Call, Expr, Ref, Value, fold
from dtgui.expr.operators import OPERATORS, TESTS
from dtgui.expr.parse import parse, references
from dtgui.expr.texts import Texts

PARAMETERS = "abc"
CHAINED = ("+", "-", "*", "AND", "OR", "MAX", "MIN")  # These take any number of arguments.
NEUTRAL = {"*": 1, "/": 1, "+": 0, "-": 0}


def evaluate(expr: Expr, columns: Mapping[str, Any]) -> Any:
    """Columns and the result are float64 arrays or `Texts`. A constant has length one."""

    def visit(node: Expr, arguments: list[Any]) -> Any:
        if isinstance(node, Ref):
            return columns[node.name]
        if isinstance(node, Call):
            return _apply(node.operator, arguments)
        if isinstance(node.value, str):
            return Texts.of([node.value])
        return np.array([node.value], np.float64)

    with np.errstate(all="ignore"):
        return fold(expr, visit)


def evaluate_number(expr: Expr, values: Mapping[str, float]) -> float:
    """One number from named numbers, for worked maths."""
    constants = {name: np.array([values[name]], np.float64) for name in references(expr)}
    return float(evaluate(expr, constants)[0])


def _apply(operator: str, arguments: list[Any]) -> Any:
    function = OPERATORS[operator].numpy
    if function is None:
        return evaluate(definition(operator), dict(zip(PARAMETERS, arguments, strict=False)))
    return reduce(function, arguments) if operator in CHAINED else function(*arguments)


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
    if isinstance(result, Texts):
        return Value(result.at(np.zeros(1, np.intp))[0])
    return Value(float(result[0]) + 0.0 if np.isfinite(result[0]) else None)


def expanded(expr: Expr, spelling: str) -> Expr:
    """With each operator that lacks this spelling ("sql" or "excel") replaced by its meaning."""

    def make(operator: str, arguments: list[Expr]) -> Expr:
        row = OPERATORS.get(operator)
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
