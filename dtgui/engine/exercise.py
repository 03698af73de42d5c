"""A tiny job that reaches every kernel, so that all are compiled or loaded ahead of need."""

import numpy as np

from dtgui.engine.grow import grow
from dtgui.engine.inputs import Feature, Problem, Rules, Target
from dtgui.engine.rivals import cut_scores, log10_bonferroni
from dtgui.engine.route import route
from dtgui.engine.scores import split_score


def run_every_kernel() -> None:
    rows = np.arange(2000)
    features = (Feature(rows / 2), Feature(rows % 2, 2), Feature(rows % 3.0))
    problem = Problem(features, Target(rows // 1000, 2), Rules("chi-square"))
    tree = grow(problem, rows)
    route(tree, features)
    cut_scores(problem, rows, 0)
    log10_bonferroni(problem, rows, 1, 2)
    split_score("gini", tree.stats[1:])
