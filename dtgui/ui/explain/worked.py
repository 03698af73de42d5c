"""The Worked maths panel: from the table of counts to the score, one line at a time."""

from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QResizeEvent, QTextOption
from PySide6.QtWidgets import QTextBrowser

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.explain.candidates import Candidate
from dtgui.analysis.model import Model
from dtgui.draw.theme import LIGHT, current, font
from dtgui.feedback import Progress
from dtgui.ui.controller import Controller
from dtgui.ui.explain.worked_page import MOST_CELLS, WorkedPage, count_cells
from dtgui.ui.panel import Panel
from dtgui.ui.style import ElidedLabel, button, label
from dtgui.ui.tabs.layouts import across, down
from dtgui.ui.worker import Latest


class ReadingView(QTextBrowser):
    """Its text grows with the room that it is given, so that a class can read it from a wall."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # never inside a number
        self.document().setDocumentMargin(1)
        self.document().setDefaultStyleSheet("b { font-weight: 600 }")
        self.setFont(font(12))

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = min(max(min(self.width() // 36, self.height() // 17), 12), 22)
        if size != self.font().pixelSize():
            self.setFont(font(size))
        super().resizeEvent(event)


class CandidatePanel(Panel):
    """A panel about the candidate that is picked in Why this split."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._picked: tuple[Model, Candidate, str] | None = None

    def show_candidate(self, candidate: Candidate | None, criterion: str) -> None:
        analysis = self.controller.analysis
        self._picked = (analysis.model, candidate, criterion) if analysis and candidate else None
        self.invalidate()

    def refresh(self) -> None:
        if self._picked:
            self.describe(*self._picked)
        else:
            self.show_empty("No column splits these rows. Click a node that asks a question.")

    def describe(self, model: Model, candidate: Candidate, criterion: str) -> None:
        raise NotImplementedError


class WorkedPanel(CandidatePanel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._page: WorkedPage | None = None
        self._worker = Latest(self)
        self.view = ReadingView("Worked maths")
        self.title = ElidedLabel(role="muted")
        self.result = label(role="title")
        copy = button("Copy", "link")
        copy.setToolTip("Copy the working, for a document or a spreadsheet")
        copy.clicked.connect(self._copy)
        head = across(self.result, (self.title, 1), copy)
        self.body.setLayout(down(head, (self.view, 1), gap=0, margins=(12, 2, 6, 0)))

    def describe(self, model: Model, candidate: Candidate, criterion: str) -> None:
        title = CRITERIA[criterion].title
        if (cells := count_cells(candidate)) > MOST_CELLS:
            self.show_empty(
                f"{title} is {candidate.score:.4g} for {candidate.column}. "
                f"Its table of {cells:,} counts is too large to work through here."
            )
            return
        theme = current()

        def typeset(progress: Progress) -> tuple[WorkedPage, str]:
            page = WorkedPage(model, candidate, criterion)
            return page, page.html(theme)

        self._worker.submit(typeset, partial(self._show, f"{title} for {candidate.column}"))

    def _show(self, title: str, typeset: tuple[WorkedPage, str]) -> None:
        page, html = typeset
        self._page, bar = page, self.view.verticalScrollBar()
        place = bar.value()  # Kept, so that a line can be watched while the data is edited.
        self.view.setHtml(html)
        bar.setValue(place)
        self.result.setText(page.result)
        self.title.set_text(title)

    def _copy(self) -> None:
        if self._page:
            data = QMimeData()
            data.setText(self._page.text())
            data.setHtml(self._page.html(LIGHT))
            QGuiApplication.clipboard().setMimeData(data)
            self.controller.status("Copied the working.")
