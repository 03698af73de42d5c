"""What the user asks for is what appears."""

import numpy as np
import pandas as pd
import pytest

from dtgui.analysis.explain import steering
from dtgui.analysis.pins import Pin
from dtgui.feedback import UserError
from tests.explaining import by_path, grown, questions, sample, steered
from tests.growing import candidates

MALES, BOYS = (1,), (1, 0)


def rival(analysis, path, column):
    node = analysis.tree.find(path)
    return node, next(each.split for each in candidates(analysis, node) if each.column == column)


def split_on(analysis, path, column):
    return steered(analysis, steering.split_on(analysis, *rival(analysis, path, column)))


@pytest.fixture(scope="module")
def titanic():
    return sample("titanic", size="auto", prune_by="impurity")


@pytest.mark.parametrize(
    ("splits", "confusion"),
    [
        ({(): "M4", (1,): "M1"}, [[1, 1], [0, 4]]),
        ({(): "M3", (0,): "M4", (1,): "M1"}, [[2, 0], [1, 3]]),
    ],
)
def test_the_mutations_trees_can_be_built_by_hand(splits, confusion):
    analysis = sample("mutations", pins=steering.BARE_ROOT)
    for path, column in splits.items():
        analysis = split_on(analysis, path, column)
    assert questions(analysis) == splits
    assert analysis.summary.training.confusion.tolist() == confusion


def test_a_pin_holds_the_columns_above_it(titanic):
    pins = steering.make_leaf(titanic, titanic.tree.find(BOYS))
    assert by_path(pins) == (Pin((), "sex"), Pin(MALES, "age"), Pin(BOYS, None))
    assert questions(sample("titanic", size=1, pins=pins)) == {(): "sex", MALES: "age"}


def test_another_column_drops_the_pins_below_but_another_cut_keeps_them(titanic):
    analysis = steered(titanic, steering.pin_as_it_is(titanic, titanic.tree.find(BOYS)))
    pins = split_on(analysis, MALES, "parch").recipe.pins
    assert by_path(pins) == (Pin((), "sex"), Pin(MALES, "parch"))
    recut = steered(analysis, steering.cut_at(analysis, *rival(analysis, MALES, "age"), [14]))
    assert recut.model.split(recut.tree.find(MALES)).thresholds == (14,)
    assert Pin(BOYS, "sibsp") in by_path(recut.placed_pins.fitting)


def test_pinning_above_keeps_the_pins_below(titanic):
    analysis = steered(titanic, steering.make_leaf(titanic, titanic.tree.find(BOYS)))
    assert steering.pin_as_it_is(analysis, 0) == analysis.recipe.pins
    assert steering.unpin(analysis, analysis.tree.find(MALES)) == (Pin((), "sex"),)


def test_one_step_adds_one_split_whatever_the_limits():
    analysis = sample("titanic", max_depth=1)
    stepped = steered(analysis, steering.split_one_step(analysis, analysis.tree.find(MALES)))
    assert questions(stepped) == {(): "sex", MALES: "age"}


def test_stepping_takes_the_split_that_gains_most_over_the_whole_table():
    analysis, taken = sample("titanic", pins=steering.BARE_ROOT), []
    for _ in range(4):
        node, pins = steering.next_step(analysis)
        path = analysis.tree.path(node)
        analysis = steered(analysis, pins)
        taken.append((path, questions(analysis)[path]))
        assert len(questions(analysis)) == len(taken)
    # In bits times rows, the older males' 800 × 0.031 just beats the boys' 43 × 0.52.
    assert taken == [((), "sex"), ((0,), "pclass"), (MALES, "age"), ((1, 1), "pclass")]


def test_stepping_ends_with_the_whole_tree():
    analysis = sample("weather", pins=steering.BARE_ROOT)
    for _ in range(3):
        analysis = steered(analysis, steering.next_step(analysis)[1])
    assert questions(analysis) == {(): "outlook", (1,): "windy", (2,): "humidity"}
    with pytest.raises(UserError, match="Nothing is left"):
        steering.next_step(analysis)


def test_growing_the_rest_of_a_bare_root_leaves_no_pin():
    assert steering.grow_the_rest(sample("titanic", pins=steering.BARE_ROOT), 0) == ()


@pytest.mark.parametrize("pins", [(), (Pin((), "sex"), Pin(MALES, None))])
def test_growing_the_rest_shows_a_split_even_where_pruning_would_not(pins):
    analysis = sample("titanic", size=2, pins=pins)
    after = steered(analysis, steering.grow_the_rest(analysis, analysis.tree.find(MALES)))
    assert questions(after) == {(): "sex", MALES: "age"}


