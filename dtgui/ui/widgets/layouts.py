"""Rows and columns of widgets, each declared in one expression."""

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

Part = QWidget | QLayout | None  # None is empty room
Margins = tuple[int, int, int, int]  # left, top, right, bottom
_NONE = (0, 0, 0, 0)


def across(*parts: Part | tuple[Part, int], gap: int = 6, margins: Margins = _NONE) -> QBoxLayout:
    """A part given as `(part, share)` takes that share of the spare room."""
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight)
    layout.setSpacing(gap)
    layout.setContentsMargins(*margins)
    for each in parts:
        part, share = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)
    return layout


def down(*parts: Part | tuple[Part, int], gap: int = 2, margins: Margins = _NONE) -> QBoxLayout:
    layout = across(*parts, gap=gap, margins=margins)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout
