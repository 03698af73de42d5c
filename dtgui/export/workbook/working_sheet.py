"""The Working sheet: at each question, the columns that competed, and why one of them won."""

from dataclasses import replace

import numpy as np
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.explain import worked
from dtgui.analysis.explain.candidates import Contest
from dtgui.analysis.explain.reasons import place_words
from dtgui.export.workbook.candidate_table import LABEL, LETTER, CandidateTable
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.fields import answer_width
from dtgui.export.workbook.ranking import CALM, FLAG, GAIN, VERDICT, WINNER, Question, Ranking
from dtgui.export.workbook.sheet import Live, Sheet
from dtgui.export.workbook.tree_sheet import question_numbers
from dtgui.feedback import Progress, plural

# Beyond these, the sheet would be too long to read or too slow to recalculate after an edit.
MOST_QUESTIONS, MOST_TABLES, MOST_EFFORT = 127, 1_000, 40_000_000
ALWAYS_WORKED = 3  # columns at the root, whatever the effort


def write_working(sheet: Sheet, extract: Extract, progress: Progress) -> None:
    model, questions = extract.analysis.model, _questions(extract, progress)
    widths = [4, 34, *[answer_width(model)] * max(5, len(model.classes) + 2)]
    notes = [*extract.notes, *_notes(extract, questions)]
    sheet.begin("Why each question was chosen", notes, widths)
    if not questions:
        return
    summary, sheet.row = sheet.row, sheet.row + 1
    numbers, breaks = question_numbers(model.tree), []
    for question in questions:
        sheet.row += 1
        breaks.append(sheet.row)
        title = f" Question {numbers[question.node]}:  {place_words(model, question.node)}"
        sheet.page.set_row(sheet.add((title, "band"), *[(None, "band")] * (len(widths) - 1)), 24)
        Ranking(sheet, extract.analysis, question).write()
    _write_summary(sheet, summary)
    sheet.page.set_h_pagebreaks(breaks[1:])
    sheet.page.print_area(0, 0, sheet.row, len(widths) - 1)


def _write_summary(sheet: Sheet, row: int) -> None:
    """One line for the flags of all the questions, and the colours of flags and winners."""
    flags = f'COUNTIF({xl_range(row + 1, LETTER, sheet.row, LETTER)},"{FLAG}")'
    calm = "No edit has changed a winner."
    changed = f'"Edits have changed the winner of "&{flags}&" of the questions below."'
    sheet.put(row, LETTER, Live(f'IF({flags}=0,"{CALM}","{FLAG}")', CALM), "centre bold")
    sheet.put(row, LABEL, Live(f'IF({flags}=0,"{calm}",{changed})', calm), "bold")
    for column, text, last, style in (
        (LETTER, FLAG, GAIN + 1, "bad"),
        (VERDICT, WINNER, VERDICT, "good"),
    ):
        test = f'={xl_rowcol_to_cell(row, column, col_abs=True)}="{text}"'
        sheet.highlight(xl_range(row, LETTER, sheet.row, last), test, style)


def _questions(extract: Extract, progress: Progress) -> list[Question]:
    """Whole levels, from the root down, for as long as they fit."""
    tree, taken = extract.analysis.tree, list[Question]()
    for level in tree.levels:
        nodes = level.start + np.flatnonzero(tree.child_count[level])
        if len(taken) + len(nodes) > MOST_QUESTIONS:
            break
        more = list(taken)
        for node in nodes.tolist():
            progress(len(more) / min(MOST_QUESTIONS, len(tree)))
            more.append(_question(extract, node))
            if not _affordable(more):
                return taken or [_trimmed(more[0])]
        taken = more
    return taken


def _question(extract: Extract, node: int) -> Question:
    rows = extract.rows_of(node)
    ranked = replace(Contest.at(extract.analysis, node), rows=rows).ranked() if len(rows) else []
    # In a sample, the tree's own cut comes with the counts of the whole table.
    tables = [
        CandidateTable(extract, node, each) for each in ranked if each.rows.sum() == len(rows)
    ]
    return Question(node, tables, [table for table in tables if table.fits])


def _affordable(questions: list[Question]) -> bool:
    tables = sum(len(question.tables) for question in questions)
    effort = sum(table.effort for question in questions for table in question.live)
    return tables <= MOST_TABLES and effort <= MOST_EFFORT


def _trimmed(question: Question) -> Question:
    efforts = np.cumsum([table.effort for table in question.live])
    count = max(ALWAYS_WORKED, min(MOST_TABLES, int((efforts <= MOST_EFFORT).sum())))
    live = [table for at, table in enumerate(question.live) if at < count or table.candidate.chosen]
    return replace(question, live=live)


def _notes(extract: Extract, questions: list[Question]) -> list[str]:
    tree, criterion = extract.analysis.tree, CRITERIA[extract.analysis.model.criterion]
    if not questions:
        return [f"The tree asks no question. {extract.analysis.model.why_leaf(0)}"]
    notes = [
        "At each question every column offers its best split. The highest score wins, and the "
        f"leftmost column wins a tie. {criterion.title}. {criterion.sentence}",
        worked.key(extract.analysis.model.criterion, tree.counts.shape[1]),
        "Every count and score is a formula over the Data sheet. Each column keeps the cut or "
        "grouping that was its best at export, so after edits dtgui may find it a better one.",
    ]
    count = len(tree) - len(tree.leaves)
    if len(questions) < count:
        levels = plural(int(tree.depth[questions[-1].node]) + 1, "level")
        notes.append(
            f"The tree is large, so this sheet covers its top {levels}: "
            f"{len(questions):,} of {count:,} questions."
        )
    if any(len(question.live) < len(question.tables) for question in questions):
        notes.append(
            "A column marked “not live” would take too many formulas, so its score is fixed."
        )
    return notes
