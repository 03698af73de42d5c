"""Sharing rows out between learning and testing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.task.base import Mask, Rows, Task


@dataclass(frozen=True)
class Sampling:
    """How rows are shared out. Held-out shares, screening and folds all follow it."""

    seed: int

    def turns(
        self, task: Task, values: NDArray, rows: Rows, for_folds: bool = False
    ) -> NDArray[np.intp]:
        """Each row's turn, when the rows are shuffled and then dealt one stratum after another.

        Taking every k-th turn gives a stratified part.
        """
        shuffled = np.random.default_rng(self.seed).permutation(len(rows))
        strata = task.strata(values[rows][shuffled], for_folds)
        turns = np.empty(len(rows), np.intp)
        # A stable sort of 16-bit keys is a radix sort.
        turns[shuffled[np.argsort(strata.astype(np.uint16), kind="stable")]] = np.arange(len(rows))
        return turns


@dataclass(frozen=True, eq=False)
class Folds:
    """A row's fold is its turn modulo `count`. Rows that share a turn are never parted."""

    rows: Rows
    turns: NDArray[np.intp]
    count: int
    one_part: bool = False  # Only the first fold is held out.

    def __len__(self) -> int:
        return 1 if self.one_part else self.count

    def __iter__(self) -> Iterator[tuple[Rows, Mask]]:
        """For each fold that is held out: the other rows, and a mask of its own."""
        fold_of_row = self.turns % self.count
        for fold in range(len(self)):
            held = fold_of_row == fold
            yield self.rows[~held], held

    def slices(self, held: Mask) -> list[Rows]:
        """A fold's rows. A lone fold is sliced, so that its slices can judge each other."""
        rows = self.rows[held]
        if not self.one_part:
            return [rows]
        slice_of_row = self.turns[held] // self.count % self.count
        return [rows[slice_of_row == index] for index in range(self.count)]
