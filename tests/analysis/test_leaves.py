"""The table of rules, and following one case down the tree."""

import numpy as np
import pandas as pd

from dtgui.analysis.explain.cases import Answer, walk
from dtgui.analysis.explain.leaves import rule_fields, rules_table
from dtgui.analysis.pins import Pin
from tests.explaining import grown, sample

AGES = pd.DataFrame({"age": [5, 9, 10, 20, 30, 31, 40, 50], "y": list("aabbbaab")})
TWO_CUTS = (Pin((), "age", (9.5,)), Pin((1,), "age", (30.5,)), Pin((1, 1), None))


def lines(analysis):
    fields = rule_fields(analysis.summary)
    return [[field.text(leaf) for field in fields] for leaf in analysis.tree.leaves]


def test_rules_merge_conditions_and_give_accuracy_and_lift():
    assert lines(grown(AGES, pins=TWO_CUTS)) == [
        ["age ≤ 9", "a", "2", "25.0%", "100.0%", "2.00×", "0.0% (0.0% to 65.8%)"],
        ["age from 10 to 30", "b", "3", "37.5%", "100.0%", "2.00×", "100.0% (43.9% to 100.0%)"],
        ["age ≥ 31", "a", "3", "37.5%", "66.7%", "1.33×", "33.3% (6.1% to 79.2%)"],
    ]


def test_rules_for_a_quantity_give_the_mean_and_the_spread():
    frame = pd.DataFrame({"x": [1, 1, 2, 2], "y": [1.0, 3.0, 10.0, 14.0]})
    analysis = grown(frame, criterion="rss")
    assert lines(analysis) == [
        ["x ≤ 1", "2", "2", "50.0%", "1", "−5", "2 (−10.71 to 14.71)"],  # 2 ± 12.706 × √2 / √2
        ["x ≥ 2", "12", "2", "50.0%", "2", "+5", "12 (−13.41 to 37.41)"],
    ]
    table = rules_table(rule_fields(analysis.summary), np.array([2]))
    assert [column.text(0) for column in table.columns[:-1]] == [
        "x ≥ 2",
        "12",
        "2",
        "0.5",
        "2",
        "5",
    ]


def test_leaves_are_numbered_from_left_to_right():
    model = sample("titanic", size="full", folds=0).model
    from_the_left = sorted(model.tree.leaves, key=model.tree.path)
    assert model.leaf_numbers[from_the_left].tolist() == list(range(1, len(from_the_left) + 1))
    assert model.leaves_in_order.tolist() == from_the_left


def test_a_case_follows_its_answers_and_stops_where_they_no_longer_fit():
    model = grown(AGES, pins=TWO_CUTS).model
    answers = [Answer.of(model.split(0), 1), Answer.of(model.split(2), 1)]
    assert walk(model, answers) == (4, 2)
    assert model.answer(4) == "a"
    assert model.figures.explanation(4) == "True of 2 of 3 rows like this (67%). The rest: b 1."
    moved = grown(AGES, pins=(TWO_CUTS[0], Pin((1,), "age", (45.5,)))).model
    assert walk(moved, answers) == (2, 1)


def test_what_is_not_known_is_asked_once_and_ends_where_a_blank_would():
    analysis = grown(pd.concat([AGES, pd.DataFrame({"age": [np.nan], "y": [None]})]), pins=TWO_CUTS)
    assert walk(analysis.model, [Answer("age", None)]) == (analysis.leaf_of_row[-1], 1)
