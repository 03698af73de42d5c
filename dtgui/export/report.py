"""One HTML file that tells all about a tree, with no scripts and nothing fetched."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

import numpy as np

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.explain.leaves import rule_fields
from dtgui.analysis.metrics import FIGURES, ClassScores
from dtgui.analysis.predict import predicted_column
from dtgui.analysis.recipe import CRITERIA
from dtgui.data.cells import spelled
from dtgui.export.report_charts import charts
from dtgui.export.text import class_cells, matrix_cells, sentences
from dtgui.feedback import Notice, plural

LEAST_SCALE = 0.65
MOST_RULES = 1_000
MOST_CELLS = 200_000  # of the table's own, which is about as many as a browser shows at ease
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def report_html(
    analysis: Analysis, svg: str, include_rows: bool = False, reading: Sequence[Notice] = ()
) -> str:
    """`svg` is the tree's picture. The table's rows are left out unless they are asked for."""
    model, table = analysis.model, analysis.table
    title = escape(f"A tree that predicts {model.target}")
    size = plural(len(model.tree.leaves), "leaf", "leaves")
    notices = "".join(f"<li>{escape(text)}</li>" for text in sentences(analysis, reading))
    style = (files("dtgui.resources") / "report.css").read_text(encoding="utf-8")
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"/>',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"/>',
        '<meta name="viewport" content="width=device-width, initial-scale=1"/>',
        f"<title>{title}</title><style>{style}</style></head><body><h1>{title}</h1>",
        _note(f"{size}, grown from {plural(len(analysis.learned), 'row')} of “{table.name}”."),
        f'<div class="cards">{"".join(_cards(analysis))}</div>',
        f'<ul class="notices">{notices}</ul>' if notices else "",
        _picture(svg),
        "<h2>Rules</h2>",
        *_rules(analysis),
        "<h2>Metrics</h2>",
        *_metrics(analysis),
        f'<h2>Charts</h2><div class="charts">{drawn}</div>' if (drawn := charts(analysis)) else "",
        "<h2>Settings</h2>",
        _table([], _settings(analysis), words=(0, 1)),
        *(_rows(analysis) if include_rows else ()),
        '<footer class="muted">Made with dtgui.</footer></body></html>\n',
    ]
    return "\n".join(filter(None, parts))


def _picture(svg: str) -> str:
    """A wide picture scrolls, rather than shrink until it cannot be read."""
    box = re.search(r'viewBox="\S+ \S+ ([\d.]+)', svg)
    least = f"--least-width:{float(box[1]) * LEAST_SCALE:.0f}px" if box else ""
    return f'<div class="picture" style="{least}">{svg[svg.index("<svg") :]}</div>'


def _note(text: str) -> str:
    return f'<p class="muted">{escape(text)}</p>'


def _table(
    titles: Sequence[str],
    rows: Iterable[Sequence[str]],
    words: Collection[int] = (0,),
    diagonal: bool = False,
) -> str:
    """`words` are the columns that hold no figures."""
    meanings = dict(FIGURES.values())

    def cell(tag: str, text: str, row: int, column: int) -> str:
        look = "words" if column in words else "good" if diagonal and column == row + 1 else ""
        hint = f' title="{escape(meanings[text])}"' if tag == "th" and text in meanings else ""
        return f"<{tag}{look and f' class={look!r}'}{hint}>{escape(text)}</{tag}>"

    def line(tag: str, texts: Sequence[str], row: int) -> str:
        return f"<tr>{''.join(cell(tag, text, row, at) for at, text in enumerate(texts))}</tr>\n"

    body = "".join(line("td", texts, row) for row, texts in enumerate(rows))
    head = f"<thead>{line('th', titles, -2)}</thead>" if titles else ""
    return f'<div class="wide"><table>{head}<tbody>{body}</tbody></table></div>'


def _cards(analysis: Analysis) -> Iterator[str]:
    training, unseen = analysis.training, analysis.validation
    headline = unseen or training
    if isinstance(headline, ClassScores):
        name, measure = "accuracy", "right"
        guess = f"“{analysis.model.classes[headline.commonest]}”"
    else:
        name, measure, guess = "rmse", "RMSE", "the mean"
    for scores, figure, words in (
        (unseen, name, f"{measure} on unseen rows ({analysis.validation_words})"),
        (training, name, f"{measure} on the rows learned from"),
        (headline, "baseline", f"{measure} by always guessing {guess}"),
    ):
        if scores is not None:
            yield f"<div><b>{scores.text(figure)}</b><span>{escape(words)}</span></div>"


def _rules(analysis: Analysis) -> Iterator[str]:
    tree, fields = analysis.tree, rule_fields(analysis.model)
    leaves, numbers = tree.leaves, analysis.model.leaf_numbers
    if len(leaves) > MOST_RULES:
        yield _note(
            f"These are the {MOST_RULES:,} largest of {len(leaves):,} leaves. "
            "The export of rules in plain words has them all."
        )
        leaves = leaves[np.argsort(-tree.rows[leaves], kind="stable")[:MOST_RULES]]
    ordered = leaves[np.argsort(numbers[leaves])].tolist()
    rows = ([str(numbers[leaf]), *(field.text(leaf) for field in fields)] for leaf in ordered)
    words = [at for at, field in enumerate(fields, 1) if field.is_words]
    yield _table(["Leaf", *(field.title for field in fields)], rows, words)


def _metrics(analysis: Analysis) -> Iterator[str]:
    both = {"On unseen rows": analysis.validation, "On the rows learned from": analysis.training}
    scored = {title: scores for title, scores in both.items() if scores is not None}
    classes = analysis.model.classes
    names = ("accuracy", "balanced_accuracy", "mcc") if classes else ("rmse", "mae", "r2", "rss")
    rows = [["Rows", *(f"{scores.count:,}" for scores in scored.values()), ""]]
    for name in (*names, "baseline"):
        figures = (scores.text(name) for scores in scored.values())
        rows.append([FIGURES[name][0], *figures, FIGURES[name][1]])
    yield _table(["", *scored, "Formula"], rows, (0, len(scored) + 1))
    for title, scores in scored.items():
        if isinstance(scores, ClassScores):
            yield f"<h3>{title}</h3>"
            yield from _by_class(scores, classes)


def _by_class(scores: ClassScores, classes: Sequence[str]) -> Iterator[str]:
    if matrix := matrix_cells(scores, classes):
        yield _table(matrix[0], matrix[1:], diagonal=True)
    names = ("precision", "recall", "specificity", "npv", "f1", "auc")
    titles = ["Class", *(FIGURES[name][0] for name in names)]
    yield _table(titles, class_cells(scores, classes, names))


def _settings(analysis: Analysis) -> list[tuple[str, str]]:
    recipe, model = analysis.settled, analysis.model
    criterion = CRITERIA[model.criterion]
    size = "the full tree" if isinstance(recipe.size, str) else f"at most {recipe.size} leaves"
    splits = "two-way" if recipe.splits == "binary" else "multiway"
    adjusted = "on" if recipe.bonferroni else "off"
    weights = [f"rows by {recipe.weights}"] if recipe.weights else []
    weights += ["classes balanced"] if recipe.balance else []
    weights += [f"{label} × {weight:g}" for label, weight in recipe.class_weight]
    pins = (f"{pin.place}: {pin.column or 'a leaf'}" for pin in recipe.pins)
    formulas = (
        f"{column.name} {column.formula}" for column in analysis.table.columns if column.formula
    )
    settings = {
        "Target": model.target,
        "Predictors": ", ".join(input.name for input in model.inputs),
        "Formulas": "\n".join(formulas),
        "Only the rows where": recipe.only or "",
        "Criterion": f"{criterion.title}. {criterion.sentence}",
        "Bonferroni’s adjustment": adjusted if model.criterion == "chi-square" else "",
        "Splits": splits + ", each column once on a path" * recipe.once,
        "Depth limit": "none" if recipe.max_depth is None else str(recipe.max_depth),
        "Least rows": f"{recipe.min_leaf} in a leaf, {recipe.min_split} to split",
        "Size": "chosen by validation" if analysis.sized_by_validation else size,
        "Pruned by": recipe.prune_by,
        "Weights": ", ".join(weights),
        "Pins": "\n".join(pins),
        "Validation": f"{analysis.validation_words}, seed {recipe.seed}"
        if analysis.validation
        else "none",
    }
    return [(name, value) for name, value in settings.items() if value]


def _rows(analysis: Analysis) -> Iterator[str]:
    table = analysis.table
    columns = [*table.columns, predicted_column(analysis)]
    shown = np.arange(min(table.row_count, MOST_CELLS // len(columns)))
    yield "<h2>Rows</h2>"
    if len(shown) < table.row_count:
        yield _note(f"These are the first {len(shown):,} of {table.row_count:,} rows.")
    texts = (spelled(column.take(shown)).to_pylist() for column in columns)
    words = {at for at, column in enumerate(columns) if not column.is_numeric}
    yield _table([column.name for column in columns], zip(*texts, strict=True), words)
