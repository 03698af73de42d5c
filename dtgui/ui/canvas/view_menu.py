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

NODE_COMMANDS = ("view.fold", "view.focus", "view.whole")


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
        section: str, id: str, text: str, slot: Callable[[], object], key: Any = None, **more: Any
    ) -> None:
        commands.add(id, text, slot, key, section=section, **{"enabled": has_tree, **more})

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
    add(
        "zoom",
        "view.zoom_in",
        "Zoom in",
        lambda: active().zoom_by(ZOOM_STEP),
        [keys.ZoomIn, "Ctrl+="],
    )
    add("zoom", "view.zoom_out", "Zoom out", lambda: active().zoom_by(1 / ZOOM_STEP), keys.ZoomOut)
    add(
        "zoom",
        "view.actual_size",
        "Actual size",
        lambda: active().zoom_by(1 / active().camera.zoom),
    )
    add("zoom", "view.fit", "Fit the tree", lambda: active().fit(), "Ctrl+0")
    for id, text, slot, key, enabled in (
        (
            "view.fold",
            "Fold or unfold",
            lambda: active().toggle_fold(selected()),
            "Space",
            on_split,
        ),
        (
            "view.unfold_all",
            "Unfold everything",
            lambda: active().fold_all(unfolded=True),
            "U",
            has_tree,
        ),
        (
            "view.fold_all",
            "Fold to the largest nodes",
            lambda: active().fold_all(unfolded=False),
            "L",
            has_tree,
        ),
        (
            "view.focus",
            "Focus on this branch",
            lambda: active().focus_on(selected()),
            "F",
            lambda: on_split() and selected(),
        ),
        (
            "view.whole",
            "Show the whole tree",
            lambda: active().focus_on(0),
            "W",
            lambda: active().folding.focus,
        ),
    ):
        action = commands.add(id, text, slot, key, enabled, section="folds", widget=first)
        second.addAction(action)
    add("tree view", "view.find", "Find in tree", find, "Ctrl+Shift+F")
    add(
        "tree view",
        "view.sideways",
        "Left to right",
        turn,
        "Ctrl+L",
        checked=lambda: first.sideways,
    )
    add(
        "tree view",
        "view.overview",
        "Overview",
        toggle_overview,
        checked=lambda: frames[0].overview.wanted,
    )


class ZoomButtons(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        for id, picture in (
            ("view.zoom_out", "minus"),
            ("view.actual_size", ""),
            ("view.zoom_in", "plus"),
            ("view.fit", "fit"),
            ("view.sideways", "sideways"),
        ):
            command = commands.action(id).text()
            button = self.buttons[command] = QToolButton()
            if picture:
                button.setIcon(icon(picture))
            button.setAccessibleName(command)
            button.setToolTip(command)
            button.setStyleSheet("padding: 2px")
            button.setFixedSize(26 if picture else 48, 26)
            button.clicked.connect(lambda _=False, id=id: commands.run(id))
        self.setLayout(across(*self.buttons.values(), gap=0))

    def show_zoom(self, zoom: float) -> None:
        self.buttons["Actual size"].setText(f"{zoom:.0%}" if zoom >= 0.01 else "<1%")
