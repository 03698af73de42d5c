"""Read new rows just as the rows that a tree learned from were read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtgui.analysis.matching import matcher_of
from dtgui.analysis.model import Model
from dtgui.analysis.split import Input
from dtgui.data.cells import as_kind
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.formulas import computed, in_order, reads
from dtgui.data.frames import frame_names, from_frame
from dtgui.data.options import GUESS_ALL, Like, ReadOptions
from dtgui.data.read import read_table
from dtgui.data.spellings import merged
from dtgui.data.table import Table
from dtgui.data.texts import Texts, strings
from dtgui.feedback import Notice, Progress, UserError, did_you_mean, listed, no_progress


def needed(model: Model) -> dict[str, Input]:
    """The columns that the tree asks about, and those that their formulas read."""
    known = {input.name: input for input in (*model.sources, *model.inputs)}
    found, waiting = {}, [input.name for input in reversed(model.asked)]
    while waiting:
        name = waiting.pop()
        if name not in known:
            raise UserError(f"The tree is damaged: it knows nothing of the column “{name}”.")
        if name not in found:
            found[name] = known[name]
            waiting += sorted(reads(formula)) if (formula := known[name].formula) else []
    return found


def read_for(model: Model, source: Any) -> Table:
    """A DataFrame or a file, ready for the tree. Of a frame, only what is needed is read."""
    if not is_frame(source):
        return prepared(model, read_file(model, Path(source), no_progress, GUESS_ALL)[0])
    names, wanted = frame_names(source)[0], _plan(model, None)
    if not wanted.keys() <= set(names):
        wanted = _plan(model, names)
    places = [place for place, name in enumerate(names) if name in wanted]
    if not places:
        return prepared(model, Table((Column(ColumnInfo("", "number"), np.zeros(len(source))),)))
    # Built from single columns, which are views; taking several at once would copy them.
    frame = pd.DataFrame({names[at]: source.iloc[:, at].array for at in places}, copy=False)
    return prepared(model, from_frame(frame, like=_like(wanted)))


def is_frame(source: Any) -> bool:
    """False for a path. Anything else is refused."""
    if not isinstance(source, pd.DataFrame | str | PathLike):
        raise UserError(f"A table must be a DataFrame or a path, not a {type(source).__name__}.")
    return isinstance(source, pd.DataFrame)


def prepared(model: Model, table: Table) -> Table:
    """With labels spelled as the tree knows them, and its formula columns worked out."""
    plan = _plan(model, table.names)
    for name, input in plan.items():
        table = table.with_column(table.positions[name], typed_like(input, table[name]))
    formulas = {name: input.formula for name, input in needed(model).items() if name not in plan}
    for name in in_order(formulas):
        formula = formulas[name] or ""
        if reads(formula) <= table.positions.keys():
            place = table.positions.get(name, len(table.columns))
            table = table.with_column(place, computed(table, name, formula))
    return table


def _plan(model: Model, names: Sequence[str] | None) -> dict[str, Input]:
    """The columns to take from a table with these names; None stands for one that has them all.

    A formula is worked out afresh if possible, and otherwise its saved values serve.
    """
    inputs = needed(model)
    present = set(inputs if names is None else names)
    available = {name for name, input in inputs.items() if name in present and not input.formula}
    workable = set()
    for name in in_order({name: input.formula for name, input in inputs.items()}):
        if reads(inputs[name].formula or "") <= available:
            workable.add(name)
        if name in workable or name in present:
            available.add(name)
    plan, missing, waiting = {}, set(), [input.name for input in model.asked]
    seen = set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        if name in present and name not in workable:
            plan[name] = inputs[name]
        elif formula := inputs[name].formula:
            waiting += reads(formula)
        else:
            missing.add(name)
    if missing:
        hint = did_you_mean(min(missing), (name for name in names or () if name not in inputs))
        columns = f"column{'s' * (len(missing) > 1)} {listed(sorted(missing))}"
        raise UserError(f"The tree needs the {columns}, which the new table lacks{hint}")
    return plan


def _like(inputs: Mapping[str, Input]) -> Like:
    return [input.info for input in inputs.values()]


def read_file(
    model: Model, path: Path, progress: Progress, options: ReadOptions
) -> tuple[Table, tuple[Notice, ...]]:
    # The other columns only pass through, so their labels stay as they were written.
    options = replace(options, merge_spellings=False)
    reading = read_table(path, options, progress, like=_like(needed(model)))
    return reading.table, reading.notices


def typed_like(input: Input, column: Column) -> Column:
    """The column as the kind that `input` was, with its labels in the spellings known."""
    column = as_kind(column, input.kind)
    if not input.is_numeric:
        matcher = matcher_of(input)
        labels = {
            label: matcher.label(label) for label in column.labels.difference([*input.levels])
        }
        texts = merged(Texts(strings(column.labels), column.values), labels)
        return replace(column, values=texts.codes, labels=texts.labels)
    if column.strays is not None and len(column.labels) > 1 and column.blanks().all():
        example = column.text(int(np.argmax(column.strays >= 0)))[:40]
        raise UserError(
            f"The tree needs {input.kind}s in “{input.name}”, not text like “{example}”."
        )
    return column
