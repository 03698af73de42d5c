"""The tabs that judge the tree."""

from PySide6.QtWidgets import QTabWidget, QWidget

from dtgui.ui.controller import Changed, Controller
from dtgui.ui.metrics.basis import Basis
from dtgui.ui.metrics.curves import CurvesPanel
from dtgui.ui.metrics.details import DetailsPanel
from dtgui.ui.metrics.headline import HeadlinePanel
from dtgui.ui.metrics.importance import ImportancePanel
from dtgui.ui.metrics.size import SizePanel
from dtgui.ui.widgets.layouts import down


class MetricsPane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.basis = Basis(controller)
        self.summary = HeadlinePanel(controller, self.basis)
        self.details = DetailsPanel(controller, self.basis)
        self.sizes = SizePanel(controller)
        self.curves = CurvesPanel(controller, self.basis)
        self.importance = ImportancePanel(controller, self.basis)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.summary, "Metrics")
        self.tabs.addTab(self.details, "Details")
        self.tabs.addTab(self.sizes, "Size")
        self.tabs.addTab(self.curves, "ROC")
        self.tabs.addTab(self.importance, "Importance")
        self.tabs.tabBar().setAccessibleName("Metrics")
        self.setFocusProxy(self.tabs)
        self.setLayout(down((self.tabs, 1), self.basis, gap=0))
        controller.watch(Changed.PROJECT | Changed.TREE, self._suit_tree)
        self.tabs.currentChanged.connect(self._suit_tree)

    def _suit_tree(self) -> None:
        analysis, tabs = self._controller.analysis, self.tabs
        if analysis is None:
            self.basis.hide()
            return
        scores = analysis.summary.training
        by_class = bool(scores.task.classes)
        if tabs.tabText(tabs.indexOf(self.curves)) != scores.charts_title:
            tabs.setTabText(tabs.indexOf(self.curves), scores.charts_title)
            tabs.setTabVisible(tabs.indexOf(self.details), by_class)
        counted = (self.summary, self.details, self.curves) if by_class else (self.curves,)
        self.basis.setVisible(tabs.currentWidget() in counted)
        self.basis.refresh(analysis.task)
