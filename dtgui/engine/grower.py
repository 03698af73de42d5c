"""Runs the kernels over one level of a tree at a time, on all the cores."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dtgui.engine import buckets, threads
from dtgui.engine.criteria import NAMES, XLOGX
from dtgui.engine.divide import divide
from dtgui.engine.inputs import Problem
from dtgui.engine.kernels import address, runnable, wait_if_large
from dtgui.engine.search import search
from dtgui.engine.summarise import summarise
from dtgui.engine.workspace import FOUND, GAIN, Level, Outcome, Settings, new_desk
from dtgui.feedback import Progress

NONE = np.empty(0)
ROWS_A_NODE = 200  # Visiting a node takes as long as counting this many rows.


class Grower:
    """Owns the arrays of one tree's growth. Call `begin` for each level, then `split`."""

    def __init__(self, problem: Problem, rows: NDArray[np.integer], progress: Progress) -> None:
        self.problem, self.progress = problem, progress
        target, rules, size = problem.target, problem.rules, len(rows)
        if any(len(feature.values) != len(target.values) for feature in problem.features):
            raise ValueError("Every feature must be as long as the target.")
        wait_if_large(size * len(problem.features), progress)
        self._targets = np.ascontiguousarray(
            target.values, np.int32 if target.class_count else np.float64
        )
        weighted = target.weights is not None
        self._weights = np.ascontiguousarray(target.weights if weighted else NONE, np.float64)
        self._codes = _bucket_codes(problem, progress)
        self.settings = Settings(
            NAMES.index(rules.criterion),
            int(target.class_count),
            bool(rules.multiway) and rules.criterion != "phi",
            bool(rules.bonferroni) and rules.criterion == "chi-square",
            max(1, int(rules.min_leaf)),
            len(self._targets),
            _addresses(problem, self._codes),
            NONE if weighted else XLOGX,
        )
        self._width = max(3, target.class_count + 1) if target.class_count else 4
        levels = max((feature.levels for feature in problem.features), default=0)
        self._desks = [new_desk(size, levels, self._width) for _ in range(threads.core_count())]
        self._column_order = np.arange(len(problem.features))
        self.level = Level(
            np.empty(size, np.uint32),
            np.empty(size, np.uint32),
            NONE if target.class_count else np.empty(size),
            np.empty(size) if weighted else NONE,
            np.empty(0, "V1"),
            NONE,
        )
        self.outcome = Outcome(
            rows.astype(np.uint32),
            np.empty(size, np.int64),
            np.empty(size),
            np.empty(size),
            np.empty(size, np.int32),
        )

    def begin(self, nodes: NDArray[np.void]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Make these nodes the current level. Gives their counts and stats."""
        dealt, self.outcome = self.outcome.rows, self.outcome._replace(rows=self.level.rows)
        totals = np.zeros((len(nodes), self._width))
        self.level = level = self.level._replace(rows=dealt, nodes=nodes, totals=totals)
        counts = np.zeros((len(nodes), self.settings.class_count), np.int64)
        stats = np.zeros((len(nodes), self.settings.class_count or 3))
        sources = address(self._targets), address(self._weights)
        self._by_nodes(
            np.arange(len(nodes)),
            lambda part, seat: runnable(summarise)(
                self.settings, level, part, *sources, counts, stats, self._desks[seat]
            ),
        )
        return counts, stats

    def split(self, indices: NDArray[np.int64], usable: NDArray[np.bool_], min_leaf: int) -> None:
        """Split these nodes on their best columns, among `usable[column, node]`."""
        settings, level = self.settings._replace(min_leaf=max(1, int(min_leaf))), self.level
        order = self._column_order
        found = np.empty((len(order), len(level.nodes), FOUND))
        tasks = threads.task_count(self._effort(indices) * len(order))
        by_column = min(tasks, max(1, len(order)))
        threads.share(
            lambda task, seat: runnable(search)(
                settings, level, *task, usable, found, self._desks[seat]
            ),
            [
                (part, order[first::by_column].copy())
                for first in range(by_column)
                for part in self._parts(indices, tasks // by_column)
            ],
            self.progress,
        )
        self._by_nodes(
            indices,
            lambda part, seat: runnable(divide)(
                settings, level, part, found, self.outcome, self._desks[seat]
            ),
        )
        if tasks > 1:  # Columns that did well go first next time, to raise the floors early.
            merit = found[:, indices, GAIN].clip(0).sum(axis=1)
            self._column_order = np.argsort(-merit, kind="stable")

    def _sizes(self, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        return (self.level.nodes["end"] - self.level.nodes["start"])[indices]

    def _effort(self, indices: NDArray[np.int64]) -> int:
        return int(self._sizes(indices).sum()) + ROWS_A_NODE * len(indices)

    def _parts(self, indices: NDArray[np.int64], count: int) -> list[NDArray[np.int64]]:
        """Runs of nodes with about equal numbers of rows."""
        if count == 1 or len(indices) == 1:
            return [indices]
        sizes = self._sizes(indices)
        middles = np.cumsum(sizes) - sizes / 2
        cuts = np.searchsorted(middles, np.arange(1, count) * sizes.sum() / count)
        return [part for part in np.split(indices, cuts) if len(part)]

    def _by_nodes(self, indices: NDArray[np.int64], work: Callable[[NDArray, int], None]) -> None:
        tasks = threads.task_count(self._effort(indices) // 2)
        threads.share(work, self._parts(indices, tasks * 2 - 1))


def _bucket_codes(problem: Problem, progress: Progress) -> dict[int, buckets.Codes]:
    """Each number column's codes, made on first use and kept for later trees."""
    features, chaid = problem.features, problem.rules.is_chaid
    numbers = [column for column, feature in enumerate(features) if not feature.is_category]

    new = [c for c in numbers if not (c in problem.tenths if chaid else features[c].buckets)]
    # One allocation, because the system hands over large blocks far faster than small ones.
    block = np.empty((0 if chaid else len(new), len(problem.target.values)), np.int16)

    def encode(part: range, seat: int) -> None:
        for at in part:
            feature = features[new[at]]
            if chaid:
                problem.tenths[new[at]] = buckets.tenths(feature.values, problem.population)
            else:
                feature.buckets.append(buckets.encode(feature.values, block[at]))

    tasks = min(len(new), threads.task_count(len(new) * len(problem.target.values) // 4))
    parts = [range(first, len(new), tasks) for first in range(tasks)]
    threads.share(encode, parts, lambda _: progress(0.0))
    return {c: problem.tenths[c] if chaid else features[c].buckets[0] for c in numbers}


def _addresses(problem: Problem, codes: dict[int, buckets.Codes]) -> NDArray[np.int64]:
    places = [
        (address(feature.values), 0, feature.levels, 0)
        if feature.is_category
        else (address(feature.values), address(codes[column].codes), -1, codes[column].distinct)
        for column, feature in enumerate(problem.features)
    ]
    return np.array(places, np.int64).reshape(-1, 4)
