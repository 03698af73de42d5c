"""Decide what a column of texts holds, looking at the whole of it, and say what was guessed."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtgui.data.column import Column, ColumnInfo, Kind, Spelling, spell
from dtgui.data.dates import Dates, from_serials, parse_dates
from dtgui.data.numbers import CODE, Numbers, parse_numbers
from dtgui.data.options import ReadOptions
from dtgui.data.spellings import merged, same_words
from dtgui.data.texts import Texts, matches
from dtgui.feedback import Notice, plural

BLANK_WORD = r"(?i)^(n/?a|n\.a\.?|<na>|nan|nat|null|none|nil|missing|\\n|\?|\.|[-–—]+)$"
ERROR = (
    r"^(#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|NV|WERT!|ZAHL!|BEZUG!)|Err:\d+)$"
)
_SERIAL = r"^\d{5}(\.\d+)?$"
_OPEN_RANGE_OR_ITEM = r"^(\d+-|\(\d\))$"  # 65- and (1) are negative only among other numbers.
_MOST_CATEGORIES_IF_ALL_DIFFER = 20
_MAYBE_VALUE = re.compile(r"(?i)[^<>]*[\d∞]|inf(inity)?$")
_GLANCE = 2_000


@dataclass(frozen=True)
class Guess:
    column: Column
    notices: tuple[Notice, ...] = ()
    blank_words: tuple[str, ...] = ()  # Words such as NA that were taken for blanks.


def decide(name: str, texts: Texts, options: ReadOptions, kind: Kind | None = None) -> Guess:
    """`options` settle what the cells leave open. A `kind` given outright is not questioned."""
    if kind in ("category", "text"):
        return _labels(name, texts, options, kind)
    if kind != "date" and (kind or _worth_parsing(texts, "number")):
        numbers = parse_numbers(texts.distinct, bool(options.decimal_comma))
        if kind or _mostly(texts, numbers.values):
            return (_numbers if kind else _numbers_or_codes)(name, texts, numbers, options)
    if kind or _worth_parsing(texts, "date"):
        european = options.decimal_comma or options.delimiter == ";" or None
        dates = parse_dates(
            texts.distinct, european if options.day_first is None else options.day_first
        )
        if kind:
            dates = replace(dates, values=_with_serials(texts.distinct, dates.values))
        if kind or _mostly(texts, dates.values):
            return _dates(name, texts, dates, options)
    return _labels(name, texts, options)


def means_blank(texts: pa.Array) -> NDArray[np.bool_]:
    """Whether each text, if found among numbers, says only that there is no value."""
    return matches(texts, f"{ERROR}|{BLANK_WORD}")


def _worth_parsing(texts: Texts, kind: Kind) -> bool:
    """A quick look that spares parsing columns of plain words, and long ones of codes."""
    if len(texts.distinct) <= _GLANCE:
        labels = texts.distinct.to_pylist()
        values = [bool(_MAYBE_VALUE.match(label)) for label in labels]
        if not any(values):
            return False
        words = [label[0].isalpha() and not re.match(BLANK_WORD, label) for label in labels]
        return bool(texts.counts @ np.greater(words, values) <= texts.counts @ values)
    some = texts.distinct.take(np.linspace(0, len(texts.distinct) - 1, _GLANCE).astype(int))
    parsed = parse_numbers(some) if kind == "number" else parse_dates(some)
    return not np.isnan(parsed.values).all()


def _mostly(texts: Texts, values: NDArray[np.float64]) -> bool:
    """Whether the words among these values are few enough to be strays."""
    good = ~np.isnan(values)
    words = ~good & ~means_blank(texts.distinct)
    parsed, strays = texts.counts[good].sum(), texts.counts[words].sum()
    if not parsed:
        return False
    if good.sum() >= 10 and words.sum() <= 3:  # Measurements, and a remark such as "too low".
        return bool(strays <= parsed)
    if good.sum() > 3 * words.sum() and good.sum() >= 6:
        return bool(4 * strays <= parsed)
    return bool(9 * strays <= parsed or (strays <= 3 and 3 * strays <= parsed))


def _with_serials(distinct: pa.Array, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    serial = matches(distinct, _SERIAL)
    seconds = seconds.copy()
    seconds[serial] = from_serials(distinct.filter(serial).cast(pa.float64()).to_numpy())
    return seconds


def with_strays(column: Column, texts: Texts, values: NDArray, blank_words: bool = True) -> Guess:
    """`column` filled from a value for each distinct text. Texts without one are kept as strays."""
    words = np.isnan(values)
    blank = words & matches(texts.distinct, BLANK_WORD) & blank_words
    column = replace(column, values=texts.by_row(values, np.nan))
    if (words & ~blank).any():
        strays = texts.only(words & ~blank)
        column = replace(column, labels=strays.labels, strays=strays.codes)
    return Guess(column, (), tuple(texts.distinct.filter(blank).to_pylist()))


def stray_notice(column: Column) -> Notice | None:
    if column.strays is None or not len(rows := np.flatnonzero(column.strays >= 0)):
        return None
    return Notice(
        f"“{column.name}” has {plural(len(rows), 'cell')} with no {column.kind}, such as "
        f"“{column.text(rows[0])[:40]}” in row {rows[0] + 1:,}: kept, but counted as blank."
    )


def _numbers(name: str, texts: Texts, numbers: Numbers, options: ReadOptions) -> Guess:
    empty = Column(
        ColumnInfo(name, "number", spelling=Spelling(numbers.decimal_comma)), np.empty(0)
    )
    typed = with_strays(empty, texts, numbers.values, options.blank_words)
    notices = []
    if "," in numbers.doubtful and not numbers.proven and options.decimal_comma is None:
        notices.append(doubtful_number(numbers.doubtful, numbers.decimal_comma))
    if numbers.unit == "%":
        notices.append(Notice(f"The percentages in “{name}” are read as shares: 25% is 0.25."))
    elif any(character.isalpha() or character == "°" for character in numbers.unit):
        text = f"“{name}” is read as numbers, without its unit “{numbers.unit}”."
        notices.append(Notice(text, "Keep as written", options.with_kind(name, "category")))
    return replace(typed, notices=tuple(notices))


def doubtful_number(text: str, decimal_comma: bool) -> Notice:
    taken, other = (
        spell("number", parse_numbers(Texts.of([text]).distinct, comma).values[0])
        for comma in (decimal_comma, not decimal_comma)
    )
    return Notice(
        f"“{text}” could mean {taken} or {other}; numbers like it are read as {taken}.",
        f"Read as {other}",
        {"decimal_comma": not decimal_comma},
    )


def _numbers_or_codes(name: str, texts: Texts, numbers: Numbers, options: ReadOptions) -> Guess:
    """Digits that a number would change, as in 007, stay as they are written."""
    padded = matches(texts.distinct, CODE)
    lengths = pc.binary_length(texts.distinct).to_numpy()[~np.isnan(numbers.values)]
    if padded.any() and (
        np.ptp(lengths) == 0 or 10 * texts.counts[padded].sum() > texts.counts.sum()
    ):
        return _labels(name, texts, options)
    if matches(texts.distinct, _OPEN_RANGE_OR_ITEM)[~np.isnan(numbers.values)].all():
        return _labels(name, texts, options)
    if numbers.rounded.any():
        text = f"“{name}” has whole numbers too long to hold exactly, so it is kept as text."
        notice = Notice(text, "Round to numbers", options.with_kind(name, "number"))
        return replace(_labels(name, texts, options), notices=(notice,))
    values = np.where(padded, np.nan, numbers.values)
    return _numbers(name, texts, replace(numbers, values=values), options)


def _dates(name: str, texts: Texts, dates: Dates, options: ReadOptions) -> Guess:
    form = {None: "", True: "%d/%m/%Y", False: "%m/%d/%Y"}[dates.day_first]
    empty = Column(ColumnInfo(name, "date", spelling=Spelling(date_format=form)), np.empty(0))
    notices = []
    if dates.doubtful and options.day_first is None:
        taken, other = ("day", "month") if dates.day_first else ("month", "day")
        text = f"Dates in “{name}”, such as {dates.doubtful}, could have the day or the month first"
        change = {"day_first": not dates.day_first}
        notices.append(
            Notice(f"{text}; they are read {taken} first.", f"Read {other} first", change)
        )
    if dates.zoned:
        notices.append(Notice(f"The times in “{name}” have time zones, and are shown in UTC."))
    typed = with_strays(empty, texts, dates.values, options.blank_words)
    return replace(typed, notices=tuple(notices))


def _labels(name: str, texts: Texts, options: ReadOptions, kind: Kind | None = None) -> Guess:
    errors = matches(texts.distinct, ERROR) & options.blank_words
    blank_words = tuple(texts.distinct.filter(errors).to_pylist()) if errors.any() else ()
    if blank_words:
        texts = texts.only(~errors)
    if kind is None:
        count = len(texts.distinct)
        differ = count > _MOST_CATEGORIES_IF_ALL_DIFFER and count > 0.9 * texts.counts.sum()
        kind = "text" if differ else "category"
    words = same_words(texts) if kind == "category" and options.merge_spellings else {}
    texts = merged(texts, words)
    column = Column(
        ColumnInfo(name, kind, spelling=Spelling(merged=tuple(words.items()))),
        texts.codes,
        texts.labels,
    )
    if not words:
        return Guess(column, (), blank_words)
    rarer, usual = next(iter(words.items()))
    more = f", and likewise {plural(len(words) - 1, 'other spelling')}" if len(words) > 1 else ""
    text = f"In “{name}”, “{rarer}” is read as “{usual}”{more}."
    return Guess(
        column, (Notice(text, "Keep them apart", {"merge_spellings": False}),), blank_words
    )
