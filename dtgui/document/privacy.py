"""What is left out of a saved file, so that it gives away no more than it must."""

from dataclasses import replace

from dtgui.analysis.encode import coded, distinct_count
from dtgui.analysis.model import Model
from dtgui.analysis.new_rows import needed
from dtgui.analysis.pins import Pin
from dtgui.analysis.recipe import Recipe
from dtgui.analysis.split import Group, Input
from dtgui.analysis.summary import Summary
from dtgui.analysis.task.classification import MAX_CLASSES
from dtgui.data.column import ColumnInfo
from dtgui.data.table import Table
from dtgui.document.project import Project


def tree_alone(summary: Summary) -> Summary:
    """With nothing of the columns that the tree does not ask about, but their names.

    Notices, pins and the choice of rows go too, since each may quote a cell of any column.
    """
    model = summary.model
    asked, wanted = {input.name for input in model.asked}, needed(model)
    formulas = " ".join(input.formula or "" for input in wanted.values()).casefold()

    def reduced(input: Input) -> Input:
        if input.name in asked:
            return _with_levels(input, input.levels)
        if input.name not in wanted:
            return Input(ColumnInfo(input.name, input.kind))
        # A formula reads it. The labels that it spells out must still match in other spellings.
        return _with_levels(input, tuple(one for one in input.levels if one.casefold() in formulas))

    inputs = tuple(map(reduced, model.inputs))
    sources = tuple(reduced(source) for source in model.sources if source.name in wanted)
    weights = tuple(pair for pair in summary.settings.class_weight if pair[0] in model.classes)
    settings = replace(summary.settings, pins=(), only=None, class_weight=weights)
    model = replace(model, inputs=inputs, sources=sources)
    return replace(summary, model=model, settings=settings, notices=())


def without_deleted(project: Project) -> Project:
    """With no label that has gone from the cells: in spellings, settings, pins or colours."""
    table = _pruned(project.table)
    recipes = tuple(_recipe(recipe, table) for recipe in project.recipes)
    categories = (column.name for column in table.columns if column.kind == "category")
    coloured = (*map(_target, recipes), *categories) if project.colours else ()
    labels = set().union(*(_labels(table, name) for name in coloured))
    colours = {label: colour for label, colour in project.colours.items() if label in labels}
    return Project(table, recipes, colours)


def _pruned(table: Table) -> Table:
    return table.with_columns(tuple(column.pruned() for column in table.columns))


def _target(recipe: Recipe) -> str | None:
    return recipe.saved_tree.target if recipe.saved_tree else recipe.target


def _labels(table: Table, name: str | None) -> set[str]:
    """Those of a pruned table's column. Numbers count only if they are few enough for classes."""
    if name is None or name not in table:
        return set()
    if not (column := table[name]).is_numeric:
        return set(column.labels.tolist())
    return set(coded(column).levels) if distinct_count(column) <= MAX_CLASSES else set()


def _recipe(recipe: Recipe, table: Table) -> Recipe:
    test, model = recipe.test_table, recipe.saved_tree
    if _target(recipe) and (recipe.class_weight or recipe.positive):
        classes = _labels(table, _target(recipe)).union(model.classes if model else ())
        weights = tuple(pair for pair in recipe.class_weight if pair[0] in classes)
        positive = recipe.positive if recipe.positive in classes else None
        recipe = replace(recipe, class_weight=weights, positive=positive)
    pins = tuple(filter(None, (_pin(pin, table) for pin in recipe.pins)))
    return replace(
        recipe, pins=pins, test_table=test and _pruned(test), saved_tree=model and _model(model)
    )


def _pin(pin: Pin, table: Table) -> Pin | None:
    """None if no category is left on one of the branches that lead to it."""

    def left(groups: tuple[Group, ...], column: str | None) -> tuple[Group, ...]:
        present = {None, *_labels(table, column)} if any(groups) else set()
        return tuple(tuple(label for label in group if label in present) for group in groups)

    segment = []
    for step in pin.segment:
        labels, others = left((step.labels, step.others), step.column)
        if step.labels and not labels:
            return None
        segment.append(replace(step, labels=labels, others=others))
    return replace(pin, groups=pin.groups and left(pin.groups, pin.column), segment=tuple(segment))


def _model(model: Model) -> Model:
    inputs, sources = (
        tuple(_with_levels(input, input.levels) for input in part)
        for part in (model.inputs, model.sources)
    )
    return replace(model, inputs=inputs, sources=sources)


def _with_levels(input: Input, levels: tuple[str, ...]) -> Input:
    """And with the other spellings of those levels alone."""
    kept = set(levels)
    merged = tuple(pair for pair in input.spelling.merged if pair[1] in kept)
    return replace(input, levels=levels).with_info(spelling=replace(input.spelling, merged=merged))
