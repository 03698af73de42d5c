"""Recovery copies, and what is left after a process is killed."""

import stat
import subprocess
import sys
from pathlib import Path

import pytest

from dtgui.atomic import replacing
from dtgui.document.project import Project
from dtgui.document.recovery import Recovery, leftovers, recovery_root
from dtgui.document.storage import open_project, save_project
from tests.growing import printed
from tests.tables import cells, random_table

TYPES_THEN_WAITS = """
import time
from dtgui.ui.app import show
from dtgui.samples import open_sample
from tests.driving import settle, type_into, wait_until

window = show()
window.files.open_project(open_sample("weather"))
window.activateWindow()
settle(window)
type_into(window.grid.view, 0, 0, "foggy")
typed = time.monotonic()
wait_until(lambda: time.monotonic() > typed + 5)
print("five seconds on", flush=True)
wait_until(lambda: False)
"""
STOPS_WHILE_SAVING = """
import sys, time
from pathlib import Path
from dtgui.document.project import Project
from dtgui.document.storage import save_project
from tests.tables import random_table

def stop(share):
    print("part way", flush=True)
    time.sleep(100)

save_project(Project(random_table(1)), Path(sys.argv[1]), stop)
"""
STOPS_WHILE_EXPORTING = """
import os, time
from dtgui.cli import main

os.fsync = lambda file: (print("part way", flush=True), time.sleep(100))
main()
"""


@pytest.fixture
def start():
    """Runs a script until it prints a line."""
    started = []

    def start(script, *arguments):
        command = [sys.executable, "-c", script, *arguments]
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2])
        )
        assert started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_killed_window_leaves_what_was_typed_five_seconds_before(start):
    process = start(TYPES_THEN_WAITS)
    assert leftovers() == []
    process.kill()
    process.wait()
    (leftover,) = leftovers()
    assert (leftover.title, leftover.open().table["outlook"].text(0)) == ("weather", "foggy")
    leftover.discard()
    assert list(recovery_root().iterdir()) == []


def test_a_kill_while_saving_leaves_the_old_file_whole(start, tmp_path):
    save_project(Project(random_table(0)), tmp_path / "p.dtgui")
    process = start(STOPS_WHILE_SAVING, tmp_path / "p.dtgui")
    process.kill()
    process.wait()
    assert cells(open_project(tmp_path / "p.dtgui").table) == cells(random_table(0))


def test_the_next_run_removes_what_a_kill_left_but_not_a_save_under_way(start, tmp_path):
    process = start(STOPS_WHILE_SAVING, tmp_path / "p.dtgui")
    printed("--version")
    assert any(path.is_file() for path in tmp_path.rglob("*"))
    process.kill()
    process.wait()
    printed("--version")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without asking it")
def test_a_command_that_is_asked_to_end_leaves_nothing(start, tmp_path):
    process = start(
        STOPS_WHILE_EXPORTING, *["grow", "--sample", "weather", "--export"], tmp_path / "t.txt"
    )
    process.terminate()
    assert (process.wait(), list(tmp_path.iterdir())) == (143, [])


def test_a_home_that_cannot_be_written_does_not_stop_a_save(tmp_path, private_folders):
    (private_folders / "dtgui").write_text("in the way")
    with replacing(tmp_path / "new.txt") as temporary:
        temporary.write_text("saved")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["saved"]


def test_two_windows_keep_their_own_copies():
    one, other = Recovery(), Recovery()
    one.keep(Project(random_table(0)), "one")
    other.keep(Project(random_table(1)), "other")
    assert leftovers() == []
    one.clear()
    (copy,) = recovery_root().rglob("*.dtgui")
    assert cells(open_project(copy).table) == cells(random_table(1))
    other.clear()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_only_the_user_can_read_a_copy():
    recovery = Recovery()
    recovery.keep(Project(random_table(0)), "private")
    paths = [recovery_root(), *recovery_root().rglob("*")]
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths] == [0] * 5
    recovery.clear()
