"""The tree as a Python function that needs only the standard library."""

import ast
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.analysis.spellings import loose_spellings, other_spellings
from dtgui.analysis.split import Input
from dtgui.export import python_cells
from dtgui.export.outline import answers, formulas_of, outline
from dtgui.expr.evaluate import PARAMETERS, definition
from dtgui.expr.nodes import Call, Expr, walk
from dtgui.expr.operators import OPERATORS
from dtgui.expr.render import NOTATIONS, python_name, render, slots
from dtgui.feedback import Progress, UserError, no_progress

MAX_NESTING = 30  # Python allows 100 levels of indentation.
PYTHON = NOTATIONS["python"]
HEAD = '''"""A decision tree exported by dtgui. It needs only the standard library."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any

TARGET = {target!r}


def predict(row):
    """The prediction for a dict of column name to value. None, NaN and "" are blank."""
'''


def python_text(
    model: Model, progress: Progress = no_progress, numeric_classes: bool = False
) -> str:
    inputs = needed(model)
    formulas = formulas_of(inputs, inline=False)
    plain = [input for input in inputs.values() if not input.formula]
    lines = ["row = {", *(f"    {input.name!r}: {_reading(input)}," for input in plain), "}"]
    for name, expr in formulas.items():
        lines.append(f"row[{name!r}] = {_checked(name, render(expr, PYTHON, _cell))}")
    body = "".join(
        f"    {line}\n" for line in [*lines, *_decisions(model, numeric_classes, progress)]
    )
    readers = dict.fromkeys(["is_blank", *map(_reader, [*plain, *model.asked])])
    helpers = [inspect.getsource(getattr(python_cells, name)) for name in readers]
    helpers += operator_functions(formulas.values())
    return "\n\n".join([HEAD.format(target=model.target) + body, *helpers])


def _cell(name: str) -> str:
    return f"row[{name!r}]"


def _checked(name: str, code: str) -> str:
    try:
        ast.parse(code)
    except (SyntaxError, RecursionError, MemoryError):
        raise UserError(f"The formula of “{name}” is too deeply nested for Python.") from None
    return code


def _reader(input: Input) -> str:
    return {"number": "read_number", "date": "read_date"}.get(input.kind, "read_label")


def _reading(input: Input) -> str:
    if input.is_numeric:
        spelling = input.spelling
        options: dict[str, object] = {"decimal_comma": spelling.decimal_comma}
        options = {"day_first": spelling.day_first} if input.kind == "date" else options
    else:
        options = {"spellings": other_spellings(input), "words": loose_spellings(input)}
    given = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    return f"{_reader(input)}({_cell(input.name)}{given})"


def _decisions(model: Model, numeric_classes: bool, progress: Progress) -> Iterator[str]:
    @cache
    def test(node: int) -> str:
        reach = model.reach(node)
        input, condition = reach.input, reach.condition()

        def template(call: Call) -> str:
            if call.operator == "IN":
                one = len(call.arguments) == 2
                return "{0} == {1}" if one else f"{{0}} in {{{{{slots(call, '%s', ', ')}}}}}"
            blank = "math.isnan({0})" if input.is_numeric else "{0} == ''"
            return {"ISBLANK": blank, "NOT": "not {0}"}.get(call.operator, "")

        def value(cut: object) -> str:
            return f"read_date({str(cut)!r})" if input.kind == "date" else PYTHON.value(cut)

        text = render(condition, replace(PYTHON, template=template, value=value), _cell)
        return f"({text})" if isinstance(condition, Call) and condition.operator == "OR" else text

    answer = answers(model, numeric_classes)
    for step in outline(model, MAX_NESTING, progress):
        indent = "    " * step.depth
        if step.gates:
            yield f"{indent}if {' and '.join(map(test, step.gates))}:"
            indent += "    "
        if step.leaf is not None:
            yield f"{indent}return {answer(step.leaf)!r}"


def operator_functions(exprs: Iterable[Expr]) -> list[str]:
    """A function for each operator that these formulas need, at any remove."""
    functions: dict[str, str] = {}
    waiting = list(exprs)
    while waiting:
        for node in walk(waiting.pop()):
            if not isinstance(node, Call) or node.operator in (*functions, *PYTHON.symbols, "NEG"):
                continue
            code = OPERATORS[node.operator].python
            if not code:
                waiting.append(definition(node.operator))
                code = render(waiting[-1], PYTHON, str)
            body = textwrap.indent(code if "return" in code else f"return {code}", "    ")
            parameters = ", ".join(PARAMETERS[: len(node.arguments)])
            functions[node.operator] = f"def {python_name(node.operator)}({parameters}):\n{body}\n"
    return [functions[operator] for operator in sorted(functions)]
