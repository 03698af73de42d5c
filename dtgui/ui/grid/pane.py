"""The left of the window: the table."""

from PySide6.QtWidgets import QTableView, QVBoxLayout, QWidget

from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller


class GridPane(QWidget):
    def __init__(self, controller: Controller, commands: Commands) -> None:
        super().__init__()
        self.view = QTableView(objectName="grid")
        QVBoxLayout(self).addWidget(self.view)
