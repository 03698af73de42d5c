"""From a source's raw columns to a table's: the steps that every file format shares."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from dtgui.data.cells import as_kind, distinct_texts
from dtgui.data.column import Column, ColumnInfo, Kind
from dtgui.data.kinds import Guess, decide, stray_notice, with_strays
from dtgui.data.options import Like, ReadOptions
from dtgui.data.spellings import fold, merged
from dtgui.data.table import match_names
from dtgui.data.texts import Texts, clean, matches, strings
from dtgui.feedback import Notice, Progress, no_progress

# A column that its source already typed, or texts still to be typed.
Raw = Column | Texts

_DATE_NAME = re.compile(
    r"(?i)date|datum|fecha|(?<![a-z])(when|day|dob|born|created|since|signed|joined|hired|opened"
    r"|closed|ordered|shipped|start|end|due|time|timestamp)(?![a-z])"
)
_SERIALS = (20_000, 60_000)  # The years 1954 to 2064.
_FILLERS = {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "?"}
_CODE = r"^[A-Z0-9]{1,3}$"


def distinct_names(written: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """Tidy names, with missing ones filled in and repeated ones numbered."""
    if not all(name.isascii() and name.isprintable() for name in written):
        written = clean(strings(written)).to_pylist()
    tidy = [" ".join(name.split()) for name in written]
    taken, seen, names, repeated = set(tidy), set(), [], []
    for position, name in enumerate(tidy, 1):
        if not name or name in seen:
            stem = candidate = name or f"Column {position}"
            number = 1
            while candidate in taken:
                number += 1
                candidate = f"{stem} ({number})"
            repeated += [(name, candidate)] if name else []
            name = candidate
        taken.add(name)
        seen.add(name)
        names.append(name)
    if not repeated:
        return names, []
    text = "More than one column is named “{}”, so the later ones are numbered, as in “{}”."
    return names, [Notice(text.format(*repeated[0]))]


def typed_columns(
    names: Sequence[str],
    raws: Sequence[Raw],
    options: ReadOptions,
    earlier: Like,
    progress: Progress = no_progress,
) -> tuple[list[Column], list[Notice]]:
    typed, like = [], known_columns(names, earlier)
    for position, (name, raw) in enumerate(zip(names, raws, strict=True)):
        progress(position / len(names))
        typed.append(_typed(name, raw, options, like))
    blank_words = list(dict.fromkeys(word for one in typed for word in one.blank_words))
    fillers = _FILLERS.intersection(blank_words)
    columns = [
        one.column if one.column.name in like else _without(one.column, fillers) for one in typed
    ]

    notices = [notice for one in typed for notice in one.notices]
    doubts = [notice for notice in notices if "decimal_comma" in notice.changes]
    notices = [notice for notice in notices if notice not in doubts] + doubts[:1]
    notices += filter(None, map(stray_notice, columns))
    notices += filter(None, (_serial_notice(column, options) for column in columns))
    if blank_words:
        words = " or ".join(f"“{word}”" for word in blank_words[:3])
        words += " or the like" if len(blank_words) > 3 else ""
        text = f"Cells that say {words} in place of a value are read as blank."
        notices.append(Notice(text, "Keep as written", {"blank_words": False}))
    return columns, notices


def known_columns(names: Sequence[str], like: Like) -> dict[str, ColumnInfo]:
    found = match_names((info.name for info in like), names)
    return {found[info.name]: info for info in like if info.name in found}


def wanted_kind(name: str, options: ReadOptions, like: dict[str, ColumnInfo]) -> Kind | None:
    return like[name].kind if name in like else dict(options.kinds).get(name)


def _typed(name: str, raw: Raw, options: ReadOptions, like: dict[str, ColumnInfo]) -> Guess:
    kind = wanted_kind(name, options, like)
    if isinstance(raw, Column):
        if name not in like or like[name].kind in ("number", "date"):
            named = raw if raw.name == name else raw.with_info(name=name)
            return _already_typed(named, kind or raw.kind, options)
        raw = distinct_texts(raw)
    if name not in like:
        return decide(name, raw, options, kind)
    spelling = like[name].spelling
    options = replace(
        options,
        decimal_comma=spelling.decimal_comma
        if options.decimal_comma is None
        else options.decimal_comma,
        day_first=spelling.day_first if options.day_first is None else options.day_first,
        merge_spellings=False,
    )
    return decide(name, _merged_as_before(raw, dict(spelling.merged)), options, kind)


def _already_typed(column: Column, kind: Kind, options: ReadOptions) -> Guess:
    if column.strays is None:
        return Guess(as_kind(column, kind))
    words = Texts(strings(column.labels), column.strays).take(slice(None))
    bare = replace(column, labels=column.labels[:0], strays=None)
    typed = with_strays(bare, words, np.full(len(words.distinct), np.nan), options.blank_words)
    return replace(typed, column=as_kind(replace(typed.column, values=column.values), kind))


def _merged_as_before(texts: Texts, labels: dict[str, str]) -> Texts:
    """Words that had several spellings may come in yet another."""
    if not labels:
        return texts
    usual = strings(sorted(set(labels.values())))
    alike = usual.take(pc.index_in(fold(texts.distinct), fold(usual)))
    alike = pc.if_else(pc.is_in(texts.distinct, usual), None, alike)
    return merged(texts.respelled(pc.coalesce(alike, texts.distinct)), labels)


def _without(column: Column, fillers: set[str]) -> Column:
    """A file that writes NA for a missing number does so for a missing word, but not a code."""
    if column.is_numeric or not fillers:
        return column
    filler = column.labels.isin(fillers)
    if not filler.any() or matches(strings(column.labels[~filler]), _CODE).any():
        return column
    texts = Texts(strings(column.labels), column.values).only(~filler)
    return replace(column, values=texts.codes, labels=texts.labels)


def _serial_notice(column: Column, options: ReadOptions) -> Notice | None:
    if column.kind != "number" or not _DATE_NAME.search(column.name):
        return None
    values = column.values[~column.blanks()]
    if not len(values) or np.min(values) < _SERIALS[0] or np.max(values) > _SERIALS[1]:
        return None
    text = f"“{column.name}” is read as numbers, but they could be a spreadsheet’s date numbers."
    return Notice(text, "Read as dates", options.with_kind(column.name, "date"))
