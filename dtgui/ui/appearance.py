"""Light or dark: as the system is, unless the user has chosen."""

from dataclasses import asdict
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow

from dtgui.draw.theme import DARK, LIGHT, Theme, blend, font, icon_path
from dtgui.ui.commands import Commands
from dtgui.ui.preferences import preferences

_CHOICES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class Appearance(QObject):
    changed = Signal()

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._theme: Theme | None = None
        # The native styles ignore much of a palette.
        if QApplication.style().name() != "fusion":
            QApplication.setStyle("Fusion")
        if QApplication.font() != font():
            QApplication.setFont(font())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def add_commands(self, commands: Commands) -> None:
        commands.add_menu("view.theme", "Theme", "theme")
        for choice, title in _CHOICES.items():
            choose, chosen = partial(self._choose, choice), partial(_is_chosen, choice)
            commands.add(f"view.theme.{choice}", title, choose, checked=chosen)

    def _choose(self, choice: str) -> None:
        preferences().setValue("theme", choice)
        for window in QApplication.topLevelWidgets():
            for appearance in window.findChildren(Appearance):
                appearance._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = DARK if _is_chosen("dark") or (system_is_dark and _is_chosen("system")) else LIGHT
        if theme != self._theme:
            self._theme = theme
            if QApplication.palette() != _palette(theme):
                QApplication.setPalette(_palette(theme))
            self._window.setStyleSheet(_style_sheet(theme))
            self.changed.emit()


def _palette(theme: Theme) -> QPalette:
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


def _style_sheet(theme: Theme) -> str:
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


def _is_chosen(choice: str) -> bool:
    return preferences().value("theme", "system") == choice
