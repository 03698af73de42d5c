"""Made-up tables, and ways to look at one."""

import numpy as np
import pandas as pd

from dtgui.data.cells import type_column, with_cells
from dtgui.data.column import Column, ColumnInfo
from dtgui.data.table import Table
from dtgui.data.writing.parquet import arrow_column

AWKWARD_LABELS = [
    *("plain", "two words", "Köln", "東京", "👩‍🔬", 'say "hi"', "a,b", "a;b", "a|b", "a\tb"),
    *("line\nbreak", "=1+1", "+plus", "-minus", "@at", "'=quoted", "''=twice", "'80s", "007x"),
    *("<r>b</r>", "_x0041_", "{=A1}", "http://example.invalid/", "back\\slash", "None"),
]


def cells(table):
    """Every cell as the grid spells it, by column name."""
    return {one.name: [one.text(row) for row in range(len(one))] for one in table.columns}


def to_frame(table):
    return pd.DataFrame({column.name: arrow_column(column).to_pandas() for column in table.columns})


def kinds(table):
    return {column.name: column.kind for column in table.columns}


def random_table(seed, rows=40):
    """Every kind of column, with blanks, strays, extreme numbers and awkward text."""
    chance = np.random.default_rng(seed)

    def gaps(values):
        return np.where(chance.random(rows) < 0.15, np.nan, values)

    extreme = chance.normal(size=rows) * 10.0 ** chance.integers(-300, 300, rows)
    extreme[:4] = np.inf, -np.inf, 2.0**53 + 2, 0.1 + 0.2
    moments = chance.integers(-2 * 10**15, 4 * 10**15, rows) / 1e6
    strays = Column(ColumnInfo("with strays", "number"), gaps(chance.normal(size=rows).round(3)))
    columns = [
        Column(ColumnInfo("whole", "number"), chance.integers(-50, 50, rows).astype(float)),
        Column(ColumnInfo("extreme", "number"), gaps(extreme)),
        Column(ColumnInfo("=day", "date"), gaps(chance.integers(-40_000, 40_000, rows) * 86_400.0)),
        Column(ColumnInfo("moment.exact", "date"), gaps(moments)),
        type_column('label, "odd"', chance.choice([*AWKWARD_LABELS, ""], rows).tolist()),
        type_column("code", [f"{n:05}" for n in chance.permutation(rows)]),
        with_cells(strays, chance.choice(rows, 2, replace=False), ["about 5", "=A1"]),
    ]
    return Table(tuple(columns[n] for n in chance.permutation(len(columns))), "random")
