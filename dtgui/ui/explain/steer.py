"""The steering commands: each finds new pins off the main thread, then makes one edit."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QPushButton

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.explain import steering
from dtgui.analysis.explain.steering import Pins
from dtgui.engine.tree import NodePath, Stop
from dtgui.feedback import Progress
from dtgui.ui.commands import Commands
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.worker import Latest

Move = Callable[[Analysis, int], Pins]
# Gives the node to select afterwards, too.
LongMove = Callable[[Analysis, int, Progress], tuple[int, Pins]]
START, STEP = "Start from the bare root", "Take the next step"


def can_step(controller: Controller) -> bool:
    """Whether a pin holds back a leaf that still has something to split."""
    analysis, recipe = controller.analysis, controller.recipe
    if analysis is None or analysis.recipe != recipe:  # The tree is yet to catch up.
        return any(pin.column is None for pin in recipe.pins)
    stats = analysis.tree.stats[analysis.tree.stop == Stop.PINNED]
    mixed = stats[:, 2] > 0 if analysis.tree.is_regression else (stats > 0).sum(axis=1) > 1
    return bool(mixed.any())


class StepButton(QPushButton):
    """One place to click for a whole lesson: it starts from the root, then takes each step."""

    def __init__(self, controller: Controller, commands: Commands) -> None:
        super().__init__()
        self._controller = controller
        self.setProperty("role", "small")
        self.clicked.connect(
            lambda: commands.run("tree.step" if can_step(controller) else "tree.start")
        )
        controller.watch(Changed.TREE, self._follow)
        self._follow()

    def _follow(self) -> None:
        stepping = can_step(self._controller)
        self.setEnabled(self._controller.analysis is not None)
        self.setText("Next step" if stepping else "Step by step")
        self.setToolTip(
            "Split the leaf that gains most (F8)"
            if stepping
            else "Go back to the bare root, and build the tree one split at a time (Shift+F8)"
        )


class Steer(QObject):
    """Requests wait their turn, so that each one sees the tree that the last one made."""

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        self._controller = controller
        self._waiting: deque[tuple[str, LongMove, NodePath]] = deque()
        self._worker = Latest(self)
        self._worker.busy_changed.connect(self._proceed)
        controller.watch(Changed.TREE | Changed.WORK, self._follow)

    def _follow(self) -> None:
        if self._controller.changed & (Changed.FILE | Changed.ACTIVE):
            self._forget()
        self._proceed()

    def add_commands(self, commands: Commands) -> None:
        controller = self._controller
        for name, text, slot, keys, enabled in (
            ("pin", "Pin this split", self.pin, "Ctrl+Shift+P", self._can_pin),
            ("leaf", "Make a leaf", self.make_leaf, "Ctrl+M", self._can_make_leaf),
            ("split", "Split one step", self.split_one_step, "Ctrl+J", self._can_split),
            ("grow", "Grow the rest from here", self.grow_the_rest, "Ctrl+Shift+G", self.can_grow),
            ("unpin", "Unpin", self.unpin, "Ctrl+U", self._can_unpin),
            ("start", START, self.start_bare, "Shift+F8", lambda: controller.analysis),
            ("step", STEP, self.next_step, "F8", lambda: can_step(controller)),
            ("unpin_all", "Unpin all", self.unpin_all, None, lambda: controller.recipe.pins),
        ):
            section = "tree" if name in ("start", "step", "unpin_all") else "node"
            run = partial(controller.queue.in_turn, slot)
            commands.add(f"tree.{name}", text, run, keys, enabled, section=section)

    def do(self, label: str, move: Move) -> None:
        """Apply a function of `steering` to the selected node."""
        self._request(label, lambda analysis, node, _: (node, move(analysis, node)))

    def pin(self) -> None:
        self.do("Pin this split", steering.pin_as_it_is)

    def make_leaf(self) -> None:
        self.do("Make a leaf", steering.make_leaf)

    def split_one_step(self) -> None:
        self.do("Split one step", steering.split_one_step)

    def grow_the_rest(self) -> None:
        self._request(
            "Grow the rest",
            lambda analysis, node, progress: (
                node,
                steering.grow_the_rest(analysis, node, progress),
            ),
        )

    def next_step(self) -> None:
        self._request(
            STEP,
            lambda analysis, _, progress: steering.next_step(analysis, progress),
        )

    def unpin(self) -> None:
        self._set("Unpin", steering.unpin(self._controller.recipe.pins, self._path()))

    def unpin_all(self) -> None:
        self._set("Unpin all", ())

    def start_bare(self) -> None:
        self._set(START, steering.BARE_ROOT)
        self._controller.select(())

    def can_grow(self) -> bool:
        analysis, node = self._controller.analysis, self._controller.node
        if analysis is None:
            return False
        stops = analysis.tree.stop[analysis.tree.below(node)]
        return bool(((stops == Stop.PINNED) | (stops == Stop.PRUNED)).any())

    def _stop(self) -> Stop | None:
        analysis = self._controller.analysis
        return Stop(analysis.tree.stop[self._controller.node]) if analysis else None

    def _can_pin(self) -> bool:
        analysis = self._controller.analysis
        return bool(
            analysis
            and self._stop() == Stop.SPLIT
            and not analysis.tree.pinned[self._controller.node]
        )

    def _can_make_leaf(self) -> bool:
        return self._stop() not in (None, Stop.PINNED)

    def _can_split(self) -> bool:
        return self._stop() not in (None, Stop.SPLIT, Stop.PURE)

    def _can_unpin(self) -> bool:
        pins = self._controller.recipe.pins
        return steering.unpin(pins, self._path()) != pins

    def _path(self) -> NodePath:
        analysis = self._controller.analysis
        return analysis.tree.path(self._controller.node) if analysis else ()

    def _set(self, label: str, pins: Pins) -> None:
        self._forget()
        self._controller.change_recipe(label, pins=pins)

    def _forget(self) -> None:
        self._waiting.clear()
        self._worker.cancel()

    def _request(self, label: str, move: LongMove) -> None:
        self._waiting.append((label, move, self._path()))
        self._proceed()

    def _proceed(self) -> None:
        controller = self._controller
        analysis, recipe = controller.analysis, controller.recipe
        working = self._worker.busy or controller.queue.editing
        if analysis is None:
            self._waiting.clear()
        elif self._waiting and not working and analysis.recipe == recipe:
            label, move, path = self._waiting.popleft()
            node = analysis.tree.find(path)
            if label == STEP and not can_step(controller):  # A press too many ends quietly.
                self._waiting.clear()
                return
            if node is None:
                self._waiting.clear()
                controller.fail("That node is no longer in the tree.")
                return

            def done(outcome: tuple[int, Pins]) -> None:
                # Pins made for settings that have since changed would undo that change.
                if controller.recipe == recipe:
                    controller.change_recipe(label, pins=outcome[1])
                    if outcome[0] != node:
                        controller.select(analysis.tree.path(outcome[0]))

            self._worker.submit(lambda progress: move(analysis, node, progress), done, self._fail)

    def _fail(self, error: Exception) -> None:
        self._waiting.clear()
        self._controller.fail(error)
