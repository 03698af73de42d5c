"""The longest pause of the main thread in each grid action, on a made-up table.

python -m tests.benchmarks.grid [ROWS COLUMNS]
"""

import sys
import time

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

import dtgui
from dtgui.data.filters import ColumnFilter
from tests.driving import click_cell, discard, menu_item, press, settle, wait_until
from tests.ui.grid_driving import CONTROL, click_header, click_row_header, type_lines


def made_up_frame(rows, columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{at}": random.normal(size=rows).round(3) for at in range(columns - 2)})
    frame.insert(1, "kind", pd.Categorical.from_codes(random.integers(5, size=rows), list("abcde")))
    frame["answer"] = pd.Categorical.from_codes((frame["x0"] > 0).astype(int), ["no", "yes"])
    return frame


def actions(window):
    pane, grid = window.grid, window.grid.view

    def command(text):
        return lambda: menu_item(window, text).trigger()

    def key(keys):
        return lambda: press(keys)

    def find(text):
        pane.finder.find_box.setText(text)
        press("F3")

    def formula():
        pane.formula_bar.begin('=IF([x0]+[x1]>0,"up","down")')
        press("Return")

    positive = ColumnFilter(low=0, blanks=False)
    yield "Click a cell", lambda: click_cell(grid, 3, 0)
    yield "Type a digit", key("7")
    yield "Enter", key("Return")
    yield "Page down", key("PgDown")
    yield "Ctrl+End", key("Ctrl+End")
    yield "Down to the spare line", key("Down")
    yield "Type a new row", lambda: type_lines("n\n")
    yield "Ctrl+Home", key("Ctrl+Home")
    yield "Select a column", lambda: click_header(grid, 0)
    yield "Ctrl+click another", lambda: click_header(grid, 2, CONTROL)
    yield "Select all", key("Ctrl+A")
    yield "Ctrl+click a row", lambda: click_row_header(grid, 5, CONTROL)
    yield "Select all again", key("Ctrl+A")
    yield "Copy all", key("Ctrl+C")
    yield "Down", key("Down")
    yield "Paste all", key("Ctrl+V")
    yield "Undo the paste", key("Ctrl+Z")
    yield "Select a column again", lambda: click_header(grid, 0)
    yield "Sort", command("Sort ascending")
    yield "Filter", lambda: pane.arranging.set_filter("x1", positive)
    yield "Select the filtered rows", key("Ctrl+A")
    yield "Delete them", command("Delete rows")
    yield "Undo the delete", key("Ctrl+Z")
    yield "Clear the filter", command("Clear filters")
    yield "Insert a row", lambda: (click_cell(grid, 3, 0), command("Insert rows above")())
    yield "Show a node's rows", lambda: window.controller.select((0,))
    yield "Show all rows", lambda: window.controller.select(())
    yield "Find what is absent", lambda: find("12345.678")
    yield "Add a formula column", formula
    yield "Fill a column down", lambda: (click_header(grid, grid.columnAt(5)), press("Ctrl+D"))


def measure(window, action):
    """Seconds: the longest turn of the event loop, its own work in that, and the grid's total."""
    start = time.perf_counter()
    pause = work = finished = 0.0
    turns = 0
    while turns < 5 or window.controller.queue.editing or window.controller.busy:
        wall, own = time.perf_counter(), time.thread_time()
        QApplication.processEvents() if turns else action()
        pause, work = max(pause, time.perf_counter() - wall), max(work, time.thread_time() - own)
        if not turns or window.controller.queue.editing:
            finished = time.perf_counter() - start
        turns += 1
        time.sleep(0.002)
    return pause, work, finished


def main(rows=1_000_000, columns=20):
    window = dtgui.show(made_up_frame(rows, columns), max_depth=3, size="full", folds=0)
    window.resize(1366, 768)
    window.activateWindow()
    wait_until(window.isActiveWindow)
    settle(window)
    print(f"{rows:,} x {columns:,}, in ms:   longest pause   own work   done after")
    for name, action in actions(window):
        figures = "".join(f"{1000 * each:13.0f}" for each in measure(window, action))
        print(f"{name:26}{figures}", flush=True)
    QApplication.clipboard().clear()
    discard(window)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
