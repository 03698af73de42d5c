"""Notices of what spoils a tree, and the look-alikes that get none. The tables are made up."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dtgui.analysis.pipeline import analyse
from tests.growing import analysis_of, printed

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"


def about(words, source, **settings):
    analysis = analysis_of(source, **{"folds": 0, **settings})
    return [notice for notice in analysis.summary.notices if words in notice.text]


def followed(analysis, words):
    (notice,) = (notice for notice in analysis.summary.notices if words in notice.text)
    return analyse(analysis.table, replace(analysis.recipe, **notice.changes))


def leaks(source, **settings):
    notices = about("give the answer away", source, **settings)
    return [name for notice in notices for name in notice.changes["ignore"]]


def flagged(rate, missed, false, rows=2000):
    """`flag` misses a share of the positives, and marks a share of the negatives."""
    rng = np.random.default_rng(0)
    y = rng.random(rows) < rate
    flag = rng.random(rows) < np.where(y, 1 - missed, false)
    return pd.DataFrame({"x": rng.normal(size=rows), "flag": flag * 1, "y": y * 1})


def test_a_column_filled_after_the_outcome_is_noticed_and_can_be_left_out():
    analysis = analysis_of(FAULTS / "E20.csv")
    assert followed(analysis, "“cancelled_on” alone").summary.settings.use == ("age", "spend")
    assert "--ignore" in printed("grow", FAULTS / "E20.csv")


@pytest.mark.parametrize(
    ("frame", "found"),
    [
        (flagged(0.4, 0.02, 0.02), True),
        (flagged(0.4, 0.06, 0.06), False),
        (flagged(0.02, 0.05, 0.001), True),
        (flagged(0.002, 0.05, 0, 60_000), True),
        (flagged(0.02, 0.5, 0.5), False),  # 98% right, as is always saying no
        (flagged(0.02, 0.5, 0), False),  # 99% right, but it misses half of them
    ],
)
def test_a_near_giveaway_must_far_outdo_the_commonest_class(frame, found):
    assert leaks(frame) == ["flag"] * found


def test_a_near_giveaway_goes_by_counts_and_weights():
    cells = pd.DataFrame({"x": list("aaaabbbb"), "flag": list("nnyy") * 2, "y": [0, 1] * 4})
    assert leaks(cells.assign(k=[500, 6, 4, 300] * 2), target="y", counts="k") == ["flag"]
    assert not leaks(cells.assign(k=[500, 90, 60, 300] * 2), target="y", counts="k")
    frame = flagged(0.4, 0.02, 0.02)
    assert not leaks(frame.assign(w=np.where(frame["flag"] == frame["y"], 1, 20)), weights="w")


def houses(rows=600):
    rng = np.random.default_rng(1)
    area = rng.uniform(40, 250, rows).round(1)
    return pd.DataFrame({"area": area, "price": (area * rng.lognormal(8, 0.15, rows)).round(-2)})


@pytest.mark.parametrize("rows", [120, 9000])
def test_a_restated_quantity_is_noticed_through_rounding_blanks_and_errors(rows):
    frame = houses(rows)
    assert not leaks(frame)
    tax, log = (frame["price"] * 0.0016).round(), np.log(frame["price"]).round(2)
    untidy = tax.mask(frame.index % 40 == 0).mask(frame.index % 50 == 7, tax * 10)
    for leak in (tax, log, -log, untidy):
        assert leaks(frame.assign(leak=leak), target="price") == ["leak"]
    assert sorted(leaks(frame.assign(tax=tax, log=log), target="price")) == ["log", "tax"]


def test_mostly_zeros_copies_and_patients_do_not_make_a_giveaway():
    rng = np.random.default_rng(2)
    frame = houses(3000)
    assert not leaks(frame.assign(price=frame["price"] * (rng.random(3000) < 0.02)))
    tosses = pd.DataFrame(rng.random((100, 3)), columns=list("abc"))
    tosses = tosses.assign(y=rng.integers(0, 2, 100)).loc[np.arange(100).repeat(8)]
    assert not about("answer away", tosses)
    visits = tosses.assign(patient_id=tosses.index, pulse=rng.random(800))
    assert not about("answer away", visits, target="y")
    assert leaks(visits.assign(billed=visits["y"] * 5), target="y") == ["billed"]


def test_one_extreme_claim_is_named_and_can_be_left_out():
    claims = pd.read_csv(FAULTS / "E22.csv")["claim"]
    (notice,) = about("swamps", FAULTS / "E22.csv")
    assert notice.about_cells
    assert f"{claims.max():.0f} in row {claims.idxmax() + 1}." in notice.text
    without = followed(analysis_of(FAULTS / "E22.csv"), "swamps")
    assert without.cases.size == len(claims) - 1
    assert without.summary.validation.r2 > 0.6
    assert f"--only '{notice.changes['only']}'" in printed("grow", FAULTS / "E22.csv")


@pytest.mark.parametrize("only", [None, "=OR([area]<100;[area]>120)", "[area]>0"])
@pytest.mark.parametrize("holdout", [None, 0.5])
def test_a_few_extremes_on_both_sides_go_and_the_users_own_choice_stays(only, holdout):
    frame = houses().rename(columns={"price": "price [net]"})
    frame.loc[[3, 70, 200, 500], :] = [[50, 9e8], [50, -8e8], [50, 7e8], [50, 9e8]]
    before = analysis_of(frame, only=only, holdout=holdout, folds=0)
    after = followed(before, "4 extreme values")
    used = (one.fit.training for one in (before, after))
    first, second = ({*one.learned, *(one.tested if holdout else ())} for one in used)
    assert (first - second, second - first) == ({3, 70, 200, 500}, set())


def test_a_long_tail_a_common_value_or_a_light_row_is_no_extreme():
    rng, frame = np.random.default_rng(3), houses()
    for tail in (rng.lognormal(0, 1.5, 600), rng.pareto(2, 600), rng.exponential(1, 600)):
        assert not about("swamp", frame.assign(price=tail))
    assert not about("swamp", frame.assign(price=np.where(frame.index < 3, 250.5, 0)))
    frame.loc[0, "price"] = 9e7
    assert about("swamp", frame)
    assert not about("swamp", frame.assign(w=np.where(frame.index, 1, 1e-6)), weights="w")
    assert not about("swamp", frame.assign(k=np.where(frame.index, 1, 100)), counts="k")


def test_a_count_is_predicted_as_a_mean_with_the_way_back():
    analysis = analysis_of(FAULTS / "E24.csv")
    assert analysis.model.criterion == "rss"
    classes = followed(analysis, "looks like a count")
    assert classes.model.classes[:3] == ("0", "1", "2")
    assert not any("count" in notice.text for notice in classes.summary.notices)
    assert "--criterion entropy" in printed("grow", FAULTS / "E24.csv")
    assert analysis_of(FAULTS / "E24.csv", positive=1).task.positive == "1"


THINNING = [300, 150, 50, 12, 3]


@pytest.mark.parametrize(
    ("name", "first", "rows", "criterion", "link"),
    [
        ("Visits last year", 0, THINNING, "rss", "Take it as classes"),
        ("n_late", 0, [60, 130, 120, 70, 30, 9, 2], "rss", "Take it as classes"),
        ("y", 0, THINNING, "entropy", "Predict its mean"),
        ("claims", 0, [400, 40, 3], "entropy", "Predict its mean"),
        ("fault code", 0, THINNING, "entropy", None),
        ("stars", 0, THINNING, "entropy", None),
        ("y", 1, THINNING, "entropy", None),
        ("y", 0, [164, 55, 90, 35, 13], "entropy", None),
        ("points", 0, THINNING[::-1], "entropy", None),
        ("digits", 0, [50] * 10, "entropy", None),
        ("claims", 0, [400, 9], "entropy", None),
    ],
)
def test_counts_are_told_from_codes_and_ratings(name, first, rows, criterion, link):
    values = first + np.arange(len(rows)).repeat(rows)
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(len(values)), name: values})
    summary = analysis_of(frame, folds=0, max_depth=1).summary
    links = [notice.link for notice in summary.notices if "criterion" in notice.changes]
    assert (summary.model.criterion, links) == (criterion, [link] if link else [])


def test_a_column_that_repeats_another_is_said_to_add_nothing():
    rng = np.random.default_rng(4)
    town = rng.integers(0, 40, 3000)
    frame = pd.DataFrame({"town": [f"t{n}" for n in town], "coast": town % 2})
    frame["y"] = 3 * frame["coast"] + rng.normal(size=3000)
    assert about("adds nothing to the other columns", frame)
    alone = frame.assign(coast=[f"Bay {n}" for n in rng.integers(0, 30, 3000)])
    assert about("“coast” is left out, as it has over 20 values and does not help", alone)
