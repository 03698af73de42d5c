"""The kinds of target, by the names that criteria and saved trees know them by."""

from dtgui.analysis.task.base import Task
from dtgui.analysis.task.classification import Classification
from dtgui.analysis.task.regression import Regression

TASKS: dict[str, type[Task]] = {task.name: task for task in (Classification, Regression)}
