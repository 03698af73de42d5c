import random

import pandas as pd
import pytest

from dtgui.data.formulas import formula_column
from dtgui.data.reading.frames import from_frame
from dtgui.expr.functions import FUNCTIONS
from dtgui.expr.nodes import FormulaError, Ref, Value, call
from dtgui.expr.parse import MAX_LENGTH, parse, references, rename
from dtgui.expr.render import render
from tests.expr import examples

TABLE = from_frame(pd.DataFrame({"age": [1.0, 2.0], "sex": ["f", "m"]}))


def test_names_and_texts_keep_their_awkward_characters():
    assert parse('=[a]]b "c"] & "say ""[x]"""') == call("&", Ref('a]b "c"'), Value('say "[x]"'))


def test_semicolons_bare_names_and_any_case_are_taken():
    assert parse("if (größe>1; true; .5)") == parse("=IF([größe]>1,TRUE,0.5)")


def test_renaming_touches_only_that_column():
    text = '=LEN( len ) & "[len]" & [len] & [length]'
    assert rename(text, "len", "a]b") == '=LEN( [a]]b] ) & "[len]" & [a]]b] & [length]'
    assert references(parse(text)) == {"len", "length"}


@pytest.mark.parametrize("formula", examples.FORMULAS[::3])
def test_a_formula_written_out_reads_back_the_same(formula):
    assert parse(render(parse(formula), "formula")) == parse(formula)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("=1+‸*2", "A value is missing before “*”"),
        ("=[age] ‸[age]", "An operator is missing"),
        ("=[age]+‸", "ends where a value is needed"),
        ("‸", "ends where a value is needed"),
        ("=IF‸([age]>1,2,3", "never closed"),
        ("=1+2‸)", "closes nothing"),
        ('=[sex]&‸"abc', "no closing quotation mark"),
        ("=‸[age+1", "no closing ]"),
        ("=[sex]=‸'f'", "straight double quotes"),
        ("=[age]‸!=1", "<>"),
        ("=1‸,5*[age]", "like 1234.5"),
        ("=IF([age]>1,5‸;1;2)", "like 1234.5"),
        ("=‸A2*2", "whole column, like [age]"),
        ("=SUM(A2‸:C2)", "not cells or ranges"),
        ("=1+‸[agee]", "did you mean “age”?"),
        ("=1+‸RUOND([age],1)", "did you mean ROUND?"),
        ("=‸MID([sex],1)", "MID(text, start, count)"),
        ("=2*‸[sex]", "“sex” holds text"),
        ('=[age]+‸"ten"', "“ten” is not a number"),
        ('=TEXT([age],‸"#,##")', "format of TEXT"),
        ('=IFS([age]>1,"a",‸TRUE)', "needs a value"),
        ("=‸TODAY()", "same tree"),
        ('="a‸\ud800"', "half of a character"),
        ("=‸1e999", "too large"),
        ("=" + "(" * 64 + "‸(1" + ")" * 65, "at most 64"),
        ("1" * MAX_LENGTH + "‸1", "at most 8,192"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_an_error_points_at_its_place(marked, words):
    with pytest.raises(FormulaError) as caught:
        formula_column(TABLE, "new", marked.replace("‸", ""))
    assert words in str(caught.value)
    assert caught.value.position == marked.index("‸")


@pytest.mark.parametrize(
    ("formula", "first"),
    [
        ("+".join(["age"] * 2000), 2000),
        ("-" * 4001 + "age", -1),
        ("ABS(" * 64 + "age" + ")" * 64, 1),
    ],
    ids=["sum", "signs", "nested"],
)
def test_the_longest_formulas_work(formula, first):
    assert formula_column(TABLE, "new", formula).values[0] == first


def garbled(chance):
    """A working formula with a few pieces swapped for others."""
    pieces = [*'()[]",;+-*/^&%<>=. \n\0é', "1e308", "0", '""', "[s]", "[d]", "[x]", "TRUE", "NA()"]
    pieces += [name + "(" for name in FUNCTIONS] + examples.FORMULAS
    text = chance.choice(examples.FORMULAS)
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.6:
            column = chance.choice(["[x]", "[k]", "[s]", "[d]"])
            text = text.replace(column, chance.choice(pieces[24:33] + examples.FORMULAS), 1)
        else:
            start = chance.randint(0, len(text))
            text = text[:start] + chance.choice(pieces) + text[start + chance.randint(0, 2) :]
    return text


def test_garbled_formulas_give_a_column_or_a_clear_error():
    chance, table, worked = random.Random(0), examples.table(), 0
    for text in (garbled(chance) for _ in range(300)):
        try:
            worked += len(examples.cells(formula_column(table, "new", text))) == table.row_count
        except FormulaError as error:
            assert 0 <= error.position <= len(text)
    assert 50 < worked < 300
