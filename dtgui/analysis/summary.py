"""All that cards, text and exports say of a tree. It holds no row, so it can be saved or shared."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.model import Model
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.task.base import Floats, Scores
from dtgui.feedback import Notice


class Sizes(NamedTuple):
    """The pruning sequence, largest tree first. Errors are on the scale of `Task.error`."""

    leaves: NDArray[np.integer]
    alphas: Floats
    training_error: Floats
    validated_error: Floats | None
    best: int | None  # the position of the size that `auto` takes


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    model: Model
    settings: Recipe  # with every default filled in
    table_name: str
    training: Scores
    validation: Scores | None  # on unseen rows
    validated_by: str  # "5-fold cross-validation"
    sized_by_validation: bool
    sizes: Sizes
    intervals: Floats  # by [node, (low, high)]: of the positive class's rate, or of the mean
    importance: tuple[tuple[str, float], ...]  # each asked column's share, largest first
    notices: tuple[Notice, ...]
    caveats: tuple[str, ...]  # what to bear in mind when reading the scores

    @property
    def scores(self) -> Scores:
        """The ones to judge the tree by."""
        return self.validation or self.training
