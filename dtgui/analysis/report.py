"""An analysis as JSON, and its scores as text."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dtgui.analysis.analysis import Analysis
from dtgui.analysis.encode import coded
from dtgui.analysis.metrics import FIGURES, ClassScores, Scores
from dtgui.analysis.model import Model, format_quantity
from dtgui.data.column import Column, spell
from dtgui.feedback import Notice

MOST_CLASSES_IN_A_MATRIX = 20
SHOWN_SETTINGS = (
    *("criterion", "splits", "max_depth", "min_leaf", "min_split", "once"),
    *("size", "prune_by", "folds", "seed"),
)


def sentences(analysis: Analysis, reading: Sequence[Notice] = ()) -> list[str]:
    """All that the user should be told, from reading the file to trusting the scores."""
    return [notice.text for notice in (*reading, *analysis.notices)] + analysis.caveats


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
        "by_class": {
            label: scores.of_class(code)._asdict() | {"auc": scores.auc(code)}
            for code, label in enumerate(model.classes)
        },
    }


def notes_text(analysis: Analysis, reading: Sequence[Notice] = ()) -> str:
    """The notices for a terminal, where there is no link to follow."""
    notes = sentences(analysis, reading)
    if any("keep" in notice.changes for notice in analysis.notices):
        notes.append("To put a column back, name it in --keep (in Python, keep=).")
    return "\n".join(f"Note: {_one_line(note)}" for note in notes)


def scores_text(analysis: Analysis) -> str:
    """The scores on unseen rows, then those on the training rows."""
    blocks = []
    for title, scores in (
        (f"On unseen rows ({analysis.validation_words})", analysis.validation),
        ("On the training rows", analysis.training),
    ):
        if scores is not None:
            lines = _score_lines(scores, analysis.model.classes)
            blocks.append("\n".join([title, *(f"  {line}".rstrip() for line in lines)]))
    if analysis.importance:
        shares = [[_one_line(name), f"{share:.1%}"] for name, share in analysis.importance]
        blocks.append("\n  ".join(["Importance", *_aligned(shares)]))
    return "\n\n".join(blocks)


def _score_lines(scores: Scores, classes: tuple[str, ...]) -> list[str]:
    if not isinstance(scores, ClassScores):
        rmse, baseline, mae = (
            format_quantity(value, 5) for value in (scores.rmse, scores.baseline, scores.mae)
        )
        return [
            f"RMSE {rmse}, against {baseline} for always guessing the mean",
            f"MAE {mae}; R² {_figure(scores.r2)}",
        ]
    labels = [_one_line(label) for label in classes]
    lines = [
        f"Accuracy {scores.accuracy:.1%}, against {scores.baseline:.1%} "
        f"for always guessing {labels[scores.commonest]}",
        f"Balanced accuracy {scores.balanced_accuracy:.1%}; MCC {_figure(scores.mcc)}",
        "",
    ]
    if len(labels) <= MOST_CLASSES_IN_A_MATRIX:
        matrix = [["", *(f"predicted {label}" for label in labels)]]
        for label, counts in zip(labels, scores.confusion.tolist(), strict=True):
            matrix.append([f"actual {label}", *(f"{count:,}" for count in counts)])
        lines += [*_aligned(matrix), ""]
    names = ("precision", "recall", "specificity", "f1")
    figures = [["Class", *(FIGURES[name][0] for name in names), "AUC"]]
    for code, label in enumerate(labels):
        own = scores.of_class(code)
        values = [*(getattr(own, name) for name in names), scores.auc(code)]
        figures.append([label, *map(_figure, values)])
    return lines + _aligned(figures)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _aligned(rows: list[list[str]]) -> list[str]:
    """A table in plain text: names at the left, figures at the right."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
