"""Share a list of tasks among the cores. Kernels release the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from dtgui.engine import compiled
from dtgui.feedback import Progress, no_progress

Task = TypeVar("Task")
# Waking a thread costs about as much as this many cells of work.
WORTH_SHARING = 30_000
# A task of this many cells takes a few milliseconds, which bounds the wait after a cancel.
TASK_CELLS = 2_000_000


@cache
def core_count() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, 16)


def task_count(cells: int) -> int:
    if cells < WORTH_SHARING or not compiled.ready():
        return 1
    return core_count() * (1 + cells // (TASK_CELLS * core_count()))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, core_count() - 1), "dtgui-engine")


def share(
    work: Callable[[Task, int], object], tasks: Sequence[Task], progress: Progress = no_progress
) -> None:
    """Call `work(task, seat)` for every task. No two calls at once have the same seat."""
    if len(tasks) == 1:
        progress(0.0)
        work(tasks[0], 0)
        return
    waiting = deque(tasks)

    def serve(seat: int) -> None:
        try:
            while True:
                if seat == 0:
                    progress(1 - len(waiting) / max(1, len(tasks)))
                try:
                    task = waiting.popleft()
                except IndexError:
                    return
                work(task, seat)
        finally:
            waiting.clear()

    seats = range(1, min(len(tasks), core_count()))
    others = [_pool(os.getpid()).submit(serve, seat) for seat in seats]
    try:
        serve(0)
    finally:
        # One that never started is not waited for, so nested and concurrent calls cannot jam.
        started = [other for other in others if not other.cancel()]
        if started:
            wait(started)
    for other in started:
        other.result()
