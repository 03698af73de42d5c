"""What the window shows until a table is open."""

import random
from pathlib import Path

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from dtgui.document.recovery import Leftover
from dtgui.draw import theme
from dtgui.draw.theme import icon
from dtgui.samples import SAMPLES, Sample
from dtgui.ui.commands import literal
from dtgui.ui.files.files import Files
from dtgui.ui.files.recent import recent_files
from dtgui.ui.style import ElidedLabel, button, label, tooltip

Align = Qt.AlignmentFlag
_EMBLEM = 60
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
        layout.addWidget(label("Drop a table here", "headline"), 0, Align.AlignCenter)
        formats = label("CSV, Excel, OpenDocument, Parquet or a dtgui project", "muted")
        layout.addWidget(formats, 0, Align.AlignCenter)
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
            card = _SampleCard(sample)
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
            row = _RecentFile(path)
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


class _Tile(QAbstractButton):
    """A button that paints itself, and shows hover and focus alike."""

    def __init__(self, text: str, tip: str) -> None:
        super().__init__()
        self.setText(literal(text))
        self.setAccessibleName(text)
        self.setToolTip(tooltip(tip))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def lit(self) -> bool:
        return self.underMouse() or self.hasFocus()


class _SampleCard(_Tile):
    def __init__(self, sample: Sample) -> None:
        super().__init__(sample.title, sample.credit)
        self._sample = sample
        self.setAccessibleDescription(sample.sentence)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(215, 104)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            edge = colours.accent if self.lit else colours.border
            _panel(painter, self.rect(), colours.panel, edge)
            box = QRectF(14, (self.height() - _EMBLEM) / 2, _EMBLEM, _EMBLEM)
            _emblem(painter, box, self._sample.name)
            room = self.rect().adjusted(_EMBLEM + 28, 15, -10, -2)
            _write(painter, room, self._sample.title, colours.text, 14, bold=True)
            _write(painter, room.adjusted(0, 23, 0, 0), self._sample.sentence, colours.muted, 12)


class _RecentFile(_Tile):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name, str(path))
        self._path = path
        self.setFixedHeight(32)

    def sizeHint(self) -> QSize:
        return QSize(240, 32)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            if self.lit:
                _panel(painter, self.rect(), colours.accent_soft, colours.accent_soft)
            room = self.rect().adjusted(8, 0, -8, 0)
            for text, colour, size in (
                (self._path.name, colours.accent, 13),
                (str(self._path.parent), colours.muted, 12),
            ):
                painter.setFont(theme.font(size))
                painter.setPen(QColor(colour))
                shown = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideMiddle, room.width()
                )
                painter.drawText(room, Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
                room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + 12)


def _panel(painter: QPainter, rect: QRect, fill: str, edge: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(edge))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


def _write(
    painter: QPainter, room: QRect, text: str, colour: str, size: int, bold: bool = False
) -> None:
    painter.setFont(theme.font(size, bold))
    painter.setPen(QColor(colour))
    painter.drawText(room, Align.AlignTop | Qt.TextFlag.TextWordWrap, text)


def _emblem(painter: QPainter, box: QRectF, seed: str) -> None:
    """An ornament that tells the cards apart: a little tree, the same each time for one seed."""
    chance, colours = random.Random(seed), theme.current()
    inks = chance.sample(theme.class_colours(list("abcd")), 2)
    left, right = chance.choice([(True, False), (False, True), (True, True)])
    branches = [((0.5, 0.1), (0.25, 0.5), not left), ((0.5, 0.1), (0.75, 0.5), not right)]
    for x, splits in ((0.25, left), (0.75, right)):
        branches += [((x, 0.5), (x + side, 0.9), True) for side in (-0.125, 0.125) if splits]

    def point(x: float, y: float) -> QPointF:
        return QPointF(box.left() + x * box.width(), box.top() + y * box.height())

    for number, (start, end, _) in enumerate(branches):
        path, middle = QPainterPath(point(*start)), (start[1] + end[1]) / 2
        path.cubicTo(point(start[0], middle), point(end[0], middle), point(*end))
        width = chance.uniform(3, 6) if number < 2 else 2.5
        painter.strokePath(
            path, QPen(QColor(theme.blend(inks[number % 2], colours.panel, 0.55)), width)
        )
    nodes = [
        ((0.5, 0.1), False, 0),
        *((end, leaf, n % 2) for n, (_, end, leaf) in enumerate(branches)),
    ]
    for place, leaf, ink in nodes:
        painter.setPen(QPen(QColor(inks[ink] if leaf else colours.muted), 1.2))
        painter.setBrush(QColor(inks[ink] if leaf else colours.panel))
        half = QPointF(5.5 if leaf else 9, 4.5)
        painter.drawRoundedRect(QRectF(point(*place) - half, point(*place) + half), 3, 3)
