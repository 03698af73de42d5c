"""The size of cards and branch labels, from their measured text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple, Self

from dtgui.draw.fonts import Font, Fonts
from dtgui.draw.layout import Gap
from dtgui.draw.wording import CardText, Wording

PAD = 8  # between a card's side and its text
SPACE = 8  # between two texts on one line
LABEL_PAD = 7
CHIP_HEIGHT = 18
_NARROWEST = 64
_WIDEST_QUESTION, _WIDEST_ANSWER = 204, 128
_WIDEST_TERSE = 176
_ONE_LINE_LABEL, _WIDEST_LABEL = 124, 200


@dataclass(frozen=True)
class Spacing:
    top: int  # above the title
    above_bar: int
    bar: int
    below_bar: int
    bottom: int
    bend: int  # the least room in which branches turn
    beside: Gap
    trunk: int  # the width of a branch that holds all rows
    terse: bool = False  # cards keep only their title, bar and rows


ROOMY = Spacing(
    top=7, above_bar=4, bar=6, below_bar=4, bottom=6, bend=36, beside=Gap(12, 24), trunk=36
)
AIRY = replace(ROOMY, bend=50, beside=Gap(28, 40), trunk=40)
TIGHT = Spacing(
    top=3, above_bar=1, bar=4, below_bar=1, bottom=3, bend=20, beside=Gap(7, 11), trunk=24
)
FLAT = replace(TIGHT, bend=14)
WIDE = replace(TIGHT, beside=AIRY.beside)
SNUG = replace(ROOMY, beside=TIGHT.beside)
TERSE = replace(TIGHT, terse=True)
TALL = replace(TERSE, bend=48, trunk=36)


@dataclass(frozen=True)
class Style:
    sideways: bool = False
    spacing: Spacing = ROOMY
    label_lines: int = 3
    label_letters: int = 64
    most_measured: int = 300  # in a larger scene, only a sample of the text is measured


class CardSize:
    """One size for all the questions of a scene, or for all its answers."""

    def __init__(self, texts: Sequence[CardText], fonts: Fonts, spacing: Spacing, widest: float):
        self._fonts = fonts
        titles = {text.title for text in texts}
        asides = {text.aside for text in texts} - {""}
        feet = {(text.foot, text.foot_aside) for text in texts}
        aside = max((fonts.title.width(text) + SPACE for text in asides), default=0)
        foot = max(
            (fonts.small.width(a) + (b != "") * (SPACE + fonts.small.width(b)) for a, b in feet),
            default=0,
        )
        test = max((fonts.small.width(text.test) for text in texts if text.test), default=0)
        self._title_width = max(min(widest, max(map(fonts.title.width, titles), default=0)), 1)
        self._titles = fonts.title.wrap_apart(titles, self._title_width, 3)
        lines = [line for wrapped in self._titles.values() for line in wrapped]
        title = max(map(fonts.title.width, lines), default=0)
        self.lines = max(map(len, self._titles.values()), default=1)
        self.width = max(_NARROWEST, ceil(max(title + aside, foot, test)) + 2 * PAD)
        self._room = self.width - 2 * PAD - aside
        self.bar_top = spacing.top + self.lines * fonts.title.line_height + spacing.above_bar
        self.foot_top = self.bar_top + spacing.bar + spacing.below_bar
        self.height = self.foot_top + (2 if test else 1) * fonts.small.line_height + spacing.bottom

    def title(self, text: str) -> list[str]:
        return self._titles.get(text) or self._fonts.title.wrap(text, self._room, self.lines)


def card_sizes(
    wording: Wording, nodes: Sequence[int], fonts: Fonts, spacing: Spacing
) -> tuple[CardSize, CardSize]:
    """The size of questions and the size of answers."""
    splits = wording.tree.child_count
    questions = [wording.card(node, spacing.terse) for node in nodes if splits[node]]
    answers = [wording.card(node, spacing.terse) for node in nodes if not splits[node]]
    return (
        CardSize(questions, fonts, spacing, _WIDEST_TERSE if spacing.terse else _WIDEST_QUESTION),
        CardSize(answers, fonts, spacing, _WIDEST_TERSE / 2 if spacing.terse else _WIDEST_ANSWER),
    )


def cut_lines(text: str, font: Font) -> list[str]:
    """A condition on a number or a date, which is never broken in the middle."""
    if font.width(text) <= _ONE_LINE_LABEL:
        return [text]
    return re.split(" (?=or |and |to )", text, maxsplit=1)


def label_lines(text: str, font: Font, most_lines: int) -> list[str]:
    """A list of categories on one line, or else on a few lines of even length."""
    whole = font.width(text)
    if whole <= _ONE_LINE_LABEL:
        return [text]
    width = min(max(whole * 0.6, 0.8 * _ONE_LINE_LABEL), _WIDEST_LABEL)
    return font.wrap(text, width, most_lines)


class Label(NamedTuple):
    lines: list[str]
    width: float
    height: float

    @classmethod
    def of(cls, lines: list[str], font: Font) -> Self:
        width = ceil(max(map(font.width, lines))) + 2 * LABEL_PAD
        return cls(lines, width, len(lines) * font.line_height + 3)
