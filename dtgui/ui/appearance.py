"""Light or dark: as the system is, unless the user has chosen."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow

from dtgui.draw.theme import DARK, LIGHT, Theme, font
from dtgui.ui.commands import Commands
from dtgui.ui.preferences import preferences
from dtgui.ui.style import palette, style_sheet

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
            if QApplication.palette() != palette(theme):
                QApplication.setPalette(palette(theme))
            self._window.setStyleSheet(style_sheet(theme))
            self.changed.emit()


def _is_chosen(choice: str) -> bool:
    return preferences().value("theme", "system") == choice
