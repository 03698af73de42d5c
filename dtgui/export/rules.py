"""The tree in plain words: one rule for each leaf."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dtgui.analysis.model import Model, format_quantity
from dtgui.analysis.new_rows import needed
from dtgui.analysis.predict import leaf_numbers
from dtgui.feedback import Progress, no_progress, plural

if TYPE_CHECKING:
    from dtgui.analysis.analyse import Analysis

# Control characters would break a line in two, or command the terminal that prints it.
VISIBLE = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


def rules_text(analysis: "Analysis", progress: Progress = no_progress) -> str:
    return "".join(line.translate(VISIBLE) + "\n" for line in _lines(analysis.model, progress))


def _lines(model: Model, progress: Progress) -> Iterator[str]:
    tree, numbers = model.tree, leaf_numbers(model.tree)
    rules, rows = plural(len(tree.leaves), "rule"), plural(int(tree.rows[0]), "row")
    yield f"{rules} for {model.target}, learned from {rows}"
    for input in needed(model).values():
        if input.formula:
            yield f"{input.name} is the formula {input.formula}"
    for leaf in tree.leaves[np.argsort(numbers[tree.leaves])]:
        progress(numbers[leaf] / len(tree.leaves))
        yield ""
        yield f"Rule {numbers[leaf]}"
        for index, condition in enumerate(model.rule_words(leaf)):
            yield f"  {'and ' if index else 'If  '} {condition}"
        answer, evidence = leaf_words(model, leaf)
        yield f"  {'then' if leaf else 'Always'} predict {answer} ({evidence})"
    if model.asked:
        yield ""
        yield "A blank or a new category takes the branch that says “blank”, or else the largest."


def leaf_words(model: Model, leaf: int) -> tuple[str, str]:
    """What a leaf predicts, and the rows behind that."""
    tree, answer = model.tree, model.prediction(leaf)
    rows = plural(int(tree.rows[leaf]), "row")
    if isinstance(answer, str):
        return answer, f"{tree.counts[leaf, tree.predictions[leaf]]:,} of {rows}"
    return format_quantity(answer, 6), f"the mean of {rows}"
