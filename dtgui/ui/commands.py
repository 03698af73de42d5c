"""Every command is declared once, here, and so has a place in a menu."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

MENUS = ("&File", "&Edit", "&Data", "&Tree", "&View", "E&xport", "&Help")
Shortcut = str | QKeySequence | QKeySequence.StandardKey


def literal(text: str) -> str:
    """Text for a menu, tab or button, where a lone & would vanish."""
    return text.replace("&", "&&")


class Commands(QObject):
    """Texts are shown as given, so they take no & mnemonics and may hold the user's own words."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self._sections: dict[QAction, str] = {}
        self._named: dict[str, QAction] = {}
        self._states: list[tuple[Callable[[bool], None], Callable[[], object]]] = []
        for title in MENUS:
            self._keep(title.replace("&", ""), window.menuBar().addMenu(title))
        window.installEventFilter(self)
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self.refresh)

    def add(
        self,
        menu: str,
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
            self._states.append((action.setEnabled, enabled))
        if checked:
            action.setCheckable(True)
            self._states.append((action.setChecked, checked))
        self._place(self.menu(menu, section), action, "" if "/" in menu else section)
        self._named.setdefault(text.removesuffix("…"), action)
        return action

    def menu(self, name: str, section: str = "") -> QMenu:
        """A menu such as "File", or "File/Open recent", which is made when first asked for."""
        if name not in self._menus:
            outer, _, title = name.rpartition("/")
            self._keep(name, QMenu(literal(title), self._menus[outer]))
            self._place(self._menus[outer], self._menus[name].menuAction(), section)
        return self._menus[name]

    def actions(self, menu: str) -> list[QAction]:
        self.refresh()
        return self._menus[menu].actions()

    def action(self, text: str) -> QAction:
        self.refresh()
        return self._named[text.removesuffix("…")]

    def run(self, text: str) -> None:
        self.action(text).trigger()

    def refresh(self) -> None:
        """Ask each command whether it is enabled and checked."""
        for show, ask in self._states:
            show(bool(ask()))

    def refresh_soon(self) -> None:
        """For assistive tools, which read a command's state without opening its menu."""
        self._soon.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Sent just before a key is matched with shortcuts, which must be enabled by then.
        if event.type() == QEvent.Type.ShortcutOverride:
            self.refresh()
        return False

    def _run(self, slot: Callable[[], object], enabled: Callable[[], object] | None) -> None:
        if enabled is None or enabled():
            slot()
        self.refresh()

    def _keep(self, name: str, menu: QMenu) -> None:
        self._menus[name] = menu
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.refresh)

    def _place(self, menu: QMenu, action: QAction, section: str) -> None:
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
