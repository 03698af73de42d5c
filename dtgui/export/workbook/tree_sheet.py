"""The Tree sheet: the picture, and every node with its live counts."""

from io import BytesIO
from math import ceil

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.image import Image
from xlsxwriter.utility import xl_rowcol_to_cell

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.metrics import tally
from dtgui.analysis.split import LABELS_ON_A_BRANCH
from dtgui.engine.tree import Tree
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import answer_style, answer_width, answers_of
from dtgui.export.workbook.sheet import Content, Live, Sheet
from dtgui.feedback import Progress, plural

PICTURE_WIDTH = 860  # pixels
LEAST_SCALE = 0.65  # A wider picture runs on to the right, so that it can still be read.
ROW_PIXELS = 20
MOST_CLASS_COLUMNS = 20
DEEPEST_INDENT = 15  # Excel's
LEAF, BRANCH, ANSWER, ROWS = range(4)


def question_numbers(tree: Tree) -> NDArray[np.int64]:
    """By node. Splits count from 1, level by level."""
    return np.cumsum(tree.child_count > 0)


def write_tree(sheet: Sheet, extract: Extract, picture: bytes, progress: Progress) -> None:
    analysis = extract.analysis
    model, tree = analysis.model, analysis.tree
    figures = _ClassFigures(extract) if model.classes else _NumberFigures(extract)
    size = plural(len(tree.leaves), "leaf", "leaves")
    notes = [
        f"{size}, grown from {plural(len(analysis.learned), 'row')} of “{analysis.table.name}”. "
        f"{CRITERIA[model.criterion].title}. {CRITERIA[model.criterion].sentence}",
        "Change a row on the Data sheet, or copy its last row down to add more. Predictions, the "
        "counts below, the Working and the Metrics all follow. The questions and the picture "
        "stay as they are.",
    ]
    sheet.begin(
        f"A tree that predicts {model.target}",
        extract.notes + notes,
        [6, 38, 28, *[answer_width(model)] * len(figures.titles)],
    )
    _place(sheet, picture)
    head = [("Leaf", "head centre"), ("Branch", "head"), ("Asks or predicts", "head")]
    top = 1 + sheet.add(*head, *((title, "head right wrap") for title in figures.titles))
    answers, questions = answers_of(analysis).tolist(), question_numbers(tree)
    answer_look = f"row result {answer_style(model)} left"
    for done, node in enumerate(np.lexsort((tree.depth, extract.spans[:, 0])).tolist()):
        progress(done / len(tree))
        row, split = top + done, model.split(node)
        style = "total" if split else "row"
        sheet.put(row, LEAF, None if split else int(extract.spans[node, 0]), f"{style} centre")
        indent = min(int(tree.depth[node]), DEEPEST_INDENT)
        branch = model.reach(node).words(LABELS_ON_A_BRANCH) if node else "All rows"
        sheet.put(row, BRANCH, branch, style, indent)
        if split:
            sheet.put(row, ANSWER, f"Question {questions[node]}: {split.input.name}?", "total note")
        else:
            sheet.put(row, ANSWER, answers[node], answer_look)
        first, last = extract.spans[node]
        within = (
            f'Leaf,">={first}",Leaf,"<={last}"' if split else f"Leaf,{xl_rowcol_to_cell(row, LEAF)}"
        )
        for column, (content, look) in enumerate(figures.cells(node, row, within), ROWS):
            sheet.put(row, column, content, f"{style} {look}")
    sheet.name("LeafNumbers", top, sheet.row - 1, LEAF)
    sheet.name("LeafAnswers", top, sheet.row - 1, ANSWER)
    if model.classes:
        sheet.name("LeafClasses", top, sheet.row - 1, ROWS + len(figures.titles) - 1)
    fallback = "Blanks and new categories take the branch with the blanks, or else the largest."
    sheet.put(sheet.row + 1, 0, fallback, "note")


def _place(sheet: Sheet, picture: bytes) -> None:
    image = Image(BytesIO(picture))
    width, height = image.width * 96 / image.x_dpi, image.height * 96 / image.y_dpi
    scale = min(1, max(LEAST_SCALE, PICTURE_WIDTH / width))
    if width * LEAST_SCALE > PICTURE_WIDTH:
        sheet.page.set_landscape()
    options = {"x_scale": scale, "y_scale": scale, "description": "The tree", "object_position": 3}
    sheet.page.insert_image(sheet.row, 0, image, options)
    sheet.row += ceil(height * scale / ROW_PIXELS) + 1


Cells = list[tuple[Content | Live, str]]


class _ClassFigures:
    def __init__(self, extract: Extract) -> None:
        self._tree, classes = extract.analysis.tree, extract.analysis.model.classes
        self._counts = self._tree.add_up(
            tally(extract.landed.nodes, extract.landed.actual, self._tree.counts.shape)
        )
        self._shown = classes if len(classes) <= MOST_CLASS_COLUMNS else ()
        self.titles = ["Rows", *self._shown, "Right", "Class no."]

    def cells(self, node: int, row: int, within: str) -> Cells:
        counts, code = self._counts[node].tolist(), int(self._tree.predictions[node])
        cells: Cells = [(Live(f'COUNTIFS({within},ActualClass,">0")', sum(counts)), "count")]
        for number in range(1, len(self._shown) + 1):
            cells.append(
                (Live(f"COUNTIFS({within},ActualClass,{number})", counts[number - 1]), "count")
            )
        if self._tree.child_count[node]:
            return [*cells, (None, ""), (None, "")]
        right = (
            f'IFERROR(COUNTIFS({within},ActualClass,{code + 1})/{xl_rowcol_to_cell(row, ROWS)},"")'
        )
        share = counts[code] / sum(counts) if sum(counts) else ""
        return [*cells, (Live(right, share), "share"), (code + 1, "count note")]


class _NumberFigures:
    titles = ("Rows", "Their mean")

    def __init__(self, extract: Extract) -> None:
        tree, landed = extract.analysis.tree, extract.landed
        self._rows = tree.add_up(np.bincount(landed.nodes, minlength=len(tree))).tolist()
        self._sums = tree.add_up(np.bincount(landed.nodes, landed.actual, len(tree))).tolist()
        self._style = answer_style(extract.analysis.model)

    def cells(self, node: int, row: int, within: str) -> Cells:
        rows = self._rows[node]
        mean = Live(
            f'IFERROR(AVERAGEIFS(Actual,{within},Counted,1),"")',
            self._sums[node] / rows if rows else "",
        )
        return [(Live(f"COUNTIFS({within},Counted,1)", rows), "count"), (mean, self._style)]
