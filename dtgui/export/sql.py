"""The tree as one SELECT, which scores a table where it already lives."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache, partial
from typing import Any

from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.analysis.predict import displaced
from dtgui.analysis.spellings import in_any_spelling
from dtgui.analysis.split import Input
from dtgui.export.dialects import Dialect, dialect_named
from dtgui.export.outline import answers, formulas_of, outline
from dtgui.export.sql_formulas import formula_sql, membership
from dtgui.expr.nodes import Call
from dtgui.expr.render import SPACED, Notation, render
from dtgui.expr.values import serial
from dtgui.feedback import Progress, UserError, no_progress

MAX_LENGTH = 100_000_000


def sql_text(
    model: Model,
    table_name: str,
    dialect: str | None = None,
    columns: Sequence[str] = (),
    progress: Progress = no_progress,
    numeric_classes: bool = False,
) -> str:
    """`columns` are the table's own, so that one already named `predicted` can make way."""
    engine = dialect_named(dialect)
    writer = _Writer(model, engine, numeric_classes)
    lines, length = [], 0
    # SQL Server nests ten CASEs at most, and SQLite's parser not many more. A formula may need all.
    nesting = (0 if writer.formulas else 6) if engine.nests_little else 20
    for step in outline(model, nesting, progress):
        indent = "  " * (step.depth + 2)
        test = " AND ".join(map(writer.gate, step.gates))
        if step.leaf is None:
            lines.append(f"{indent}WHEN {test} THEN CASE")
        elif test:
            lines.append(f"{indent}WHEN {test} THEN {writer.answer(step.leaf)}")
        else:
            lines += [f"{indent}ELSE {writer.answer(step.leaf)}", f"{indent[2:]}END"]
        if (length := length + len(test)) > MAX_LENGTH:
            raise UserError("The SQL would be too long for a database; choose a smaller tree.")
    answer = "\n".join(["CASE", *lines]) if model.asked else writer.answer(0)
    kept, table = _kept(columns, engine), engine.identifier(table_name)
    return f"SELECT\n  {kept},\n  {answer} AS predicted\nFROM {table} AS t\n"


def _kept(columns: Sequence[str], engine: Dialect) -> str:
    renamed = displaced(columns, ["predicted"])
    if not renamed:
        return "t.*"
    aliases = {name: f" AS {engine.identifier(new)}" for name, new in renamed.items()}
    return ",\n  ".join(engine.column(name) + aliases.get(name, "") for name in columns)


class _Writer:
    """Spells a model's tests and answers for one engine."""

    def __init__(self, model: Model, engine: Dialect, numeric_classes: bool) -> None:
        self._answer = answers(model, numeric_classes)
        self._model, self._engine, self._inputs = model, engine, needed(model)
        self.formulas = formulas_of(self._inputs, inline=True)
        self.gate, self._subject = cache(self._gate), cache(self._spelled_subject)

    def answer(self, leaf: int) -> str:
        answer = self._answer(leaf)
        return str(answer) if isinstance(answer, int) else self._constant(None, answer)

    def _gate(self, node: int) -> str:
        reach = self._model.reach(node)
        input, condition = reach.input, in_any_spelling(reach)
        notation = Notation(SPACED, partial(self._constant, input), partial(self._template, input))
        text = render(condition, notation, self._subject)
        return f"({text})" if isinstance(condition, Call) and condition.operator == "OR" else text

    def _spelled_subject(self, name: str) -> str:
        """What a condition compares: a column, read as for growing, or a whole formula."""
        input, engine = self._inputs[name], self._engine
        if name in self.formulas:
            return f"({formula_sql(self.formulas[name], self._inputs, engine)})"
        if input.kind == "date" and engine.timestamp:
            return f"CAST({engine.column(name)} AS {engine.timestamp})"
        template = {"number": "{0}", "date": engine.iso_date}.get(input.kind, engine.label)
        return template.format(engine.column(name))

    def _template(self, input: Input, node: Call) -> str:
        filled = "{0} IS NOT NULL" if input.is_numeric else "{0} <> ''"
        if input.kind == "number" and not input.formula and self._engine.is_number != filled:
            filled = self._engine.is_number
            if node.operator == ">":
                return f"{{0}} > {{1}} AND {filled}"  # NaN and text sort above every number.
        if input.kind == "date" and not input.formula and not self._engine.timestamp:
            filled = "SUBSTR({0}, 5, 1) = '-'"  # SQLite lets in words too.
            if node.operator in ("<=", ">"):
                return f"{{0}} {node.operator} {{1}} AND {filled}"
        if node.operator == "ISBLANK":
            return f"CASE WHEN {filled} THEN 1 ELSE 0 END = 0"
        return "NOT ({0})" if node.operator == "NOT" else membership(node)

    def _constant(self, input: Input | None, value: Any) -> str:
        engine = self._engine
        if isinstance(value, str):
            return engine.string(value)
        if isinstance(value, datetime) and input and not input.formula:
            if engine.timestamp:
                return f"CAST('{value.isoformat(' ')}' AS {engine.timestamp})"
            # With every digit, so that the same moment sorts no higher, however it is spelled.
            return f"'{value.isoformat(' ', 'microseconds')}'"
        # The cast makes SQLite compare numbers even in a column that was imported as text.
        number = serial(value) if isinstance(value, datetime) else value
        return f"CAST({engine.number(number)} AS {engine.double})"
