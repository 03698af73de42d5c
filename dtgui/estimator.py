"""dtgui's trees for scikit-learn's pipelines. They take DataFrames with text and blanks."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from dtgui.analysis.analyse import analyse
from dtgui.analysis.predict import read_for
from dtgui.analysis.settings import recipe_for
from dtgui.data.column import Column
from dtgui.data.frames import from_frame
from dtgui.data.table import Table
from dtgui.result import Result


class _Tree(BaseEstimator):
    """The parameters are the settings of `dtgui.grow`; `result_` is what it returns."""

    def __init__(
        self,
        *,
        criterion: str,
        splits: str,
        max_depth: int | None,
        min_leaf: int | None,
        min_split: int | None,
        once: bool,
        size: str | int,
        prune_by: str,
        folds: int,
        use: Any,
        ignore: Any,
        pin: Any,
        seed: int,
    ) -> None:
        self.criterion, self.splits, self.once = criterion, splits, once
        self.max_depth, self.min_leaf, self.min_split = max_depth, min_leaf, min_split
        self.size, self.prune_by, self.folds, self.seed = size, prune_by, folds, seed
        self.use, self.ignore, self.pin = use, ignore, pin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _target(self, y: Any) -> NDArray:
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        return column_or_1d(y, warn=True)

    def _fit(self, X: Any, target: Column, sample_weight: Any, **settings: Any) -> Self:
        table = from_frame(self._frame(X, reset=True))
        check_consistent_length(table.columns[0].values, target.values)
        added = {"target": target}
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, target.values, np.float64, copy=True)
            added["weights"] = Column("weight", "number", weights)
        self._columns = table.names
        for setting, column in added.items():
            name = column.name
            while name in table:
                name += "_"
            renamed = Column(name, column.kind, column.values, column.labels)
            table, settings[setting] = Table((*table.columns, renamed)), name
        analysis = analyse(table, recipe_for(table, self.get_params() | settings))
        self._analysis: Any = analysis
        self.model_ = analysis.model
        importance = dict(analysis.importance)
        self.feature_importances_ = np.array([importance.get(name, 0.0) for name in self._columns])
        return self

    @property
    def result_(self) -> Result:
        return Result(self._analysis)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """The leaf of each row."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False).set_axis(list(self._columns), axis=1)
        return self.model_.route(read_for(self.model_, frame))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not X.empty:
            frame = X
        else:
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            frame = pd.DataFrame(array).infer_objects()
        validate_data(self, X, reset=reset, skip_check_array=True)
        if hasattr(self, "feature_names_in_"):
            return frame
        return frame.set_axis([f"x{place}" for place in range(frame.shape[1])], axis=1)
