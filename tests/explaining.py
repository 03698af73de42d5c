"""Small ways to grow and describe trees, for the tests of explaining and steering."""

from dataclasses import replace

from dtgui.analysis.pipeline import analyse
from dtgui.analysis.recipe import Recipe
from dtgui.data.reading.frames import from_frame
from dtgui.samples import open_sample
from tests.driving import cell_text, settle


def grown(frame, **settings):
    """The full tree that predicts the column y."""
    defaults = {"target": "y", "size": "full", "folds": 0, "min_leaf": 1}
    return analyse(from_frame(frame), Recipe(**defaults | settings))


def sample(name, **settings):
    project = open_sample(name)
    return analyse(project.table, replace(project.recipes[0], **settings))


def steered(analysis, pins):
    return analyse(analysis.table, replace(analysis.recipe, pins=pins))


def by_path(pins):
    """The pins without their segments."""
    return tuple(replace(pin, segment=()) for pin in pins)


def questions(analysis):
    """The column asked about at each path."""
    tree, model = analysis.tree, analysis.model
    return {
        tree.path(node): split.input.name
        for node in range(len(tree))
        if (split := model.split(node))
    }


def column_of(view, column):
    return [cell_text(view, row, column) for row in range(view.model().rowCount())]


def select(window, path):
    window.controller.select(path)
    settle(window)
