"""The tree as a table of rules, one for each leaf."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtgui.analysis.summary import Summary
from dtgui.analysis.task.base import LeafFigure
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.table import Table
from dtgui.feedback import Progress, no_progress


@dataclass(frozen=True, eq=False)
class LeafField:
    """A column of the table. `values` are by node, and the table sorts by them."""

    title: str
    meaning: str
    values: NDArray
    text: Callable[[int], str]
    is_words: bool = False


def rule_fields(summary: Summary, brief: bool = False) -> list[LeafField]:
    """Words are made only when asked for, so that any number of leaves opens at once.

    `brief` is for a narrow panel, which must leave room for the rules themselves.
    """
    model, figures = summary.model, summary.model.figures
    rows = "How many of the rows learned from end here."
    sizes, basis = [LeafFigure("Rows", rows, figures.rows, "{:,}".format)], "rows"
    if figures.is_weighted:
        total = "The total weight of the rows learned from that end here."
        weight = LeafFigure("Weight", total, figures.total_weight, figures.amount)
        sizes, basis = [weight] if brief else [*sizes, weight], "the weight"
    shown = [
        *sizes,
        LeafFigure(
            "Share",
            f"The leaf’s share of all {basis} learned from.",
            figures.total_weight / figures.total_weight[0],
            lambda share: f"{share:.1%}" if share >= 0.001 else "< 0.1%",
        ),
        *figures.of_leaves(),
    ]

    def rule(node: int) -> str:
        return " and ".join(model.rule_words(node)) or "All rows"

    named = isinstance(model.prediction(0), str)
    return [
        LeafField("Rule", "What is true of every row in the leaf.", model.leaf_numbers, rule, True),
        LeafField(
            "Predicts", model.task.prediction_meaning, figures.predictions, model.answer, named
        ),
        *(LeafField(*figure[:3], figure.text) for figure in shown),
        _interval_field(summary, brief),
    ]


def _interval_field(summary: Summary, brief: bool) -> LeafField:
    outcome = summary.model.figures.outcome

    def text(node: int) -> str:
        interval = summary.interval_text(node)
        return interval.replace("% to ", "–") if brief else f"{outcome.text(node)} ({interval})"

    title = f"{outcome.title}, 95%" if brief else f"{outcome.title} (95% interval)"
    return LeafField(title, f"The 95% interval of {outcome.meaning}.", outcome.values, text, True)


def rules_table(
    fields: Sequence[LeafField], nodes: NDArray, progress: Progress = no_progress
) -> Table:
    """These leaves, with their figures unrounded."""

    def column(field: LeafField) -> Column:
        if not field.is_words:
            return Column(ColumnInfo(field.title, "number"), field.values[nodes].astype(np.float64))
        texts: list[str] = []
        for node in nodes.tolist():
            progress(len(texts) / len(nodes))
            texts.append(field.text(node))
        codes, labels = pd.factorize(pd.Index(texts, dtype="str"))
        return Column(ColumnInfo(field.title, "text"), codes.astype(np.int32), labels)

    return Table(tuple(map(column, fields)))
