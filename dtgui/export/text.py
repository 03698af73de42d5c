"""The tree and its scores in plain words, as `dtgui grow` prints them."""

from collections.abc import Iterable, Iterator, Sequence

from dtgui.analysis.analysis import Analysis
from dtgui.analysis.metrics import FIGURES, ClassScores, Scores, figure_text
from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.feedback import Notice, Progress, no_progress, plural

MOST_CLASSES_IN_A_MATRIX = 20
# Control characters would break a line in two, or command the terminal that prints it.
VISIBLE = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


def rules_text(model: Model, progress: Progress = no_progress) -> str:
    return _printable(_rules(model, progress))


def summary_text(analysis: Analysis, reading: Sequence[Notice] = ()) -> str:
    """The rules, the scores and the notices."""
    lines = list(_rules(analysis.model, no_progress))
    for title, scores in (
        (f"On unseen rows ({analysis.validation_words})", analysis.validation),
        ("On the training rows", analysis.training),
    ):
        if scores is not None:
            lines += _block(title, _score_lines(scores, analysis.model.classes))
    if shares := [[name, f"{share:.1%}"] for name, share in analysis.importance]:
        lines += _block("Importance", _aligned(shares))
    notes = sentences(analysis, reading)
    if any("keep" in notice.changes for notice in analysis.notices):  # There is no link to follow.
        notes.append("To put a column back, name it in --keep (in Python, keep=).")
    if notes:
        lines += ["", *(f"Note: {note}" for note in notes)]
    return _printable(lines).rstrip("\n")


def sentences(analysis: Analysis, reading: Sequence[Notice] = ()) -> list[str]:
    """All that the user should be told, from reading the file to trusting the scores."""
    return [notice.text for notice in (*reading, *analysis.notices)] + analysis.caveats


def leaf_words(model: Model, leaf: int) -> tuple[str, str]:
    """What a leaf predicts, and the rows behind that."""
    tree = model.tree
    share = f"{tree.counts[leaf, tree.predictions[leaf]]:,}" if model.classes else "the mean"
    return model.answer(leaf), f"{share} of {plural(int(tree.rows[leaf]), 'row')}"


def matrix_cells(scores: ClassScores, classes: Sequence[str]) -> list[list[str]]:
    """The confusion matrix under its header; nothing if it is too large to read."""
    if len(classes) > MOST_CLASSES_IN_A_MATRIX:
        return []
    rows = zip(classes, scores.confusion.tolist(), strict=True)
    return [
        ["", *(f"Predicted {label}" for label in classes)],
        *([f"Actual {label}", *(f"{count:,}" for count in counts)] for label, counts in rows),
    ]


def class_cells(
    scores: ClassScores, classes: Sequence[str], names: Sequence[str]
) -> list[list[str]]:
    """A row of these figures for each class."""
    by_class = zip(classes, map(scores.figures_of, range(len(classes))), strict=True)
    return [[label, *(figure_text(name, own[name]) for name in names)] for label, own in by_class]


def _rules(model: Model, progress: Progress) -> Iterator[str]:
    leaves = model.leaves_in_order.tolist()
    rows = plural(int(model.tree.rows[0]), "row")
    yield f"{plural(len(leaves), 'rule')} for {model.target}, learned from {rows}"
    for input in needed(model).values():
        if input.formula:
            yield f"{input.name} is the formula {input.formula}"
    for number, leaf in enumerate(leaves, 1):
        progress(number / len(leaves))
        yield ""
        yield f"Rule {number}"
        for index, condition in enumerate(model.rule_words(leaf)):
            yield f"  {'and ' if index else 'If  '} {condition}"
        answer, evidence = leaf_words(model, leaf)
        yield f"  {'then' if leaf else 'Always'} predict {answer} ({evidence})"
    if model.asked:
        yield ""
        yield "A blank or a new category takes the branch that says “blank”, or else the largest."


def _score_lines(scores: Scores, classes: tuple[str, ...]) -> list[str]:
    text = scores.text
    if not isinstance(scores, ClassScores):
        return [
            f"RMSE {text('rmse')}, against {text('baseline')} for always guessing the mean",
            f"MAE {text('mae')}; R² {text('r2')}",
        ]
    lines = [
        f"Accuracy {text('accuracy')}, against {text('baseline')} "
        f"for always guessing {classes[scores.commonest]}",
        f"Balanced accuracy {text('balanced_accuracy')}; MCC {text('mcc')}",
        "",
    ]
    if matrix := matrix_cells(scores, classes):
        lines += [*_aligned(matrix), ""]
    names = ("precision", "recall", "specificity", "f1")
    header = ["Class", *(FIGURES[name][0] for name in names), "AUC"]
    return lines + _aligned([header, *class_cells(scores, classes, (*names, "auc"))])


def _block(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}".rstrip() for line in lines)]


def _printable(lines: Iterable[str]) -> str:
    # Translating is slow beyond ASCII, and few lines need it.
    return "".join(
        (line if line.isprintable() else line.translate(VISIBLE)) + "\n" for line in lines
    )


def _aligned(rows: list[list[str]]) -> list[str]:
    """A table in plain text: names at the left, figures at the right."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
