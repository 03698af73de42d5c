"""Reading the grid as it is shown, and using its headers and menus. The table is made up."""

import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.driving import (
    LEFT,
    cell_text,
    click,
    click_cell,
    menu_item,
    press,
    settle,
    type_text,
    wait_until,
)

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
AGE, PET, BUYS, PREDICTED = range(4)


def open_pets(open_window, **settings):
    """Its tree asks whether age is at most 35, and gets only the last row wrong."""
    frame = pd.DataFrame(
        {
            "age": [20, 50, 30, 60, None, 40, 25, 55],
            "pet": ["cat", "dog", "dog", "cat", "canary", "cat", "dog", "dog"],
            "buys": ["no", "yes", "no", "yes", "yes", "yes", "no", "no"],
        }
    )
    settings = {"target": "buys", "max_depth": 1, "size": "full", "folds": 0, **settings}
    window = open_window(frame, **settings)
    return window, window.grid.view


def column(grid, position):
    return " ".join(
        cell_text(grid, line, position) or "_" for line in range(grid.model().rowCount())
    )


def names(grid):
    model = grid.model()
    return [model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())]


def cursor(grid):
    return grid.currentIndex().row(), grid.currentIndex().column()


def selected(grid):
    return [(r.top(), r.left(), r.bottom(), r.right()) for r in grid.selectionModel().selection()]


def keys(*sequence):
    for each in sequence:
        press(each)


def type_lines(text):
    """Tabs and line breaks stand for the Tab and Enter keys."""
    for letter in text:
        press({"\t": "Tab", "\n": "Return"}[letter]) if letter in "\t\n" else type_text(letter)


def select(grid, first, last):
    click_cell(grid, *first)
    point = grid.visualRect(grid.model().index(*last)).center()
    QTest.mouseClick(grid.viewport(), LEFT, SHIFT, point)


def click_header(grid, position, modifier=Qt.KeyboardModifier.NoModifier):
    header = grid.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, modifier, header.box(position).center())


def click_row_header(grid, line, modifier=Qt.KeyboardModifier.NoModifier):
    point = QPoint(8, grid.rowViewportPosition(line) + 8)
    QTest.mouseClick(grid.verticalHeader().viewport(), LEFT, modifier, point)


def column_menu(window, position, text):
    """Open a header's menu with the mouse, and click an item."""
    header = window.grid.header
    click(header.viewport(), header.menu_button(position).center())
    menu = QApplication.activePopupWidget()
    (action,) = (action for action in menu.actions() if action.text() == text)
    assert action.isEnabled()
    click(menu, menu.actionGeometry(action).center())
    refocus(window)


def refocus(window):
    """With no window manager, nothing hands the focus back once a popup has closed."""
    settle(window)
    if not (QApplication.activePopupWidget() or QApplication.activeModalWidget()):
        window.activateWindow()
        wait_until(window.isActiveWindow)


def command(window, text):
    menu_item(window, text).trigger()
    settle(window)


def tick(checklist, text):
    (item,) = checklist.findItems(f"{text}  (", Qt.MatchFlag.MatchStartsWith)
    click(checklist.viewport(), checklist.visualItemRect(item).center())
