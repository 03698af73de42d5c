"""One question on the Working sheet: the columns' scores side by side, and a live winner."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.explain import worked
from dtgui.analysis.explain.reasons import NAMED, SHORT_TITLES
from dtgui.engine.scores import split_score
from dtgui.engine.workspace import TIE
from dtgui.export.excel_rule import literal
from dtgui.export.workbook.candidate_table import FIRST, LABEL, LETTER, CandidateTable, Written
from dtgui.export.workbook.sheet import Live, Sheet, style_for

LONGEST_NAME = 200  # of a column, within a formula
AVERAGE_SLACK = 0.001  # C4.5's, on the average gain
WINNER, TIED, CALM, FLAG = "★ winner", "ties", "✓", "⚠"
SCORE, RUNNING, VERDICT, GAIN = range(FIRST, FIRST + 4)


@dataclass(frozen=True)
class Question:
    node: int
    tables: list[CandidateTable]  # best first
    live: list[CandidateTable]  # those that are worked out in formulas


class Ranking:
    """A question's scores, side by side, above the tables that they come from."""

    def __init__(self, sheet: Sheet, analysis: Analysis, question: Question) -> None:
        self._sheet, self._analysis, self._question = sheet, analysis, question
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
        titles = [SHORT_TITLES[self._analysis.model.criterion], "In the running", None]
        heads = [(title, "head right") for title in titles + ["Gain, bits"] * self._by_ratio]
        sheet.row += 1
        sheet.add((None, "head"), ("Column and split", "head"), *heads)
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
            own = xl_rowcol_to_cell(row, RUNNING)
            above = xl_range(self._top - 1, VERDICT, row - 1, VERDICT)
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
        if self._is_by_hand(table):
            running = Live('"set by hand"', "set by hand")
        elif self._by_ratio:
            gain, average = self._gains[table], fmean(self._gains.values())
            content = written.cell_of(worked.GAIN) if written else gain
            cell = sheet.put(row, GAIN, content, "row score")
            is_low = f"{cell}<AVERAGE({self._cells(GAIN)})-{AVERAGE_SLACK}"
            running = _unless(is_low, gain < average - AVERAGE_SLACK, "low gain", running)
        if written and self._analysis.problem.target.weights is None:
            least, second = self._analysis.problem.rules.min_leaf, np.sort(candidate.rows)[-2]
            is_small = f"LARGE({written.sizes},2)<{least}"
            running = _unless(is_small, second < least, "too few rows", running)
        sheet.put(row, RUNNING, running, f"row note {style}")
        return running.value

    @cached_property
    def _gains(self) -> dict[CandidateTable, float]:
        rivals = (table for table in self._tables if not self._is_by_hand(table))
        return {table: split_score("entropy", table.candidate.stats) for table in rivals}

    def _is_by_hand(self, table: CandidateTable) -> bool:
        """A typed cut stands beside its column's best, and only the best competes."""
        own = table.candidate
        return own.chosen and sum(each.candidate.column == own.column for each in self._tables) > 1

    def _write_status(self, winner: int | None) -> None:
        split, node = self._analysis.model.split(self._question.node), self._question.node
        assert split is not None
        asked = split.input.name
        won = "no column" if winner is None else self._tables[winner].candidate.column
        is_own = won == asked
        asked, won = asked[:LONGEST_NAME], won[:LONGEST_NAME]
        if self._analysis.tree.pinned[node]:
            calm = f"{asked} is pinned by hand. Left alone, the tree would choose {won}."
        elif is_own:
            calm = f"{asked} wins, so the tree asks about it."
        else:
            calm = f"On these rows {won} wins, although the tree asks about {asked}."
        place = f'MATCH("{WINNER}",{self._cells(VERDICT)},0)'
        same = f"IFERROR({place},0)={0 if winner is None else winner + 1}"
        rival = f'IFERROR("“"&INDEX({self._cells(LABEL)},{place})&"”","no column")'
        changed = f'"The edited data would choose "&{rival}&{literal(f" here, not {won}.")}'
        flag = Live(f'IF({same},"{CALM}","{FLAG}")', CALM)
        self._sheet.put(self._status, LETTER, flag, "bold centre")
        words = Live(f"IF({same},{literal(calm)},{changed})", calm)
        self._sheet.put(self._status, LABEL, words, "bold")


def _unless(test: str, holds: bool, reason: str, otherwise: Live) -> Live:
    return Live(f'IF({test},"{reason}",{otherwise.formula})', reason if holds else otherwise.value)


def _split_words(table: CandidateTable) -> str:
    split = table.candidate.split
    if split.branch_count > 2:
        return f"{split.input.name}, {split.branch_count:,} ways"
    return split.words(0, NAMED)
