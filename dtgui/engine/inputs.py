"""What the engine is asked to learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Given the column that a node was split on, and each of its rows' value there and branch, says
# which branch to follow, if any. It must be hashable.
FindBranch = Callable[[int, NDArray, NDArray], int | None]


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


Target = TargetValues  # The old name, until its importers have the new one.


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


@dataclass(frozen=True)
class Forced:
    """A split that the user chose. Column -1 is a leaf; no thresholds or groups is the best cut.

    Groups hold category codes, where blank is the code after the last level. One that does not
    fit the rows is ignored, with all those below it. It may break min-leaf. Of two that reach one
    node, the later is used.
    """

    path: tuple[Any, ...]  # From the root, each branch to take: its number, or a `FindBranch`.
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

    @property
    def tenths(self) -> dict[int, Any]:  # Unused; it goes once nothing reads it.
        return {}
