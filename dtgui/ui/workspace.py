"""Arranges the panes, and shows the start page until a table is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedLayout, QTabBar, QVBoxLayout, QWidget

from dtgui.ui.canvas.pane import CanvasPane
from dtgui.ui.commands import Commands, literal
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.explain.pane import ExplainPane
from dtgui.ui.export.menu import add_export_commands
from dtgui.ui.files.files import Files
from dtgui.ui.files.start_page import StartPage
from dtgui.ui.grid.pane import GridPane
from dtgui.ui.metrics.pane import MetricsPane
from dtgui.ui.notice_bar import ErrorBar, NoticeBar
from dtgui.ui.placeholder import Placeholder
from dtgui.ui.preferences import preferences
from dtgui.ui.settings.bar import RecipeBar
from dtgui.ui.status_bar import StatusBar

# Each splitter's parts at first, in proportion. Two trees need more room than one.
_SHARES = {
    "single": {"columns": (3380, 6620), "rows": (6150, 3850), "panels": (6100, 3900)},
    "compare": {"columns": (2400, 7600), "rows": (6000, 4000), "panels": (5000, 5000)},
}


class Workspace(QWidget):
    def __init__(self, window: QMainWindow, commands: Commands) -> None:
        super().__init__(window)
        self.controller = controller = Controller(window)
        self._add_history_commands(commands)
        self.files = Files(controller, commands, window)
        self.canvas = CanvasPane(controller, commands)
        self.grid = GridPane(controller, commands)
        self.explain = ExplainPane(controller, commands)
        self.metrics = MetricsPane(controller)
        add_export_commands(controller, commands, window)
        self.placeholder = Placeholder(controller, self.canvas)
        self.recipe_bar = RecipeBar(controller, commands)
        self.notice_bar = NoticeBar(controller)
        self.error_bar = ErrorBar(controller)
        self.status_bar = StatusBar(controller)
        self.start_page = StartPage(self.files)
        window.setStatusBar(self.status_bar)

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        panels = _splitter(across, self.explain, self.metrics)
        tree = QWidget()
        self._tree_column = _column(tree)
        self._tree_column.addWidget(self.canvas, 1)
        rows = _splitter(down, tree, panels)
        columns = _splitter(across, self.grid, rows)
        self.splitters = {"columns": columns, "rows": rows, "panels": panels}
        self._arrangement = ""

        self._pages = QStackedLayout()
        _column(self, self.recipe_bar, self.error_bar, self.notice_bar).addLayout(self._pages, 1)
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(columns)
        self.recipe_bar.hide()

        self._add_view_commands(commands)
        controller.watch(Changed.FILE, self._show_table)
        controller.watch(Changed.PROJECT, self._arrange)
        controller.watch(Changed.WORK, commands.refresh_soon)

    def restyle(self) -> None:
        self.controller.tell(Changed.THEME)

    def save_layout(self) -> None:
        if self._arrangement:
            for name, splitter in self.splitters.items():
                preferences().setValue(f"{self._arrangement}/{name}", splitter.saveState())

    def _add_history_commands(self, commands: Commands) -> None:
        document, key = self.controller.document, QKeySequence.StandardKey
        add = partial(commands.add, section="history")
        undo = add("edit.undo", "Undo", document.undo, key.Undo, lambda: document.undo_label)
        redo = add(
            "edit.redo", "Redo", document.redo, (key.Redo, "Ctrl+Y"), lambda: document.redo_label
        )

        def name_steps() -> None:
            undo.setText(_step("Undo", document.undo_label))
            redo.setText(_step("Redo", document.redo_label))

        self.controller.watch(Changed.PROJECT, name_steps)

    def _add_view_commands(self, commands: Commands) -> None:
        status = self.status_bar
        add = partial(commands.add, enabled=lambda: self.controller.is_open, section="layout")
        add("view.next_pane", "Next pane", partial(self._focus_next_pane, 1), "F6")
        add("view.previous_pane", "Previous pane", partial(self._focus_next_pane, -1), "Shift+F6")
        add("view.notices", "Show notices", self.notice_bar.show_all)
        add(
            "view.stop",
            "Stop work",
            self.controller.cancel,
            "Ctrl+.",
            enabled=lambda: status.working,
        )
        add("view.reset_layout", "Reset layout", self._reset_layout)

    def _reset_layout(self) -> None:
        for name, splitter in self.splitters.items():
            splitter.setSizes(_SHARES[self._arrangement][name])

    def _focus_next_pane(self, step: int) -> None:
        tree = self.placeholder if self.placeholder.isVisible() else self.canvas
        panes = [self.recipe_bar, self.grid, tree, self.explain, self.metrics]
        panes = [pane for pane in (*panes, self.error_bar, self.notice_bar) if _stops(pane)]
        focused = self.window().focusWidget()
        holding = [i for i, pane in enumerate(panes) if focused and pane.isAncestorOf(focused)]
        pane = panes[(holding[0] + step) % len(panes) if holding else 0]
        main = pane.findChild(QWidget, "grid") or pane.findChild(QWidget, "canvas")
        (main or _stops(pane)[0]).setFocus(Qt.FocusReason.TabFocusReason)

    def _show_table(self) -> None:
        if self.recipe_bar.isHidden():
            self.recipe_bar.show()
            # Notices come and go as the user types, so they move to where the grid stays put.
            self._tree_column.insertWidget(0, self.notice_bar)
        self._pages.setCurrentIndex(1)
        self.grid.view.setFocus()

    def _arrange(self) -> None:
        arrangement = "compare" if len(self.controller.project.recipes) > 1 else "single"
        if arrangement != self._arrangement:
            self.save_layout()
            self._arrangement = arrangement
            self._reset_layout()
            for name, splitter in self.splitters.items():
                if state := preferences().value(f"{arrangement}/{name}"):
                    splitter.restoreState(state)


def _step(verb: str, label: str | None) -> str:
    return literal(f"{verb} {label[:1].lower()}{label[1:60]}") if label else verb


def _stops(pane: QWidget) -> list[QWidget]:
    """Where Tab stops in a pane; tabs come first."""
    stops = [
        each
        for each in pane.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    return sorted(stops, key=lambda each: not isinstance(each, QTabBar))


def _column(parent: QWidget, *bars: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for bar in bars:
        layout.addWidget(bar)
    return layout


def _splitter(orientation: Qt.Orientation, *panes: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1)
    for pane in panes:
        splitter.addWidget(pane)
    return splitter
