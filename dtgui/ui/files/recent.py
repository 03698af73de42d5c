"""The files that were last opened or saved."""

import json
from pathlib import Path

from dtgui.ui.preferences import preferences

_KEPT = 10


def recent_files() -> list[Path]:
    try:
        return [Path(name) for name in json.loads(str(preferences().value("recent", "[]")))]
    except (TypeError, ValueError):
        return []


def set_recent_files(paths: list[Path]) -> None:
    preferences().setValue("recent", json.dumps([str(path) for path in paths[:_KEPT]]))


def remember(path: Path) -> None:
    """Move a file to the top of the list, or off it if it is gone."""
    others = [other for other in recent_files() if other != path]
    set_recent_files([path, *others] if path.exists() else others)


def last_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.cwd())
