"""A project's parts as they are schema. Reading checks everything and trusts nothing."""

import re
from dataclasses import asdict, fields
from typing import IO, Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dtgui.analysis.recipe import Recipe
from dtgui.analysis.stored import checked, require
from dtgui.data.cells import labelled
from dtgui.data.column import Column, ColumnInfo, Kind, Spelling
from dtgui.data.dates import within_calendar
from dtgui.data.parquet import check_footer
from dtgui.data.table import Table
from dtgui.data.texts import Texts, strings
from dtgui.expr.parse import parse
from dtgui.feedback import Progress, UserError


def table_json(table: Table) -> dict[str, Any]:
    columns = [
        {
            "name": one.name,
            "kind": one.kind,
            "formula": one.formula,
            "spelling": asdict(one.spelling),
        }
        for one in table.columns
    ]
    return {"name": table.name, "columns": columns}


def table_arrays(table: Table) -> pa.Table:
    """Named by position, since Parquet gives dots and letter case meanings of its own."""
    arrays = {}
    for position, column in enumerate(table.columns):
        if column.is_numeric:
            arrays[f"values_{position}"] = pa.array(column.values)
        codes = column.strays if column.is_numeric else column.values
        if codes is not None:
            arrays[f"labels_{position}"] = labelled(column.labels, codes)
    return pa.table(arrays)


def read_table(data: Any, source: IO[bytes], progress: Progress) -> Table:
    facts = pq.read_metadata(source)
    check_footer(facts, len(data["columns"]))
    require(
        {name.partition("_")[2] for name in facts.schema.names}
        == set(map(str, range(len(data["columns"]))))
    )
    # As dictionaries, a long text that repeats a million times is held once.
    texts = [name for name in facts.schema.names if name.startswith("labels_")]
    file = pq.ParquetFile(source, metadata=facts, read_dictionary=texts)
    columns = []
    for position, about in enumerate(data["columns"]):
        progress(position / len(data["columns"]))
        words = f"labels_{position}"
        columns.append(
            _column(about, file, position, _texts(file, words) if words in texts else None)
        )
    table = Table(tuple(columns), checked(data["name"], str))
    require(len(table.names) == len(columns) and all(len(one) == facts.num_rows for one in columns))
    return table


def _texts(file: pq.ParquetFile, name: str) -> Texts:
    cells = file.read([name], use_threads=False).column(0)
    cells.validate(full=True)
    parts = [
        Texts(strings(chunk.dictionary), chunk.indices.cast(pa.int32()).fill_null(-1).to_numpy())
        for chunk in cells.chunks
    ]
    texts = Texts.join(parts)
    require(not pc.any(pc.equal(texts.distinct, "")).as_py())
    return texts


def _column(about: Any, file: pq.ParquetFile, position: int, texts: Texts | None) -> Column:
    name, kind = checked(about["name"], str), about["kind"]
    require(kind in get_args(Kind))
    info = ColumnInfo(name, kind, _formula(about["formula"]), checked(about["spelling"], Spelling))
    if kind in ("category", "text"):
        if texts is None:
            raise KeyError(position)
        return Column(info, texts.codes, texts.labels)
    cells = file.read([f"values_{position}"], use_threads=False).column(0)
    require(cells.type == pa.float64())
    values = cells.to_numpy()
    require(kind != "date" or np.array_equal(values, within_calendar(values), equal_nan=True))
    if texts is None:
        return Column(info, values)
    require(len(texts) == len(values) and np.isnan(values[texts.codes >= 0]).all())
    return Column(info, values, texts.labels, texts.codes)


def _formula(value: Any) -> str | None:
    if value is not None:
        try:
            parse(checked(value, str))
        except UserError as error:
            raise ValueError("not a formula") from error
    return value


def recipe_json(recipe: Recipe) -> dict[str, Any]:
    """Without its test table, which has a file of its own."""
    settings = {field.name: getattr(recipe, field.name) for field in fields(recipe)}
    del settings["test_table"], settings["saved_tree"]
    return settings | {"pins": [asdict(pin) for pin in recipe.pins]}


def read_recipe(data: Any, test_table: Table | None) -> Recipe:
    """A setting that the file does not have keeps its default."""
    _formula(data.get("only"))
    hints = get_type_hints(Recipe, localns={"Table": Table, "Model": Any})
    return Recipe(
        **{name: checked(data[name], hints[name]) for name in data}, test_table=test_table
    )


def read_colours(data: Any) -> dict[str, str]:
    require(all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in data.values()))
    return dict(data)
