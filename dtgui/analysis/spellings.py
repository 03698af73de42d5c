"""The other ways in which a new row may spell a category that the tree knows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from dtgui.analysis.split import Input, Reach
from dtgui.data.column import spell
from dtgui.data.spellings import fold
from dtgui.data.texts import strings
from dtgui.expr.nodes import Expr, Value, call
from dtgui.expr.texts import NUMERAL

TRUE, FALSE = ("true", "True", "TRUE"), ("false", "False", "FALSE")
# DuckDB takes a CSV column of yes and no for truth values, and SQLite keeps those as 1 and 0.
TRUTHS: dict[str, tuple[str, ...]] = {"true": (*TRUE, "1", "1.0"), "false": (*FALSE, "0", "0.0")}
TRUTHS |= {"yes": TRUE[:1], "no": FALSE[:1], "t": TRUE[:1], "f": FALSE[:1]}


def other_spellings(input: Input) -> dict[str, str]:
    """Each spelling, and the label that it stands for. Predictions and exports all use these.

    They are the spellings that reading merged or tidied, and what a label becomes where another
    program has taken it for a number or a truth value: 7 for 007, 1.0 for 1, true for yes.
    """
    if input.formula:
        return {}
    claims: defaultdict[str, set[str]] = defaultdict(set)
    all_truths = all(level.lower() in TRUTHS for level in input.levels)
    for level in input.levels:
        if all_truths:
            forms = set(TRUTHS[level.lower()])
        elif re.fullmatch(NUMERAL, level) and len(level) <= 15:
            forms = {spell("number", float(level)), repr(float(level))}
        else:
            forms = {level.replace("\n", "\r\n"), unicodedata.normalize("NFD", level)}
        for form in forms:
            claims[form].add(level)
    spellings = {form: min(owners) for form, owners in claims.items() if len(owners) == 1}
    spellings |= dict(input.spelling.merged)
    levels = set(input.levels)
    return {form: label for form, label in sorted(spellings.items()) if form not in levels}


def loose_spellings(input: Input) -> dict[str, str]:
    """Words that had several spellings match in any case: each folded form, and its label."""
    labels = sorted({label for _, label in input.spelling.merged})
    return dict(zip(fold(strings(labels)).to_pylist(), labels, strict=True))


class Matcher:
    """Tests for a column's labels in all their spellings, as exported code must."""

    def __init__(self, input: Input) -> None:
        self.exact = _by_label(other_spellings(input))
        self.loose = _by_label(loose_spellings(input))
        self.has_doubled_spaces = any("  " in level for level in input.levels)

    def forms(self, labels: Sequence[str]) -> list[str]:
        return [*labels, *(form for label in labels for form in self.exact.get(label, ()))]

    def test(self, column: Expr, labels: Sequence[str]) -> Expr:
        test = call("IN", column, *map(Value, self.forms(labels)))
        words = [word for label in labels for word in self.loose.get(label, ())]
        if not words:
            return test
        folded = (Value(word + stop) for word in words for stop in ("", "."))
        return call("OR", test, call("IN", call("LOWER", column), *folded))


@lru_cache(maxsize=256)
def matcher_of(input: Input) -> Matcher:
    """Remembered, because a split of 10,000 branches asks 10,000 times."""
    return Matcher(input)


def in_any_spelling(reach: Reach) -> Expr:
    """A branch's condition, for a cell that has not been tidied by reading."""
    return reach.condition(matcher_of(reach.input).test)


def _by_label(spellings: dict[str, str]) -> dict[str, list[str]]:
    forms: defaultdict[str, list[str]] = defaultdict(list)
    for form, label in spellings.items():
        forms[label].append(form)
    return dict(forms)
