"""A formula column as one SQL expression over the table's own columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from dtgui.analysis.split import Input
from dtgui.export.dialects import Dialect, translated
from dtgui.export.outline import Matcher
from dtgui.expr.evaluate import expanded
from dtgui.expr.nodes import Call, Expr, Ref, Value, call, fold
from dtgui.expr.operators import DAY, OPERATORS
from dtgui.expr.render import SPACED, Notation, render, slots
from dtgui.feedback import UserError

# Where each part lies in a date's ISO text, which is all that the engines have in common.
DAY_PARTS = {"YEAR": (1, 4), "MONTH": (6, 2), "DAY": (9, 2)}
TIME_PARTS = ((24, (12, 2)), (60, (15, 2)), (60, (18, 2)))


def formula_sql(expr: Expr, inputs: Mapping[str, Input], engine: Dialect) -> str:
    notation = Notation(SPACED, partial(_operand, engine), partial(_template, engine))
    return render(expanded(fold(expr, partial(_read, inputs)), "sql"), notation, engine.column)


def membership(node: Call) -> str:
    """The template of an IN; empty for any other call."""
    if node.operator != "IN":
        return ""
    return "{0} = {1}" if len(node.arguments) == 2 else f"{{0}} IN ({slots(node, '%s', ', ')})"


def _read(inputs: Mapping[str, Input], node: Expr, arguments: list[Expr]) -> Expr:
    """Wraps each column in the operators that read it as it was read for growing."""
    if isinstance(node, Ref):
        input = inputs[node.name]
        if input.kind == "date":
            return _serial(node)
        return call("NUMBER_IN", node) if input.is_numeric else _label(node, Matcher(input))
    if not isinstance(node, Call):
        return node
    first = node.arguments[0] if node.operator in DAY_PARTS else None
    if isinstance(first, Ref) and inputs[first.name].kind == "date":
        return _part(first, DAY_PARTS[node.operator])
    return replace(node, arguments=tuple(arguments))


def _part(column: Ref, place: tuple[int, int]) -> Expr:
    return call("DATE_PART", column, *map(Value, place))


def _serial(column: Ref) -> Expr:
    seconds: Expr = call("DATE", *(_part(column, place) for place in DAY_PARTS.values()))
    for factor, place in TIME_PARTS:
        part = call("OTHERWISE", _part(column, place), Value(0))
        seconds = call("+", call("*", seconds, Value(factor)), part)
    return call("/", seconds, Value(DAY))


def _label(column: Ref, matcher: Matcher) -> Expr:
    text = call("LABEL_IN", column)
    labels = sorted({*matcher.exact, *matcher.loose})
    cases = [part for label in labels for part in (matcher.test(text, [label]), Value(label))]
    return call("CASE", text, *cases) if cases else text


def _template(engine: Dialect, node: Call) -> str:
    operator, count = node.operator, len(node.arguments)
    wholes = [int(a.value) for a in node.arguments if isinstance(a, Value) and _is_count(a.value)]
    if operator == "NUMBER_IN":
        return f"CASE WHEN {engine.is_number} THEN CAST({{0}} AS {engine.double}) END"
    if operator == "LABEL_IN":
        return f"COALESCE({engine.label}, '')"
    if operator == "DATE_PART":
        part = f"SUBSTRING({engine.iso_date}, {wholes[0]}, {wholes[1]})"
        return f"CAST(NULLIF({part}, '') AS {engine.double})"
    if operator == "CASE":
        cases = "".join(f"WHEN {{{i}}} THEN {{{i + 1}}} " for i in range(1, count, 2))
        return f"CASE {cases}ELSE {{0}} END"
    if operator == "MID" and len(wholes) == 2:
        return translated(f"SUBSTR({{0}}, {wholes[0]}, {wholes[1]})", engine)
    if operator in (*SPACED, "NEG", "IN"):
        return membership(node)
    row = OPERATORS[operator]
    native = row.native.get(engine.name, row.native.get("")) if engine.translated else None
    if not (native or row.sql):
        raise UserError(f"SQL has no function like {operator}, which a formula column uses.")
    return translated(native or row.sql, engine)


def _is_count(value: Any) -> bool:
    return isinstance(value, int | float) and 1 <= value < 1e9


def _operand(engine: Dialect, value: Any) -> str:
    if value is None:
        return f"CAST(NULL AS {engine.double})"
    return engine.string(value) if isinstance(value, str) else engine.number(value)
