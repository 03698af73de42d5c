"""Copies of unsaved work, for the start after a crash. Each window has a locked folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dtgui.atomic import LockedFolder, replacing, state_folder, writing
from dtgui.document.project import Project
from dtgui.document.storage import open_project, save_project
from dtgui.feedback import Progress, no_progress

_RECOVERY = "recovery"
_COPY, _ABOUT = "unsaved.dtgui", "about.json"


def recovery_root() -> Path:
    return state_folder(_RECOVERY)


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
        return open_project(self.folder / _COPY, progress)

    def discard(self) -> None:
        with suppress(OSError):  # Another window has recovered it meanwhile.
            LockedFolder(self.folder).remove()


class Recovery:
    """One window's copy. Its methods may run on any thread, but one at a time."""

    def __init__(self) -> None:
        self._folder: LockedFolder | None = None

    def keep(self, project: Project, title: str, progress: Progress = no_progress) -> None:
        with writing(recovery_root()):
            self._folder = self._folder or LockedFolder.new(_RECOVERY)
            folder = self._folder.path
            folder.mkdir(0o700, parents=True, exist_ok=True)  # A cleaner may have removed it.
        with replacing(folder / _ABOUT) as about:
            about.chmod(0o600)
            about.write_text(json.dumps({"title": title}), encoding="ascii")
        save_project(project, folder / _COPY, progress)
        (folder / _COPY).chmod(0o600)

    def adopt(self, leftover: Leftover) -> None:
        """Make recovered work this window's copy, so that at no moment is there none."""
        with suppress(OSError):  # Another window has recovered it too.
            adopted = LockedFolder(leftover.folder)
            self.clear()
            self._folder = adopted

    def clear(self) -> None:
        if self._folder:
            self._folder.remove()
            self._folder = None


def leftovers() -> list[Leftover]:
    """Newest first. Folders with nothing to recover are cleared away."""
    found = []
    with suppress(OSError):
        for folder in LockedFolder.abandoned(_RECOVERY):
            if (copy := folder.path / _COPY).exists():
                when = datetime.fromtimestamp(copy.stat().st_mtime)
                found.append(Leftover(folder.path, _title(folder.path), when))
                folder.release()
            else:
                folder.remove()
    return sorted(found, key=lambda leftover: leftover.when, reverse=True)


def _title(folder: Path) -> str:
    try:
        return str(json.loads((folder / _ABOUT).read_bytes())["title"])
    except (OSError, ValueError, LookupError, TypeError):
        return "Untitled"
