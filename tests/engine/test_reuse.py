from dataclasses import fields, replace

import numpy as np
import pytest

from dtgui.engine import reuse, splitter
from dtgui.engine.grow import grow
from dtgui.engine.inputs import Feature
from dtgui.engine.kernels.criteria import NAMES
from dtgui.engine.prune import prune
from dtgui.engine.tree import Tree
from tests.engine.tables import all_rows, problem_of, random_problem


def edited(problem, rng):
    """A few cells of one column take the values of other rows."""
    size, column = len(problem.target.values), rng.integers(len(problem.features) + 2)
    to, source = rng.integers(size, size=(2, rng.choice([1, 1, 6])))
    old = problem.features[column] if column < len(problem.features) else problem.target
    values = old.values.copy()
    values[to] = values[source]
    if old is problem.target:
        return replace(problem, target=replace(old, values=values))
    features = list(problem.features)
    features[column] = Feature(values, old.levels)
    return replace(problem, features=tuple(features))


@pytest.mark.parametrize("criterion", NAMES)
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_after_edits_is_the_one_grown_afresh(criterion, seed, monkeypatch):
    monkeypatch.setattr(reuse, "FEWEST_CELLS", 0)
    rng = np.random.default_rng(seed)
    problem = random_problem(seed, criterion, 400, once=seed == 3)
    rows = all_rows(problem)[20:]
    earlier = reuse.Earlier(problem, rows, grow(problem, rows))
    for _ in range(15):
        problem = edited(problem, rng)
        tree, afresh = grow(problem, rows, earlier=earlier), grow(problem, rows)
        for field in fields(Tree):
            ours, expected = getattr(tree, field.name), getattr(afresh, field.name)
            assert ours.dtype == expected.dtype
            if field.name == "score" and problem.target.weights is not None:
                assert ours == pytest.approx(expected, rel=1e-9, abs=1e-12)  # Summed by bucket.
            else:
                assert np.array_equal(ours, expected), field.name
        earlier = reuse.Earlier(problem, rows, tree)


def test_one_edit_searches_few_nodes(monkeypatch):
    problem = random_problem(0, "gini", 20_000, min_leaf=5, multiway=False)
    rows, searched, split = all_rows(problem), [], splitter.LevelSplitter.split
    earlier = reuse.Earlier(problem, rows, grow(problem, rows))

    def counting(self, indices, *others):
        searched.extend(indices)
        split(self, indices, *others)

    monkeypatch.setattr(splitter.LevelSplitter, "split", counting)
    grow(edited(problem, np.random.default_rng(0)), rows, earlier=earlier)
    assert 0 < len(searched) < len(earlier.tree) / 20


def test_a_tree_without_weights_holds_its_class_counts_only_once(monkeypatch):
    monkeypatch.setattr(reuse, "FEWEST_CELLS", 0)
    y = np.arange(900) // 2
    problem = problem_of([np.arange(900.0)], y)
    earlier = reuse.Earlier(problem, all_rows(problem), grow(problem, all_rows(problem)))
    problem = problem_of([np.arange(900.0)], np.append(7, y[1:]))
    again = grow(problem, all_rows(problem), earlier=earlier)
    for tree in (earlier.tree, again, prune(again, again.depth < 3)[0]):
        assert np.shares_memory(tree.stats, tree.counts)
    assert again.counts[0, [0, 7, 449]].tolist() == [1, 3, 2]
