"""A seeded random walk of real actions, most of them made while the tree is still growing.

Set DTGUI_STRESS_WALKS for more walks, each with its own seed.
"""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QTabBar, QWidget

from dtgui.analysis.analyse import analyse
from dtgui.feedback import UserError
from dtgui.result import Result
from dtgui.samples import open_sample
from tests.driving import LEFT, settle

WALKS = int(os.environ.get("DTGUI_STRESS_WALKS", "1"))
STEPS = 240
TYPED = ("0", "7", "2.5", "-1e9", "yes", "male", "<b>&", "2024-01-31", " ")
SAMPLES = ("titanic", "weather", "mutations", "penguins", "houses", "purchases")
SLOW_OR_FINAL = ("Quit", "Excel workbook")


class Walker:
    def __init__(self, window, seed):
        self.window, self.random = window, random.Random(seed)

    def step(self):
        weights = {self.type: 6, self.command: 10, self.setting: 5, self.click: 8, self.undo: 3}
        weights |= {self.tab: 3, self.wait: 3, self.reopen: 0.5, self.cancel: 0.5}
        self.random.choices(list(weights), list(weights.values()))[0]()
        QApplication.processEvents()
        dismiss_dialogs()
        self.window.activateWindow()

    def type(self):
        view = self.window.grid.view
        self._click_in(view.viewport())
        QTest.keyClicks(self.window.focusWidget() or view, self.random.choice(TYPED)[:1])
        QTest.keyClicks(self.window.focusWidget() or view, self.random.choice(TYPED)[1:])
        QTest.keyClick(self.window.focusWidget() or view, Qt.Key.Key_Return)

    def command(self):
        menu = self.random.choice(("Edit", "Data", "Tree", "Tree", "View", "Export", "File"))
        actions = [
            action
            for action in self.window.commands.actions(menu)
            if action.isEnabled() and not action.text().startswith(SLOW_OR_FINAL)
        ]
        if actions:
            self.random.choice(actions).trigger()

    def setting(self):
        bar, basis = self.window.workspace.recipe_bar, self.window.workspace.metrics.basis
        pickers = (bar.target, bar.criterion, bar.splits, bar.leaves, bar.side, basis.positive)
        picker = self.random.choice(pickers)
        if picker.isVisible() and picker.count():
            picker.setCurrentIndex(self.random.randrange(picker.count()))

    def click(self):
        workspace = self.window.workspace
        panes = (workspace.canvas, workspace.canvas, workspace.explain, workspace.metrics)
        self._click_in(self.random.choice((*panes, workspace.notice_bar)))

    def undo(self):
        self.window.commands.action(self.random.choice(("Undo", "Undo", "Redo"))).trigger()

    def tab(self):
        bar = self.random.choice(self.window.workspace.findChildren(QTabBar))
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(self.random.randrange(bar.count())).center())

    def wait(self):
        settle(self.window)

    def reopen(self):
        self.window.files.open_project(open_sample(self.random.choice(SAMPLES)))

    def cancel(self):
        self.window.commands.action("Stop work").trigger()

    def _click_in(self, pane: QWidget):
        if pane.isVisible() and not pane.size().isEmpty():
            point = QPoint(
                self.random.randrange(pane.width()), self.random.randrange(pane.height())
            )
            target = pane.childAt(point) or pane
            QTest.mouseClick(target, LEFT, pos=target.mapFrom(pane, point))


def dismiss_dialogs():
    for widget in QApplication.topLevelWidgets():
        if widget.isVisible() and (
            isinstance(widget, QDialog) or widget.windowType() == Qt.WindowType.Popup
        ):
            widget.close()


def grown_afresh(table, recipe):
    copy = replace(table, columns=tuple(replace(column) for column in table.columns))
    try:
        return Result(analyse(copy, recipe)).to_dict()
    except UserError:
        return None


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_random_walk_ends_with_the_tree_that_a_fresh_start_gives(
    open_window, seed, tmp_path, monkeypatch
):
    def save_in_scratch(parent, title, suggested, *_):
        return str(tmp_path / f"out{Path(suggested).suffix}"), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", save_in_scratch)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: ("", ""))
    window = open_window(SAMPLES[seed % len(SAMPLES)])
    janitor = QTimer(window, interval=30)  # for dialogs that run an event loop of their own
    janitor.timeout.connect(dismiss_dialogs)
    janitor.start()
    walker, controller = Walker(window, seed), window.controller
    for step in range(1, STEPS + 1):
        walker.step()
        if step % 40 == 0:
            controller.document.settle()
            controller.resume()
            settle(window)
            project = controller.project
            for recipe, shown in zip(project.recipes, controller.analyses, strict=True):
                assert (shown and Result(shown).to_dict()) == grown_afresh(project.table, recipe)
    walker.type()  # The fixture closes the window while this tree grows.
