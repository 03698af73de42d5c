"""# shim: the whole file goes once nothing imports it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from dtgui.analysis.task.base import Scores  # noqa: F401
from dtgui.analysis.task.class_scores import ClassScores
from dtgui.analysis.task.classification import _shares as class_shares
from dtgui.analysis.task.classification import tally
from dtgui.analysis.task.measures import MEASURES
from dtgui.analysis.task.regression import QuantityFigures, Regression
from dtgui.analysis.task.regression import QuantityScores as NumberScores  # noqa: F401

FIGURES: Any = {name: measure[:2] for name, measure in MEASURES.items()}


class Landed(NamedTuple):
    rows: NDArray
    actual: NDArray
    nodes: NDArray


def scores_of(landed: Landed, stats: NDArray, predictions: NDArray, class_count: int) -> Any:
    if not class_count:
        figures = QuantityFigures(Regression(""), predictions, *stats.T)
        return figures.scores(landed.nodes, landed.actual)
    counts = tally(landed.nodes, landed.actual, stats.shape)
    return ClassScores(None, counts, class_shares(stats), predictions)
