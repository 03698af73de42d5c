"""The look of the widgets: one palette, one style sheet, and labels that keep text as text.

A widget picks its look by the property `role`: "primary", "muted", "headline", "title", "chip",
"link", "card" or "flat".
"""

import html
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel, QPushButton

from dtgui.draw.theme import Theme
from dtgui.ui.commands import literal


def label(text: str = "", role: str = "") -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    return made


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


def blend(base: str, other: str, share: float) -> QColor:
    """The colour that lies `share` of the way from `base` to `other`."""
    start, end = QColor(base), QColor(other)
    channels = (QColor.red, QColor.green, QColor.blue)
    return QColor(*(round(get(start) + share * (get(end) - get(start))) for get in channels))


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
        colours.setColor(QPalette.ColorGroup.Disabled, each, blend(theme.muted, theme.panel, 0.4))
    return colours


def style_sheet(theme: Theme) -> str:
    folder = files("dtgui.resources") / "style"
    return Template((folder / "widgets.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme),
        folder=Path(str(folder)).as_posix(),
        tick="tick-dark" if theme.dark else "tick-light",
        faint=blend(theme.muted, theme.panel, 0.4).name(),
        edge=blend(theme.border, theme.muted, 0.25).name(),
        hover=blend(theme.panel, theme.text, 0.05).name(),
        accent_hover=blend(theme.accent, theme.text, 0.2).name(),
    )
