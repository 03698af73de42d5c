"""Help that needs no browser and no network."""

import html
from functools import partial
from importlib.metadata import version
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTabWidget, QTextBrowser, QVBoxLayout

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.task.measures import MEASURES
from dtgui.samples import SAMPLES
from dtgui.ui.commands import Commands

_PAGES = {
    "help.start": "Getting started",
    "help.glossary": "Criteria and figures",
    "help.keys": "Keyboard shortcuts",
    "help.about": "About dtgui",
}


def add_help_commands(window: QMainWindow, commands: Commands) -> None:
    def show(page: int) -> None:
        dialog = window.findChild(HelpDialog) or HelpDialog(window)
        dialog.tabs.setCurrentIndex(page)
        dialog.show()
        dialog.activateWindow()

    keys = ((QKeySequence.StandardKey.HelpContents, "F1"), None, "Ctrl+/", None)
    for page, (id, key) in enumerate(zip(_PAGES, keys, strict=True)):
        commands.add(id, _PAGES[id], partial(show, page), key)
    commands.action("help.about").setMenuRole(QAction.MenuRole.AboutRole)


class HelpDialog(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("dtgui help")
        self.resize(760, 600)
        self.tabs = QTabWidget()
        pages = (_getting_started(), _glossary(), _shortcuts(window), _about())
        for title, page in zip(_PAGES.values(), pages, strict=True):
            browser = QTextBrowser(openLinks=False)
            browser.setAccessibleName(title)
            browser.document().setDocumentMargin(16)
            browser.document().setDefaultStyleSheet("b, h2, h3 { font-weight: 600; }")
            browser.setHtml(page)
            self.tabs.addTab(browser, title)
        QVBoxLayout(self).addWidget(self.tabs)


def _getting_started() -> str:
    return (files("dtgui.resources") / "help.html").read_text(encoding="utf-8")


def _glossary() -> str:
    criteria = [(criterion.title, criterion.sentence) for criterion in CRITERIA.values()]
    measures = [(measure.title, measure.formula) for measure in MEASURES.values()]
    return _section("Criteria", criteria) + _section("Figures", measures)


def _shortcuts(window: QMainWindow) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    page = ""
    for top in window.menuBar().findChildren(
        QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly
    ):
        menus = [top, *top.findChildren(QMenu)]
        actions = [action for menu in menus for action in menu.actions() if action.shortcuts()]
        pairs = [
            (each.iconText().rstrip("…"), each.shortcut().toString(native)) for each in actions
        ]
        page += _section(top.menuAction().iconText(), pairs) if pairs else ""
    return page


def _about() -> str:
    credits = [(sample.title, sample.credit) for sample in SAMPLES]
    return (
        f"<h2>dtgui {version('dtgui')}</h2><p>Decision trees for people who live in spreadsheets."
        " Your data stays on this computer.</p><p>Built on Qt (LGPL), and set in Inter (SIL Open"
        f" Font License).</p>{_section('Samples', credits)}"
    )


def _section(title: str, pairs: list[tuple[str, str]]) -> str:
    rows = "".join(
        f"<tr><td width='250'><b>{html.escape(name)}</b></td><td>{html.escape(text)}</td></tr>"
        for name, text in pairs
    )
    return f"<h3>{html.escape(title)}</h3><table cellpadding='3'>{rows}</table>"
