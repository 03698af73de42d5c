"""Decide what a column holds, looking at the whole of it, and say what was guessed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dtgui.data.column import Column, ColumnInfo, Kind, Spelling, spell
from dtgui.data.options import ReadOptions
from dtgui.data.values.codes import are_plainly_codes, likely_code
from dtgui.data.values.dates import Dates, parse_dates, with_serials
from dtgui.data.values.numbers import MAYBE_VALUE, Numbers, parse_numbers
from dtgui.data.values.shown import distinct_texts, words_of
from dtgui.data.values.spellings import merged, same_words
from dtgui.data.values.texts import Texts, matches
from dtgui.feedback import Notice, plural

BLANK_WORD = r"(?i)^(n/?a|n\.a\.?|<na>|nan|nat|null|none|nil|missing|\\n|\?|\.|[-–—]+)$"
ERROR = (
    r"^(#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|NV|WERT!|ZAHL!|BEZUG!)|Err:\d+)$"
)
_MOST_CATEGORIES_IF_ALL_DIFFER = 20
_GLANCE = 2_000

# A column's cells as typed: all text, or values that the source held as such, with text among them.
Raw = Column | Texts


@dataclass(frozen=True)
class Guess:
    column: Column
    notices: tuple[Notice, ...] = ()
    blank_words: tuple[str, ...] = ()  # Words such as NA that were taken for blanks.


def decide(
    name: str, raw: Raw, options: ReadOptions, kind: Kind | None = None, unit: str = ""
) -> Guess:
    """`options` settle what the cells leave open. A `kind` given outright is not questioned."""
    known, texts = (
        (raw, words_of(raw).take(slice(None))) if isinstance(raw, Column) else (None, raw)
    )
    kinds = [known.kind] if known is not None else [kind] if kind else _worth_parsing(texts)
    for tried in (one for one in kinds if kind in (None, one)):
        if tried == "number":
            numbers = parse_numbers(texts.distinct, bool(options.decimal_comma), unit)
            if kind or _mostly(texts, numbers.values, known):
                codes = None if kind else _codes(name, raw, texts, numbers, options)
                return codes or _numbers(name, texts, known, numbers, options)
        elif tried == "date":
            european = options.decimal_comma or options.delimiter == ";" or None
            day_first = european if options.day_first is None else options.day_first
            dates = parse_dates(texts.distinct, day_first)
            if kind or _mostly(texts, dates.values, known):
                return _dates(name, texts, known, with_serials(texts.distinct, dates), options)
    if known is not None:
        return decide(name, distinct_texts(known), options, kind, unit)
    return _labels(name, texts, options, kind)


def means_blank(texts: pa.Array) -> NDArray[np.bool_]:
    """Whether each text, if found among numbers, says only that there is no value."""
    return matches(texts, f"{ERROR}|{BLANK_WORD}")


def _worth_parsing(texts: Texts) -> Iterator[Kind]:
    """A quick look that spares parsing columns of plain words, and long ones of codes."""
    if len(texts.distinct) > _GLANCE:
        some = texts.distinct.take(np.linspace(0, len(texts.distinct) - 1, _GLANCE).astype(int))
        if not np.isnan(parse_numbers(some).values).all():
            yield "number"
        if not np.isnan(parse_dates(some).values).all():
            yield "date"
    elif (values := matches(texts.distinct, MAYBE_VALUE)).any():
        words = matches(texts.distinct, r"^\pL") & ~values & ~means_blank(texts.distinct)
        if texts.counts @ words <= texts.counts @ values:
            yield from ("number", "date")


def few_strays(strays: int | np.integer, values: int | np.integer) -> bool:
    """So few that nothing else about the column matters."""
    return bool(9 * strays <= values and values)


def _mostly(texts: Texts, values: NDArray[np.float64], known: Column | None) -> bool:
    """Whether the words among these values are few enough to be strays."""
    good = ~np.isnan(values)
    words = ~good & ~means_blank(texts.distinct)
    held = np.zeros(0, bool) if known is None else ~known.blanks()
    parsed, strays = texts.counts[good].sum() + held.sum(), texts.counts[words].sum()
    if not parsed or few_strays(strays, parsed):
        return bool(parsed)
    different = good.sum() + (0 if known is None else len(np.unique(known.values[held])))
    if different >= 10 and words.sum() <= 3:  # Measurements, and a remark such as "too low".
        return bool(strays <= parsed)
    if different > 3 * words.sum() and different >= 6:
        return bool(4 * strays <= parsed)
    return bool(strays <= 3 and 3 * strays <= parsed)


def with_strays(
    info: ColumnInfo,
    texts: Texts,
    values: NDArray,
    blank_words: bool = True,
    known: Column | None = None,
) -> Guess:
    """A column from a value for each distinct text. Texts without one are kept as strays."""
    words = np.isnan(values)
    blank = words & matches(texts.distinct, BLANK_WORD) & blank_words
    if known is None:
        column = Column(info, texts.by_row(values, np.nan))
    elif words.all():
        column = Column(info, known.values)
    else:
        column = Column(info, np.fmax(known.values, texts.by_row(values, np.nan)))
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


def _numbers(
    name: str, texts: Texts, known: Column | None, numbers: Numbers, options: ReadOptions
) -> Guess:
    info = ColumnInfo(name, "number", spelling=Spelling(numbers.decimal_comma, unit=numbers.unit))
    typed = with_strays(info, texts, numbers.values, options.blank_words, known)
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


def _codes(
    name: str, raw: Raw, texts: Texts, numbers: Numbers, options: ReadOptions
) -> Guess | None:
    """Numerals that would lose something as numbers stay as they are written."""
    values, rounded = numbers.values, numbers.rounded.any()
    if np.isnan(values).all():
        return None
    if isinstance(raw, Column):  # A sheet holds the code 0962 as text, and 1962 as a number.
        texts = distinct_texts(raw)
        values = parse_numbers(texts.distinct).values
    if are_plainly_codes(texts, values):
        return _labels(name, texts, options)
    if rounded:
        text = f"“{name}” has whole numbers too long to hold exactly, so it is kept as text."
    elif not numbers.unit and (code := likely_code(name, texts, values)):
        text = f"“{name}” looks like codes, such as {code}, so it is kept as written."
    else:
        return None
    link = "Round to numbers" if rounded else "Read as numbers"
    notice = Notice(text, link, options.with_kind(name, "number"))
    return replace(_labels(name, texts, options), notices=(notice,))


def _dates(
    name: str, texts: Texts, known: Column | None, dates: Dates, options: ReadOptions
) -> Guess:
    form = {None: "", True: "%d/%m/%Y", False: "%m/%d/%Y"}[dates.day_first]
    info = ColumnInfo(name, "date", spelling=Spelling(date_format=form))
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
    typed = with_strays(info, texts, dates.values, options.blank_words, known)
    return replace(typed, notices=tuple(notices))


def _labels(name: str, texts: Texts, options: ReadOptions, kind: Kind | None = None) -> Guess:
    errors = matches(texts.distinct, ERROR) & options.blank_words
    blank_words = tuple(texts.distinct.filter(errors).to_pylist()) if errors.any() else ()
    texts = texts.without(blank_words)
    if kind is None:
        count = len(texts.distinct)
        differ = count > _MOST_CATEGORIES_IF_ALL_DIFFER and count > 0.9 * texts.counts.sum()
        kind = "text" if differ else "category"
    words = same_words(texts) if kind == "category" and options.merge_spellings else {}
    texts = merged(texts, words)
    column = Column(
        ColumnInfo(name, kind, spelling=Spelling(merged=tuple(words.items()), blanks=blank_words)),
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
