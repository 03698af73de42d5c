"""Every criterion side by side at the selected node, each with its winner."""

from functools import partial

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.explain.candidates import Candidate, by_criterion
from dtgui.analysis.explain.reasons import SHORT_TITLES, agreement_words, format_score
from dtgui.draw.theme import current
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.explain.inquiry import Inquiry
from dtgui.ui.panel import Panel
from dtgui.ui.tabs.cells import RIGHT, Cell, Heading
from dtgui.ui.tabs.layouts import down
from dtgui.ui.tabs.listing import Listing
from dtgui.ui.tabs.note import Note
from dtgui.ui.worker import Latest

Rankings = dict[str, list[Candidate]]


class CriteriaPanel(Panel):
    """Clicking a score picks it for the worked maths; `listing.confirmed` asks to see them."""

    def __init__(self, controller: Controller, inquiry: Inquiry) -> None:
        super().__init__(controller)
        self._inquiry = inquiry
        self._worker = Latest(self)
        self._criteria: list[str] = []
        self._columns: list[str] = []
        self._best: dict[tuple[str, str], Candidate] = {}
        self.listing = Listing("Scores under every criterion")
        self.listing.setSelectionBehavior(Listing.SelectionBehavior.SelectItems)
        self.listing.picked.connect(self._pick)
        self.note = Note()
        self.body.setLayout(down((self.listing, 1), self.note, margins=(8, 2, 8, 6)))
        inquiry.ranked_changed.connect(self.invalidate)
        controller.watch(Changed.SELECTION, self.invalidate)

    def refresh(self) -> None:
        contest = self._inquiry.contest
        self._worker.cancel()
        self.note.set_text("Scoring every column under every criterion…")
        if contest and self._inquiry.is_current:
            job = partial(by_criterion, contest.analysis, contest.node)
            self._worker.submit(job, partial(self._show, contest.criterion))

    def _show(self, in_force: str, rankings: Rankings) -> None:
        everyone = [each for name in (in_force, *rankings) for each in rankings[name]]
        if not everyone:
            self.show_empty("No column can split these rows, under any criterion.")
            return
        self._criteria = list(rankings)
        self._columns = list(dict.fromkeys(candidate.column for candidate in everyone))
        # Reversed, so that a column's best split prevails over a cut that was set by hand.
        self._best = {
            (name, each.column): each
            for name, ranked in rankings.items()
            for each in reversed(ranked)
        }
        headings = [
            Heading(
                SHORT_TITLES[name],
                72 if len(rankings) > 1 else 120,
                RIGHT,
                f"{CRITERIA[name].title}. {CRITERIA[name].sentence}",
            )
            for name in rankings
        ]
        self.listing.fill([Heading("Column"), *headings], len(self._columns), self._cell)
        self.note.set_text(agreement_words(rankings))

    def _cell(self, row: int, column: int) -> Cell:
        if column == 0:
            return Cell(self._columns[row])
        candidate = self._best.get((self._criteria[column - 1], self._columns[row]))
        if candidate is None:
            return Cell("–", "No allowed split.", colour=current().muted)
        tip = f"{candidate.split.words(0, 6)}\nDouble-click for the worked maths."
        if candidate.wins and candidate.score > 0:
            return Cell(f"✓ {format_score(candidate.score)}", tip, True, current().accent)
        return Cell(format_score(candidate.score), tip)

    def _pick(self, row: int, column: int) -> None:
        if (
            (contest := self._inquiry.contest)
            and self._inquiry.is_current
            and not self._worker.busy
        ):
            criterion = self._criteria[column - 1] if column else contest.criterion
            self._inquiry.pick(self._best.get((criterion, self._columns[row])), criterion)
