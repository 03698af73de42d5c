"""Choosing categories to merge, or one to rename."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QVBoxLayout, QWidget

from dtgui.ui.dialogs import buttons
from dtgui.ui.grid.checklist import Checklist, Tally, is_ticked
from dtgui.ui.style import button, label


class MergeDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        found: Tally,
        ticked: Collection[str],
        chosen: Callable[[list[str], str], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Merge categories")
        self.setMinimumWidth(320)
        self.list, self.name = Checklist(), QLineEdit()
        self.name.setAccessibleName("Call them")
        self._counts = {str(value): count for value, count in found.counts.items()}
        self._items = {
            text: self.list.add(text, count, text in ticked) for text, count in self._counts.items()
        }
        self.list.fit_height()
        self._merge = button("Merge", "primary")
        layout = QVBoxLayout(self)
        layout.addWidget(label("Tick the categories that mean the same"))
        layout.addWidget(self.list)
        if found.others:
            layout.addWidget(label(f"These are the {len(self._items):,} commonest.", "muted"))
        layout.addWidget(label("Call them"))
        layout.addWidget(self.name)
        layout.addWidget(buttons(self, self._merge))
        self.list.itemChanged.connect(self._follow)
        self.name.textEdited.connect(self._follow)
        self.accepted.connect(lambda: chosen(self._ticked(), self.name.text()))
        self._follow()

    def _ticked(self) -> list[str]:
        return [text for text, item in self._items.items() if is_ticked(item)]

    def _follow(self) -> None:
        ticked = self._ticked()
        if not self.name.isModified():
            self.name.setText(max(ticked, key=self._counts.__getitem__, default=""))
        self._merge.setEnabled(bool(ticked and self.name.text().strip()))
