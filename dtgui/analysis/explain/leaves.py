"""The tree as a table of rules, one for each leaf."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.model import Model, format_quantity
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.table import Table
from dtgui.engine.tree import Tree
from dtgui.feedback import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Field:
    """A column of the table. `values` are by node, and the table sorts by them."""

    title: str
    meaning: str
    values: NDArray
    text: Callable[[int], str]
    is_words: bool = False


def rule_fields(model: Model) -> list[Field]:
    """Words are made only when asked for, so that any number of leaves opens at once."""
    tree = model.tree
    meaning = "The class that the leaf gives." if model.classes else "The mean of the leaf’s rows."
    return [
        Field(
            "Rule",
            "What is true of every row in the leaf.",
            model.leaf_numbers,
            lambda node: " and ".join(model.rule_words(node)) or "All rows",
            True,
        ),
        Field("Predicts", meaning, tree.predictions, model.answer, bool(model.classes)),
        _figure("Rows", "How many of the rows learned from end here.", tree.rows, "{:,}".format),
        _figure(
            "Share",
            "The leaf’s share of all rows learned from.",
            tree.rows / tree.rows[0],
            lambda share: f"{share:.1%}" if share >= 0.001 else "< 0.1%",
        ),
        *(_quantity_fields(tree) if tree.is_regression else _class_fields(tree)),
    ]


def rules_table(fields: Sequence[Field], nodes: NDArray, progress: Progress = no_progress) -> Table:
    """These leaves, with their figures unrounded."""

    def column(field: Field) -> Column:
        if not field.is_words:
            return Column(ColumnInfo(field.title, "number"), field.values[nodes].astype(np.float64))
        texts: list[str] = []
        for node in nodes.tolist():
            progress(len(texts) / len(nodes))
            texts.append(field.text(node))
        codes, labels = pd.factorize(pd.Index(texts, dtype="str"))
        return Column(ColumnInfo(field.title, "text"), codes.astype(np.int32), labels)

    return Table(tuple(map(column, fields)))


def _figure(title: str, meaning: str, values: NDArray, spell: Callable[[float], str]) -> Field:
    return Field(title, meaning, values, lambda node: spell(values[node]))


def _class_fields(tree: Tree) -> list[Field]:
    accuracy = tree.counts[np.arange(len(tree)), tree.predictions] / tree.rows
    overall = tree.counts[0, tree.predictions] / tree.rows[0]
    return [
        _figure(
            "Accuracy",
            "The share of the leaf’s own rows that it gets right.",
            accuracy,
            "{:.1%}".format,
        ),
        _figure(
            "Lift",
            "How many times commoner the predicted class is here than in all rows.",
            accuracy / overall,
            "{:.2f}×".format,
        ),
    ]


def _quantity_fields(tree: Tree) -> list[Field]:
    weight, mean, rss = tree.stats.T
    return [
        _figure(
            "RMSE",
            "How far the leaf’s own rows typically lie from its mean.",
            np.sqrt(rss / weight),
            format_quantity,
        ),
        _figure(
            "Against all",
            "The leaf’s mean less the mean of all rows.",
            mean - mean[0],
            lambda gap: ("+" if gap > 0 else "") + format_quantity(gap),
        ),
    ]
