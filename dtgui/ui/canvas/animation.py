"""Cards move from where they were to where they now are. They say the new thing all the way."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QWidget

from dtgui.draw.scene import Scene

_MILLISECONDS = 200
_MOST_CARDS = 200


class CardAnimation(QVariantAnimation):
    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setDuration(_MILLISECONDS)
        self.setStartValue(1.0)
        self.setEndValue(0.0)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.valueChanged.connect(lambda: canvas.update())
        self._offsets = np.zeros((2, 0))

    @property
    def running(self) -> bool:
        return self.state() == QVariantAnimation.State.Running

    def begin(self, old: Scene, new: Scene, old_to_new: QTransform) -> None:
        """`old_to_new` takes a point of one scene to the point at the same place on the canvas."""
        self.stop()
        if max(len(old), len(new)) > _MOST_CARDS:
            return
        before = dict(zip(map(old.tree.path, old.nodes), _centres(old).T.tolist(), strict=True))
        starts: list = []
        centres = _centres(new)
        for item, path in enumerate(map(new.tree.path, new.nodes)):
            if path in before:
                starts.append(old_to_new.map(*before[path]))
            else:  # A new card comes out of its parent.
                starts.append(starts[new.parent[item]] if item else tuple(centres[:, 0]))
        self._offsets = np.array(starts).T - centres
        if np.abs(self._offsets).max() > 1.5:
            self.start()

    def frame(self, scene: Scene) -> Scene:
        if not self.running:
            return scene
        x, y = self._offsets * self.currentValue()
        return scene.moved(scene.x + x, scene.y + y)


def _centres(scene: Scene) -> NDArray:
    return np.array([scene.x + scene.width / 2, scene.y + scene.height / 2])
