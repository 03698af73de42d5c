"""One change to the settings, with whatever else must give way to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dtgui.analysis.recipe import Recipe
from dtgui.document.project import Project


def reconciled(
    project: Project, index: int, changes: Mapping[str, Any]
) -> tuple[tuple[Recipe, ...], str]:
    """The project's recipes after the change, and a remark on what gave way."""
    recipes = list(project.recipes)
    recipes[index] = replace(recipes[index], **changes)
    return tuple(recipes), ""
