"""The mouse and the keys on a canvas."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from dtgui.draw.scene import Scene
from dtgui.ui.canvas.camera import DISTANT
from dtgui.ui.canvas.canvas import Canvas
from dtgui.ui.style import tooltip

Key, Modifier, Type = Qt.Key, Qt.KeyboardModifier, QEvent.Type
ZOOM_STEP = 1.25
_PAN_STEP = 80
_NOTCH = 120  # of a mouse wheel, in Qt's units
_ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


class Gestures(QObject):
    touched = Signal()  # the user turned to this canvas
    picked = Signal(int)  # a node
    menu_wanted = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._held: QPointF | None = None
        self._dragging = self._on_chip = False
        self._handlers: dict[QEvent.Type, Callable[[Any], object]] = {
            Type.MouseButtonPress: self._press,
            Type.MouseMove: self._move,
            Type.MouseButtonRelease: self._release,
            Type.MouseButtonDblClick: self._double_click,
            Type.Leave: lambda event: canvas.hover(-1),
            Type.Wheel: self._wheel,
            Type.NativeGesture: self._pinch,
            Type.KeyPress: self._key,
            Type.ToolTip: self._tooltip,
            Type.ContextMenu: self._menu,
            Type.FocusIn: self._focus,
        }
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Events still come while the canvas is being destroyed, when this object is empty.
        handle = getattr(self, "_handlers", {}).get(event.type())
        return bool(handle and handle(event))

    def _focus(self, event: Any) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.touched.emit()

    def _press(self, event: QMouseEvent) -> bool:
        self._canvas.setFocus()
        self.touched.emit()
        if event.button() != Qt.MouseButton.RightButton:
            self._held, self._dragging = event.position(), False
        return True

    def _move(self, event: QMouseEvent) -> None:
        canvas, point = self._canvas, event.position()
        if self._held is None:
            item, _ = canvas.item_at(point)
            canvas.hover(item)
            shape = Qt.CursorShape.PointingHandCursor if item >= 0 else Qt.CursorShape.ArrowCursor
            canvas.setCursor(shape)
        elif self._dragging or (
            (point - self._held).manhattanLength() >= QApplication.startDragDistance()
        ):
            canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
            canvas.pan(point - self._held)
            self._held, self._dragging = point, True

    def _release(self, event: QMouseEvent) -> None:
        canvas, clicked = self._canvas, self._held is not None and not self._dragging
        self._held = None
        canvas.unsetCursor()
        if clicked and event.button() == Qt.MouseButton.LeftButton:
            node, self._on_chip = self._node_at(event.position())
            if node is not None:
                (canvas.toggle_fold if self._on_chip else self.picked.emit)(node)

    def _double_click(self, event: QMouseEvent) -> bool:
        canvas, (node, _) = self._canvas, self._node_at(event.position())
        if self._on_chip or event.button() != Qt.MouseButton.LeftButton:
            return True  # The first click has folded it already.
        if canvas.camera.zoom < DISTANT:
            canvas.zoom_by(1 / canvas.camera.zoom, event.position())
        elif node is not None:
            canvas.toggle_fold(node)
        return True

    def _wheel(self, event: QWheelEvent) -> bool:
        turn, modifiers = event.angleDelta(), event.modifiers()
        on_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase or turn.x() != 0
        if modifiers & Modifier.ControlModifier or not (on_touchpad or modifiers):
            self._canvas.zoom_by(ZOOM_STEP ** (turn.y() / _NOTCH), event.position())
        elif on_touchpad:
            pixels = event.pixelDelta()
            self._canvas.pan(QPointF(turn) / 2 if pixels.isNull() else QPointF(pixels))
        else:
            self._canvas.pan(QPointF(turn.y(), 0))
        return True

    def _pinch(self, event: QNativeGestureEvent) -> None:
        if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._canvas.zoom_by(1 + event.value(), event.position())

    def _tooltip(self, event: QHelpEvent) -> bool:
        canvas, (node, _) = self._canvas, self._node_at(QPointF(event.pos()))
        text = canvas.scene.wording.describe(node) if canvas.scene and node is not None else ""
        QToolTip.showText(event.globalPos(), tooltip(text), canvas)
        return True

    def _menu(self, event: QContextMenuEvent) -> bool:
        canvas, place = self._canvas, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            if (node := self._node_at(QPointF(event.pos()))[0]) is not None:
                self.picked.emit(node)
        elif canvas.scene and canvas.selected is not None and canvas.marks.selected >= 0:
            place = canvas.mapToGlobal(canvas.card_rect(canvas.selected).center().toPoint())
        self.menu_wanted.emit(place)
        return True

    def _key(self, event: QKeyEvent) -> bool:
        canvas, key = self._canvas, Key(event.key())
        scene, item = canvas.scene, max(canvas.marks.selected, 0)
        if scene is None or event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier):
            return False
        if key in _ARROWS and event.modifiers() & Modifier.ShiftModifier:
            canvas.pan(QPointF(*_ARROWS[key]) * -_PAN_STEP)
        elif key in _ARROWS:
            across, along = _ARROWS[key][::-1] if canvas.sideways else _ARROWS[key]
            self.picked.emit(_neighbour(scene, item, across, along))
        elif key in (Key.Key_Home, Key.Key_Escape):
            self.picked.emit(int(scene.nodes[0]) if key == Key.Key_Home else 0)
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.picked.emit(int(scene.nodes[item]))
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            canvas.zoom_by(1 / ZOOM_STEP if key == Key.Key_Minus else ZOOM_STEP)
        else:
            return False
        return True

    def _node_at(self, point: QPointF) -> tuple[int | None, bool]:
        scene, (item, on_chip) = self._canvas.scene, self._canvas.item_at(point)
        return (int(scene.nodes[item]) if scene and item >= 0 else None), on_chip


def _neighbour(scene: Scene, item: int, across: int, along: int) -> int:
    """The node one step away: the parent, the first child, or the next on the same level."""
    tree, node = scene.tree, int(scene.nodes[item])
    if along < 0:
        return max(int(tree.parent[node]), 0)
    if along > 0:
        return int(tree.first_child[node]) if tree.child_count[node] else node
    first, stop = scene.level_starts[scene.depth[item] :][:2]
    return int(scene.nodes[np.clip(item + across, first, stop - 1)])
