"""What the window shows until a table is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from dtgui.document.recovery import Leftover
from dtgui.draw.theme import icon
from dtgui.samples import SAMPLES
from dtgui.ui.files.cards import RecentFile, SampleCard
from dtgui.ui.files.files import Files
from dtgui.ui.files.recent import recent_files
from dtgui.ui.style import ElidedLabel, button, label

CENTRE = Qt.AlignmentFlag.AlignCenter
_WIDTH, _CARDS_ACROSS, _RECENT_SHOWN, _LEFTOVERS_SHOWN = 1100, 4, 5, 3


class StartPage(QScrollArea):
    def __init__(self, files: Files) -> None:
        super().__init__(widgetResizable=True)
        self._files = files
        self._leftovers, self._recent = QVBoxLayout(), QVBoxLayout()
        self._recent.setSpacing(0)
        ways = QHBoxLayout()
        ways.setSpacing(12)
        ways.addWidget(self._drop_zone(), 1)
        ways.addWidget(self._recent_card(), 1)

        content = QWidget(maximumWidth=_WIDTH)
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(12)
        column.addStretch(2)
        column.addLayout(_heading())
        column.addSpacing(8)
        column.addLayout(self._leftovers)
        column.addLayout(ways)
        column.addSpacing(10)
        column.addWidget(label("Or begin with a sample", "title"))
        column.addLayout(self._samples())
        column.addStretch(3)

        page = _frame("backdrop")
        centred = QHBoxLayout(page)
        centred.setContentsMargins(28, 20, 28, 20)
        centred.addStretch()
        centred.addWidget(content, 100)
        centred.addStretch()
        self.setWidget(page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        files.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._files.paste()
        else:
            super().keyPressEvent(event)

    def _drop_zone(self) -> QWidget:
        zone, buttons = _frame("drop"), QHBoxLayout()
        zone.setMinimumHeight(212)
        buttons.setSpacing(8)
        buttons.addStretch()
        for text, role, slot in (
            ("Open a file…", "primary", self._files.choose),
            ("New table", "", self._files.new),
            ("Paste a table", "", self._files.paste),
        ):
            made = button(text, role)
            made.clicked.connect(lambda _=False, slot=slot: slot())
            buttons.addWidget(made)
        buttons.addStretch()
        layout = QVBoxLayout(zone)
        layout.setSpacing(6)
        layout.addStretch()
        layout.addWidget(label("Drop a table here", "headline"), 0, CENTRE)
        layout.addWidget(
            label("CSV, Excel, OpenDocument, Parquet or a dtgui project", "muted"), 0, CENTRE
        )
        layout.addSpacing(14)
        layout.addLayout(buttons)
        layout.addStretch()
        return zone

    def _recent_card(self) -> QWidget:
        card = _frame("card")
        title = label("Recent files", "title")
        title.setIndent(8)
        layout = QVBoxLayout(card)
        layout.setContentsMargins(10, 14, 10, 8)
        layout.setSpacing(6)
        layout.addWidget(title)
        layout.addLayout(self._recent)
        layout.addStretch()
        return card

    def _samples(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(12)
        for position, sample in enumerate(SAMPLES):
            card = SampleCard(sample)
            card.clicked.connect(lambda _=False, name=sample.name: self._files.open_sample(name))
            grid.addWidget(card, *divmod(position, _CARDS_ACROSS))
        return grid

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        for layout in (self._recent, self._leftovers):
            while (item := layout.takeAt(0)) and (old := item.widget()):
                old.hide()
                old.deleteLater()
        paths = recent_files()[:_RECENT_SHOWN]
        for path in paths:
            row = RecentFile(path)
            row.clicked.connect(lambda _=False, path=path: self._files.open(path))
            self._recent.addWidget(row)
        if not paths:
            empty = label("The files that you open will be listed here.", "muted")
            empty.setIndent(8)
            self._recent.addWidget(empty)
        for leftover in self._files.leftovers[:_LEFTOVERS_SHOWN]:
            self._leftovers.addWidget(self._offer(leftover))

    def _offer(self, leftover: Leftover) -> QWidget:
        card = _frame("card")
        line = QHBoxLayout(card)
        line.setContentsMargins(18, 10, 10, 10)
        line.setSpacing(8)
        line.addWidget(ElidedLabel(leftover.sentence, "title"), 1)
        for text, role, slot in (
            ("Discard", "", self._files.discard),
            ("Recover", "primary", self._files.recover),
        ):
            made = button(text, role)
            made.clicked.connect(lambda _=False, slot=slot: slot(leftover))
            line.addWidget(made)
        return card


def _frame(role: str) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    return frame


def _heading() -> QHBoxLayout:
    logo = QLabel()
    logo.setPixmap(icon("app").pixmap(56, 56))
    words = QVBoxLayout()
    words.setSpacing(2)
    words.addStretch()
    words.addWidget(label("dtgui", "headline"))
    words.addWidget(
        label(
            "Open a table and see its decision tree. Change a cell and watch it grow again.",
            "muted",
        )
    )
    words.addStretch()
    heading = QHBoxLayout()
    heading.setSpacing(14)
    heading.addWidget(logo)
    heading.addLayout(words, 1)
    return heading
