"""The settings behind the More button: limits, weights, pruning and testing."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from dtgui.analysis.criteria import CRITERIA
from dtgui.analysis.new_rows import read_test_table
from dtgui.analysis.recipe import DEFAULT_FOLDS, MAX_FOLDS, Recipe
from dtgui.ui.commands import literal
from dtgui.ui.controller import Controller
from dtgui.ui.files.recent import last_folder
from dtgui.ui.settings.class_weights import ClassWeights
from dtgui.ui.settings.fields import Choice, Count, Popover, describe, in_force
from dtgui.ui.widgets.controls import button, label
from dtgui.ui.widgets.dialogs import file_to_open
from dtgui.ui.widgets.layouts import across

_PRUNING = [("Impurity", "impurity"), ("Errors", "errors")]
_WAYS_TO_TEST = [
    ("Cross-validation", "folds"),
    ("A held-out share", "holdout"),
    ("Rows marked by a column", "test_column"),
    ("Another file", "test_table"),
    ("Do not test", "none"),
]
_NO_TEST_ROWS = {"holdout": None, "test_column": None, "test_table": None}
_USUAL_HOLDOUT = 0.25
_SET_HERE = {
    *("max_depth", "min_leaf", "min_split", "once", "bonferroni", "weights", "class_weight"),
    *("balance", "prune_by", "folds", "seed", *_NO_TEST_ROWS),
}


class MoreSettings(Popover):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._choosing_column = False
        self.columns.setContentsMargins(16, 12, 16, 14)
        self.columns.setSpacing(26)
        for fill in (self._add_limits, self._add_weights, self._add_testing):
            self._form = QFormLayout(verticalSpacing=7, horizontalSpacing=10)
            self.columns.addLayout(self._form)
            self.columns.setAlignment(self._form, Qt.AlignmentFlag.AlignTop)
            fill()

    def _add_limits(self) -> None:
        self._form.addRow(label("Limits", "title"))
        self.max_depth = Count(0, 10_000)
        self.max_depth.setSpecialValueText("No limit")
        self.max_depth.picked.connect(lambda depth: self._set("depth", max_depth=depth or None))
        self._add("Depth", self.max_depth, "The most questions on any path.")
        self.min_leaf, self.min_split = Count(1), Count(2)
        self.min_leaf.picked.connect(lambda rows: self._set("least rows in a leaf", min_leaf=rows))
        self.min_split.picked.connect(lambda rows: self._set("least rows to split", min_split=rows))
        self._add("Least rows in a leaf", self.min_leaf, "No branch may hold fewer rows.")
        self._add("Least rows to split", self.min_split, "A node with fewer rows stays a leaf.")
        self.once = self._switch(
            "Each column once on a path", "once", "A column is not asked about again further down."
        )
        self.bonferroni = self._switch(
            "Bonferroni adjustment",
            "bonferroni",
            "For chi-square: allows for the number of splits that each column offers.",
        )
        self.reset = button("Restore the defaults", "link")
        self.reset.clicked.connect(self._restore_defaults)
        self._form.addRow(across(self.reset, None))

    def _add_weights(self) -> None:
        self._form.addRow(label("Weights", "title"))
        self.weights = Choice(130)
        self.weights.picked.connect(lambda name: self._set("row weights", weights=name))
        self._add("Row weights", self.weights, "A number column: how much each row counts.")
        self.balance = self._switch(
            "Balance the classes", "balance", "Weigh every class alike, however rare it is."
        )
        self.class_weights = ClassWeights(self.controller)
        self._form.addRow(self.class_weights)

    def _add_testing(self) -> None:
        self._form.addRow(label("Pruning and testing", "title"))
        self.prune_by = Choice(200)
        self.prune_by.picked.connect(lambda cost: self._set("pruning", prune_by=cost))
        self._add(
            "Prune by",
            self.prune_by,
            "Impurity keeps splits that sharpen the shares; errors only those that change answers.",
        )
        self.testing = Choice(200)
        self.testing.picked.connect(self._test_by)
        self._add("Test on", self.testing, "Where the unseen rows come from.")
        self.share = Count(1, 99, "%")
        self.share.picked.connect(lambda percent: self._test_on(holdout=percent / 100))
        self._add("Share", self.share, "The share of the rows that is kept back for the test.")
        self.test_column = Choice(200)
        self.test_column.picked.connect(lambda name: self._test_on(test_column=name))
        self._add("Column", self.test_column, "Rows marked test, yes, true or 1 are kept back.")
        self.test_file = button("")
        self.test_file.setMaximumWidth(200)
        self.test_file.clicked.connect(self._choose_file)
        self._add("File", self.test_file, "A table with the same columns. Click to pick another.")
        self.folds = Count(2, MAX_FOLDS)
        self.folds.picked.connect(lambda folds: self._set("folds", folds=folds))
        self._add("Folds", self.folds, "The rows are dealt into this many parts, each tested once.")
        self.seed = Count(0)
        self.seed.picked.connect(lambda seed: self._set("seed", seed=seed))
        self._add("Seed", self.seed, "Another number deals the rows in another way.")

    def refresh(self) -> None:
        controller = self.controller
        recipe, table, analysis = controller.recipe, controller.project.table, controller.analysis
        value: Callable[[str], Any] = partial(in_force, controller)
        has_classes = bool(analysis and analysis.model.classes)
        others = [column for column in table.columns if column.name != value("target")]
        self.max_depth.show_value(value("max_depth") or 0)
        self.min_leaf.show_value(value("min_leaf") or 1)
        self.min_split.show_value(value("min_split") or 2)
        self.once.setChecked(recipe.once)
        self.bonferroni.setChecked(recipe.bonferroni)
        self.bonferroni.setEnabled(
            CRITERIA[recipe.criterion].is_test if recipe.criterion else False
        )
        numbers = [(column.name, column.name) for column in others if column.kind == "number"]
        self.weights.show_value(recipe.weights, [("None", None), *numbers])
        self.balance.setChecked(recipe.balance)
        self.balance.setEnabled(has_classes or recipe.balance)
        self.class_weights.refresh()
        self.prune_by.show_value(recipe.prune_by, _PRUNING)
        self.prune_by.setEnabled(has_classes)

        way = "test_column" if self._choosing_column else _way_to_test(recipe)
        self.testing.show_value(way, _WAYS_TO_TEST)
        self.share.show_value(round(100 * (recipe.holdout or _USUAL_HOLDOUT)))
        self.test_column.show_value(recipe.test_column, [(c.name, c.name) for c in others])
        self.test_file.setText(literal(recipe.test_table.name) if recipe.test_table else "")
        self.folds.show_value(recipe.folds or DEFAULT_FOLDS)
        self.seed.show_value(recipe.seed)
        for widget, shown in (
            (self.share, way == "holdout"),
            (self.test_column, way == "test_column"),
            (self.test_file, way == "test_table"),
            (self.folds, recipe.folds != 0),
        ):
            self._form.setRowVisible(widget, shown)

    def hideEvent(self, event: QHideEvent) -> None:
        self._choosing_column = False
        super().hideEvent(event)

    def _add(self, caption: str, widget: QWidget, sentence: str) -> None:
        describe(widget, caption, sentence)
        words = label(caption, "muted")
        words.setToolTip(widget.toolTip())
        self._form.addRow(words, widget)

    def _switch(self, text: str, setting: str, sentence: str) -> QCheckBox:
        box = QCheckBox(text)
        describe(box, text, sentence)
        box.clicked.connect(lambda: self._set(f"setting “{text}”", **{setting: box.isChecked()}))
        self._form.addRow(box)
        return box

    def _set(self, what: str, **changes: Any) -> None:
        self.controller.change_recipe(f"Change the {what}", **changes)
        self.controller.queue.in_turn(self.refresh)

    def _restore_defaults(self) -> None:
        defaults = {each.name: each.default for each in fields(Recipe) if each.name in _SET_HERE}
        self.controller.change_recipe("Restore the defaults", **defaults)

    def _test_by(self, way: str) -> None:
        self._choosing_column = way == "test_column"
        if way == "test_column":
            self.refresh()
            self.test_column.setFocus()
        elif way == "test_table":
            self._choose_file()
        elif way == "holdout":
            self._test_on(holdout=_USUAL_HOLDOUT)
        else:
            self._test_on(**({"folds": 0} if way == "none" else {}))

    def _test_on(self, **changes: Any) -> None:
        self._choosing_column = False
        folds = self.controller.recipe.folds or None
        self._set("test", **{"folds": folds, **_NO_TEST_ROWS, **changes})

    def _choose_file(self) -> None:
        self.hide()
        if path := file_to_open(self.parentWidget() or self, "Test on another file", last_folder()):
            self.controller.run(
                "Reading the test file…",
                partial(read_test_table, self.controller.project.table, path),
                lambda table: self._test_on(test_table=table),
                must_finish=False,
            )


def _way_to_test(recipe: Recipe) -> str:
    given = [way for way in _NO_TEST_ROWS if getattr(recipe, way) is not None]
    return given[0] if given else "folds" if recipe.folds != 0 else "none"
