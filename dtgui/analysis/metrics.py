"""How well a tree predicts some rows. Rows are counted, not weighed; None means undefined."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.model import format_quantity

FIGURES = {
    "accuracy": ("Accuracy", "rows predicted rightly ÷ all rows"),
    "baseline": ("Baseline", "the score of always guessing the commonest class, or the mean"),
    "balanced_accuracy": ("Balanced accuracy", "the mean of the classes' recalls"),
    "mcc": (
        "Matthews correlation (MCC)",
        "(TP × TN − FP × FN) ÷ √((TP + FP)(TP + FN)(TN + FP)(TN + FN)); "
        "for more classes, the correlation of actual with predicted over all of them",
    ),
    "tp": ("True positives", "TP: rows of the class, predicted as the class"),
    "fp": ("False positives", "FP: rows of another class, predicted as the class"),
    "fn": ("False negatives", "FN: rows of the class, predicted as another"),
    "tn": ("True negatives", "TN: rows of another class, not predicted as the class"),
    "precision": ("Precision", "TP ÷ (TP + FP)"),
    "recall": ("Recall (sensitivity)", "TP ÷ (TP + FN)"),
    "specificity": ("Specificity", "TN ÷ (TN + FP)"),
    "npv": ("Negative predictive value", "TN ÷ (TN + FN)"),
    "f1": ("F1", "2 × TP ÷ (2 × TP + FP + FN)"),
    "false_discovery_rate": ("False discovery rate", "FP ÷ (TP + FP), or 1 − precision"),
    "false_negative_rate": ("False negative rate", "FN ÷ (TP + FN), or 1 − recall"),
    "false_positive_rate": ("False positive rate", "FP ÷ (TN + FP), or 1 − specificity"),
    "false_omission_rate": (
        "False omission rate",
        "FN ÷ (TN + FN), or 1 − negative predictive value",
    ),
    "auc": (
        "Area under the ROC curve (AUC)",
        "the chance that a row of the class is ranked above a row of another, ties counting half",
    ),
    "gains": ("Gains", "rows of the class among the best-ranked rows ÷ all rows of the class"),
    "lift": ("Lift", "the class's share of the best-ranked rows ÷ its share of all rows"),
    "rss": ("Residual sum of squares (RSS)", "Σ (actual − predicted)²"),
    "rmse": ("Root mean squared error (RMSE)", "√(RSS ÷ rows)"),
    "mae": ("Mean absolute error (MAE)", "Σ |actual − predicted| ÷ rows"),
    "r2": ("R²", "1 − RSS ÷ Σ (actual − mean)²"),
    "importance": ("Importance", "the fall in impurity at the column's splits ÷ the fall at all"),
}

Curve = tuple[NDArray[np.float64], NDArray[np.float64]]  # x and y


class Landed(NamedTuple):
    """For each scored row: its number, its actual class or value, and the node it ended in."""

    rows: NDArray[np.integer]
    actual: NDArray
    nodes: NDArray[np.integer]


class ClassFigures(NamedTuple):
    """One class against all the others."""

    tp: int
    fp: int
    fn: int
    tn: int
    precision: float | None
    recall: float | None
    specificity: float | None
    npv: float | None
    f1: float | None
    false_discovery_rate: float | None
    false_negative_rate: float | None
    false_positive_rate: float | None
    false_omission_rate: float | None


@dataclass(frozen=True, eq=False)
class _Scored:
    """Most figures need only sums by node, so the rows are found when first asked for."""

    find_rows: Callable[[], Landed]
    predictions: NDArray  # by node

    @cached_property
    def _landed(self) -> Landed:
        return self.find_rows()

    @property
    def rows(self) -> NDArray[np.integer]:
        return self._landed.rows

    @property
    def actual(self) -> NDArray:
        return self._landed.actual

    @cached_property
    def predicted(self) -> NDArray:
        return self.predictions.take(self._landed.nodes)

    def text(self, name: str) -> str:
        """One of the overall figures, for a reader."""
        is_rmse = name == "baseline" and isinstance(self, NumberScores)
        return figure_text("rmse" if is_rmse else name, getattr(self, name))


@dataclass(frozen=True, eq=False)
class ClassScores(_Scored):
    counts: NDArray[np.int64]  # [node, actual class] of the scored rows that end there
    shares: NDArray[np.float64]  # [node, class] as the tree estimates them

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """Counts by [actual, predicted] class."""
        by_prediction = np.zeros((self.counts.shape[1],) * 2, np.int64)
        np.add.at(by_prediction, self.predictions, self.counts)
        return by_prediction.T

    @cached_property
    def count(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / self.count

    @property
    def commonest(self) -> int:
        return int(self.confusion.sum(axis=1).argmax())

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return int(self.confusion[self.commonest].sum()) / self.count

    @property
    def balanced_accuracy(self) -> float:
        totals = self.confusion.sum(axis=1)
        return float(np.mean(self.confusion.diagonal()[totals > 0] / totals[totals > 0]))

    @property
    def mcc(self) -> float | None:
        actual, predicted = (self.confusion.sum(axis=axis).astype(float) for axis in (1, 0))
        square = float(self.count) ** 2
        agreement = float(self.confusion.trace()) * self.count - actual @ predicted
        return _ratio(
            agreement, math.sqrt((square - actual @ actual) * (square - predicted @ predicted))
        )

    def of_class(self, code: int) -> ClassFigures:
        tp = int(self.confusion[code, code])
        fp, fn = int(self.confusion[:, code].sum()) - tp, int(self.confusion[code].sum()) - tp
        tn = self.count - tp - fp - fn
        right = ((tp, fp), (tp, fn), (tn, fp), (tn, fn))
        precision, recall, specificity, npv = (_ratio(good, good + bad) for good, bad in right)
        fdr, fnr, fpr, omission = (_ratio(bad, good + bad) for good, bad in right)
        f1 = _ratio(2 * tp, 2 * tp + fp + fn)
        return ClassFigures(
            tp, fp, fn, tn, precision, recall, specificity, npv, f1, fdr, fnr, fpr, omission
        )

    def figures_of(self, code: int) -> dict[str, float | None]:
        return self.of_class(code)._asdict() | {"auc": self.auc(code)}

    def roc(self, code: int) -> Curve | None:
        """True positive rate against false positive rate."""
        hits, misses = self._ranked(code)
        return (misses / misses[-1], hits / hits[-1]) if hits[-1] and misses[-1] else None

    def auc(self, code: int) -> float | None:
        curve = self.roc(code)
        return None if curve is None else float(np.trapezoid(curve[1], curve[0]))

    def gains(self, code: int) -> Curve | None:
        """The share of the class found against the share of rows taken, likeliest first."""
        hits, misses = self._ranked(code)
        return ((hits + misses) / self.count, hits / hits[-1]) if hits[-1] else None

    def lift(self, code: int) -> Curve | None:
        curve = self.gains(code)
        return None if curve is None else (curve[0][1:], curve[1][1:] / curve[0][1:])

    def _ranked(self, code: int) -> Curve:
        """Running counts of the class and of the rest, from 0, as its estimated share falls."""
        totals = self.counts.sum(axis=1)
        reached = totals > 0
        _, rank = np.unique(-self.shares[reached, code], return_inverse=True)
        hits = np.bincount(rank + 1, self.counts[reached, code]).cumsum()
        return hits, np.bincount(rank + 1, totals[reached]).cumsum() - hits


@dataclass(frozen=True, eq=False)
class NumberScores(_Scored):
    @cached_property
    def residuals(self) -> NDArray[np.float64]:
        return self.actual - self.predicted

    @cached_property
    def _spread(self) -> float:
        """The RSS about the mean. Shifted first, so that a constant target has none at all."""
        return float(np.var(self.actual - self.actual[0])) * self.count

    @property
    def count(self) -> int:
        return len(self.actual)

    @cached_property
    def rss(self) -> float:
        return float(np.square(self.residuals).sum())

    @property
    def rmse(self) -> float:
        return math.sqrt(self.rss / self.count)

    @cached_property
    def mae(self) -> float:
        return float(np.abs(self.residuals).mean())

    @property
    def r2(self) -> float | None:
        unexplained = _ratio(self.rss, self._spread)
        return None if unexplained is None else 1 - unexplained

    @property
    def baseline(self) -> float:
        """The RMSE of always guessing the mean."""
        return math.sqrt(self._spread / self.count)


Scores = ClassScores | NumberScores


def figure_text(name: str, value: float | None) -> str:
    """The figure with this key in `FIGURES`, in the form that suits it."""
    if value is None:
        return "undefined"
    if name in ("rss", "rmse", "mae"):
        return format_quantity(value)
    if name in ("mcc", "auc", "f1", "r2"):
        return f"{value:z.3f}".replace("-", "−")
    # Rounding must not turn "nearly all" into "all", nor "a few" into "none".
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.1%}"


def class_shares(stats: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each node's class weights as shares of the node."""
    totals = stats.sum(axis=1, keepdims=True)
    return stats / np.where(totals > 0, totals, 1)


def scores_of(landed: Landed, stats: NDArray, predictions: NDArray, class_count: int) -> Scores:
    """Score rows that ended in nodes with these statistics and predictions."""
    find_rows = partial(Landed, *landed)
    if not class_count:
        return NumberScores(find_rows, predictions)
    counts = tally(landed.nodes, landed.actual, (len(stats), class_count))
    return ClassScores(find_rows, predictions, counts, class_shares(stats))


def tally(
    nodes: NDArray, classes: NDArray, shape: tuple[int, int], weights: NDArray | None = None
) -> NDArray:
    """The count or weight of rows by [node, class]."""
    cells = nodes.astype(np.intp) * shape[1] + classes
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
