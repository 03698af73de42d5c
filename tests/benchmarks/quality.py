"""Default trees on held-out rows of public tables, beside scikit-learn's and rpart's.

python -m tests.benchmarks.quality [--tuning] [--repeats N]
python -m tests.benchmarks.quality --flattery
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtgui
from tests.benchmarks.public_tables import REPORTED, TUNING

ALPHAS_TRIED = 20
RPART = """
library(rpart)
table <- read.csv("table.csv", stringsAsFactors = TRUE, na.strings = "")
held <- read.csv("held.csv")
for (split in seq_along(held)) {
  test <- held[[split]] == 1
  fit <- rpart(y ~ ., table[!test, ])
  said <- predict(fit, table[test, ], type = if (is.factor(table$y)) "class" else "vector")
  y <- table$y[test]
  score <- if (is.factor(y)) mean(said == y) else 1 - sum((y - said)^2) / sum((y - mean(y))^2)
  cat(score, sum(fit$frame$var == "<leaf>"), "\n")
}
"""


def by_dtgui(frame, held, is_number):
    result = dtgui.grow(frame[~held], target="y", criterion="rss" if is_number else None)
    score = r2_score if is_number else accuracy_score
    return score(frame["y"][held], result.predict(frame[held])), len(result.analysis.tree.leaves)


def by_scikit_learn(frame, held, is_number, tuned):
    """Tuned, `ccp_alpha` is chosen by five-fold cross-validation along the pruning path."""
    inputs = pd.get_dummies(frame.drop(columns="y")).to_numpy(np.float32)
    target = frame["y"].to_numpy()
    tree = (DecisionTreeRegressor if is_number else DecisionTreeClassifier)(random_state=0)
    if tuned:
        path = tree.cost_complexity_pruning_path(inputs[~held], target[~held]).ccp_alphas
        from_the_root = np.unique(np.geomspace(1, len(path), ALPHAS_TRIED).astype(int))
        folds = (KFold if is_number else StratifiedKFold)(5, shuffle=True, random_state=0)
        search = GridSearchCV(tree, {"ccp_alpha": np.maximum(path[-from_the_root], 0)}, cv=folds)
        tree = search.fit(inputs[~held], target[~held]).best_estimator_
    else:
        tree.fit(inputs[~held], target[~held])
    return tree.score(inputs[held], target[held]), tree.get_n_leaves()


def by_rpart(frame, splits):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "table.csv"), index=False)
        pd.DataFrame(np.transpose(splits).astype(int)).to_csv(Path(folder, "held.csv"), index=False)
        Path(folder, "fit.R").write_text(RPART)
        run = subprocess.run(["Rscript", "fit.R"], cwd=folder, capture_output=True, check=True)
    return np.array(run.stdout.split(), float).reshape(-1, 2)


def compare(table, repeats):
    """The mean score and leaves of each program, over the same random quarters."""
    frame = table.frame()
    frame = frame.drop(columns=table.target).add_prefix("x_").assign(y=frame[table.target])
    is_number = pd.api.types.is_numeric_dtype(frame["y"])
    rows, strata = np.arange(len(frame)), None if is_number else frame["y"]
    splits = [
        np.isin(rows, train_test_split(rows, test_size=0.25, random_state=n, stratify=strata)[1])
        for n in range(repeats)
    ]
    found = {
        "dtgui": [by_dtgui(frame, held, is_number) for held in splits],
        "scikit-learn": [by_scikit_learn(frame, held, is_number, False) for held in splits],
        "scikit-learn, tuned": [by_scikit_learn(frame, held, is_number, True) for held in splits],
    }
    if shutil.which("Rscript"):
        found["rpart"] = by_rpart(frame, splits)
    means = {program: np.mean(results, axis=0) for program, results in found.items()}
    return "R²" if is_number else "accuracy", len(frame), means


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_quality(tables, repeats):
    by_figure = {}
    for table in tables:
        figure, rows, means = compare(table, repeats)
        if not by_figure:
            print_row("Table", "Rows", "Figure", *means)
            print_row(*["---"] * (3 + len(means)))
        by_figure.setdefault(figure, []).append(list(means.values()))
        cells = (f"{score:.3f} ({leaves:.0f})" for score, leaves in means.values())
        print_row(f"{table.package} {table.name}", f"{rows:,}", figure, *cells)
    for figure, results in by_figure.items():
        cells = (f"**{score:.3f}** ({leaves:.0f})" for score, leaves in np.mean(results, axis=0))
        print_row("**Mean**", "", figure, *cells)


def weak_table(rng, rows, low, high):
    """Made up: the chance of class 1 is `low` or `high` by the sign of one of six columns."""
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list("abcdef"))
    return frame.assign(y=(rng.random(rows) < np.where(frame["a"] > 0, high, low)).astype(int))


def print_flattery(tables=300):
    rng = np.random.default_rng(2024)
    print_row("Rows", "Chance of class 1", "Claimed", "On fresh rows", "Standard error of the gap")
    print_row(*["---"] * 5)
    for rows, low, high in ((60, 0.3, 0.7), (100, 0.35, 0.65), (100, 0.25, 0.55), (300, 0.4, 0.6)):
        fresh, pairs = weak_table(rng, 20_000, low, high), []
        for _ in range(tables):
            result = dtgui.grow(weak_table(rng, rows, low, high))
            true = np.mean(result.predict(fresh) == fresh["y"])
            pairs.append((result.analysis.summary.validation.accuracy, true))
        figures = (*np.mean(pairs, axis=0), np.diff(pairs).std() / np.sqrt(tables))
        print_row(str(rows), f"{low} or {high}", *(f"{figure:.3f}" for figure in figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the tables tuned on")
    parser.add_argument("--flattery", action="store_true", help="claimed against true accuracy")
    parser.add_argument("--repeats", type=int, default=5)
    asked = parser.parse_args()
    if asked.flattery:
        print_flattery()
    else:
        print_quality(TUNING if asked.tuning else REPORTED, asked.repeats)
