"""The tree as one SELECT, which scores a table where it already lives."""

import json
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from string import ascii_lowercase, digits
from typing import Any

from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.analysis.predictions import displaced
from dtgui.analysis.split import Input
from dtgui.export.code.dialects import NOT_NULL, PADDING, Dialect, dialect_named
from dtgui.export.code.program import answers, branch_test, clauses, may_be_guarded
from dtgui.export.code.sql_formulas import formula_sql, inlined, known_texts, label_template
from dtgui.expr.nodes import Call, Ref, walk
from dtgui.expr.parse import references
from dtgui.expr.render import SPACED, Notation, render, slots
from dtgui.expr.values import serial
from dtgui.feedback import Progress, UserError, no_progress

MAX_LENGTH = 100_000_000
MUST_HOLD = {
    "number": "plain numbers, such as -1234.5; 25% is 0.25",
    "date": "dates, or on SQLite text such as 2024-01-31 13:05:00; times in UTC",
}
CATEGORIES = "categories, in any type, with no line break or unusual space around them"
WORD = ascii_lowercase + " /?.<>#!_-"  # Such a text in place of a number or a date is a blank.
ISO_DATE = "CAST({0} AS TEXT) LIKE '____-__-__%'"
# Among decimal commas, 1.200 means 1200. After a plus sign, SQLite compares text as text.
POINTED_TEXT = "+{0} <> {0} + 0 AND CAST({0} AS TEXT) LIKE '%.%'"
PLAIN = ascii_lowercase + digits + " "  # Every engine puts these in Excel's order.
TEXT_ORDER = ("TEXT_BELOW", "TEXT_AT_MOST", "TEXT_ABOVE", "TEXT_AT_LEAST")


def sql_text(
    model: Model,
    table_name: str,
    dialect: str | None = None,
    columns: Sequence[str] = (),
    progress: Progress = no_progress,
) -> str:
    """`columns` are the table's own, so that one already named `predicted` can make way."""
    engine = dialect_named(dialect)
    writer = _SqlWriter(model, engine)
    refusals = [f"    WHEN {test} THEN NULL" for test in dict.fromkeys(writer.refusals())]
    lines, length = [*refusals], 0
    # SQL Server nests ten CASEs at most, and SQLite's parser not many more. A formula may need all.
    nesting = (0 if writer.formulas else 6) if engine.nests_little else 20
    for clause in clauses(model, nesting, progress):
        indent = "  " * (clause.depth + 2)
        test = " AND ".join(map(writer.test, clause.tested))
        if clause.leaf is None:
            lines.append(f"{indent}WHEN {test} THEN CASE")
        elif test:
            lines.append(f"{indent}WHEN {test} THEN {writer.answer(clause.leaf)}")
        else:
            lines += [f"{indent}ELSE {writer.answer(clause.leaf)}", f"{indent[2:]}END"]
        if (length := length + len(test)) > MAX_LENGTH:
            raise UserError("The SQL would be too long for a database; choose a smaller tree.")
    answer = "\n".join(["CASE", *lines]) if model.asked else writer.answer(0)
    kept, table = _kept(columns, engine), engine.identifier(table_name)
    header = "".join(f"-- {line}\n" for line in _header(model, engine, bool(refusals)))
    return f"{header}SELECT\n  {kept},\n  {answer} AS predicted\nFROM {table} AS t\n"


def _header(model: Model, engine: Dialect, refuses: bool) -> Iterator[str]:
    quoted = partial(json.dumps, ensure_ascii=False)  # A line break would end the comment.
    yield f"A decision tree for {quoted(model.target)}, exported by dtgui for {engine.title}."
    if model.asked:
        yield "What each column must hold, with NULL for a blank:"
    for name, input in needed(model).items():
        if not input.formula:
            yield f"  {quoted(name)}: {MUST_HOLD.get(input.kind, CATEGORIES)}"
    if refuses:
        yield "A row with text that cannot be read safely gets NULL for its prediction."


def _kept(columns: Sequence[str], engine: Dialect) -> str:
    renamed = displaced(columns, ["predicted"])
    if not renamed:
        return "t.*"
    aliases = {name: f" AS {engine.identifier(new)}" for name, new in renamed.items()}
    return ",\n  ".join(engine.column(name) + aliases.get(name, "") for name in columns)


