"""A sentence under a table. It takes the lines that it needs, up to a few."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from dtgui.draw.theme import font
from dtgui.ui.style import tooltip
from dtgui.ui.tabs.cells import MOST_LINES, PADDING


class Note(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True, indent=PADDING)
        self.setFont(font(12))
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_text(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tooltip(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setMinimumHeight(0)  # The height that a label asks for is never below its minimum.
        most = MOST_LINES * (self.fontMetrics().lineSpacing() + 2)
        self.setFixedHeight(min(max(self.heightForWidth(self.width()), 0), most))
