"""TEXT(value, format): dates and numbers in Excel's commonest formats."""

import re

from dtgui.expr.evaluate import simplified as make
from dtgui.expr.nodes import Expr, FormulaError, Value
from dtgui.expr.typed import EMPTY, ONE, ZERO, Typed, as_number, joined, padded, unless_blank

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Saturday Sunday Monday Tuesday Wednesday Thursday Friday"  # From serial number 0.
DATE_CODE = r"y+|m+|d+|h+|s+|[-/.,: ]"


def text(value: Typed, pattern: Typed) -> Typed:
    number, code = as_number(value), str(pattern.constant).lower()
    if isinstance(pattern.constant, str):
        if match := re.fullmatch(r"(0{1,15})(?:\.(0{1,9}))?(%?)", code):
            spelled = _number(number, len(match[1]), len(match[2] or ""), match[3])
            return Typed(unless_blank(number, spelled), "text")
        if code and not re.sub(DATE_CODE, "", code):
            return Typed(unless_blank(number, _date(number, re.findall(DATE_CODE, code))), "text")
    message = 'The format of TEXT must be one like "yyyy-mm", "dddd", "hh:mm", "0.00" or "0%".'
    raise FormulaError(message, pattern.position)


def _number(number: Expr, width: int, decimals: int, percent: str) -> Expr:
    unit = Value(10.0**decimals)
    digits = decimals + 2 * len(percent)
    rounded = make("ROUND", number, Value(digits))
    size = make("INT", make("+", make("*", make("ABS", rounded), Value(10.0**digits)), Value(0.5)))
    whole = make("DIGITS", make("INT", make("/", size, unit)))
    zeros = make("LEFT", Value("0" * width), make("-", Value(width), make("LEN", whole)))
    parts = [make("PICK_TEXT", make("BELOW", rounded, ZERO), Value("-"), EMPTY), zeros, whole]
    if decimals:
        parts += [Value("."), padded(make("MOD", size, unit), decimals)]
    return joined("JOIN", [*parts, Value(percent)])


def _date(date: Expr, codes: list[str]) -> Expr:
    parts = []
    for index, code in enumerate(codes):
        letters = [other[0] for other in codes[:index] if other.isalpha()][-1:]
        following = [other[0] for other in codes[index + 1 :] if other.isalpha()][:1]
        # As in Excel, "m" means minutes only after hours or before seconds.
        parts.append(_date_part(date, code, minutes=letters == ["h"] or following == ["s"]))
    return joined("JOIN", parts)


def _date_part(date: Expr, code: str, minutes: bool) -> Expr:
    if not code.isalpha():
        return Value(code)
    letter, length = code[0], len(code)
    if letter == "d" and length > 2:
        return _name(WEEKDAYS, make("MOD", make("INT", date), Value(7)), {3: 3}.get(length, 9))
    if letter == "m" and length > 2:
        return _name(MONTHS, make("-", make("MONTH", date), ONE), {3: 3, 5: 1}.get(length, 9))
    if letter == "y":
        year = make("YEAR", date)
        return padded(year, 4) if length > 2 else padded(make("MOD", year, Value(100)), 2)
    units = {"m": "MINUTE" if minutes else "MONTH", "d": "DAY", "h": "HOUR", "s": "SECOND"}
    number = make(units[letter], date)
    return padded(number, 2) if length > 1 else make("DIGITS", number)


def _name(names: str, index: Expr, width: int) -> Expr:
    table = Value("".join(name[:width].ljust(width) for name in names.split()))
    start = make("+", make("*", index, Value(width)), ONE)
    return make("SUBSTITUTE", make("MID", table, start, Value(width)), Value(" "), EMPTY)
