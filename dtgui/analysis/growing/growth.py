"""From a table and a recipe to the full tree, with every default filled in on the way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtgui.analysis.encode import feature_of, input_of
from dtgui.analysis.growing import pins
from dtgui.analysis.growing.defaults import default_min_leaf
from dtgui.analysis.growing.giveaway import giveaways
from dtgui.analysis.growing.outcome import Outcome
from dtgui.analysis.growing.predictors import Predictors
from dtgui.analysis.growing.sizing import Grown
from dtgui.analysis.recipe import MAX_DEPTH, Recipe
from dtgui.analysis.split import Input
from dtgui.data.formulas import sources
from dtgui.data.table import Table
from dtgui.engine.grow import grow
from dtgui.engine.inputs import Problem, Rules
from dtgui.engine.reuse import Earlier
from dtgui.engine.tree import Stop
from dtgui.feedback import Notice, Progress, listed, plural


@dataclass(frozen=True, eq=False)
class Growth:
    """All that does not depend on the tree's size."""

    table: Table
    asked: Recipe
    settled: Recipe
    outcome: Outcome
    predictors: Predictors
    inputs: tuple[Input, ...]
    problem: Problem
    grown: Grown
    misfits: pins.Misfits

    @cached_property
    def sources(self) -> tuple[Input, ...]:
        """The columns that formula predictors read, other than predictors."""
        formulas = [input.name for input in self.inputs if input.formula]
        read = set().union(*(sources(self.table, name) for name in formulas))
        read.difference_update(self.predictors.names)
        return tuple(input_of(column) for column in self.table.columns if column.name in read)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        notices = [
            *pins.pin_notices(self.asked.pins, self.misfits),
            *self._giveaway_notices(),
            *self.predictors.notices,
            *self.outcome.notices,
            *self._class_notices(),
        ]
        if self.settled.splits != self.asked.splits:
            notices.append(Notice("Phi compares two branches, so its splits are two-way."))
        tree = self.grown.tree
        if len(tree.levels) > MAX_DEPTH and (tree.stop == Stop.DEPTH).any():
            notices.append(Notice(f"Growing stopped at depth {MAX_DEPTH}, which is the limit."))
        return tuple(notices)

    def _giveaway_notices(self) -> list[Notice]:
        found = giveaways(self.problem.features, self.problem.target, self.outcome.learned)
        names = [self.inputs[position].name for position in found]
        if not names:
            return []
        alone, link = ("each", "Leave them out") if len(names) > 1 else ("alone", "Leave it out")
        verb = "predict" if len(names) > 1 else "predicts"
        text = f"{listed(names)} {alone} {verb} “{self.outcome.name}” perfectly"
        text += ", and may give the answer away."
        if len(names) == len(self.inputs):
            return [Notice(text)]
        return [Notice(text, link, {"ignore": (*self.asked.ignore, *names)})]

    def _class_notices(self) -> list[Notice]:
        tree, name, classes = self.grown.tree, self.outcome.name, self.outcome.classes
        if tree.stop[0] == Stop.PURE:
            only = f"one class, “{classes[tree.predictions[0]]}”" if classes else "one value"
            return [Notice(f"“{name}” has only {only}, so the tree is a single leaf.")]
        lone = [classes[code] for code in np.flatnonzero(tree.counts[0] == 1)]
        if not lone or not self.asked.folds:
            return []
        subject = f"The class {listed(lone)} has"
        if len(lone) > 1:
            subject = f"{plural(len(lone), 'class', 'classes')} ({listed(lone)}) each have"
        return [Notice(f"{subject} only one row, which is always wrong when it is held out.")]


def grow_fully(
    table: Table,
    recipe: Recipe,
    outcome: Outcome,
    predictors: Predictors,
    progress: Progress,
    before: Growth | None = None,
) -> Growth:
    """What an edit left untouched is copied from `before`, which only saves time."""
    min_leaf = recipe.min_leaf or default_min_leaf(outcome.target, outcome.learned)
    min_split = recipe.min_split or 2 * min_leaf
    settled = replace(
        recipe,
        target=outcome.name,
        use=predictors.names,
        criterion=outcome.criterion,
        splits="binary" if outcome.criterion == "phi" else recipe.splits,
        min_leaf=min_leaf,
        min_split=min_split,
    )
    most = len(outcome.learned) + 1  # Larger limits mean the same, and might not fit an integer.
    rules = Rules(
        outcome.criterion,
        multiway=settled.splits == "multiway",
        max_depth=MAX_DEPTH if recipe.max_depth is None else min(recipe.max_depth, MAX_DEPTH),
        min_leaf=min(min_leaf, most),
        min_split=min(min_split, most),
        once=recipe.once,
        bonferroni=recipe.bonferroni,
    )
    columns = [table[name] for name in predictors.names]
    inputs, features = tuple(map(input_of, columns)), tuple(map(feature_of, columns))
    forced, misfits = pins.force(recipe.pins, inputs, table)
    problem = Problem(features, outcome.target, rules, forced, outcome.learned)
    earlier = Earlier(before.problem, before.outcome.learned, before.grown.tree) if before else None
    grown = Grown(grow(problem, outcome.learned, progress, earlier), recipe.prune_by)
    if ignored := pins.ignored(forced, grown.tree):  # The folds must ignore them too.
        problem = replace(problem, forced=tuple(one for one in forced if one.path not in ignored))
        misfits |= ignored
    return Growth(table, recipe, settled, outcome, predictors, inputs, problem, grown, misfits)
