"""What the engine is asked to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Feature:
    """Numbers (NaN is blank), or category codes below `levels` (-1 is blank).

    Keep the same object while its column is unchanged: its bucket codes are then made only once.
    """

    values: NDArray
    levels: int = 0

    def __post_init__(self) -> None:
        # Kernels reach the values by address, so their layout must be certain.
        dtype = np.int32 if self.values.dtype.kind == "i" else np.float64
        object.__setattr__(self, "values", np.ascontiguousarray(self.values, dtype))

    @property
    def is_category(self) -> bool:
        return self.values.dtype.kind == "i"


@dataclass(frozen=True, eq=False)
class TargetValues:
    """Class codes, or numbers where `class_count` is 0. Weights are positive."""

    values: NDArray
    class_count: int
    weights: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class Rules:
    criterion: str
    multiway: bool = False
    max_depth: int | None = None
    min_leaf: int = 1
    min_split: int = 2
    once: bool = False
    bonferroni: bool = True

    @property
    def is_chaid(self) -> bool:
        return self.multiway and self.criterion == "chi-square"


class Division(NamedTuple):
    """How a node's split deals its rows: values of its column, with their branches and counts."""

    column: int
    values: NDArray
    branches: NDArray
    counts: NDArray

    @classmethod
    def of(cls, features: Sequence[Feature], column: int, rows: NDArray, branches: NDArray) -> Self:
        feature = features[column]
        values = feature.values[rows]
        if not feature.is_category:
            return cls(column, values, branches, np.ones(len(rows), bool))
        # One entry for each category, since a split may have a pin on each of many branches.
        counts, branch_of = np.bincount(values + 1), np.zeros(feature.levels + 1, np.intp)
        branch_of[values] = branches
        codes = np.flatnonzero(counts) - 1
        return cls(column, codes, branch_of[codes], counts[codes + 1])


FindBranch = Callable[[Division], int | None]  # says which branch to follow, if any; hashable


@dataclass(frozen=True)
class Forced:
    """A split that the user chose. Column -1 is a leaf; no thresholds or groups is the best cut.

    Groups hold category codes, where blank is the code after the last level. One that does not
    fit the rows is ignored, with all those below it. It may break min-leaf. Of two that reach one
    node, the later is used.
    """

    path: tuple[int | FindBranch, ...]  # The branch to take at each step from the root.
    column: int
    thresholds: tuple[float, ...] | None = None
    groups: tuple[tuple[int, ...], ...] | None = None
    otherwise: int | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """`population` is the rows whose tenths CHAID uses; all rows if it is None."""

    features: tuple[Feature, ...]
    target: TargetValues
    rules: Rules
    forced: tuple[Forced, ...] = ()
    population: NDArray[np.integer] | None = None