class _SqlWriter:
    """Spells a model's tests and answers for one engine."""

    def __init__(self, model: Model, engine: Dialect) -> None:
        self._answer = answers(model)
        self._model, self._engine, self._inputs = model, engine, needed(model)
        self.formulas = inlined(self._inputs)
        self.test, self._subject = cache(self._test), cache(self._spelled_subject)

    def answer(self, leaf: int) -> str:
        answer = self._answer(leaf)
        return str(answer) if isinstance(answer, int) else self._constant(None, answer)

    def refusals(self) -> Iterator[str]:
        """Tests for the rows to which the query could give a wrong answer."""
        engine, ordered = self._engine, self._ordered_columns()
        read = {name for expr in self.formulas.values() for name in references(expr)}
        for name, input in self._inputs.items():
            text = engine.text.format(engine.column(name))
            if input.is_numeric and not input.formula and engine.like_sqlite:
                no_word = f"{engine.trimmed(f'LOWER({text})', WORD)} <> ''"
                yield f"{self._unreadable(input)} AND {no_word}"
            elif name in ordered:
                yield f"{engine.trimmed(f'LOWER({text})', PLAIN + PADDING)} <> ''"
            elif name in read and not input.is_numeric and may_be_guarded(input):
                label = formula_sql(Ref(name), self._inputs, engine)
                starts = ", ".join(map(engine.string, ('="', "'=", "'+", "'-", "'@")))
                yield f"SUBSTRING({label}, 1, 2) IN ({starts})"

    def _unreadable(self, input: Input) -> str:
        """Whether SQLite holds text that it would not take for the right number or date."""
        column = self._engine.column(input.name)
        if input.kind == "date":
            return f"NOT {ISO_DATE.format(column)}"
        above_all = f"{column} > {self._constant(None, sys.float_info.max)}"
        if input.spelling.decimal_comma:
            return f"({above_all} OR {POINTED_TEXT.format(column)})"
        return above_all

    def _ordered_columns(self) -> set[str]:
        """The columns whose text a formula compares with < or >."""
        names: set[str] = set()
        for name, expr in self.formulas.items():
            for node in walk(expr):
                if isinstance(node, Call) and node.operator in TEXT_ORDER:
                    names |= references(node)
                    numbers = any(self._inputs[one].is_numeric for one in references(node))
                    if numbers or "".join(known_texts(node, self._inputs)).lower().strip(PLAIN):
                        raise UserError(
                            f"The formula of “{name}” puts text in order, which SQL does as Excel "
                            "does only for the letters A to Z, digits and spaces."
                        )
        return names

    def _test(self, node: int) -> str:
        reach = self._model.reach(node)
        input = reach.input
        # NULL passes no comparison, but NaN and text sort above every number.
        passes = [] if self._filled(input) == NOT_NULL else [">"]
        passes += ["<="] if passes and input.kind == "date" else []
        notation = Notation(SPACED, partial(self._constant, input), partial(self._template, input))
        return render(branch_test(reach, passes), notation, self._subject, within="AND")

    def _filled(self, input: Input) -> str:
        if input.formula or (input.kind == "date" and self._engine.timestamp):
            return NOT_NULL
        return ISO_DATE if input.kind == "date" else self._engine.is_number

    def _spelled_subject(self, name: str) -> str:
        """What a test compares: a column, or a whole formula."""
        if name in self.formulas:
            return f"({formula_sql(self.formulas[name], self._inputs, self._engine)})"
        return self._engine.column(name)

    def _template(self, input: Input, node: Call) -> str:
        engine = self._engine
        if node.operator == "IN" and input.formula:  # Its own spaces count.
            end = " + N'!'" if engine.name == "tsql" else ""  # SQL Server ignores those at the end.
            return f"{engine.text}{end} IN ({slots(node, '%s' + end, ', ')})"
        if node.operator == "FILLED":
            return self._filled(input)
        if node.operator in ("<=", ">") and input.kind == "date" and not input.formula:
            moment = f"CAST({{0}} AS {engine.timestamp})" if engine.timestamp else engine.iso_date
            return f"{moment} {node.operator} {{1}}"
        return label_template(node, engine)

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
