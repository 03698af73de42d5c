"""The functions that a formula can call, under Excel's names, built from the operators."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from dtgui.expr import formats
from dtgui.expr.evaluate import simplified as make
from dtgui.expr.nodes import Expr, FormulaError, Value
from dtgui.expr.operators import COMPARISONS
from dtgui.expr.texts import MAX_TEXT
from dtgui.expr.typed import (
    BLANK,
    EMPTY,
    ONE,
    ZERO,
    Type,
    Typed,
    as_number,
    as_test,
    as_text,
    common_type,
    compare,
    is_blank,
    is_inexact,
    joined,
    one_of,
    pick,
)
from dtgui.expr.values import DAY

NOTHING = Typed(BLANK, "blank")
TO_THE_END, HALF_SECOND = Value(MAX_TEXT), Value(0.5 / DAY)


@dataclass(frozen=True)
class Function:
    """`parameters` reads "text, [count]": brackets mark what may be left out, and … more."""

    parameters: str
    build: Callable[..., Typed]

    def accepts(self, count: int) -> bool:
        names = self.parameters.split(", ") if self.parameters else []
        least = sum(name[0] not in "[…" for name in names)
        return count >= least and (count <= len(names) or names[-1:] == ["…"])


def _direct(operator: str, parameters: str, gives: Type, default: float = 0.0) -> Function:
    """A function that is one operator. Parameters named for text take text; the rest, numbers."""
    names = parameters.split(", ")

    def build(*values: Typed) -> Typed:
        pairs = zip(names, values, strict=False)
        arguments = [as_text(v) if name.endswith("text") else as_number(v) for name, v in pairs]
        arguments += [Value(default)] * (len(names) - len(values))
        return Typed(make(operator, *arguments), gives)

    return Function(parameters, build)


def _tests(build: Callable[..., Expr]) -> Callable[..., Typed]:
    return lambda *values: Typed(build(*values), "test")


def _add(symbol: str, left: Typed, right: Typed) -> Typed:
    a, b = as_number(left), as_number(right)
    # Only a date spelled as text differs from its own numeral.
    dates = [
        side.type == "date" or (isinstance(side.constant, str) and "-" in side.constant[4:])
        for side in (left, right)
    ]
    is_date = dates == [True, False] or (symbol == "+" and dates == [False, True])
    return Typed(make(symbol, a, b), "date" if is_date else "number")


def _divide(left: Typed, right: Typed) -> Typed:
    a, b = as_number(left), as_number(right)
    return Typed(make("/" if isinstance(b, Value) and b.value else "DIVIDE", a, b), "number")


def _sum(*values: Typed) -> Typed:
    return Typed(joined("+", [make("OTHERWISE", as_number(v), ZERO) for v in values]), "number")


def _count(*values: Typed, blanks: bool = False) -> Typed:
    weights = (ONE, ZERO) if blanks else (ZERO, ONE)
    return Typed(joined("+", [make("PICK", is_blank(v), *weights) for v in values]), "number")


def _count_numbers(*values: Typed) -> Typed:
    return _count(*(NOTHING if value.type == "text" else value for value in values))


def _average(*values: Typed) -> Typed:
    numbers = [Typed(as_number(value), "number") for value in values]
    return _divide(_sum(*numbers), _count(*numbers))


def _extreme(operator: str, *values: Typed) -> Typed:
    kind: Type = "date" if common_type(values) == "date" else "number"
    return Typed(joined(operator, [as_number(value) for value in values]), kind)


def _if(test: Typed, yes: Typed, no: Typed | None = None) -> Typed:
    return pick(as_test(test), yes, no or (_truth(False) if yes.type == "test" else NOTHING))


def _truth(value: bool) -> Typed:
    return Typed(make("EQUAL", Value(float(value)), ONE), "test")


def _first_match(tests: list[Expr], results: tuple[Typed, ...], default: Typed) -> Typed:
    for test, result in reversed(list(zip(tests, results, strict=False))):
        default = pick(test, result, default)
    return default


def _ifs(*values: Typed) -> Typed:
    if len(values) % 2:
        raise FormulaError("IFS needs a value after this last test.", values[-1].position)
    return _first_match([as_test(test) for test in values[::2]], values[1::2], NOTHING)


def _switch(value: Typed, *cases: Typed) -> Typed:
    tests = [compare("=", value, case) for case in cases[:-1:2]]
    return _first_match(tests, cases[1::2], cases[-1] if len(cases) % 2 else NOTHING)


def _choose(index: Typed, *results: Typed) -> Typed:
    whole = make("INT", as_number(index))
    tests = [make("EQUAL", whole, Value(number + 1.0)) for number in range(len(results))]
    return _first_match(tests, results, NOTHING)


def _if_blank(value: Typed, fallback: Typed) -> Typed:
    def text(a: Expr, b: Expr) -> Expr:
        return make("PICK_TEXT", make("EXACT", a, EMPTY), b, a)

    return one_of((value, fallback), text, partial(make, "OTHERWISE"))


def _is(types: tuple[Type, ...], value: Typed) -> Typed:
    return (
        Typed(make("OPPOSITE", is_blank(value)), "test") if value.type in types else _truth(False)
    )


def _remainder_is(remainder: float, value: Typed) -> Expr:
    whole = make("INT", make("ABS", as_number(value)))
    return make("EQUAL", make("MOD", whole, Value(2.0)), Value(remainder))


def _concatenate(*values: Typed) -> Typed:
    return Typed(joined("JOIN", [as_text(value) for value in values]), "text")


def _find(fold_case: bool, part: Typed, text: Typed, start: Typed | None = None) -> Typed:
    both = [make("LOWER", as_text(side)) if fold_case else as_text(side) for side in (part, text)]
    found = make("FIND", *both, as_number(start)) if start else make("LOCATE", *both)
    return Typed(found, "number")


def _beside(after: bool, text: Typed, delimiter: Typed) -> Typed:
    whole, mark = as_text(text), as_text(delimiter)
    found = make("LOCATE", mark, whole)
    if after:
        return Typed(make("MID", whole, make("+", found, make("LEN", mark)), TO_THE_END), "text")
    return Typed(make("LEFT", whole, make("-", found, ONE)), "text")


def _replace(text: Typed, start: Typed, count: Typed, new: Typed) -> Typed:
    whole, first = as_text(text), make("INT", as_number(start))
    rest = make("+", first, make("INT", as_number(count)))
    head, tail = make("LEFT", whole, make("-", first, ONE)), make("MID", whole, rest, TO_THE_END)
    sound = make("BOTH", make("AT_LEAST", first, ONE), make("AT_LEAST", as_number(count), ZERO))
    return Typed(
        make("PICK_TEXT", sound, joined("JOIN", [head, as_text(new), tail]), EMPTY), "text"
    )


def _weekday(date: Typed, style: Typed | None = None) -> Typed:
    shifts: dict[object, tuple[int, int]] = {1: (6, 1), 2: (5, 1), 3: (5, 0)}
    if style and style.constant not in shifts:
        raise FormulaError("The type of WEEKDAY must be 1, 2 or 3.", style.position)
    shift, first = shifts[style.constant if style else 1]
    day = make("MOD", make("+", make("INT", as_number(date)), Value(shift)), Value(7))
    return Typed(make("+", day, Value(first)), "number")


def _days(end: Typed, start: Typed) -> Typed:
    return Typed(make("-", *(make("INT", as_number(date)) for date in (end, start))), "number")


def _date_difference(start: Typed, end: Typed, unit: Typed) -> Typed:
    days, months = _days(end, start).expr, make("WHOLE_MONTHS", as_number(start), as_number(end))
    units = {
        "Y": make("INT", make("/", months, Value(12))),
        "M": months,
        "D": make("PICK", make("AT_LEAST", days, ZERO), days, BLANK),
    }
    if str(unit.constant).upper() not in units:
        raise FormulaError('The unit of DATEDIF must be "Y", "M" or "D".', unit.position)
    return Typed(units[str(unit.constant).upper()], "number")


def _whole(value: Typed) -> Typed:
    number = as_number(value)
    whole = make("INT_SHOWN" if is_inexact(number) else "INT", number)
    return Typed(whole, "date" if value.type == "date" else "number")


def _power(number: Typed, power: Typed) -> Typed:
    a, b = as_number(number), as_number(power)
    if isinstance(b, Value) and isinstance(b.value, float) and b.value and 1 / b.value % 2 == 1:
        # An odd root of a negative number, as in (-8)^(1/3).
        return Typed(make("*", make("SIGN", a), make("POWER", make("ABS", a), b)), "number")
    return Typed(make("POWER", a, b), "number")


def _calendar(operator: str, date: Typed) -> Typed:
    """Excel first rounds to the second, which matters where arithmetic falls short of midnight."""
    day = as_number(date)
    return Typed(make(operator, make("+", day, HALF_SECOND) if is_inexact(day) else day), "number")


def _comparison(symbol: str) -> Function:
    return Function("a, b", _tests(partial(compare, symbol)))


SYMBOLS: Mapping[str, Function] = {
    "+": Function("a, b", partial(_add, "+")),
    "-": Function("a, b", partial(_add, "-")),
    "*": _direct("*", "a, b", "number"),
    "/": Function("a, b", _divide),
    "^": Function("a, b", _power),
    "NEG": _direct("NEG", "number", "number"),
    "&": Function("a, b", _concatenate),
    **{symbol: _comparison(symbol) for symbol in COMPARISONS},
}

FUNCTIONS: Mapping[str, Function] = {
    **{n: _direct(n, "number", "number") for n in ("ABS", "SIGN", "SQRT", "EXP", "LN", "LOG10")},
    "LOG": _direct("LOG", "number, [base]", "number", 10.0),
    "POWER": Function("number, power", _power),
    "PI": Function("", lambda: Typed(Value(math.pi), "number")),
    "MOD": _direct("MOD", "number, divisor", "number"),
    "SUM": Function("number, …", _sum),
    "AVERAGE": Function("number, …", _average),
    "MAX": Function("number, …", partial(_extreme, "LARGER")),
    "MIN": Function("number, …", partial(_extreme, "SMALLER")),
    "INT": Function("number", _whole),
    **{n: _direct(n, "number, [digits]", "number") for n in ("ROUND", "ROUNDUP", "ROUNDDOWN")},
    "TRUNC": _direct("ROUNDDOWN", "number, [digits]", "number"),
    **{n: _direct(n, "number, [multiple]", "number", 1.0) for n in ("MROUND", "FLOOR", "CEILING")},
    "IF": Function("test, if true, [if false]", _if),
    "IFS": Function("test, value, …", _ifs),
    "SWITCH": Function("value, case, result, …", _switch),
    "CHOOSE": Function("position, value, …", _choose),
    "AND": Function("test, …", _tests(lambda *v: joined("BOTH", [*map(as_test, v)]))),
    "OR": Function("test, …", _tests(lambda *v: joined("EITHER", [*map(as_test, v)]))),
    "NOT": Function("test", _tests(lambda value: make("OPPOSITE", as_test(value)))),
    "TRUE": Function("", partial(_truth, True)),
    "FALSE": Function("", partial(_truth, False)),
    "ISEVEN": Function("number", _tests(partial(_remainder_is, 0.0))),
    "ISODD": Function("number", _tests(partial(_remainder_is, 1.0))),
    **dict.fromkeys(("ISBLANK", "ISERROR", "ISNA"), Function("value", _tests(is_blank))),
    **dict.fromkeys(("IFERROR", "IFNA"), Function("value, if blank", _if_blank)),
    "ISNUMBER": Function("value", partial(_is, ("number", "date"))),
    "ISTEXT": Function("value", partial(_is, ("text",))),
    "NA": Function("", lambda: NOTHING),
    "COUNT": Function("value, …", _count_numbers),
    "COUNTA": Function("value, …", _count),
    "COUNTBLANK": Function("value, …", partial(_count, blanks=True)),
    **{n: _direct(n, "text", "text") for n in ("LOWER", "UPPER", "PROPER", "TRIM")},
    **{n: _direct(n, "text, [count]", "text", 1.0) for n in ("LEFT", "RIGHT")},
    "MID": _direct("MID", "text, start, count", "text"),
    "LEN": _direct("LEN", "text", "number"),
    "EXACT": _direct("EXACT", "text, other text", "test"),
    "SUBSTITUTE": _direct("SUBSTITUTE", "text, old text, new text", "text"),
    **dict.fromkeys(("CONCAT", "CONCATENATE"), Function("text, …", _concatenate)),
    "REPLACE": Function("text, start, count, new text", _replace),
    "FIND": Function("part, text, [start]", partial(_find, False)),
    "SEARCH": Function("part, text, [start]", partial(_find, True)),
    "TEXTBEFORE": Function("text, delimiter", partial(_beside, False)),
    "TEXTAFTER": Function("text, delimiter", partial(_beside, True)),
    "VALUE": Function("text", lambda value: Typed(as_number(value), "number")),
    "TEXT": Function("value, format", formats.text),
    "DATE": _direct("DATE", "year, month, day", "date"),
    **{n: Function("date", partial(_calendar, n)) for n in ("YEAR", "MONTH", "DAY")},
    **{n: _direct(n, "date", "number") for n in ("HOUR", "MINUTE", "SECOND")},
    **{n: _direct(n, "date, months", "date") for n in ("EDATE", "EOMONTH")},
    "WEEKDAY": Function("date, [type]", _weekday),
    "DAYS": Function("end, start", _days),
    "DATEDIF": Function("start, end, unit", _date_difference),
}
