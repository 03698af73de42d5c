"""Branch conditions and formula columns as Excel formulas over one row, without the "="."""

from collections.abc import Callable
from dataclasses import replace

from dtgui.analysis.encode import input_of
from dtgui.analysis.spellings import in_any_spelling, loose_spellings, matcher_of
from dtgui.analysis.split import Input, Reach
from dtgui.data.formulas import reads
from dtgui.data.table import Table
from dtgui.export.outline import formulas_of
from dtgui.expr.nodes import Call
from dtgui.expr.render import NOTATIONS, render, slots
from dtgui.feedback import UserError

MAX_LENGTH = 8192
MAX_NESTING = 64
MAX_ARGUMENTS = 255

Cell = Callable[[str], str]  # A column's name to its address in the row.
EXCEL = NOTATIONS["excel"]
literal = EXCEL.value  # Any text, number or datetime as a formula spells it.


def condition_formula(reach: Reach, cell: Cell) -> str:
    """The branch's own test. It is false for a blank, which Excel would take for zero."""

    def template(node: Call) -> str:
        if node.operator == "ISBLANK":
            return "NOT(ISNUMBER({0}))" if reach.input.is_numeric else '({0}="")'
        if node.operator in ("<=", ">"):
            return f"AND(ISNUMBER({{0}}),{{0}}{node.operator}{{1}})"
        if node.operator == "IN" and len(node.arguments) > MAX_ARGUMENTS:
            return f"({slots(node, 'EXACT({0},%s)', '+')}>0)"
        return EXCEL.template(node)

    def subject(name: str) -> str:
        return cell(name) if reach.input.is_numeric else cell_label(reach.input, cell(name))

    return render(in_any_spelling(reach), replace(EXCEL, template=template), subject)


def column_formula(table: Table, name: str, cell: Cell) -> str:
    """A formula column, over the cells of the columns that it names."""
    column = table[name]
    inputs = {source: input_of(table[source]) for source in reads(column.formula or "")}
    plain = {source: input.with_info(formula=None) for source, input in inputs.items()}
    expr = formulas_of(plain | {name: input_of(column)}, inline=False)[name]
    body = render(expr, "excel", lambda source: cell_value(inputs[source], cell(source)))
    formula = f'IFERROR({body},"")'
    if len(formula) > MAX_LENGTH or _nesting(formula) > MAX_NESTING:
        raise UserError(f"The formula of “{name}” is too long to be written out for Excel.")
    return formula


def cell_value(input: Input, address: str) -> str:
    """A blank number becomes an error value, which spreads as a blank does."""
    if input.is_numeric:
        return f"IF(ISNUMBER({address}),{address},NA())"
    label = cell_label(input, address)
    spellings = loose_spellings(input)
    spellings |= {word + ".": meant for word, meant in spellings.items()}
    pairs = [(literal(word), literal(meant)) for word, meant in spellings.items()]
    plain = [pair for pair in pairs if pair[0][0] == pair[1][0] == '"']  # All that an array holds.
    if not plain:
        return label
    words, labels = map(",".join, zip(*plain, strict=True))
    return f"IFERROR(LOOKUP(2,1/EXACT(LOWER({label}),{{{words}}}),{{{labels}}}),{label})"


def cell_label(input: Input, address: str) -> str:
    """Stray spaces are dropped, as in reading. TRIM would also squeeze a label's own."""
    keep_spaces = input.formula or matcher_of(input).has_doubled_spaces
    return f'({address}&"")' if keep_spaces else f"TRIM({address})"


def _nesting(formula: str) -> int:
    depth = deepest = 0
    for character in "".join(formula.split('"')[::2]):
        depth += (character == "(") - (character == ")")
        deepest = max(deepest, depth)
    return deepest
