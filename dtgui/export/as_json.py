"""An analysis as the JSON of `dtgui grow --json`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dtgui.analysis.analysis import Analysis
from dtgui.analysis.encode import coded
from dtgui.analysis.metrics import ClassScores, Scores
from dtgui.analysis.model import Model
from dtgui.data.column import Column, spell
from dtgui.export.text import sentences
from dtgui.feedback import Notice

SHOWN_SETTINGS = (
    *("criterion", "splits", "max_depth", "min_leaf", "min_split", "once"),
    *("size", "prune_by", "folds", "seed"),
)


def as_json(analysis: Analysis, reading: Sequence[Notice] = ()) -> dict[str, Any]:
    model, table, settled = analysis.model, analysis.table, analysis.settled
    validation = _scores(analysis.validation, model, settled.positive)
    return {
        "data": {"rows": table.row_count, "columns": [_column(each) for each in table.columns]},
        "task": "classification" if model.classes else "regression",
        "target": model.target,
        "classes": list(model.classes),
        "settings": {
            "use": list(settled.use or ()),
            **{name: _plain(getattr(settled, name)) for name in SHOWN_SETTINGS},
        },
        "notices": sentences(analysis, reading),
        "tree": _tree(model),
        "importance": dict(analysis.importance),
        "metrics": {
            "training": _scores(analysis.training, model, settled.positive),
            "validation": validation,
            "validated_by": analysis.validation_words or None,
        },
    }


def _plain(value: Any) -> Any:
    """A value that strict JSON can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _column(column: Column) -> dict[str, Any]:
    blanks = int(np.count_nonzero(column.blanks()))
    levels = {"levels": list(coded(column).levels)} if column.kind == "category" else {}
    return {"name": column.name, "kind": column.kind, "blanks": blanks, **levels}


def _tree(model: Model) -> dict[str, Any]:
    tree = model.tree
    nodes: list[dict[str, Any]] = [{} for _ in range(len(tree))]
    for node, (entry, rows) in enumerate(zip(nodes, tree.rows.tolist(), strict=True)):
        entry["rows"] = rows
        if model.classes:
            entry["counts"] = dict(zip(model.classes, tree.counts[node].tolist(), strict=True))
        entry["prediction"] = model.prediction(node)
        if tree.pinned[node]:
            entry["pinned"] = True
        split = model.split(node)
        if split is None:
            entry["reason"] = model.why_leaf(node)
            continue
        entry |= {"column": split.input.name, "score": _plain(tree.score[node])}
        if split.input.kind == "date":
            entry["thresholds"] = [spell("date", cut) for cut in split.thresholds]
        elif split.input.is_numeric:
            entry["thresholds"] = list(split.thresholds)
        entry["otherwise"] = split.otherwise
        entry["children"] = [nodes[child] for child in tree.children(node)]
        for branch, child in enumerate(entry["children"]):
            child["condition"] = split.words(branch)
            if split.groups:
                child["levels"] = list(split.reach(branch).labels)
    return nodes[0]


def _scores(scores: Scores | None, model: Model, positive: str | None) -> dict[str, Any] | None:
    if scores is None:
        return None
    if not isinstance(scores, ClassScores):
        names = ("rmse", "r2", "mae", "rss", "baseline")
        return {"rows": scores.count, **{name: _plain(getattr(scores, name)) for name in names}}
    return {
        "rows": scores.count,
        "accuracy": scores.accuracy,
        "confusion": scores.confusion.tolist(),
        "baseline": scores.baseline,
        "balanced_accuracy": scores.balanced_accuracy,
        "mcc": scores.mcc,
        "positive": positive,
        "by_class": {label: scores.figures_of(code) for code, label in enumerate(model.classes)},
    }
