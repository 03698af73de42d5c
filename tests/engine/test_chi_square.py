"""CHAID's settings, and what weights do to a test."""

from dataclasses import replace
from math import log10

import numpy as np
import pytest
from scipy.special import stirling2
from scipy.stats import chi2_contingency

from dtgui.engine.grow import grow
from dtgui.engine.inputs import Forced, TargetValues
from dtgui.engine.kernels.criteria import NAMES
from dtgui.engine.rivals import log10_bonferroni
from dtgui.engine.scores import chi_square_test, effective_rows, split_score
from dtgui.engine.tree import Stop
from tests.engine.tables import all_rows, problem_of, random_problem
from tests.engine.test_exactness import check_every_node, shape_of


def chaid(table, kind=int, **rules):
    """The first split of a column that has a value for each row of `table[value, class]`."""
    values, y = np.indices(np.shape(table)).reshape(2, -1).repeat(np.ravel(table), axis=1)
    problem = problem_of([values.astype(kind)], y, "chi-square", multiway=True, **rules)
    problem = replace(problem, rules=replace(problem.rules, max_depth=1))
    return grow(problem, all_rows(problem))


def weighted(problem, weights):
    return replace(problem, target=replace(problem.target, weights=weights))


@pytest.mark.parametrize("criterion", NAMES)
@pytest.mark.parametrize("multiway", [False, True])
def test_the_unit_of_the_weights_changes_nothing(criterion, multiway):
    for seed in range(4):
        problem = random_problem(seed, criterion, 600, multiway=multiway)
        weights, rows = np.random.default_rng(seed).lognormal(size=600), all_rows(problem)
        expected = grow(weighted(problem, weights), rows)
        for factor in (1000, 0.001, 1e-100):
            tree = grow(weighted(problem, weights * factor), rows)
            assert shape_of(tree) == shape_of(expected)
            scores = tree.score / (factor if criterion == "rss" else 1)
            assert scores == pytest.approx(expected.score, abs=1e-9 * abs(scores).max())


@pytest.mark.parametrize("seed", range(12))
def test_chaid_matches_brute_force_with_any_weights_alpha_and_least_leaf(seed):
    least = [1, 15, 60][seed % 3]
    problem = random_problem(seed, "chi-square", 500, multiway=True, min_leaf=least, max_depth=2)
    if seed % 2:
        problem = weighted(problem, np.random.default_rng(seed).uniform(100, 900, 500))
    tree = grow(problem, all_rows(problem))
    check_every_node(problem, tree)
    assert tree.rows.min() >= least


def test_alpha_decides_what_merges_and_what_splits():
    table = [[50, 50], [65, 35], [95, 5]]  # The first two differ with p = 0.032.
    assert chaid(table).rows.tolist() == [300, 100, 100, 100]
    assert chaid(table, alpha=0.01).rows.tolist() == [300, 200, 100]
    assert chaid(table[:2]).stop[0] == Stop.SPLIT
    assert chaid(table[:2], alpha=0.01).stop[0] == Stop.INSIGNIFICANT


def test_a_group_that_is_too_small_joins_the_most_alike_or_for_numbers_a_neighbour():
    table = [[0, 10], [200, 0], [160, 40], [100, 100]]
    assert chaid(table, min_leaf=10).rows[1:].tolist() == [10, 200, 200, 200]
    assert chaid(table, min_leaf=11).counts[1:].tolist() == [[100, 110], [200, 0], [160, 40]]
    assert chaid(table, float, min_leaf=11).counts[1:].tolist() == [[200, 10], *table[2:]]
    assert chaid(table[:2], min_leaf=11).stop[0] == Stop.NO_SPLIT


@pytest.mark.parametrize(
    ("categories", "groups"), [(2, 2), (7, 3), (3000, 2), (200, 190), (400, 300), (300, 300)]
)
def test_the_ways_to_group_categories_are_stirlings_however_many(categories, groups):
    problem = problem_of([np.arange(categories)], np.arange(categories) % 2, "chi-square")
    expected = log10(stirling2(categories, groups, exact=True))
    assert log10_bonferroni(problem, all_rows(problem), 0, groups) == pytest.approx(expected)


def test_effective_rows_are_kishs():
    target = TargetValues(np.zeros(3), 0, np.array([1.0, 3, 7]), np.array([4, 2, 5]))
    assert effective_rows(target, np.arange(2)) == pytest.approx((4 + 6) ** 2 / (4 + 18))
    assert effective_rows(replace(target, weights=None), np.arange(2)) == 6


def test_the_plain_test_is_scipys():
    table = np.array([[30, 10, 5], [12, 25, 9], [4, 4, 20]])
    padded = np.pad(table, (0, 1))  # A class or a branch with no rows adds no freedom.
    for effective, factor in [(None, 1), (table.sum() / 4, 0.25)]:
        statistic, p, freedom, _ = chi2_contingency(table * factor, correction=False)
        found = chi_square_test(padded, effective, np.log10(3))
        assert found == pytest.approx((statistic, freedom, np.log10(3 * p)))
        assert split_score("chi-square", padded, effective) == pytest.approx(-np.log10(p))
    assert chi_square_test(table, log10_bonferroni=50).log10_p == 0
    assert chi_square_test([[3, 0], [4, 0]]) == pytest.approx((0, 0, 0))


def test_a_typed_split_is_tested_on_the_effective_rows():
    pin = Forced((), 0, thresholds=(2.5,))
    problem = problem_of([[1.0, 2, 3, 4]], [0, 0, 1, 1], "chi-square", [pin])
    tree = grow(weighted(problem, np.array([100.0, 300, 100, 300])), np.arange(4))
    p = chi2_contingency([[1.6, 0], [0, 1.6]], correction=False).pvalue  # 8² ÷ 20 rows in all.
    assert tree.score[0] == pytest.approx(-np.log10(p))
