"""The window's waits: from a key press to a new tree, and the longest pause of the main thread.

python -m tests.benchmarks.window [PART...]     parts: samples typing panels steady
"""

import sys
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QTabBar
from sklearn.tree import DecisionTreeClassifier

import dtgui
from dtgui.samples import SAMPLES
from dtgui.ui.worker import Worker
from tests.benchmarks.measuring import made_up, report, timed
from tests.driving import (
    choose,
    click_cell,
    click_tab,
    discard,
    press,
    settle,
    type_text,
    wait_until,
)


def opened(source=None):
    window = dtgui.show(source)
    window.resize(1366, 768)
    window.activateWindow()
    wait_until(window.isActiveWindow)
    settle(window)
    return window


class FirstPaint(QObject):
    """Notes when the canvas has painted for the first time since it got a new tree."""

    def __init__(self, window):
        super().__init__()
        self.has_tree, self.time = False, None
        window.tree_changed.connect(self.arm)
        window.canvas.canvases[0].installEventFilter(self)

    def arm(self, result):
        self.has_tree = True

    def eventFilter(self, canvas, event):
        if event.type() != QEvent.Type.Paint or not self.has_tree or self.time:
            return False
        canvas.event(event)
        self.time = time.perf_counter()
        return True


def key_to_tree(window, row, column, text):
    """Seconds from Enter until the canvas has painted a new tree."""
    click_cell(window.grid.view, row, column)
    type_text(text)
    settle(window)
    painted, start = FirstPaint(window), time.perf_counter()
    press("Return")
    wait_until(lambda: painted.time)
    settle(window)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # As an event loop would.
    return painted.time - start


def edits(window, column, count):
    """Waits after giving cells of a column some other row's value."""
    cells, rng = window.controller.project.table.columns[column], np.random.default_rng(column)
    for row in rng.choice(len(cells), min(count, len(cells)), replace=False):
        others = (cells.text(at) for at in rng.integers(len(cells), size=200))
        yield key_to_tree(
            window, row, column, next(t for t in others if t not in ("", cells.text(row)))
        )


def samples():
    for sample in SAMPLES:
        window = opened()
        window.files.open_sample(sample.name)
        settle(window)
        used = window.controller.project.table.positions[
            window.controller.analysis.summary.settings.use[0]
        ]
        report(f"Key press to tree, {sample.name}", np.median(list(edits(window, used, 9))))
        discard(window)


def typing():
    for rows in (100_000, 1_000_000):
        frame = made_up(rows)
        peer = DecisionTreeClassifier(criterion="entropy", max_depth=6)
        theirs, _ = timed(lambda: peer.fit(frame.drop(columns="y"), frame.y))  # noqa: B023
        window = opened(frame)
        root = int(window.controller.analysis.tree.column[0])
        for name, column in [("the root's column", root), ("the target", 20)]:
            waits = list(edits(window, column, 7))
            report(f"Key press, {rows:,} rows, {name}", np.median(waits), ("exact", theirs))
            report("    the slowest of seven", max(waits), ("exact", theirs))
        discard(window)


def watch(window, name, action):
    """Report how long the work took, and the longest turn of the event loop in it."""
    start, pause, idle_turns, turn = time.perf_counter(), 0.0, 0, action
    while idle_turns < 4:
        pause, turn = max(pause, timed(turn)[0]), QApplication.processEvents
        busy = any(worker.busy for worker in window.findChildren(Worker))
        idle_turns = 0 if busy else idle_turns + 1
        time.sleep(0.002)
    print(f"{name:40}{1000 * pause:10.0f}{1000 * (time.perf_counter() - start):10.0f}", flush=True)


def panels():
    window = opened(made_up(1_000_000))
    controller = window.controller
    print(f"{'1,000,000 rows, in ms':30}       longest pause   done")
    for bar in window.findChildren(QTabBar):
        for tab in [bar.tabText(at) for at in range(bar.count()) if bar.isTabVisible(at)][::-1]:
            watch(window, f"Tab {tab}", lambda tab=tab: click_tab(window, tab))
    for path in [(0,), (1, 0), ()]:
        watch(window, f"Select node {path}", lambda path=path: controller.select(path))
    watch(
        window,
        "Type a cell",
        lambda: (click_cell(window.grid.view, 3), type_text("7"), press("Return")),
    )
    watch(window, "Undo", lambda: press("Ctrl+Z"))
    watch(window, "Pick Gini", lambda: choose(window.findChild(object, "criterion"), "Gini"))
    for size in ("full", 20, "auto"):
        watch(window, f"Size {size}", lambda size=size: controller.change_recipe("Size", size=size))
    watch(window, "Compare", window.commands.action("tree.compare").trigger)
    discard(window)


def steady():
    import resource  # Not on Windows.

    window = opened(made_up(10_000))
    for done in range(0, 1001, 250):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"Peak memory after {done:,} edits of 10,000 rows: {peak:.0f} MB", flush=True)
        for _ in edits(window, done // 250, 250 * (done < 1000)):
            pass
    discard(window)


if __name__ == "__main__":
    for part in (steady, samples, typing, panels):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
