"""The Metrics sheet: a live confusion matrix and scores, or the errors of a quantity."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.task.base import Scores
from dtgui.analysis.task.class_scores import ClassScores
from dtgui.analysis.task.measures import MEASURES
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.sheet import Cell, Content, Live, SheetWriter, style_for, width_for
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


def write_metrics(
    sheet: SheetWriter,
    extract: Extract,
    write: Callable[[SheetWriter, Any, Progress], None],
    progress: Progress,
) -> None:
    """`write` adds the live scores."""
    model, summary = extract.analysis.model, extract.analysis.summary
    note = (
        "These figures are live, and are of the rows on the Data sheet that the tree learns from. "
        "A tree does better on those than on rows that it has not seen."
    )
    widths = [4, 30, *[width_for(model.classes)] * max(8, len(model.classes) + 2)]
    sheet.begin("How well the tree predicts", [*extract.notes, note, *summary.caveats], widths)
    sheet.page.set_landscape()
    write(sheet, model.figures.scores(*extract.outcomes, extract.cases), progress)
    if unseen := summary.validation:
        _heading(sheet, "On unseen rows")
        note = f"Not live: measured before export, by {summary.validated_by}."
        value = getattr(unseen, unseen.headline)
        style = "share" if unseen.error_is_share else style_for(value)
        _line(sheet, MEASURES[unseen.headline].title, value, style, note)


def write_errors(sheet: SheetWriter, scores: Scores) -> None:
    sheet.add(("Errors", "heading"))
    rows = _line(sheet, "Rows", Live("SUM(Counted)", scores.count), "count", "")
    spread = f"SUMPRODUCT(Counted*(Actual-SUM(Actual)/{rows})^2)"
    formulas = {
        "rss": "SUMSQ(Residual)",
        "rmse": f"SQRT(SUMSQ(Residual)/{rows})",
        "baseline": f"SQRT({spread}/{rows})",
        "mae": f"SUMPRODUCT(ABS(Residual))/{rows}",
        "r2": f"1-SUMSQ(Residual)/{spread}",
    }
    _write_scores(sheet, scores, formulas, {"baseline": "the RMSE of always guessing the mean"})


def write_matrix(
    sheet: SheetWriter,
    scores: ClassScores,
    names: list[Cell],
    weights: Sequence[float],
    progress: Progress,
) -> int:
    """`names` are the classes as Data holds them. Returns the row of the first."""
    confusion = scores.confusion
    sheet.add(("Confusion matrix", "heading"))
    titles = [*scores.task.classes, "All", *["Class weight"] * bool(weights)]
    head = [("No.", "head centre"), ("Actual ↓      Predicted →", "head")]
    top = 1 + sheet.add(*head, *((title, "head right wrap") for title in titles))
    bottom, right = top + len(names) - 1, FIRST + len(names) - 1
    for code, (name, style) in enumerate(names):
        progress(code / len(names))
        row = sheet.add((code + 1, "row note centre"), (name, f"row bold left {style}"))
        for other, count in enumerate(confusion[code].tolist()):
            live = Live(f"COUNTIFS(ActualClass,{code + 1},PredictedClass,{other + 1})", count)
            sheet.put(row, FIRST + other, live, "row count" + " good bold" * (code == other))
        total = Live(f"SUM({xl_range(row, FIRST, row, right)})", int(confusion[code].sum()))
        sheet.put(row, right + 1, total, "total count")
        if weights:
            sheet.put(row, right + 2, weights[code], "row score")
    row = sheet.add((None, "total"), ("All", "total"))
    for column, count in enumerate([*confusion.sum(axis=0).tolist(), scores.count], FIRST):
        total = Live(f"SUM({xl_range(top, column, bottom, column)})", count)
        sheet.put(row, column, total, "total count")
    sheet.name("ClassNumbers", top, bottom, 0)
    sheet.name("ClassNames", top, bottom, NAME)
    if weights:
        sheet.name("ClassWeights", top, bottom, right + 2)
    return top


def write_class_scores(sheet: SheetWriter, scores: ClassScores, top: int) -> None:
    """`top` is the first row of the confusion matrix."""
    count = len(scores.confusion)
    bottom, margin = top + count - 1, FIRST + count
    total, actual = xl_rowcol_to_cell(bottom + 1, margin), xl_range(top, margin, bottom, margin)
    predicted = xl_range(bottom + 1, FIRST, bottom + 1, margin - 1)
    right = "SUMPRODUCT((ActualClass>0)*(ActualClass=PredictedClass))"
    # The table of classes follows the scores, under a gap, a heading and a header.
    first = sheet.row + 2 + len(scores.overall) + 1 + 3
    recalls = xl_range(first, FIRST + 5, first + count - 1, FIRST + 5)
    agreement = f"({right}*{total}-SUMPRODUCT(MMULT({predicted},{actual})))"
    spread = f"SQRT(({total}^2-SUMSQ({actual}))*({total}^2-SUMSQ({predicted})))"
    _heading(sheet, "Scores")
    formulas = {
        "accuracy": f"{right}/{total}",
        "baseline": f"MAX({actual})/{total}",
        "balanced_accuracy": f"AVERAGE({recalls})",
        "mcc": f"{agreement}/{spread}",
    }
    notes = {
        "baseline": "the accuracy of always guessing the commonest class",
        "mcc": "the correlation of actual with predicted, from −1 to +1",
    }
    _write_scores(sheet, scores, formulas, notes)
    _write_each_class(sheet, scores, top)


def _write_each_class(sheet: SheetWriter, scores: ClassScores, top: int) -> None:
    count, names = len(scores.confusion), ["tp", "fp", "fn", "tn", *RATES]
    _heading(sheet, "Each class against the rest")
    titles = ((MEASURES[name].title, "head right wrap") for name in names)
    sheet.page.set_row(sheet.add((None, "head"), ("Class", "head"), *titles), 32)
    for code, label in enumerate(scores.task.classes):
        row = sheet.add((code + 1, "row note centre"), (label, "row bold"))
        values: Mapping[str, Any] = scores.of_class(code)
        cells = {name: xl_rowcol_to_cell(row, FIRST + at) for at, name in enumerate(names)}
        counts = {
            "tp": xl_rowcol_to_cell(top + code, FIRST + code),
            "fp": xl_rowcol_to_cell(top + count, FIRST + code) + "-{tp}",
            "fn": xl_rowcol_to_cell(top + code, FIRST + count) + "-{tp}",
            "tn": xl_rowcol_to_cell(top + count, FIRST + count) + "-{tp}-{fp}-{fn}",
        }
        for column, (name, formula) in enumerate((counts | RATES).items(), FIRST):
            make, style = (_ratio, "share") if name in RATES else (Live, "count")
            sheet.put(row, column, make(formula.format(**cells), values[name]), f"row {style}")
    meanings = (f"{MEASURES[name].title.split()[0]} = {MEASURES[name].formula}" for name in RATES)
    sheet.add((None, ""), (";   ".join(meanings), "note"))


def _write_scores(
    sheet: SheetWriter, scores: Scores, formulas: Mapping[str, str], notes: Mapping[str, str]
) -> None:
    """A score that has no formula here is given as it was at export."""
    for name in (scores.headline, "baseline", *scores.overall[1:]):
        value, measure = getattr(scores, name), MEASURES[name]
        style = "share" if scores.text(name).endswith("%") else style_for(value or 0)
        note = notes.get(name, measure.formula)
        if name in formulas:
            _line(sheet, measure.title, _ratio(formulas[name], value), style, note)
        else:
            _line(sheet, measure.title, value, style, f"Not live: {measure.formula}")


def _heading(sheet: SheetWriter, text: str) -> None:
    sheet.row += 1
    sheet.add((text, "heading"))


def _line(sheet: SheetWriter, title: str, content: Content, style: str, note: str) -> str:
    row = sheet.add((None, "row"), (title, "row"))
    sheet.put(row, FIRST + 1, note, "note", 1)
    return sheet.put(row, FIRST, content, f"row bold {style}")


def _ratio(formula: str, value: float | None) -> Live:
    return Live(f'IFERROR({formula},"{UNDEFINED}")', UNDEFINED if value is None else value)
