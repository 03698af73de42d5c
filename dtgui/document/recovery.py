"""Copies of unsaved work, for the start after a crash.

Each window has a folder of its own and holds a lock on it. The system lets go of the lock when
the process ends, however it ends, so a folder that can be locked has been left behind.
"""

import json
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock
from platformdirs import user_state_path

from dtgui.atomic import replacing
from dtgui.document.project import Project
from dtgui.document.storage import open_project, save_project
from dtgui.feedback import Progress, UserError, no_progress

_COPY, _ABOUT = "unsaved.dtgui", "about.json"


def recovery_root() -> Path:
    return user_state_path("dtgui", appauthor=False) / "recovery"


@dataclass(frozen=True)
class Leftover:
    """The unsaved work of a window that did not close."""

    folder: Path
    title: str
    when: datetime

    @property
    def sentence(self) -> str:
        return (
            f"There is unsaved work on {self.title}, from {self.when.day} {self.when:%B at %H:%M}."
        )

    def open(self, progress: Progress = no_progress) -> Project:
        return open_project(self.folder / _COPY, progress)[0]

    def discard(self) -> None:
        if lock := _lock(self.folder):
            _remove(self.folder, lock)


class Recovery:
    """One window's copy. Its methods may run on any thread, but one at a time."""

    def __init__(self) -> None:
        self._held: tuple[Path, BaseFileLock] | None = None

    def keep(self, project: Project, title: str, progress: Progress = no_progress) -> None:
        folder = self._folder()
        with replacing(folder / _ABOUT) as about:
            about.chmod(0o600)
            about.write_text(json.dumps({"title": title}), encoding="ascii")
        save_project(project, (), folder / _COPY, progress)
        (folder / _COPY).chmod(0o600)

    def adopt(self, leftover: Leftover) -> None:
        """Make recovered work this window's copy, so that at no moment is there none."""
        if lock := _lock(leftover.folder):
            self.clear()
            self._held = leftover.folder, lock

    def clear(self) -> None:
        if self._held:
            _remove(*self._held)
            self._held = None

    def _folder(self) -> Path:
        folder = self._held[0] if self._held else recovery_root() / secrets.token_hex(8)
        try:
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            lock = self._held[1] if self._held else _lock(folder)
            if lock is None:
                raise PermissionError(0, "It cannot be locked")
            self._held = folder, lock
            folder.mkdir(0o700, exist_ok=True)
        except OSError as error:
            reason = (error.strerror or str(error)).lower()
            raise UserError(f"Cannot write {folder.parent}: {reason}.") from error
        return folder


def leftovers() -> list[Leftover]:
    """Newest first. Folders with nothing to recover are cleared away."""
    found = []
    with suppress(OSError):
        for folder in [path for path in recovery_root().iterdir() if path.is_dir()]:
            lock = _lock(folder)
            if lock and (folder / _COPY).exists():
                when = datetime.fromtimestamp((folder / _COPY).stat().st_mtime)
                found.append(Leftover(folder, _title(folder), when))
                lock.release()
            elif lock:
                _remove(folder, lock)
    return sorted(found, key=lambda leftover: leftover.when, reverse=True)


def _title(folder: Path) -> str:
    try:
        return str(json.loads((folder / _ABOUT).read_bytes())["title"])
    except (OSError, ValueError, LookupError, TypeError):
        return "Untitled"


def _lock(folder: Path) -> BaseFileLock | None:
    """None if another window holds it."""
    lock = FileLock(folder.with_suffix(".lock"), mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except OSError:  # filelock's Timeout is one.
        return None
    return lock


def _remove(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
