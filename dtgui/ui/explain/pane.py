"""The tabs that explain the tree."""

from PySide6.QtWidgets import QTabWidget

from dtgui.ui.commands import Commands
from dtgui.ui.controller import Controller


class ExplainPane(QTabWidget):
    def __init__(self, controller: Controller, commands: Commands) -> None:
        super().__init__()
        self._controller = controller
        commands.add("Tree", "Compare", self._toggle_compare)
        commands.add("Tree", "Try a case", lambda: controller.light(0))

    def _toggle_compare(self) -> None:
        from dataclasses import replace

        project = self._controller.project
        recipes = project.recipes * 2 if len(project.recipes) == 1 else project.recipes[:1]
        self._controller.apply(replace(project, recipes=recipes), "Compare")