@pytest.mark.parametrize("cut", [-1, 80, 1000])
def test_a_cut_outside_the_rows_is_refused(titanic, cut):
    with pytest.raises(UserError, match="none of this node’s rows"):
        steering.cut_at(titanic, *rival(titanic, MALES, "age"), [cut])


def test_blanks_go_where_they_are_sent(titanic):
    after = steered(titanic, steering.cut_at(titanic, *rival(titanic, MALES, "age"), [9.5], 0))
    assert after.tree.rows[after.tree.find(BOYS)] == 43 + 185


def test_cuts_are_typed_as_cells_are():
    days = pd.date_range("2024-01-01", periods=4)
    analysis = grown(pd.DataFrame({"day": days, "x": [1.5, 2, 3, 5], "y": list("aabb")}))
    (_, day), (_, x) = rival(analysis, (), "day"), rival(analysis, (), "x")
    assert steering.typed_cuts(analysis, day, "2024-01-03") == [days[2].timestamp()]
    assert steering.typed_cuts(analysis, x, " 1.5; 4 ") == [1.5, 4]
    for text in ("", "soon", "inf", "1;"):
        with pytest.raises(UserError, match="must be a number"):
            steering.typed_cuts(analysis, x, text)


def test_pins_follow_their_branch_when_moved_categories_swap_the_branches():
    frame = pd.DataFrame({"c": [*"aabbcc", None, None], "x": [1.5, 2.5] * 4, "y": list("ppqppqqq")})
    pins = (Pin((), "c", groups=(("a", "c"), ("b", None))), Pin((0,), "x"))
    analysis = grown(frame, pins=pins)
    split = analysis.model.split(0)
    after = steered(analysis, steering.move_categories(analysis, 0, split, ["a"], 1))
    assert after.model.split(0).groups == (("a", "b", None), ("c",))
    assert by_path(after.recipe.pins[1:]) == (Pin((1,), "x"),)
    with pytest.raises(UserError, match="at least two branches"):
        steering.move_categories(analysis, 0, split, ["a", "c"], 1)


def test_regrouping_a_rival_split_does_not_hand_the_pins_below_to_other_rows():
    frame = pd.DataFrame({"c": list("aabbccdd"), "x": [1.5, 2.5] * 4, "y": list("ppppppqq")})
    analysis = grown(frame, pins=(Pin((), "c", groups=(("a", "c", "d"), ("b",))), Pin((1,), "x")))
    rival = candidates(analysis, 0)[0].split
    assert rival.groups == (("a", "b", "c"), ("d",))
    pins = steering.move_categories(analysis, 0, rival, ["c"], 1)
    assert by_path(pins) == (Pin((), "c", groups=(("a", "b"), ("c", "d"))),)


def test_multiway_branches_merge_and_part_again():
    weather = sample("weather")
    merged = steered(
        weather, steering.move_categories(weather, 0, weather.model.split(0), ["sunny"], 1)
    )
    assert merged.model.split(0).groups == (("overcast",), ("rainy", "sunny"))
    parted = steered(
        merged, steering.move_categories(merged, 0, merged.model.split(0), ["rainy"], 2)
    )
    assert parted.model.split(0).groups == (("overcast",), ("rainy",), ("sunny",))


@pytest.mark.parametrize(
    "settings",
    [
        {"criterion": "gini", "size": 3},
        {"criterion": "gain-ratio", "once": True},
        {"criterion": "chi-square", "splits": "multiway"},
        {"criterion": "no-log", "max_depth": 2, "balance": True},
        {"target": "body_mass_g", "criterion": "rss", "size": 5},
    ],
    ids=lambda settings: settings["criterion"],
)
def test_any_candidate_anywhere_appears_as_it_was_listed(settings):
    random = np.random.default_rng(0)
    analysis = sample("penguins", folds=0, **settings)
    for _ in range(12):
        node = random.integers(len(analysis.tree))
        if ranked := candidates(analysis, node):
            wanted = ranked[random.integers(len(ranked))]
            after = steered(analysis, steering.split_on(analysis, node, wanted.split))
            place = after.tree.find(analysis.tree.path(node))
            assert after.model.split(place) == wanted.split
            assert after.rows_of(place).tolist() == analysis.rows_of(node).tolist()
            assert after.tree.pinned.sum() == len(after.recipe.pins)
            assert [each.split for each in candidates(after, place) if each.chosen] == [
                wanted.split
            ]
            analysis = after
