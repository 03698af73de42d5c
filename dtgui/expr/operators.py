"""The one table of operators: what each computes, and its spelling in SQL, Python and Excel.

A blank number, date or test is NaN in numpy and Python, NULL in SQL and an error value in Excel,
so that it spreads through arithmetic in all four. A blank text is the empty text. Dates are
Excel's serial numbers.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from dtgui.expr import texts
from dtgui.expr.texts import on_labels
from dtgui.expr.values import DAY


@dataclass(frozen=True)
class Operator:
    """`sql` and `excel` are templates over {0}, {1} and {2}. `python` is code over a, b and c, or
    a function to copy.

    Where the numpy function or a spelling is missing, `means` stands in: the same operator in
    terms of others, over a, b and c. `sql` runs as it is on SQLite, DuckDB and PostgreSQL, and
    sqlglot translates it for other engines, unless `native` has a better start for one of
    them, or for all `others`.
    """

    numpy: Callable[..., Any] | None = None
    sql: str = ""
    python: str | Callable[..., Any] = ""
    excel: str = ""
    means: str = ""
    native: Mapping[str, str] = field(default_factory=dict)


def _test(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: compare(*values).astype(np.float64)


def _known(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))


def _logarithm(function: Callable[..., Any], python: str, excel: str, sql: str) -> Operator:
    return Operator(
        lambda a: np.where(a > 0, function(a), np.nan),
        f"CASE WHEN {{0}} > 0 THEN {sql} END",
        f"math.{python}(a) if a > 0 else math.nan",
        excel,
    )


def _on_text(
    function: Callable[..., Any], sql: str = "", excel: str = "", **native: str
) -> Operator:
    gives_text = function.__annotations__["return"] is str
    return Operator(on_labels(function, gives_text), sql, function, excel, native=native)


def _power(a: Any, b: Any) -> Any:
    result = np.power(a, b)
    return np.where(np.isfinite(result + a + b) & ((a != 0) | (b != 0)), result, np.nan)


# Each symbol, and the name of its twin that is blank, rather than false, beside a blank.
COMPARISONS = {
    "=": ("EQUAL", operator.eq, "=="),
    "<>": ("UNEQUAL", operator.ne, "!="),
    "<": ("BELOW", operator.lt, "<"),
    "<=": ("AT_MOST", operator.le, "<="),
    ">": ("ABOVE", operator.gt, ">"),
    ">=": ("AT_LEAST", operator.ge, ">="),
}


def _comparisons() -> dict[str, Operator]:
    rows = {}
    for symbol, (name, compare, python) in COMPARISONS.items():
        sql, excel, python = f"({{0}} {symbol} {{1}})", f"({{0}}{symbol}{{1}})", f"a {python} b"
        known = f"math.nan if math.isnan(a) or math.isnan(b) else {python}"
        rows[symbol] = Operator(_test(compare))
        rows[name] = Operator(_known(compare), sql, known, excel)
        if symbol in ("=", "<>"):
            # Excel ignores case by itself; `typed.compare` lowers both sides for the others.
            native = {"tsql": f"({{0}} || '!' {symbol} {{1}} || '!')"}
            text = Operator(on_labels(compare, False), sql, python, excel, native=native)
        else:  # SQL has this order only for plain letters and digits, which its export checks.
            python = f"sort_key(a) {symbol} sort_key(b)"
            text = Operator(partial(texts.in_text_order, compare), sql, python, excel)
        rows[f"TEXT_{name}"] = text
    return rows


# Symbols are spelled as themselves; render.py has their precedence.
ARITHMETIC = {
    "+": Operator(np.add),
    "-": Operator(np.subtract),
    "*": Operator(np.multiply),
    "/": Operator(np.divide),
    "NEG": Operator(np.negative),
    "DIVIDE": Operator(
        lambda a, b: np.where(b == 0, np.nan, a / b),
        "({0} / NULLIF({1}, 0))",
        "a / b if b else math.nan",
        "({0}/{1})",
    ),
    "POWER": Operator(
        _power,
        "CASE WHEN {0} > 0 OR {0} < 0 AND {1} = FLOOR({1}) OR {0} = 0 AND {1} > 0 "
        "THEN POWER({0}, {1}) END",
        "try:\n    return math.pow(a, b) if math.isfinite(a + b) and (a or b) else math.nan\n"
        "except (OverflowError, ValueError):\n    return math.nan",
        "IF(OR({0}>0,{1}>0,{0}<0)*OR({0}>=0,{1}=INT({1})),POWER({0},{1}),NA())",
    ),
    "ABS": Operator(np.abs, "ABS({0})", "abs(a)", "ABS({0})"),
    "SIGN": Operator(excel="SIGN({0})", means="IF(a > 0, 1, IF(a < 0, -1, a))"),
    "SQRT": Operator(
        np.sqrt,
        "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
        "math.sqrt(a) if a >= 0 else math.nan",
        "SQRT({0})",
    ),
    "EXP": Operator(
        lambda a: np.where(a < 709.78, np.exp(a), np.nan),
        "CASE WHEN {0} < -745 THEN 0 WHEN {0} < 709.78 THEN EXP({0}) END",
        "math.exp(a) if a < 709.78 else math.nan",
        "EXP({0})",
    ),
    "LN": _logarithm(np.log, "log", "LN({0})", "LN({0})"),
    "LOG10": _logarithm(np.log10, "log10", "LOG10({0})", "LOG10({0})"),
    "LOG": Operator(excel="LOG({0},{1})", means="DIVIDE(LOG10(a), LOG10(b))"),
    "LARGER": Operator(
        np.fmax,
        "CASE WHEN {1} IS NULL OR {0} > {1} THEN {0} ELSE {1} END",
        "a if math.isnan(b) or a > b else b",
        "MAX(IFERROR({0},{1}),IFERROR({1},{0}))",
    ),
    "SMALLER": Operator(
        np.fmin,
        "CASE WHEN {1} IS NULL OR {0} < {1} THEN {0} ELSE {1} END",
        "a if math.isnan(b) or a < b else b",
        "MIN(IFERROR({0},{1}),IFERROR({1},{0}))",
    ),
}

# Excel rounds the decimal that it shows: ROUND(1.005, 2) is 1.01, although the nearest float is
# below 1.005. A nudge of two units in the last place gives the same answers.
UP, DOWN = "1.0000000000000004", "0.9999999999999996"


def _rounding(excel: str, whole: str) -> Operator:
    """`whole` turns the size of the number, shifted by `b` digits, into a whole number."""
    finer, coarser = "POWER(10, INT(LARGER(b, 0)))", "POWER(10, INT(LARGER(-b, 0)))"
    shifted = f"ABS(a) * {finer} / {coarser}"
    rounded = f"SIGN(a) * {whole.format(shifted)} * {coarser} / {finer}"
    return Operator(excel=excel, means=f"IF({shifted} >= 1e15, a, {rounded}) + 0 * b")


ROUNDING = {
    "INT": Operator(
        np.floor,
        "FLOOR({0})",
        "a // 1 if math.isfinite(a) else a",
        "INT({0})",
        native={"spark": "CAST(FLOOR({0}) AS FLOAT8)"},  # Its FLOOR gives an integer.
    ),
    # Excel's INT looks at 15 digits too: INT(4.35 * 100) is 435.
    "INT_SHOWN": Operator(excel="INT({0})", means="INT(a + SMALLER(ABS(a) * 4e-16, 0.01))"),
    "MOD": Operator(excel="MOD({0},{1})", means="a - b * INT(DIVIDE(a, b))"),
    "ROUND": _rounding("ROUND({0},{1})", f"INT({{}} * {UP} + 0.5)"),
    "ROUNDDOWN": _rounding("ROUNDDOWN({0},{1})", f"INT({{}} * {UP})"),
    "ROUNDUP": _rounding("ROUNDUP({0},{1})", f"-INT(-{{}} * {DOWN})"),
    "MROUND": Operator(
        means="IF(a * b > 0, INT_SHOWN(DIVIDE(a, b) + 0.5) * b, IF(a * b = 0, 0, NA()))"
    ),
    # A positive number has no multiple of a negative one.
    "MULTIPLES": Operator(means="DIVIDE(a, IF(a > 0, LARGER(b, 0), b))"),
    "FLOOR": Operator(means="IF(a = 0, 0 * b, b * INT_SHOWN(MULTIPLES(a, b)))"),
    "CEILING": Operator(means="IF(b = 0, 0 * a, -b * INT_SHOWN(-MULTIPLES(a, b)))"),
}

LOGIC = {
    # Inside `means`, a test beside a blank is simply false, as are the bare comparison symbols.
    "IF": Operator(
        lambda test, yes, no: np.where(test == 1, yes, no),
        "CAST(CASE WHEN {0} THEN {1} ELSE {2} END AS FLOAT8)",
        "b if a else c",
        "IF({0},{1},{2})",
    ),
    # A formula's tests have three values: true, false and blank.
    "BOTH": Operator(
        lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
        "({0} AND {1})",
        "False if a == 0 or b == 0 else a * b",
        "IF(AND(IFERROR({0},TRUE),IFERROR({1},TRUE)),AND({0},{1}),FALSE)",
    ),
    "EITHER": Operator(
        lambda a, b: np.where((a == 1) | (b == 1), 1.0, a + b),
        "({0} OR {1})",
        "True if a == 1 or b == 1 else a + b",
        "IF(OR(IFERROR({0},FALSE),IFERROR({1},FALSE)),TRUE,OR({0},{1}))",
    ),
    "OPPOSITE": Operator(lambda a: 1 - a, "(NOT {0})", "1 - a", "NOT({0})"),
    "PICK": Operator(
        lambda test, yes, no: np.where(test == 1, yes, np.where(test == 0, no, np.nan)),
        "CAST(CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} END AS FLOAT8)",
        "b if a == 1 else c if a == 0 else math.nan",
        "IF({0},{1},{2})",
    ),
    "PICK_TEXT": Operator(
        texts.choose_text,
        "CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} ELSE '' END",
        'b if a == 1 else c if a == 0 else ""',
        'IFERROR(IF({0},{1},{2}),"")',
    ),
    "UNKNOWN": Operator(_test(np.isnan), "({0} IS NULL)", "math.isnan(a)", "ISERROR({0})"),
    "OTHERWISE": Operator(
        lambda a, b: np.where(np.isnan(a), b, a),
        "COALESCE({0}, {1})",
        "b if math.isnan(a) else a",
        "IFERROR({0},{1})",
    ),
}


def _spelled_in_sql() -> str:
    """Engines spell numbers in their own ways, so the 15 digits are found as a whole number."""
    size, zeros = "ABS({0})", f"'{'0' * 20}'"
    power = f"CAST(FLOOR(LOG10({size}) + 4e-15) AS INTEGER)"
    shifted = f"{size} * POWER(CAST(10 AS FLOAT8), 14 - {power})"
    digits = f"CAST(CAST(FLOOR({shifted} + 0.5) AS BIGINT) AS TEXT)"
    short = f"RTRIM({digits}, '0')"
    pointed = f"RTRIM(SUBSTR({digits}, 1, %s + 1) || '.' || SUBSTR({short}, %s + 2, 15), '.')"
    return (
        "COALESCE(CASE WHEN {0} < -3e-308 THEN '-' ELSE '' END || CASE "
        f"WHEN {size} <= 3e-308 THEN '0' "
        f"WHEN {size} < 1e15 AND {{0}} = FLOOR({{0}}) THEN CAST(CAST({size} AS BIGINT) AS TEXT) "
        f"WHEN {size} > 1.7976931348623157e308 THEN NULL "
        f"WHEN {power} BETWEEN 0 AND 14 THEN {pointed % (power, power)} "
        f"WHEN {power} BETWEEN 15 AND 19 THEN {digits} || SUBSTR({zeros}, 1, {power} - 14) "
        f"WHEN {size} < 1 AND LENGTH({short}) - {power} < 20 "
        f"THEN '0.' || SUBSTR({zeros}, 1, -1 - {power}) || {short} "
        f"ELSE {pointed % (0, 0)} || CASE WHEN {size} > 1 THEN 'E+' WHEN {power} > -10 THEN 'E-0' "
        f"ELSE 'E-' END || CAST(ABS({power}) AS TEXT) END, '')"
    )


# The three default engines share no function that finds text or squeezes spaces, so a character
# that real text lacks serves as a marker. SQL Server ignores the spaces that end a text, so there
# a mark follows them.
MARKED = "REPLACE({1}, {0}, '␟')"
UNSIGNED = "CASE WHEN SUBSTR({0}, 1, 1) = '-' THEN SUBSTR({0}, 2, 400) ELSE {0} END"
TEXT = {
    "JOIN": Operator(on_labels(operator.add), "({0} || {1})", "a + b", "({0}&{1})"),
    "LEN": Operator(
        on_labels(len, False),
        "CAST(LENGTH({0}) AS FLOAT8)",
        "len(a)",
        "LEN({0})",
        native={"tsql": "CAST(LENGTH({0} || '!') - 1 AS FLOAT8)"},
    ),
    "LOWER": Operator(texts.lowered, "LOWER({0})", texts.lower, "LOWER({0})"),
    "UPPER": _on_text(
        texts.upper, "REPLACE(UPPER(REPLACE({0}, 'ß', '␟')), '␟', 'ß')", "UPPER({0})"
    ),
    "PROPER": Operator(on_labels(str.title), "", "a.title()", "PROPER({0})"),
    "MATCH_KEY": _on_text(  # The SQL export trims the cell for it.
        texts.match_key,
        "LOWER(REPLACE(REPLACE(REPLACE({0}, '\u00a0', ''), ' ', ''), '_', ''))",
        'LOWER(SUBSTITUTE(SUBSTITUTE({0}," ",""),"_",""))',
    ),
    "TRIM": _on_text(
        texts.trim,
        "TRIM(REPLACE(REPLACE(REPLACE({0}, ' ', ' ␟'), '␟ ', ''), '␟', ''))",
        "TRIM({0})",
    ),
    "EXACT": Operator(
        on_labels(operator.eq, False),
        "({0} = {1})",
        "a == b",
        "EXACT({0},{1})",
        native={"tsql": "({0} || '!' = {1} || '!')"},
    ),
    "MID": _on_text(
        texts.mid,
        "CASE WHEN {1} >= 1 AND {2} >= 0 THEN SUBSTR({0}, CAST(FLOOR({1}) AS INTEGER), "
        "CAST(FLOOR({2}) AS INTEGER)) ELSE '' END",
        'IFERROR(MID({0},{1},{2}),"")',
    ),
    "LEFT": Operator(excel='IFERROR(LEFT({0},{1}),"")', means="MID(a, 1, b)"),
    "RIGHT": Operator(
        excel='IFERROR(RIGHT({0},{1}),"")', means="MID(a, LARGER(LEN(a) - INT(b) + 1, 1), b)"
    ),
    "SUBSTITUTE": Operator(
        on_labels(texts.substitute),
        "REPLACE({0}, {1}, {2})",
        "a.replace(b, c) if b else a",
        "SUBSTITUTE({0},{1},{2})",
    ),
    "LOCATE": _on_text(
        texts.locate,
        f"CASE WHEN {{0}} = '' THEN 1.0 ELSE NULLIF(LENGTH({MARKED}) - "
        f"LENGTH(LTRIM({MARKED}, {{1}})), LENGTH({MARKED})) + 1e0 END",
        'IF({0}="",1,FIND({0},{1}))',
        others="CAST(NULLIF(STRPOS({1}, {0}), 0) AS FLOAT8)",
        tsql="CASE WHEN {0} || '!' = '!' THEN 1e0 ELSE NULLIF(STRPOS({1}, {0}), 0) END",
    ),
    "FIND": Operator(
        means="IF(c >= 1, IF(c < LEN(b) + 2, LOCATE(a, MID(b, c, 32767)) + INT(c) - 1, NA()), NA())"
    ),
    "NA": Operator(lambda: np.array([np.nan]), "CAST(NULL AS FLOAT8)", "math.nan", "NA()"),
    "NUMERAL": _on_text(
        texts.numeral,
        f"CASE WHEN LTRIM(RTRIM({UNSIGNED}, '0123456789'), '0123456789') IN ('', '.') "
        "AND RTRIM({0}, '-.') <> '' THEN CAST({0} AS FLOAT8) END".replace("{0}", "TRIM({0})"),
        # Excel's own VALUE would also take dates, times and whatever the computer's locale has.
        'IF(SUMPRODUCT(LEN({0})-LEN(SUBSTITUTE({0},{{0,1,2,3,4,5,6,7,8,9,"."," "}},"")))'
        '+(LEFT(TRIM({0}))="-")=LEN({0}),IF(OR(TRIM({0})="",ISNUMBER(FIND(" ",TRIM({0})))),NA(),'
        '_xlfn.NUMBERVALUE({0},".",",")),NA())',
        others=r"CASE WHEN TRIM({0}) ~ '^-?([0-9]+[.]?[0-9]*|[.][0-9]+)$' "
        "THEN CAST(TRIM({0}) AS FLOAT8) END",
        tsql="CASE WHEN {0} LIKE '%[0-9]%' AND TRIM({0}) NOT LIKE '%[^-.0-9]%' "
        "THEN TRY_CAST({0} AS FLOAT8) END",
    ),
    # Excel would use the computer's own decimal mark.
    "SPELLED": _on_text(texts.spelled, _spelled_in_sql(), 'IFERROR(SUBSTITUTE({0},",","."),"")'),
    # The same for a number that is known to be small and whole, in far less SQL.
    "DIGITS": _on_text(
        texts.spelled, "COALESCE(CAST(CAST({0} AS BIGINT) AS TEXT), '')", 'IFERROR({0}&"","")'
    ),
}

# Excel's calendar fails before March 1900. The calendar repeats every 400 years, or 146,097 days,
# so Excel is asked about the like day around the year 6000, and its answer is moved back.
CYCLED, CYCLES = "MOD(INT({0}),146097)+1460970", "(INT({0}/146097)-10)"

# The calendar as plain arithmetic, which every SQL engine shares. Years start in March, so that
# the leap day comes last, and the days that centuries drop are put back before dividing.
DATES = {
    "QUARTER_DAYS": Operator(
        means="4 * (INT(a) + INT((3 * INT((4 * INT(a) + 2775599) / 146097) + 3) / 4)) + 2775599"
    ),
    "FIFTH_DAYS": Operator(means="5 * INT(MOD(QUARTER_DAYS(a), 1461) / 4) + 2"),
    "YEAR": Operator(
        excel=f"(YEAR({CYCLED})+400*{CYCLES})",
        means="INT((QUARTER_DAYS(a) + 237) / 1461)",
    ),
    "MONTH": Operator(excel=f"MONTH({CYCLED})", means="MOD(INT(FIFTH_DAYS(a) / 153) + 2, 12) + 1"),
    "DAY": Operator(excel=f"DAY({CYCLED})", means="INT(MOD(FIFTH_DAYS(a), 153) / 5) + 1"),
    "MARCH_FIRST": Operator(means="INT(365.25 * a) - INT(a / 100) + INT(a / 400) - 693899"),
    "MONTH_START": Operator(means="MARCH_FIRST(INT(a / 12)) + INT((153 * MOD(a, 12) + 2) / 5)"),
    "SERIAL": Operator(
        excel="(DATE(MOD(INT({0}),400)+6000,INT({1}),1)+146097*(INT({0}/400)-15)+INT({2})-1)",
        means="MONTH_START(12 * INT(a) + INT(b) - 3) + INT(c) - 1",
    ),
    # Excel counts years below 1900 from 1900. Here those of four digits mean what they say.
    "DATE": Operator(
        means="SERIAL(IF(ABS(INT(a) - 4999.5) < 5000, a + IF(a < 1000, 1900, 0), NA()), b, c)"
    ),
    "EOMONTH": Operator(
        excel=f"(EOMONTH({CYCLED},TRUNC({{1}}))+146097*{CYCLES})",
        means="SERIAL(YEAR(a), MONTH(a) + ROUNDDOWN(b, 0) + 1, 0)",
    ),
    "EDATE": Operator(
        excel=f"(EDATE({CYCLED},TRUNC({{1}}))+146097*{CYCLES})",
        means="SMALLER(EOMONTH(a, ROUNDDOWN(b, 0) - 1) + DAY(a), EOMONTH(a, b))",
    ),
    "WHOLE_MONTHS": Operator(
        means="IF(INT(b) >= INT(a), 12 * (YEAR(b) - YEAR(a)) + MONTH(b) - MONTH(a) "
        "- IF(DAY(b) < DAY(a), 1, 0), NA())"
    ),
    "SECONDS": Operator(means=f"INT(a * {DAY} + 0.5)"),
    "HOUR": Operator(means="MOD(INT(SECONDS(a) / 3600), 24)"),
    "MINUTE": Operator(means="MOD(INT(SECONDS(a) / 60), 60)"),
    "SECOND": Operator(means="MOD(SECONDS(a), 60)"),
    # The last step of a formula that gives dates: whole seconds, within the years 1 to 9999.
    "AS_DATE": Operator(means=f"IF(ABS(a - 1132436) < 1826029, SECONDS(a) / {DAY}, NA())"),
}

OPERATORS: Mapping[str, Operator] = ARITHMETIC | ROUNDING | LOGIC | _comparisons() | TEXT | DATES

# SQL keeps tests apart from numbers, so these are never folded into a constant.
TESTS = frozenset(_comparisons()) | {"BOTH", "EITHER", "OPPOSITE", "UNKNOWN", "EXACT"}
