"""The figures behind the histogram, the score curve and the category bars."""

import numpy as np
import pandas as pd
import pytest

from dtgui.analysis.explain.candidates import NodeCandidates
from dtgui.analysis.explain.histograms import histogram_of, outline
from tests.explaining import grown, sample


def histogram_at(analysis, node, column):
    at = NodeCandidates.at(analysis, node)
    return histogram_of(at, next(each.split for each in at.ranked() if each.column == column))


def test_every_titanic_male_is_in_a_bar_and_the_curve_peaks_at_the_cut():
    histogram = histogram_at(sample("titanic"), 2, "age")
    assert (histogram.bars.counts.sum(), histogram.blanks) == (843, 185)
    assert histogram.cuts[histogram.scores.argmax()] == 9.5
    assert histogram.scores.max() == pytest.approx(0.0293, abs=5e-5)
    assert [histogram.cuts[histogram.nearest(age)] for age in (9.2, 9.9)] == [9.5, 9.5]


def test_whole_numbers_get_a_bar_each():
    histogram = histogram_at(grown(pd.DataFrame({"x": [1, 1, 2, 4], "y": list("abbb")})), 0, "x")
    assert histogram.edges.tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]
    assert histogram.bars.counts.tolist() == [[1, 1], [0, 1], [0, 0], [0, 1], [0, 0]]


def test_wild_values_fall_into_the_end_bars():
    x = np.r_[np.linspace(0, 1, 997), 1e12, np.inf, -np.inf]
    histogram = histogram_at(
        grown(pd.DataFrame({"x": x, "y": np.where(x > 0.5, "a", "b")})), 0, "x"
    )
    assert histogram.edges[0] >= 0 and histogram.edges[-1] <= 1
    assert histogram.bars.rows.sum() == 1000
    assert histogram.bars.rows.max() < 60


def test_categories_are_listed_by_branch_with_their_means():
    frame = pd.DataFrame({"c": [*"abbcc", None], "y": [1.5, 9.5, 10.5, 1.0, 3.0, 11.0]})
    histogram = histogram_at(grown(frame, criterion="rss"), 0, "c")
    assert (histogram.labels, histogram.branches.tolist()) == (["c", "a", "b", None], [0, 0, 1, 1])
    assert histogram.bars.means.tolist() == [2, 1.5, 10, 11]


def test_a_thinned_curve_keeps_its_peak():
    scores = np.random.default_rng(0).random(200_000)
    scores[123_457] = 2
    drawn = outline(np.linspace(0, 1, len(scores)), scores, 0.1, 0.9)
    assert 123_457 in drawn
    assert len(drawn) < 1000


def test_the_largest_numbers_are_counted_in_the_end_bars():
    analysis = grown(pd.DataFrame({"x": [-1.7e308, -1e308, 1e308, 1.7e308], "y": list("aabb")}))
    histogram = histogram_of(NodeCandidates.at(analysis, 0), analysis.model.split(0))
    assert np.isfinite(np.ptp(histogram.edges))
    assert histogram.bars.rows[[0, -2]].tolist() == [2, 2]
