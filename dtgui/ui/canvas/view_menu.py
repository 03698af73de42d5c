"""The commands that change how the tree is viewed, and the buttons for the commonest."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from dtgui.draw.theme import icon
from dtgui.ui.canvas.canvas import Canvas
from dtgui.ui.canvas.frame import CanvasFrame
from dtgui.ui.canvas.gestures import ZOOM_STEP
from dtgui.ui.commands import Commands
from dtgui.ui.tabs.layouts import across

NODE_COMMANDS = ("Fold or unfold", "Focus on this branch", "Show the whole tree")


def add_view_commands(
    commands: Commands,
    frames: Sequence[CanvasFrame],
    active: Callable[[], Canvas],
    search: QLineEdit,
) -> None:
    first, second = (frame.canvas for frame in frames)

    def has_tree() -> bool:
        return active().scene is not None

    def on_split() -> bool:
        scene = active().scene
        return scene is not None and bool(scene.tree.child_count[selected()])

    def selected() -> int:
        """The node that looks selected, which is the folded one if the selection is inside it."""
        scene = active().scene
        return int(scene.nodes[max(active().marks.selected, 0)]) if scene else 0

    def add(
        section: str, text: str, slot: Callable[[], object], key: Any = None, **more: Any
    ) -> None:
        commands.add("View", text, slot, key, section=section, **{"enabled": has_tree, **more})

    def turn() -> None:
        sideways = not first.sideways
        for canvas in (first, second):
            canvas.sideways = sideways
            canvas.fit(whole=False)

    def toggle_overview() -> None:
        for frame in frames:
            frame.overview.wanted = not frame.overview.wanted
            frame.overview.follow()

    def find() -> None:
        search.setFocus()
        search.selectAll()

    keys = QKeySequence.StandardKey
    add("zoom", "Zoom in", lambda: active().zoom_by(ZOOM_STEP), [keys.ZoomIn, "Ctrl+="])
    add("zoom", "Zoom out", lambda: active().zoom_by(1 / ZOOM_STEP), keys.ZoomOut)
    add("zoom", "Actual size", lambda: active().zoom_by(1 / active().camera.zoom))
    add("zoom", "Fit the tree", lambda: active().fit(), "Ctrl+0")
    fold, focus, whole = NODE_COMMANDS
    for text, slot, key, enabled in (
        (fold, lambda: active().toggle_fold(selected()), "Space", on_split),
        ("Unfold everything", lambda: active().fold_all(unfolded=True), "U", has_tree),
        ("Fold to the largest nodes", lambda: active().fold_all(unfolded=False), "L", has_tree),
        (focus, lambda: active().focus_on(selected()), "F", lambda: on_split() and selected()),
        (whole, lambda: active().focus_on(0), "W", lambda: active().folding.focus),
    ):
        action = commands.add("View", text, slot, key, enabled, section="folds", widget=first)
        second.addAction(action)
    add("tree view", "Find in tree", find, "Ctrl+Shift+F")
    add("tree view", "Left to right", turn, "Ctrl+L", checked=lambda: first.sideways)
    add("tree view", "Overview", toggle_overview, checked=lambda: frames[0].overview.wanted)


class ZoomButtons(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        for command, picture in (
            ("Zoom out", "minus"),
            ("Actual size", ""),
            ("Zoom in", "plus"),
            ("Fit the tree", "fit"),
            ("Left to right", "sideways"),
        ):
            button = self.buttons[command] = QToolButton()
            if picture:
                button.setIcon(icon(picture))
            button.setAccessibleName(command)
            button.setToolTip(command)
            button.setStyleSheet("padding: 2px")
            button.setFixedSize(26 if picture else 48, 26)
            button.clicked.connect(lambda _=False, text=command: commands.run(text))
        self.setLayout(across(*self.buttons.values(), gap=0))

    def show_zoom(self, zoom: float) -> None:
        self.buttons["Actual size"].setText(f"{zoom:.0%}" if zoom >= 0.01 else "<1%")
