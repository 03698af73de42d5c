"""From a table and a recipe to the full tree, with every default filled in on the way."""

from dataclasses import dataclass, replace
from functools import cached_property

from dtgui.analysis.criteria import CRITERIA, name_of
from dtgui.analysis.encode import feature_of, input_of
from dtgui.analysis.growing.defaults import default_min_leaf
from dtgui.analysis.growing.giveaway import giveaways
from dtgui.analysis.growing.pins import PlacedPins, force, place
from dtgui.analysis.growing.predictors import Predictors
from dtgui.analysis.growing.pruning import PruningPath
from dtgui.analysis.growing.training import TrainingTarget
from dtgui.analysis.recipe import MAX_DEPTH, Recipe
from dtgui.analysis.split import Input
from dtgui.data.formulas import sources
from dtgui.data.table import Table
from dtgui.engine.inputs import Problem, Rules
from dtgui.engine.reuse import Earlier
from dtgui.engine.tree import Stop
from dtgui.feedback import Notice, Progress, listed


@dataclass(frozen=True, eq=False)
class FullFit:
    """All that does not depend on the tree's size."""

    table: Table
    asked: Recipe
    settled: Recipe  # with every default filled in
    training: TrainingTarget
    predictors: Predictors
    inputs: tuple[Input, ...]
    problem: Problem
    path: PruningPath
    placed_pins: PlacedPins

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
            *self.placed_pins.notices,
            *self._giveaway_notices(),
            *self.predictors.notices,
            *self.training.notices,
            *self.training.task.notices(self.path.figures, self.asked.folds != 0),
        ]
        if self.settled.splits != self.asked.splits:
            name = name_of(self.training.criterion)
            notices.append(Notice(f"{name} compares two branches, so its splits are two-way."))
        tree = self.path.tree
        if len(tree.levels) > MAX_DEPTH and (tree.stop == Stop.DEPTH).any():
            notices.append(Notice(f"Growing stopped at depth {MAX_DEPTH}, which is the limit."))
        return tuple(notices)

    def _giveaway_notices(self) -> list[Notice]:
        training = self.training
        found = giveaways(self.problem.features, training.task, training.values, training.learned)
        names = [self.inputs[position].name for position in found]
        if not names:
            return []
        alone, link = ("each", "Leave them out") if len(names) > 1 else ("alone", "Leave it out")
        verb = "predict" if len(names) > 1 else "predicts"
        text = f"{listed(names)} {alone} {verb} “{training.task.target}” perfectly"
        text += ", and may give the answer away."
        if len(names) == len(self.inputs):
            return [Notice(text)]
        return [Notice(text, link, {"ignore": (*self.asked.ignore, *names)})]


def grow_fully(
    table: Table,
    recipe: Recipe,
    training: TrainingTarget,
    predictors: Predictors,
    progress: Progress,
    before: FullFit | None = None,
) -> FullFit:
    """What an edit left untouched is copied from `before`, which only saves time."""
    min_leaf = recipe.min_leaf or default_min_leaf(training.task, training.values, training.cases)
    min_split = recipe.min_split or 2 * min_leaf
    settled = replace(
        training.settled,
        use=predictors.names,
        splits="binary" if CRITERIA[training.criterion].two_way else recipe.splits,
        min_leaf=min_leaf,
        min_split=min_split,
    )
    most = training.cases.size + 1  # Larger limits mean the same, and might not fit an integer.
    rules = Rules(
        training.criterion,
        multiway=settled.splits == "multiway",
        max_depth=MAX_DEPTH if recipe.max_depth is None else min(recipe.max_depth, MAX_DEPTH),
        min_leaf=min(min_leaf, most),
        min_split=min(min_split, most),
        once=recipe.once,
        bonferroni=recipe.bonferroni,
        alpha=recipe.alpha,
    )
    columns = [table[name] for name in predictors.names]
    inputs, features = tuple(map(input_of, columns)), tuple(map(feature_of, columns))
    forced = force(recipe.pins, inputs, table)
    target = training.for_engine
    problem = Problem(features, target, rules, forced, training.learned, target.counts)
    earlier = Earlier(before.problem, before.training.learned, before.path.tree) if before else None
    path = PruningPath.grow(
        training.task, problem, training.cases, recipe.prune_by, progress, earlier
    )
    placed = place(recipe.pins, inputs, table, features, training.cases, path.tree)
    problem = replace(problem, forced=placed.forced)  # as the folds are to follow them
    return FullFit(table, recipe, settled, training, predictors, inputs, problem, path, placed)
