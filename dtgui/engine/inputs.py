"""What the engine is asked to learn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.tree import NodePath

if TYPE_CHECKING:
    from dtgui.engine.buckets import Codes


@dataclass(frozen=True, eq=False)
class Feature:
    """Numbers (NaN is blank), or category codes below `levels` (-1 is blank).

    Keep the same object while its column is unchanged: it remembers its bucket codes.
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

    @cached_property
    def buckets(self) -> "list[Codes]":
        """Empty until the column is first searched."""
        return []


@dataclass(frozen=True, eq=False)
class Target:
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


@dataclass(frozen=True)
class Forced:
    """A split that the user chose. Column -1 is a leaf; no thresholds or groups is the best cut.

    Groups hold category codes, where blank is the code after the last level. One that does not
    fit the rows is ignored, with all those below it. It may break min-leaf.
    """

    path: NodePath
    column: int
    thresholds: tuple[float, ...] | None = None
    groups: tuple[tuple[int, ...], ...] | None = None
    otherwise: int | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """`population` is the rows whose tenths CHAID uses; all rows if it is None."""

    features: tuple[Feature, ...]
    target: Target
    rules: Rules
    forced: tuple[Forced, ...] = ()
    population: NDArray[np.integer] | None = None

    @cached_property
    def tenths(self) -> "dict[int, Codes]":
        """CHAID's codes by column, filled on demand and shared by the folds."""
        return {}
