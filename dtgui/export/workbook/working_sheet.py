"""The Working sheet: at each question, the columns that competed, and why one of them won."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from dtgui.analysis import worked
from dtgui.analysis.candidates import TIE, Contest
from dtgui.analysis.reasons import NAMED, SHORT_TITLES, place_words
from dtgui.analysis.recipe import CRITERIA
from dtgui.engine.rivals import split_score
from dtgui.export.excel_rule import literal
from dtgui.export.workbook.candidate_table import FIRST, LABEL, LETTER, CandidateTable, Written
from dtgui.export.workbook.extract import Extract
from dtgui.export.workbook.sheet import Live, Sheet, style_for
from dtgui.export.workbook.tree_sheet import question_numbers
from dtgui.feedback import Progress, plural

# Beyond these, the sheet would be too long to read or too slow to recalculate after an edit.
MOST_QUESTIONS, MOST_TABLES, MOST_EFFORT = 127, 1_000, 60_000_000
ALWAYS_WORKED = 3  # columns at the root, whatever the effort
AVERAGE_SLACK = 0.001  # C4.5's, on the average gain
WINNER, TIED, CALM, FLAG = "★ winner", "ties", "✓", "⚠"
SCORE, RUNNING, VERDICT, GAIN = range(FIRST, FIRST + 4)


@dataclass(frozen=True)
class Question:
    node: int
    tables: list[CandidateTable]  # best first
    live: list[CandidateTable]  # those that are worked out in formulas


def write_working(sheet: Sheet, extract: Extract, progress: Progress) -> None:
    model, questions = extract.analysis.model, _questions(extract, progress)
    width = max(8, len(model.classes) + 4)
    notes = [*extract.notes, *_notes(extract, questions)]
    sheet.begin("Why each question was chosen", notes, [4, 34, *[14] * width])
    if not questions:
        return
    summary, sheet.row = sheet.row, sheet.row + 1
    breaks = []
    for question in questions:
        sheet.row += 1
        breaks.append(sheet.row)
        title = f"Question {question_numbers(model.tree)[question.node]}   {place_words(model, question.node)}"
        sheet.page.set_row(sheet.add((title, "band"), *[(None, "band")] * (width + 1)), 24)
        _Ranking(sheet, extract, question).write()
    flags = f'COUNTIF({xl_range(summary + 1, LETTER, sheet.row, LETTER)},"{FLAG}")'
    calm = "No edit has changed a winner."
    sheet.put(summary, LETTER, Live(f'IF({flags}=0,"{CALM}","{FLAG}")', CALM), "centre bold")
    sheet.put(
        summary,
        LABEL,
        Live(
            f'IF({flags}=0,"{calm}","Edits have changed the winner of "&{flags}&" of the questions below.")',
            calm,
        ),
        "bold",
    )
    page = xl_range(summary, LETTER, sheet.row, GAIN + 2)
    sheet.highlight(page, f'=$A{summary + 1}="{FLAG}"', "bad")
    verdict = xl_rowcol_to_cell(summary, VERDICT, col_abs=True)
    sheet.highlight(xl_range(summary, LETTER, sheet.row, VERDICT), f'={verdict}="{WINNER}"', "good")
    sheet.page.set_h_pagebreaks(breaks[1:])
    sheet.page.print_area(0, 0, sheet.row, max(FIRST + 5, FIRST + len(model.classes) + 1))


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
        f"At each question every column offers its best split, and the highest score wins; the leftmost column wins a tie. {criterion.title}: {criterion.sentence}",
        "Every count and score is a formula over the Data sheet. Each column keeps the cut or grouping that was its best at export, so after large edits dtgui may find a better one.",
    ]
    count = len(tree) - len(tree.leaves)
    if len(questions) < count:
        levels = plural(int(tree.depth[questions[-1].node]) + 1, "level")
        notes.append(
            f"The tree is large, so this sheet covers its top {levels}: {len(questions):,} of {count:,} questions."
        )
    if any(len(question.live) < len(question.tables) for question in questions):
        notes.append(
            "A column marked “not live” would take too many formulas, and shows its score at export."
        )
    return notes


class _Ranking:
    """A question's scores, side by side, above the tables that they come from."""

    def __init__(self, sheet: Sheet, extract: Extract, question: Question) -> None:
        self._sheet, self._analysis, self._question = sheet, extract.analysis, question
        positions = self._analysis.table.positions
        # In the table's order, so that the first of those that tie is the leftmost.
        self._tables = sorted(question.tables, key=lambda table: positions[table.candidate.column])
        self._by_ratio = self._analysis.model.criterion == "gain-ratio"
        self._status, self._top = sheet.row, sheet.row + 2
        self._written: dict[CandidateTable, Written] = {}

    def write(self) -> None:
        sheet = self._sheet
        if not self._tables:
            sheet.add((None, ""), ("Too few of the sample’s rows come here to be split.", "note"))
            return
        sheet.page.set_row(self._status, 24)
        titles = [
            SHORT_TITLES[self._analysis.model.criterion],
            "In the running",
            None,
            *["Gain, bits"] * self._by_ratio,
        ]
        sheet.row += 1
        sheet.add(
            (None, "head"),
            ("Column and split", "head"),
            *((title, "head right") for title in titles),
        )
        sheet.row += len(self._tables)
        for table in self._question.live:
            sheet.row += 1
            self._written[table] = table.write(sheet)
        self._write_status(self._write_rows())

    def _cells(self, column: int) -> str:
        return xl_range_abs(self._top, column, self._top + len(self._tables) - 1, column)

    def _write_rows(self) -> int | None:
        """Returns the winner's position."""
        sheet, tree = self._sheet, self._analysis.tree
        top_score = max(abs(table.candidate.score) for table in self._tables)
        style = style_for(top_score if tree.is_regression else 1)
        scale = tree.stats[self._question.node, 2] if tree.is_regression else max(top_score, 1)
        running = [
            self._write_row(row, table, style) for row, table in enumerate(self._tables, self._top)
        ]
        best = max((score for score in running if not isinstance(score, str)), default=0)
        winner, tolerance = None, float(f"{TIE * scale:.1e}")
        for position, score in enumerate(running):
            row, verdict = self._top + position, ""
            if not isinstance(score, str) and score >= best - tolerance:
                winner, verdict = (position, WINNER) if winner is None else (winner, TIED)
            own, above = (
                xl_rowcol_to_cell(row, RUNNING),
                xl_range(self._top - 1, VERDICT, row - 1, VERDICT),
            )
            leads = f"AND(ISNUMBER({own}),N({own})>=MAX({self._cells(RUNNING)})-{tolerance})"
            formula = f'IF({leads},IF(COUNTIF({above},"{WINNER}")=0,"{WINNER}","{TIED}"),"")'
            sheet.put(row, VERDICT, Live(formula, verdict), "row bold centre")
        return winner

    def _write_row(self, row: int, table: CandidateTable, style: str) -> float | str:
        """Returns the score with which the column competes, or else why it does not."""
        sheet, candidate, written = self._sheet, table.candidate, self._written.get(table)
        sheet.put(row, LETTER, None, "row")
        sheet.put(row, LABEL, _split_words(table) + " (not live)" * (not written), "row")
        score = sheet.put(row, SCORE, written.score if written else candidate.score, f"row {style}")
        running = Live(score, written.score.value if written else candidate.score)
        if self._by_ratio:
            gain = self._gains[table]
            cell = sheet.put(
                row, GAIN, written.cell_of(worked.GAIN) if written else gain, "row score"
            )
            average = f"AVERAGE({self._cells(GAIN)})-{AVERAGE_SLACK}"
            running = _unless(
                f"{cell}<{average}",
                gain < fmean(self._gains.values()) - AVERAGE_SLACK,
                "low gain",
                running,
            )
        if written and self._analysis.problem.target.weights is None:
            least = self._analysis.problem.rules.min_leaf
            running = _unless(
                f"LARGE({written.sizes},2)<{least}",
                np.sort(candidate.rows)[-2] < least,
                "too few rows",
                running,
            )
        sheet.put(row, RUNNING, running, f"row note {style}")
        return running.value

    @cached_property
    def _gains(self) -> dict[CandidateTable, float]:
        return {table: split_score("entropy", table.candidate.stats) for table in self._tables}

    def _write_status(self, winner: int | None) -> None:
        split, node = self._analysis.model.split(self._question.node), self._question.node
        assert split is not None
        asked = split.input.name
        won = "no column" if winner is None else self._tables[winner].candidate.column
        if self._analysis.tree.pinned[node]:
            calm = f"The question about {asked} is pinned by hand. Left alone, the tree would choose {won}."
        elif won == asked:
            calm = f"{asked} wins, so the tree asks about it."
        else:
            calm = f"On these rows {won} wins, although the tree asks about {asked}."
        place = f'IFERROR(MATCH("{WINNER}",{self._cells(VERDICT)},0),0)'
        same = f"{place}={0 if winner is None else winner + 1}"
        flag = self._sheet.put(
            self._status, LETTER, Live(f'IF({same},"{CALM}","{FLAG}")', CALM), "bold centre"
        )
        rival = f'IFERROR(INDEX({self._cells(LABEL)},MATCH("{WINNER}",{self._cells(VERDICT)},0)),"no column")'
        changed = f'"The edited data would choose "&{rival}&{literal(f" here, not {won[:200]}.")}'
        calm = calm[:500]
        self._sheet.put(
            self._status,
            LABEL,
            Live(f'IF({flag}="{CALM}",{literal(calm)},{changed})', calm),
            "bold",
        )


def _unless(test: str, holds: bool, reason: str, otherwise: Live) -> Live:
    return Live(f'IF({test},"{reason}",{otherwise.formula})', reason if holds else otherwise.value)


def _split_words(table: CandidateTable) -> str:
    split = table.candidate.split
    if split.branch_count > 2:
        return f"{split.input.name}, {split.branch_count:,} ways"
    return split.words(0, NAMED)
