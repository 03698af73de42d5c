"""Decision trees for people who live in spreadsheets."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtgui.result import Result
    from dtgui.ui.window import MainWindow

__all__ = ["grow", "show"]


def grow(frame_or_path: Any, **settings: Any) -> "Result":
    """Grow a tree from a DataFrame, a table file or a project.

    The keywords are the settings of `dtgui grow`, with underscores: `target`, `use`, `ignore`,
    `criterion`, `max_depth`, `size`, `folds` and so on. Repeatable ones take lists or dicts.
    """
    from dtgui.result import Result

    return Result.grow(frame_or_path, **settings)


def show(frame_or_path: Any, **settings: Any) -> "MainWindow":
    """Open the window on a DataFrame, a table file or a project, and return without blocking."""
    from dtgui.ui.app import show

    return show(frame_or_path, **settings)
