"""Every command is declared once, here, and so has a place in a menu."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

MENUS = {
    "file": "&File",
    "edit": "&Edit",
    "data": "&Data",
    "tree": "&Tree",
    "view": "&View",
    "export": "E&xport",
    "help": "&Help",
}
Shortcut = str | QKeySequence | QKeySequence.StandardKey


def literal(text: str) -> str:
    """Text for a menu, tab or button, where a lone & would vanish."""
    return text.replace("&", "&&")


class Commands(QObject):
    """A command's id says where it is: "view.theme.dark" is in the menu "view.theme".

    Texts are shown as given, so they take no & mnemonics and may hold the user's own words.
    """

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._menus: dict[str, QMenu] = {}
        self._sections: dict[QAction, str] = {}
        self._actions: dict[str, QAction] = {}
        self._enabled: dict[QAction, Callable[[], object]] = {}
        self._checked: dict[QAction, Callable[[], object]] = {}
        for id, title in MENUS.items():
            self._keep(id, window.menuBar().addMenu(title))
        window.installEventFilter(self)
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self.refresh)

    def add(
        self,
        id: str,
        text: str,
        slot: Callable[[], object],
        shortcut: Shortcut | Sequence[Shortcut] | None = None,
        enabled: Callable[[], object] | None = None,
        checked: Callable[[], object] | None = None,
        section: str = "",
        widget: QWidget | None = None,
    ) -> QAction:
        """Commands of one `section` stand together. A `widget` confines the shortcut to itself."""
        action = QAction(literal(text), self)
        action.triggered.connect(lambda: self._run(slot, enabled))
        if shortcut is not None:
            action.setShortcuts(_key_sequences(shortcut))
        if widget is not None:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            widget.addAction(action)
        if enabled:
            self._enabled[action] = enabled
        if checked:
            action.setCheckable(True)
            self._checked[action] = checked
        self._place(id, action, section)
        return action

    def add_menu(self, id: str, text: str, section: str = "") -> QMenu:
        """A menu inside another, such as "file.recent"."""
        menu = QMenu(literal(text), self._menus[id.rpartition(".")[0]])
        self._keep(id, menu)
        self._place(id, menu.menuAction(), section)
        return menu

    def menu(self, id: str) -> QMenu:
        self.refresh()
        return self._menus[id]

    def action(self, id: str) -> QAction:
        self.refresh()
        return self._actions[id]

    def run(self, id: str) -> None:
        self.action(id).trigger()

    def pop_up(self, parent: QWidget, point: QPoint, *sections: Sequence[str]) -> None:
        """A menu of some commands and inner menus, at a point on the screen."""
        self.refresh()
        menu = QMenu(parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for ids in sections:
            menu.addSeparator()
            menu.addActions([self._actions[id] for id in ids])
        menu.popup(point)

    def refresh(self) -> None:
        """Ask each command whether it is enabled and checked."""
        for action, enabled in self._enabled.items():
            action.setEnabled(bool(enabled()))
        for action, checked in self._checked.items():
            action.setChecked(bool(checked()))

    def refresh_soon(self) -> None:
        """For assistive tools, which read a command's state without opening its menu."""
        self._soon.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Sent just before a key is matched with shortcuts, which must be enabled by then.
        # One that is enabled is asked again when it runs.
        if event.type() == QEvent.Type.ShortcutOverride:
            for action, enabled in self._enabled.items():
                if not action.isEnabled() and action.shortcuts() and enabled():
                    action.setEnabled(True)
        return False

    def _run(self, slot: Callable[[], object], enabled: Callable[[], object] | None) -> None:
        if enabled is None or enabled():
            slot()
        self.refresh()

    def _keep(self, id: str, menu: QMenu) -> None:
        self._menus[id] = menu
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.refresh)

    def _place(self, id: str, action: QAction, section: str) -> None:
        self._actions[id], menu = action, self._menus[id.rpartition(".")[0]]
        present = menu.actions()
        fellows = [i for i, other in enumerate(present) if self._sections.get(other) == section]
        if fellows and fellows[-1] + 1 < len(present):
            menu.insertAction(present[fellows[-1] + 1], action)
        else:
            if present and not fellows:
                menu.addSeparator()
            menu.addAction(action)
        self._sections[action] = section


def offer_copy(widget: QWidget, text: str, copy: Callable[[], object]) -> None:
    """Let a table or chart be copied with the usual keys, or from its own menu."""
    action = QAction(text, widget)
    action.setShortcut(QKeySequence.StandardKey.Copy)
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(copy)
    widget.addAction(action)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def _key_sequences(shortcut: Shortcut | Sequence[Shortcut]) -> list[QKeySequence]:
    sequences: list[QKeySequence] = []
    for key in [shortcut] if isinstance(shortcut, Shortcut) else shortcut:
        if isinstance(key, QKeySequence.StandardKey):
            sequences += QKeySequence.keyBindings(key)
        elif QKeySequence(key) not in sequences:  # Qt ignores one given twice, as ambiguous.
            sequences.append(QKeySequence(key))
    return sequences
