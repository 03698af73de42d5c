"""What an edit did to the tree, in one sentence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.explain.compare import differing_nodes, disagreements, forks, same_question
from dtgui.analysis.explain.reasons import NAMED, format_score, place_words
from dtgui.feedback import plural

LONGEST_PLACE = 45  # characters; a longer one pushes the news off the line, and the node glows


@dataclass(frozen=True, eq=False)
class Change:
    """`nodes` and `rows` are numbered as in the new tree and the new table."""

    sentence: str
    nodes: set[int]
    rows: NDArray[np.intp]


def what_changed(before: Analysis, after: Analysis) -> Change | None:
    """None if nothing changed, or if the new tree answers another question altogether."""
    if not same_question(before, after):
        return None
    rows, parted = _changed_rows(before, after), forks(before, after)
    if not parted and (rows is None or not len(rows)):
        return None
    sentence = "The splits are the same"
    if parted:
        old, new = parted[0]
        place = place_words(after.model, new)
        if len(place) > LONGEST_PLACE:
            place = f"At a node of {plural(after.tree.rows[new], 'row')}"
        sentence = f"{place}, {_event(before, old, after, new)}"
        if len(parted) > 1:
            sentence += f", with {plural(len(parted) - 1, 'change')} elsewhere"
    if rows is not None:
        count = plural(len(rows), "prediction") if len(rows) else "no prediction"
        sentence += f"; {count} changed"
    nodes = differing_nodes(before, after)[1]
    return Change(sentence + ".", nodes, np.zeros(0, np.intp) if rows is None else rows)


def _event(before: Analysis, old: int, after: Analysis, new: int) -> str:
    was, now = before.model.split(old), after.model.split(new)
    if now is None:
        if was is not None:
            return f"the split on {was.input.name} is gone"
        answers = after.model.prediction(new), before.model.prediction(old)
        return "the leaf predicts “{}” instead of “{}”".format(*answers)
    if was is None:
        score = format_score(after.tree.score[new])
        title = CRITERIA[after.model.criterion].title
        return f"a split on {now.input.name} was added ({title}: {score})"
    if was.input.name != now.input.name:
        return f"{now.input.name} replaced {was.input.name}"
    for branch in range(min(was.branch_count, now.branch_count)):
        if was.label(branch) != now.label(branch):
            return f"“{was.words(branch, NAMED)}” became “{now.words(branch, NAMED)}”"
    return f"the branches of {now.input.name} changed"


def _changed_rows(before: Analysis, after: Analysis) -> NDArray[np.intp] | None:
    """The rows of the new table that are now predicted otherwise; None if that cannot be told."""
    old, table = before.model, after.table
    arrays = {id(column.values) for column in before.table.columns}
    if any(id(column.values) in arrays for column in table.columns):
        predicted = before.predicted
    else:
        # No column is shared, so rows may have come or gone: ask the old tree about today's rows.
        kinds = {column.name: column.is_numeric for column in table.columns}
        if any(kinds.get(asked.name) != asked.is_numeric for asked in old.asked):
            return None
        predicted = old.tree.predictions[old.route(table)]
    return disagreements(old, predicted, after.model, after.predicted)
