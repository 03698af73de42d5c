"""A formula column as one SQL expression over the table's own columns."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from dtgui.analysis.spellings import Matcher, matcher_of
from dtgui.analysis.split import Input
from dtgui.export.dialects import Dialect, translated
from dtgui.expr.evaluate import expanded
from dtgui.expr.nodes import Call, Expr, Ref, Value, call, fold, walk
from dtgui.expr.operators import OPERATORS
from dtgui.expr.render import SPACED, Notation, render, slots
from dtgui.expr.values import DAY
from dtgui.feedback import UserError

# Where each part lies in a date's ISO text, which is all that the engines have in common.
DAY_PARTS = {"YEAR": (1, 4), "MONTH": (6, 2), "DAY": (9, 2)}
TIME_PARTS = ((12, 2), (15, 2), (18, 2))
FEW_LETTERS = 10


def formula_sql(expr: Expr, inputs: Mapping[str, Input], engine: Dialect) -> str:
    if not engine.knows_letters:
        expr = fold(expr, partial(_case_by_hand, _letters(expr, inputs)))
    return _spelled(fold(expr, partial(_read, inputs)), engine, engine.column)


def _spelled(expr: Expr, engine: Dialect, column: Callable[[str], str]) -> str:
    notation = Notation(SPACED, partial(_operand, engine), partial(_template, engine))
    return render(expanded(expr, "sql", _straight_from_the_text), notation, column)


def membership(node: Call) -> str:
    """The template of an IN; empty for any other call."""
    if node.operator != "IN":
        return ""
    return "{0} = {1}" if len(node.arguments) == 2 else f"{{0}} IN ({slots(node, '%s', ', ')})"


def _read(inputs: Mapping[str, Input], node: Expr, arguments: list[Expr]) -> Expr:
    """Wraps each column in the operators that read it as it was read for growing."""
    if not isinstance(node, Ref):
        return replace(node, arguments=tuple(arguments)) if isinstance(node, Call) else node
    input = inputs[node.name]
    if input.is_numeric:
        return call("DATE_IN" if input.kind == "date" else "NUMBER_IN", node)
    return _label(node, matcher_of(input))


def _letters(expr: Expr, inputs: Mapping[str, Input]) -> list[str]:
    """The characters beyond ASCII that the formula is known to meet."""
    texts: list[str] = []
    for node in walk(expr):
        if isinstance(node, Ref):
            texts += inputs[node.name].levels
        elif isinstance(node, Value) and isinstance(node.value, str):
            texts.append(node.value)
    seen = {letter for letter in set("".join(texts)) if not letter.isascii()}
    # Each letter nests one call deeper, so the other case is added only for a few.
    return sorted(seen | {*"".join(seen).swapcase()} if len(seen) <= FEW_LETTERS else seen)


def _case_by_hand(letters: list[str], node: Expr, arguments: list[Expr]) -> Expr:
    """SQLite's LOWER and UPPER know only A to Z."""
    if not isinstance(node, Call):
        return node
    if change := {"LOWER": str.lower, "UPPER": str.upper}.get(node.operator):
        for letter in (letter for letter in letters if change(letter) != letter):
            arguments = [call("SUBSTITUTE", *arguments, Value(letter), Value(change(letter)))]
    return Call(node.operator, tuple(arguments))


def _straight_from_the_text(operator: str, arguments: list[Expr]) -> Expr | None:
    """A column's year, month or day needs no trip through its serial number."""
    date = arguments[0] if operator in DAY_PARTS else None
    if isinstance(date, Call) and date.operator == "DATE_IN":
        return _part(date.arguments[0], DAY_PARTS[operator])
    return None


def _part(column: Expr, place: tuple[int, int]) -> Expr:
    return call("DATE_PART", column, *map(Value, place))


@cache
def _serial_template(engine: Dialect) -> str:
    if engine.seconds:
        return f"(CAST({engine.seconds} AS {engine.double}) / {DAY})"
    column = Ref("")
    day = call("DATE", *(_part(column, place) for place in DAY_PARTS.values()))
    hour, minute, second = (call("OTHERWISE", _part(column, p), Value(0)) for p in TIME_PARTS)
    seconds: Expr = call("*", day, Value(DAY))
    for part in (call("*", hour, Value(3600)), call("*", minute, Value(60)), second):
        seconds = call("+", seconds, part)
    return f"({_spelled(call('/', seconds, Value(DAY)), engine, lambda name: '{0}')})"


def _label(column: Ref, matcher: Matcher) -> Expr:
    text = call("LABEL_IN", column)
    labels = sorted({*matcher.exact, *matcher.loose})
    cases = [part for label in labels for part in (matcher.test(text, [label]), Value(label))]
    return call("CASE", text, *cases) if cases else text


def _template(engine: Dialect, node: Call) -> str:
    operator, count = node.operator, len(node.arguments)
    wholes = [whole for whole in map(_count, node.arguments) if whole]
    if operator == "NUMBER_IN":
        return f"CASE WHEN {engine.is_number} THEN CAST({{0}} AS {engine.double}) END"
    if operator == "LABEL_IN":
        return f"COALESCE({engine.label}, '')"
    if operator == "DATE_IN":
        return _serial_template(engine)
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


def _count(argument: Expr) -> int:
    """A constant position or length; 0 for anything else."""
    value = argument.value if isinstance(argument, Value) else None
    return int(value) if isinstance(value, int | float) and 1 <= value < 1e9 else 0


def _operand(engine: Dialect, value: Any) -> str:
    if value is None:
        return f"CAST(NULL AS {engine.double})"
    return engine.string(value) if isinstance(value, str) else engine.number(value)
