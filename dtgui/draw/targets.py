"""The one place in `draw` that asks what a tree predicts."""

from dtgui.analysis.model import Model
from dtgui.analysis.task.classification import ClassFigures
from dtgui.analysis.task.regression import QuantityFigures
from dtgui.draw.palette import ClassPalette, Palette, QuantityPalette
from dtgui.draw.wording import ClassWording, QuantityWording, Wording


def look_of(model: Model) -> tuple[type[Wording], type[Palette]]:
    """A kind of target with figures of its own is drawn plainly until it is added here."""
    if isinstance(model.figures, ClassFigures):
        return ClassWording, ClassPalette
    if isinstance(model.figures, QuantityFigures):
        return QuantityWording, QuantityPalette
    return Wording, Palette
