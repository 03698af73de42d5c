"""The tree as a Python function that needs only the standard library."""

import ast
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache

from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.analysis.split import Input
from dtgui.export.code import python_cells
from dtgui.export.code.program import (
    answers,
    branch_test,
    clauses,
    formulas_of,
    may_be_guarded,
    respellings,
)
from dtgui.expr.evaluate import PARAMETERS, definition
from dtgui.expr.nodes import Call, Expr, Ref, call, walk
from dtgui.expr.operators import OPERATORS
from dtgui.expr.parse import references
from dtgui.expr.render import NOTATIONS, python_name, render, slots
from dtgui.feedback import Progress, UserError, no_progress

MAX_NESTING = 30  # Python allows 100 levels of indentation.
PYTHON = NOTATIONS["python"]
HEAD = '''"""A decision tree exported by dtgui. It needs only the standard library."""

import decimal
import math
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any

TARGET = {target!r}


def predict(row):
    """The prediction for a dict of column name to value. None, NaN and "" are blank.

    Give numbers as numbers (25% as 0.25) and dates as dates, or as text like "-1234.5" and
    "2024-01-31". A word in their place is blank, and any other text is a ValueError.
    """
'''


def python_text(model: Model, progress: Progress = no_progress) -> str:
    inputs = needed(model)
    formulas = formulas_of(inputs)
    plain = [input for input in inputs.values() if not input.formula]
    lines = ["row = {", *(f"    {input.name!r}: {_reading(input)}," for input in plain), "}"]
    read = {name for expr in formulas.values() for name in references(expr)}
    for input in (input for input in plain if input.name in read and not input.is_numeric):
        lines += _respelling(input)
    for name, expr in formulas.items():
        lines.append(f"row[{name!r}] = {_checked(name, render(expr, PYTHON, _cell))}")
    lines += _decisions(model, progress)
    body = "".join(f"    {line}\n" for line in lines)
    readers = ("read_number", "read_date", "read_label", "unguarded")
    used = ["is_blank", *(name for name in readers if f"{name}(" in body)]
    helpers = [inspect.getsource(getattr(python_cells, name)) for name in used]
    keyed = [call("MATCH_KEY", Ref(""))] if f"{python_name('MATCH_KEY')}(" in body else []
    helpers += operator_functions([*formulas.values(), *keyed])
    return "\n\n".join([HEAD.format(target=model.target) + body, *helpers])


def _cell(name: str) -> str:
    return f"row[{name!r}]"


def _checked(name: str, code: str) -> str:
    try:
        ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError):
        raise UserError(f"The formula of “{name}” is too deeply nested for Python.") from None
    return code


def _reading(input: Input) -> str:
    reader = f"read_{input.kind}" if input.is_numeric else "read_label"
    commas = input.kind == "number" and input.spelling.decimal_comma
    return f"{reader}({_cell(input.name)}{', decimal_comma=True' * commas})"


def _respelling(input: Input) -> Iterator[str]:
    cell, (forms, keys) = _cell(input.name), respellings(input)
    if forms:
        yield f"{cell} = {forms!r}.get({cell}, {cell})"
    if keys:
        yield f"{cell} = {keys!r}.get({python_name('MATCH_KEY')}({cell}), {cell})"
    if may_be_guarded(input):
        yield f"unguarded({cell})"


def _template(node: Call) -> str:
    if node.operator == "IN":
        one = len(node.arguments) == 2
        return "{0} == {1}" if one else f"{{0}} in {{{{{slots(node, '%s', ', ')}}}}}"
    return "not math.isnan({0})" if node.operator == "FILLED" else ""


def _value(value: object) -> str:
    return f"read_date({str(value)!r})" if isinstance(value, datetime) else PYTHON.value(value)


def _decisions(model: Model, progress: Progress) -> Iterator[str]:
    notation = replace(PYTHON, template=_template, value=_value)

    @cache
    def test(node: int) -> str:
        return render(branch_test(model.reach(node)), notation, _cell, within="AND")

    answer = answers(model)
    for clause in clauses(model, MAX_NESTING, progress):
        indent = "    " * clause.depth
        if clause.tested:
            yield f"{indent}if {' and '.join(map(test, clause.tested))}:"
            indent += "    "
        if clause.leaf is not None:
            yield f"{indent}return {answer(clause.leaf)!r}"


def operator_functions(exprs: Iterable[Expr]) -> list[str]:
    """A function for each operator that these formulas need, at any remove."""
    functions: dict[str, str] = {}
    waiting = list(exprs)
    while waiting:
        for node in walk(waiting.pop()):
            if not isinstance(node, Call) or node.operator in (*functions, *PYTHON.symbols, "NEG"):
                continue
            name, code = python_name(node.operator), OPERATORS[node.operator].python
            if callable(code):
                functions[node.operator] = inspect.getsource(code).replace(code.__name__, name, 1)
                continue
            if not code:
                waiting.append(definition(node.operator))
                code = render(waiting[-1], PYTHON, str)
            body = textwrap.indent(code if "return" in code else f"return {code}", "    ")
            parameters = ", ".join(PARAMETERS[: len(node.arguments)])
            functions[node.operator] = f"def {name}({parameters}):\n{body}\n"
    return [functions[operator] for operator in sorted(functions)]
