"""The splits that competed at one node: each column's best, ranked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.split import Split
from dtgui.engine import rivals
from dtgui.engine.inputs import Problem
from dtgui.engine.scores import split_score
from dtgui.engine.tree import Stop, Tree
from dtgui.engine.workspace import TIE
from dtgui.feedback import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to split a node. The arrays are by branch, laid out as in `Tree`."""

    column: str
    split: Split
    score: float
    stats: NDArray[np.float64]
    counts: NDArray[np.int64]
    rows: NDArray[np.int64]
    log10_bonferroni: float = 0.0
    tied: bool = False  # another candidate has the same score
    chosen: bool = False  # the tree splits the node this way
    wins: bool = False  # the criterion, left alone, would take it

    @classmethod
    def at(cls, tree: Tree, node: int, split: Split) -> "Candidate":
        children = tree.children(node)
        stats, counts, rows = tree.stats[children], tree.counts[children], tree.rows[children]
        return cls(split.input.name, split, float(tree.score[node]), stats, counts, rows)


@dataclass(frozen=True, eq=False)
class Contest:
    """One node's rows and the columns that may split them, under one criterion."""

    analysis: Analysis
    node: int
    criterion: str
    rows: NDArray[np.integer]

    @classmethod
    def at(cls, analysis: Analysis, node: int, criterion: str | None = None) -> "Contest":
        return cls(analysis, node, criterion or analysis.model.criterion, analysis.rows_of(node))

    @cached_property
    def columns(self) -> list[int]:
        """Positions among the model's inputs of the columns that may compete."""
        tree, whole = self.analysis.tree, self.analysis.problem
        asked = {int(tree.column[above]) for above in tree.lineage(self.node)[:-1]}
        spent = asked - {int(tree.column[self.node])} if whole.rules.once else set()
        return [column for column in range(len(whole.features)) if column not in spent]

    @cached_property
    def problem(self) -> Problem:
        """The node as the root of a problem of its own, with no pins."""
        whole = self.analysis.problem
        multiway = whole.rules.multiway and self.criterion != "phi"
        problem = replace(
            whole,
            features=tuple(whole.features[column] for column in self.columns),
            rules=replace(whole.rules, criterion=self.criterion, multiway=multiway, max_depth=None),
            forced=(),
        )
        for position, column in enumerate(self.columns):
            if column in whole.tenths:
                problem.tenths[position] = whole.tenths[column]
        return problem

    @cached_property
    def names(self) -> list[str]:
        return [self.analysis.model.inputs[column].name for column in self.columns]

    def ranked(self, progress: Progress = no_progress) -> list[Candidate]:
        """Each column's best split, and the split in force if the user set it by hand."""
        if self.analysis.tree.stop[self.node] == Stop.PURE:
            return []
        problem, rows = self.problem, self.rows
        winner = rivals.winner(problem, rows)
        found = []
        for position, stump in enumerate(rivals.best_splits(problem, rows, progress)):
            if stump is not None:
                split = Split.at(stump, 0, self.analysis.model.inputs[self.columns[position]])
                ways = rivals.log10_bonferroni(problem, rows, position, split.branch_count)
                candidate = Candidate.at(stump, 0, split)
                found.append(replace(candidate, log10_bonferroni=ways, wins=position == winner))
        return self._in_order(self._with_split_in_force(found))

    def _with_split_in_force(self, found: list[Candidate]) -> list[Candidate]:
        tree, split = self.analysis.tree, self.analysis.model.split(self.node)
        if split is None:
            return found
        if any(candidate.split == split for candidate in found):
            return [replace(candidate, chosen=candidate.split == split) for candidate in found]
        if self.criterion != self.analysis.model.criterion:
            return found
        # A typed cut was chosen with the same cuts in view, so it pays as its rivals do.
        own, position = Candidate.at(tree, self.node, split), self.names.index(split.input.name)
        ways = rivals.log10_bonferroni(self.problem, self.rows, position, split.branch_count)
        if ways:
            own = replace(own, score=split_score(self.criterion, own.stats) - ways)
        return [*found, replace(own, log10_bonferroni=ways, chosen=True)]

    def _in_order(self, found: list[Candidate]) -> list[Candidate]:
        """Best first; those that tie keep the order of the table's columns."""
        tree = self.analysis.tree
        top = max((candidate.score for candidate in found), default=0.0)
        scale = tree.stats[self.node, 2] if tree.is_regression else top
        ties: list[list[Candidate]] = []
        for candidate in sorted(found, key=lambda candidate: -candidate.score):
            if ties and ties[-1][0].score - candidate.score <= TIE * scale:
                ties[-1].append(candidate)
            else:
                ties.append([candidate])
        positions = {name: position for position, name in enumerate(self.names)}
        return [
            replace(candidate, tied=len(tie) > 1)
            for tie in ties
            for candidate in sorted(tie, key=lambda candidate: positions[candidate.column])
        ]


def by_criterion(
    analysis: Analysis, node: int, progress: Progress = no_progress
) -> dict[str, list[Candidate]]:
    """The candidates under every criterion that suits the target."""
    names = [name for name in CRITERIA if (name == "rss") == analysis.tree.is_regression]
    contest = Contest.at(analysis, node)
    rankings: dict[str, list[Candidate]] = {}
    for name in names:
        progress(len(rankings) / len(names))
        rankings[name] = replace(contest, criterion=name).ranked()
    return rankings


def resampled_winners(
    contest: Contest, resamples: int = 100, progress: Progress = no_progress
) -> dict[str, int]:
    """How often each column wins when the node's rows are drawn again, with replacement."""
    random = np.random.default_rng(contest.analysis.settled.seed)
    size = len(contest.rows)
    wins = dict.fromkeys(contest.names, 0)
    for done in range(resamples):
        progress(done / resamples)
        times_drawn = np.bincount(random.integers(size, size=size), minlength=size)
        winner = rivals.winner(contest.problem, np.repeat(contest.rows, times_drawn))
        if winner >= 0:
            wins[contest.names[winner]] += 1
    return wins
