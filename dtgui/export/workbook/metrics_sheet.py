"""The Metrics sheet: a live confusion matrix and scores, or the errors of a quantity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.metrics import FIGURES, ClassScores, Scores
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import class_cells, number_style
from dtgui.export.workbook.sheet import Live, Sheet, style_for, width_for
from dtgui.feedback import Progress

NAME, FIRST = 1, 2  # the columns of a line's name, and of its first number
UNDEFINED = "undefined"
# Over the cells {tp}, {fp}, {fn} and {tn}.
RATES = {
    "precision": "{tp}/({tp}+{fp})",
    "recall": "{tp}/({tp}+{fn})",
    "specificity": "{tn}/({tn}+{fp})",
    "f1": "2*{tp}/(2*{tp}+{fp}+{fn})",
}


def write_metrics(sheet: Sheet, extract: Extract, progress: Progress) -> None:
    analysis, scores = extract.analysis, extract.scores
    note = (
        "These figures are live, and are of the rows on the Data sheet that the tree learns from. "
        "A tree does better on those than on rows that it has not seen."
    )
    widths = [4, 30, *[width_for(analysis.model.classes)] * max(8, len(analysis.model.classes) + 2)]
    sheet.begin("How well the tree predicts", [*extract.notes, note, *analysis.caveats], widths)
    sheet.page.set_landscape()
    if isinstance(scores, ClassScores):
        top = _write_matrix(sheet, analysis, scores, progress)
        _write_class_scores(sheet, scores, top)
        _write_each_class(sheet, analysis, scores, top)
    else:
        _write_errors(sheet, scores)
    if unseen := analysis.validation:
        _heading(sheet, "On unseen rows")
        note = f"Not live: measured before export, by {analysis.validation_words}."
        if isinstance(unseen, ClassScores):
            _line(sheet, FIGURES["accuracy"][0], unseen.accuracy, "share", note)
        else:
            _line(sheet, FIGURES["rmse"][0], unseen.rmse, style_for(unseen.rmse), note)


def _heading(sheet: Sheet, text: str) -> None:
    sheet.row += 1
    sheet.add((text, "heading"))


def _line(sheet: Sheet, title: str, content: Live | float, style: str, note: str) -> str:
    row = sheet.add((None, "row"), (title, "row"))
    sheet.put(row, FIRST + 1, note, "note", 1)
    return sheet.put(row, FIRST, content, f"row bold {style}")


def _ratio(formula: str, value: float | None) -> Live:
    return Live(f'IFERROR({formula},"{UNDEFINED}")', UNDEFINED if value is None else value)


def _write_matrix(sheet: Sheet, analysis: Analysis, scores: ClassScores, progress: Progress) -> int:
    """Returns the row of the first class."""
    classes, confusion = analysis.model.classes, scores.confusion
    weights = None if analysis.problem.target.weights is None else _class_weights(analysis)
    sheet.add(("Confusion matrix", "heading"))
    titles = [*classes, "All", *(["Class weight"] if weights is not None else [])]
    top = 1 + sheet.add(
        ("No.", "head centre"),
        ("Actual ↓      Predicted →", "head"),
        *((title, "head right wrap") for title in titles),
    )
    bottom, right = top + len(classes) - 1, FIRST + len(classes) - 1
    name_style = number_style(analysis.table[analysis.model.target])
    for code, name in enumerate(class_cells(analysis).tolist()):
        progress(code / len(classes))
        row = sheet.add((code + 1, "row note centre"), (name, f"row bold left {name_style}"))
        for other, count in enumerate(confusion[code].tolist()):
            formula = f"COUNTIFS(ActualClass,{code + 1},PredictedClass,{other + 1})"
            sheet.put(
                row,
                FIRST + other,
                Live(formula, count),
                "row count" + " good bold" * (code == other),
            )
        total = Live(f"SUM({xl_range(row, FIRST, row, right)})", int(confusion[code].sum()))
        sheet.put(row, right + 1, total, "total count")
        if weights is not None:
            sheet.put(row, right + 2, float(weights[code]), "row score")
    row = sheet.add((None, "total"), ("All", "total"))
    for column, count in enumerate([*confusion.sum(axis=0).tolist(), scores.count], FIRST):
        sheet.put(
            row, column, Live(f"SUM({xl_range(top, column, bottom, column)})", count), "total count"
        )
    sheet.name("ClassNumbers", top, bottom, 0)
    sheet.name("ClassNames", top, bottom, NAME)
    if weights is not None:
        sheet.name("ClassWeights", top, bottom, right + 2)
    return top


def _class_weights(analysis: Analysis) -> NDArray[np.float64]:
    """What is left of the engine's weights once the rows' own are taken out."""
    rows, name = analysis.learned, analysis.settled.weights
    weights = np.ones(len(analysis.model.classes))
    assert analysis.problem.target.weights is not None
    own = analysis.table[name].values[rows] if name else 1
    weights[analysis.actual[rows]] = analysis.problem.target.weights[rows] / own
    return weights


def _write_class_scores(sheet: Sheet, scores: ClassScores, top: int) -> None:
    count = len(scores.confusion)
    bottom, margin = top + count - 1, FIRST + count
    total, actual = xl_rowcol_to_cell(bottom + 1, margin), xl_range(top, margin, bottom, margin)
    predicted = xl_range(bottom + 1, FIRST, bottom + 1, margin - 1)
    right = "SUMPRODUCT((ActualClass>0)*(ActualClass=PredictedClass))"
    # The table of classes follows the four scores, under a gap, a heading and a header.
    first = sheet.row + 2 + 4 + 3
    recalls = xl_range(first, FIRST + 5, first + count - 1, FIRST + 5)
    agreement = f"({right}*{total}-SUMPRODUCT(MMULT({predicted},{actual})))"
    spread = f"SQRT(({total}^2-SUMSQ({actual}))*({total}^2-SUMSQ({predicted})))"
    _heading(sheet, "Scores")
    for name, formula, style, note in (
        ("accuracy", f"{right}/{total}", "share", ""),
        (
            "baseline",
            f"MAX({actual})/{total}",
            "share",
            "the accuracy of always guessing the commonest class",
        ),
        ("balanced_accuracy", f"AVERAGE({recalls})", "share", ""),
        (
            "mcc",
            f"{agreement}/{spread}",
            "score",
            "the correlation of actual with predicted, from −1 to +1",
        ),
    ):
        title, meaning = FIGURES[name]
        value = getattr(scores, name) if scores.count else None
        _line(sheet, title, _ratio(formula, value), style, note or meaning)


def _write_each_class(sheet: Sheet, analysis: Analysis, scores: ClassScores, top: int) -> None:
    count = len(scores.confusion)
    names = ["tp", "fp", "fn", "tn", *RATES]
    _heading(sheet, "Each class against the rest")
    head = sheet.add(
        (None, "head"),
        ("Class", "head"),
        *((FIGURES[name][0], "head right wrap") for name in names),
    )
    sheet.page.set_row(head, 32)
    for code, label in enumerate(analysis.model.classes):
        row, figures = (
            sheet.add((code + 1, "row note centre"), (label, "row bold")),
            scores.of_class(code),
        )
        cells = {name: xl_rowcol_to_cell(row, FIRST + at) for at, name in enumerate(names)}
        counts = {
            "tp": xl_rowcol_to_cell(top + code, FIRST + code),
            "fp": xl_rowcol_to_cell(top + count, FIRST + code) + "-{tp}",
            "fn": xl_rowcol_to_cell(top + code, FIRST + count) + "-{tp}",
            "tn": xl_rowcol_to_cell(top + count, FIRST + count) + "-{tp}-{fp}-{fn}",
        }
        for column, (name, formula) in enumerate((counts | RATES).items(), FIRST):
            make, style = (_ratio, "share") if name in RATES else (Live, "count")
            value: Any = figures[name]
            sheet.put(row, column, make(formula.format(**cells), value), f"row {style}")
    sheet.add(
        (None, ""),
        (
            ";   ".join(f"{FIGURES[name][0].split()[0]} = {FIGURES[name][1]}" for name in RATES),
            "note",
        ),
    )


def _write_errors(sheet: Sheet, scores: Scores) -> None:
    sheet.add(("Errors", "heading"))
    rows = _line(sheet, "Rows", Live("SUM(Counted)", scores.count), "count", "")
    spread = f"SUMPRODUCT(Counted*(Actual-SUM(Actual)/{rows})^2)"
    for name, formula, note in (
        ("rss", "SUMSQ(Residual)", ""),
        ("rmse", f"SQRT(SUMSQ(Residual)/{rows})", ""),
        ("baseline", f"SQRT({spread}/{rows})", "the RMSE of always guessing the mean"),
        ("mae", f"SUMPRODUCT(ABS(Residual))/{rows}", ""),
        ("r2", f"1-SUMSQ(Residual)/{spread}", ""),
    ):
        title, meaning = FIGURES[name]
        value = getattr(scores, name)
        _line(sheet, title, _ratio(formula, value), style_for(value or 0), note or meaning)
