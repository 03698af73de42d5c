"""The tree on screen."""

from dtgui.ui.canvas.pane import CanvasPane

__all__ = ["CanvasPane"]
