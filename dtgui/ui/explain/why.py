"""Why this split: the columns ranked at left, and the picked one in detail at right."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from dtgui.analysis.explain import steering
from dtgui.analysis.explain.candidates import Candidate, Contest, resampled_winners
from dtgui.analysis.explain.reasons import SHORT_TITLES, format_score, stability_words, verdict
from dtgui.analysis.explain.spread import CategorySpread, NumberSpread, spread_of
from dtgui.draw.theme import blend, current, font
from dtgui.feedback import plural
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.explain.category_editor import CategoryEditor
from dtgui.ui.explain.cut_editor import CutEditor
from dtgui.ui.explain.inquiry import Inquiry
from dtgui.ui.explain.steer import Steer
from dtgui.ui.explain.worked_page import MOST_CELLS, WorkedPage, count_cells
from dtgui.ui.panel import Panel
from dtgui.ui.style import button, tooltip
from dtgui.ui.tabs.cells import RIGHT, Cell, Heading, text_width
from dtgui.ui.tabs.layouts import across, down
from dtgui.ui.tabs.listing import Listing
from dtgui.ui.tabs.note import Note
from dtgui.ui.worker import Latest

RESAMPLES = 100
QUICK_CELLS = 2_000_000
MOST_MEASURED = 50  # candidates
SHORT_NAMES = 120  # pixels
ROOM_FOR_ARITHMETIC = 175  # pixels; with less, the list needs them all
ONE_LINE = 38  # letters
Offer = tuple[str, Callable[[], None]]


class WhyPanel(Panel):
    def __init__(self, controller: Controller, inquiry: Inquiry, steer: Steer) -> None:
        super().__init__(controller, "Once there is a tree, click a node to see why it was split.")
        self._inquiry, self._steer = inquiry, steer
        self._spreads, self._resampling = Latest(self), Latest(self)
        self._listed: Contest | None = None
        self._offers: list[Offer] = []
        self.picked: Candidate | None = None
        self.ranking = Listing("Candidate splits")
        self.ranking.picked.connect(self._pick)
        self.ranking.confirmed.connect(self._split_on_picked)
        self.arithmetic, self.note = Note(), Note()
        self.arithmetic.setProperty("role", "muted")
        self.buttons = [button(""), button("")]
        for position, each in enumerate(self.buttons):
            each.setStyleSheet("padding: 3px 8px")
            each.clicked.connect(lambda _, position=position: self._offers[position][1]())
        self.stability = button("How stable?", "link")
        self.stability.setToolTip(
            tooltip(f"Resample these rows {RESAMPLES} times, and count each column’s wins.")
        )
        self.stability.clicked.connect(self._resample)
        self.cuts = CutEditor(steer)
        self.categories = CategoryEditor(steer)
        self.detail = QStackedWidget()
        for page in (QWidget(), self.cuts, self.categories):
            self.detail.addWidget(page)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.detail.setMinimumWidth(150)
        for each in (*self.buttons, self.stability):
            each.setFont(font(12))
        row = across(*self.buttons, None, self.stability, gap=5, margins=(6, 0, 0, 0))
        left = down((self.ranking, 1), self.arithmetic, self.note, row, gap=3)
        self.body.setLayout(across((left, 1), (self.detail, 1), gap=10, margins=(8, 2, 8, 6)))
        self._ticks = QTimer(self, interval=200)
        self._ticks.timeout.connect(self._count_resamples)
        self._resampling.busy_changed.connect(self._follow_resampling)
        inquiry.pick_changed.connect(self.invalidate)
        controller.watch(Changed.SELECTION, self.invalidate)

    def refresh(self) -> None:
        inquiry, contest = self._inquiry, self._inquiry.contest
        self._resampling.cancel()
        self._spreads.cancel()
        if contest is None or not inquiry.is_current:
            # A quick answer replaces the last one with no flicker between them.
            if contest is None or not inquiry.ranked or self._is_slow():
                self.show_empty("Ranking the columns…")
            return
        ranked, analysis = inquiry.ranked, contest.analysis
        if not ranked:
            self.show_empty(f"This is a leaf. {verdict(analysis, contest.node, ranked)}")
            return
        if contest is not self._listed:
            self._list(contest, ranked)
        # The pick may have been made under another criterion, in another tab.
        wanted = inquiry.picked or ranked[0]
        picked = self.picked = min(
            ranked, key=lambda each: (each is not wanted, each.column != wanted.column)
        )
        self.ranking.go_to(ranked.index(picked))
        self.note.set_text(verdict(analysis, contest.node, ranked))
        self._offer(contest, picked)
        self._spreads.submit(
            lambda _: (spread_of(contest, picked.split), _arithmetic(contest, picked)),
            lambda found: self._show_detail(contest, picked, *found),
        )

    def _is_slow(self) -> bool:
        analysis = self.controller.analysis
        assert analysis
        return analysis.tree.rows[self.controller.node] * len(analysis.model.inputs) > QUICK_CELLS

    def _list(self, contest: Contest, ranked: list[Candidate]) -> None:
        self._listed = contest
        top = max(candidate.score for candidate in ranked)
        listings = Counter(candidate.column for candidate in ranked)

        def name(candidate: Candidate) -> str:
            by_hand = candidate.chosen and listings[candidate.column] > 1
            return candidate.column + (" (yours)" if by_hand else "")

        def score(candidate: Candidate) -> str:
            return ("tie  " if candidate.tied else "") + format_score(candidate.score)

        def cell(row: int, column: int) -> Cell:
            candidate, theme = ranked[row], current()
            tip = _branch_words(candidate)
            if column != 1:
                return Cell(score(candidate) if column else name(candidate), tip, candidate.chosen)
            colour = theme.accent if candidate.chosen else blend(theme.muted, theme.panel, 0.5)
            return Cell(tip=tip, bar=[(max(candidate.score, 0) / top if top > 0 else 0, colour)])

        title, rows = SHORT_TITLES[contest.criterion], plural(len(contest.rows), "row")
        names = text_width([rows, *map(name, ranked[:MOST_MEASURED])])
        # Short names leave their room to the bars.
        short = len(ranked) <= MOST_MEASURED and names <= SHORT_NAMES
        headings = [
            Heading(rows, names * short, tip="Each column’s best split of this node’s rows."),
            Heading("", 0 if short else 56),
            Heading(title, text_width([title, *map(score, ranked[:MOST_MEASURED])]), RIGHT),
        ]
        self.ranking.fill(headings, len(ranked), cell)

    def _offer(self, contest: Contest, picked: Candidate) -> None:
        tree, steer = contest.analysis.tree, self._steer
        first: Offer = ("Split on this", self._split_on_picked)
        if picked.chosen:
            first = (
                ("Unpin", steer.unpin)
                if tree.pinned[contest.node]
                else ("Pin this split", steer.pin)
            )
        is_leaf = not tree.child_count[contest.node]
        second = (
            ("Grow the rest", steer.grow_the_rest) if is_leaf else ("Make a leaf", steer.make_leaf)
        )
        self._offers = [first, second]
        for each, (text, _) in zip(self.buttons, self._offers, strict=True):
            each.setText(text)
        self.buttons[1].setEnabled(not is_leaf or steer.can_grow())

    def _show_detail(
        self,
        contest: Contest,
        picked: Candidate,
        spread: NumberSpread | CategorySpread,
        arithmetic: str,
    ) -> None:
        if not self._inquiry.is_current:
            return
        self.arithmetic.set_text(arithmetic)
        has_room = self.height() - self.note.height() >= ROOM_FOR_ARITHMETIC
        self.arithmetic.setVisible(bool(arithmetic) and has_room)
        model, colours = contest.analysis.model, self.controller.class_colours()
        if isinstance(spread, NumberSpread):
            # Gain ratio places its cuts by gain.
            score = "gain" if contest.criterion in ("entropy", "gain-ratio") else "score"
            self.cuts.display(picked, spread, colours, model.target, score)
            self.detail.setCurrentWidget(self.cuts)
        else:
            multiway = contest.problem.rules.multiway
            self.categories.display(picked, spread, colours, model.classes, multiway)
            self.detail.setCurrentWidget(self.categories)

    def _pick(self, row: int) -> None:
        if self._listed and self._inquiry.is_current:
            self._inquiry.pick(self._inquiry.ranked[row], self._listed.criterion)

    def _split_on_picked(self) -> None:
        if (picked := self.picked) and self._inquiry.is_current and not picked.chosen:
            self._steer.do(
                f"Split on {picked.column}",
                lambda analysis, node: steering.split_on(analysis, node, picked.split),
            )

    def _resample(self) -> None:
        if self._resampling.busy:
            self.invalidate()
        elif (contest := self._listed) and (picked := self.picked):
            self._resampling.submit(
                partial(resampled_winners, contest, RESAMPLES),
                lambda wins: self.note.set_text(stability_words(wins, picked.column, RESAMPLES)),
            )

    def _follow_resampling(self) -> None:
        busy = self._resampling.busy
        self.stability.setText("Stop" if busy else "How stable?")
        (self._ticks.start if busy else self._ticks.stop)()
        self._count_resamples()

    def _count_resamples(self) -> None:
        if ticket := self._resampling.ticket:
            self.note.set_text(f"Resampling: {ticket.share * RESAMPLES:.0f} of {RESAMPLES} done…")


def _arithmetic(contest: Contest, candidate: Candidate) -> str:
    """The last line of the working, if it is short enough to take in at a glance."""
    if count_cells(candidate) > MOST_CELLS:
        return ""
    line = WorkedPage(contest.analysis.model, candidate, contest.criterion).last_line
    return line if len(line) <= ONE_LINE else ""


def _branch_words(candidate: Candidate, most: int = 6) -> str:
    split = candidate.split
    return "\n".join(
        f"{split.words(branch, most)}: {plural(int(candidate.rows[branch]), 'row')}"
        for branch in range(min(split.branch_count, most))
    )
