"""Made-up tables full of what breaks exports, each with a tree and new rows to score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtgui.analysis.analysis import Analysis
from dtgui.analysis.pipeline import analyse
from dtgui.analysis.recipe import Recipe
from dtgui.data.formulas import formula_column, recompute
from dtgui.data.options import ReadOptions
from dtgui.data.reading.frames import from_frame
from dtgui.data.table import Table
from dtgui.data.values.kinds import decide
from dtgui.data.values.texts import Texts
from dtgui.expr.parse import bracket
from tests.growing import answers_for

NAMES = ["order", "select", "client's group", 'say "when"', "a<b & c", "50% *off*", "=cost", "x]y"]
NAMES += ["back\\slash", "größe", "天気", "{0}", "row", "--", "a`b", "from", "t", "$1"]
LABELS = ["Chef's", '5" to 9"', "<5", "a & b", "*", "a*", "=1+1", "two\nlines", "back\\", "NULL"]
LABELS += ["AA", "Aa", "aa", "%", "_", "é", "e", "{x}", "~?", "--", "'; DROP TABLE t; --", "\\n'"]
CLASSES = ["it's", 'a "b"', "<c>&", "=d", "e\\", "f\ng", "{h}"]
ANSWERS = ["yes", "yes", "Yes", "YES", "no", "no", "No", "maybe"]
CODES = ["007", "010", "1", "2", "3"]
FORMULAS = [
    "{real} * 2 + {whole}",
    "{whole} / 4",
    "{real} / {whole}",
    "ROUND({real}, 1)",
    "MOD({whole}, 3)",
    'IF({whole} + {real} >= 3, "high", "low")',
    'IF(OR(ISBLANK({real}), {real} < 0), "it\'s", {answer})',
    "AND({whole} > 0, {real} < 1)",
    'LEFT({label}, 1) & "-" & {whole}',
    "LEN({label})",
    'IF({answer} = "YES", {real}, -{real})',
    "YEAR({day}) * 12 + MONTH({day})",
    "{day} + {whole} * 30",
    "{day} - DATE(2020, 1, 1)",
    "WEEKDAY({day})",
    "MAX({real}, {whole})",
    "VALUE({code}) + 1",
    'ISNUMBER(SEARCH("a", {label}))',
]


@dataclass(frozen=True)
class Case:
    analysis: Analysis
    frame: pd.DataFrame  # new rows as another program holds them, with no formula columns
    new: Table  # the same rows, read for the tree, with the columns of the training table
    expected: list  # the engine's prediction for each


def case(seed, rows=150, neighbours=True):
    """With `neighbours`, new rows hold the floats next to each cut, which spreadsheets blur."""
    random = np.random.default_rng(seed)
    roles = ["real", "whole", "tiny", "huge", "day", "moment", "label", "answer", "code"]
    names = dict(zip(roles, random.permutation(NAMES).tolist(), strict=False))
    frame = _rows(random, rows).rename(columns=names)
    table = _typed(frame, names)
    references = {role: bracket(name) for role, name in names.items()}
    for number, formula in enumerate(random.choice(FORMULAS, seed % 3, replace=False)):
        column = formula_column(table, f"made {number}", formula.format(**references))
        table = Table((*table.columns, column), table.name)
    # A few columns at a time, so that every kind gets its turn at being asked about.
    use = random.choice(list(names.values()), 3, replace=False).tolist()
    use += [column.name for column in table.columns if column.formula]

    is_quantity = seed % 4 == 3
    target = random.normal(size=rows) / 7 if is_quantity else random.choice(CLASSES, rows)
    table = Table((*table.columns, *from_frame(pd.DataFrame({"y": target})).columns), table.name)
    recipe = Recipe(
        target="y",
        use=tuple(use),
        criterion="rss" if is_quantity else "gini",
        splits="multiway" if seed % 5 == 4 else "binary",
        min_leaf=2,
        size="full",
        folds=0,
    )
    analysis = analyse(table, recipe)

    fresh = _rows(random, rows, unseen=True).rename(columns=names)
    frame = pd.concat([frame, fresh, *_at_cuts(analysis, frame, neighbours)], ignore_index=True)
    expected = answers_for(analysis.model, frame)
    return Case(analysis, frame, _like_training(frame, table), expected)


def _rows(random, count, unseen=False):
    def chosen(labels, more):
        return pd.array(random.choice(labels + more * unseen, count), dtype="str")

    start = pd.Timestamp("2019-12-01")
    frame = pd.DataFrame(
        {
            "real": random.normal(size=count).round(int(random.integers(1, 12))),
            "whole": random.integers(-3, 9, count).astype(float),
            "tiny": random.integers(1, 40, count) / 1e7,
            "huge": 1e12 + random.integers(0, 50, count),
            "day": start + pd.to_timedelta(random.integers(0, 500, count), "D"),
            "moment": start + pd.to_timedelta(random.integers(0, 200_000, count), "s"),
            "label": chosen(LABELS, ["new", "aA", "CHEF'S", "a", " AA "]),
            "answer": chosen(ANSWERS, ["NO", "yEs", "never"]),
            "code": chosen(CODES, ["7", "1.0", "4"]),
        }
    )
    # Some columns have no blanks to learn from, and meet their first in the new rows.
    share = np.where(unseen | (random.random(frame.shape[1]) < 0.6), 0.12, 0)
    return frame.mask(random.random(frame.shape) < share)


def _typed(frame, names):
    table = from_frame(frame, "last month's rows")
    for name in (names["label"], names["answer"], names["code"]):
        column = decide(name, Texts.of(frame[name]), ReadOptions(), "category").column
        table = table.with_column(table.positions[name], column)
    return table


def _at_cuts(analysis, frame, neighbours):
    """For each cut, a row that reaches it, with its value exactly there."""
    for node in range(len(analysis.tree)):
        split = analysis.model.split(node)
        if split is None or split.input.formula:
            continue
        for cut in split.thresholds:
            near = [np.nextafter(cut, -np.inf), np.nextafter(cut, np.inf)] * neighbours
            values = [cut, *near]
            if split.input.kind == "date":
                values = [pd.Timestamp(cut + step, unit="s") for step in (-1, 0, 1)]
            rows = frame.iloc[[analysis.rows_of(node)[0]] * len(values)].copy()
            rows[split.input.name] = values
            yield rows


def _like_training(frame, training):
    like = [column.info for column in training.columns]
    read = from_frame(frame.assign(y=np.nan), like=like)
    blank = training.take(np.zeros(len(frame), int))
    columns = (c if c.formula else read[c.name] for c in blank.columns)
    return recompute(Table(()), Table(tuple(columns), training.name))
