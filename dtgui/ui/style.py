"""The look of the widgets: one palette, one style sheet, and labels that keep text as text.

A widget picks its look by the property `role`: "primary", "muted", "headline", "title", "chip",
"link", "card", "flat", "small", "score" or "error".
"""

import html
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QPushButton

from dtgui.draw.theme import Theme, blend, icon_path
from dtgui.ui.commands import literal


def label(text: str = "", role: str = "") -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line of plain text that gives way when room is short. The tooltip has it all."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self.setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, room.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def button(text: str, role: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always given HTML."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    colours = QPalette(QColor(theme.panel), QColor(theme.panel))
    for roles, colour in (
        ((role.Window, role.Base, role.Button, role.ToolTipBase), theme.panel),
        ((role.AlternateBase,), theme.window),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.text),
        ((role.PlaceholderText,), theme.muted),
        ((role.Mid, role.Dark, role.Midlight), theme.border),
        ((role.Highlight, role.Accent, role.Link, role.LinkVisited), theme.accent),
        ((role.HighlightedText,), theme.panel),
    ):
        for each in roles:
            colours.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, QColor(_faint(theme)))
    return colours


def _faint(theme: Theme) -> str:
    return blend(theme.muted, theme.panel, 0.4)


def style_sheet(theme: Theme) -> str:
    folder = files("dtgui.resources") / "style"
    return Template((folder / "widgets.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme),
        tick=Path(str(folder / ("tick-dark.svg" if theme.dark else "tick-light.svg"))).as_posix(),
        check=icon_path("check"),
        up=icon_path("chevron-up"),
        down=icon_path("chevron-down"),
        faint=_faint(theme),
        edge=blend(theme.border, theme.muted, 0.25),
        hover=blend(theme.panel, theme.text, 0.05),
        accent_hover=blend(theme.accent, theme.text, 0.2),
    )
