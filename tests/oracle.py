"""A slow, obvious search for the best split. It shares no code with the engine.

Scores follow the textbook formulas, from a table of weights by branch and class.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb, log, log10

import numpy as np
from scipy.special import gammaln, logsumexp, stirling2
from scipy.stats import chi2


def entropy(table):
    shares = table / table.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def gini(table):
    return 1 - ((table / table.sum(axis=-1, keepdims=True)) ** 2).sum(axis=-1)


def error_rate(table):
    return 1 - table.max(axis=-1) / table.sum(axis=-1)


def pearson(tables):
    expected = tables.sum(-1, keepdims=True) * tables.sum(-2, keepdims=True)
    expected = expected / tables.sum((-1, -2), keepdims=True)
    return ((tables - expected) ** 2 / expected).sum((-1, -2))


def minus_log10_p(statistic, freedom):
    if statistic < 500:
        return -chi2.logsf(statistic, freedom) / log(10)
    # Where scipy underflows: Γ(a, x) = x^(a-1)·e^(-x)·∫(1 + t/x)^(a-1)·e^(-t) dt, by quadrature.
    (points, weights), a, x = np.polynomial.laguerre.laggauss(80), freedom / 2, statistic / 2
    integral = logsumexp((a - 1) * np.log1p(points / x), b=weights)
    return -((a - 1) * log(x) - x + integral - gammaln(a)) / log(10)


def merits(criterion, tables):
    """What each split is placed by. `tables` is [split, branch, class], or (weight, sum)."""
    if criterion == "rss":
        whole = tables.sum(axis=1, keepdims=True)
        leads = tables[..., 1] / tables[..., 0] - whole[..., 1] / whole[..., 0]
        return (tables[..., 0] * leads**2).sum(axis=1)
    sizes = tables.sum(axis=2)
    shares = sizes / sizes.sum(axis=1, keepdims=True)
    if criterion == "phi":
        rates = tables / sizes[..., None]
        return 2 * shares[:, 0] * shares[:, 1] * abs(rates[:, 0] - rates[:, 1]).sum(axis=1)
    if criterion == "chi-square":
        return pearson(tables)
    impurity = {"gini": gini, "no-log": error_rate}.get(criterion, entropy)
    return impurity(tables.sum(axis=1)) - (shares * impurity(tables)).sum(axis=1)


@dataclass
class Best:
    merit: float
    score: float
    branch: np.ndarray  # by row


def contributions(y, weights, criterion):
    """[row, class] of weights, or [row, (weight, weighted centred target)]."""
    if criterion == "rss":
        centred = y - y[0]
        return np.column_stack([weights, weights * (centred - centred.mean())])
    return (y[:, None] == np.unique(y)) * weights[:, None]


def scale(parts, y, rules):
    """The node's own scale, for ties."""
    if rules.criterion == "rss":
        centred = parts[:, 1] / parts[:, 0]
        return (parts[:, 0] * (centred - parts[:, 1].sum() / parts[:, 0].sum()) ** 2).sum()
    total = parts.sum(axis=0)
    fixed = {"phi": 2, "chi-square": total.sum() * (len(total) - 1)}
    impurity = {"gini": gini, "no-log": error_rate}.get(rules.criterion, entropy)
    return fixed.get(rules.criterion, impurity(total))


def _first_best(lefts, left_rows, parts, rules, tie):
    """The position of the first allowed two-way split that ties for the top, and its merit."""
    fits = np.flatnonzero(
        (left_rows >= rules.min_leaf) & (len(parts) - left_rows >= rules.min_leaf)
    )
    if not len(fits):
        return None, None
    tables = np.stack([lefts[fits], parts.sum(axis=0) - lefts[fits]], axis=1)
    found = merits(rules.criterion, tables)
    first = np.flatnonzero(found >= found.max() - tie)[0]
    return fits[first], found[first]


def best_number_split(x, parts, rules, tie):
    blank = np.isnan(x)
    values, position = np.unique(x[~blank], return_inverse=True)
    if not len(values):
        return None
    with_count = np.column_stack([parts, np.ones(len(x))])
    by_value = np.zeros((len(values), with_count.shape[1]))
    np.add.at(by_value, position, with_count[~blank])
    below = by_value.cumsum(axis=0)
    # Each cut with blanks high, then with blanks low; the last cut is filled against blank.
    lefts = np.stack([below, below + with_count[blank].sum(axis=0)], axis=1)
    lefts = lefts.reshape(2 * len(values), -1)
    at, merit = _first_best(lefts[:, :-1], lefts[:, -1], parts, rules, tie)
    if at is None:
        return None
    tried = 2 * len(values) - 1 if blank.any() else len(values) - 1
    return merit, np.where(blank, at % 2 == 0, x > values[at // 2]).astype(int), log10(tried)


def best_category_split(x, parts, rules, tie, ordered):
    codes, position = np.unique(np.where(x < 0, x.max() + 1, x), return_inverse=True)
    count, rows = len(codes), np.bincount(position)
    if count < 2:
        return None
    sums = np.array([parts[position == category].sum(axis=0) for category in range(count)])
    if rules.multiway:
        enough = (rows >= rules.min_leaf).sum() >= 2
        return (merits(rules.criterion, sums[None])[0], position, 0) if enough else None
    if ordered:
        rate = sums[:, 1] / (sums[:, 0] if rules.criterion == "rss" else sums.sum(axis=1))
        rank = np.argsort(np.argsort((rate / (abs(rate).max() or 1)).round(11), kind="stable"))
        members = rank <= np.arange(count - 1)[:, None]
    else:
        members = (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1).astype(bool)
    at, merit = _first_best(members @ sums, members @ rows, parts, rules, tie)
    if at is None:
        return None
    return merit, (members[at] != members[at][0]).astype(int)[position], log10(2 ** (count - 1) - 1)


def chaid_split(codes, parts, rules, ordered):
    """`codes` are categories or bands, with -1 for blank."""
    blank = bool((codes < 0).any())
    _, position = np.unique(np.where(codes < 0, codes.max() + 1, codes), return_inverse=True)
    count = int(position.max()) + 1
    groups = [[category] for category in range(count)]

    def table(chosen):
        sums = np.array([parts[np.isin(position, group)].sum(axis=0) for group in chosen])
        return sums[:, sums.any(axis=0)]

    def difference(pair):
        sums = table([groups[pair[0]], groups[pair[1]]])
        return minus_log10_p(pearson(sums), sums.shape[1] - 1) if sums.shape[1] > 1 else 0

    def neighbours():
        return [
            (a, b)
            for a, b in combinations(range(len(groups)), 2)
            if not ordered or b == a + 1 or (blank and groups[b] == [count - 1])
        ]

    def merge_most_alike(pairs, limit=np.inf):
        differences = np.array([difference(pair) for pair in pairs])
        if differences.min() >= limit:
            return False
        a, b = pairs[np.flatnonzero(differences <= differences.min() + 1e-9)[0]]
        groups[a] += groups.pop(b)
        return True

    def too_small():
        return {n for n, g in enumerate(groups) if np.isin(position, g).sum() < rules.min_leaf}

    while len(groups) > 2 and merge_most_alike(neighbours(), -log10(rules.alpha)):
        pass
    while len(groups) > 1 and (small := too_small()):
        merge_most_alike([pair for pair in neighbours() if small & set(pair)])
    branch, r = np.zeros(len(codes), int), len(groups)
    for number, group in enumerate(groups):
        branch[np.isin(position, group)] = number
    if r < 2:
        return None
    if not ordered:
        ways = stirling2(count, r, exact=True)
    elif blank:
        ways = comb(count - 2, r - 2) + r * comb(count - 2, r - 1)
    else:
        ways = comb(count - 1, r - 1)
    return pearson(table(groups)), branch, log10(ways)


def best_splits(columns, y, weights, rules, class_count, bands=None):
    """Each column's Best, or None. Integer columns are categories."""
    if rules.criterion == "chi-square":  # Scaled to add up to Kish's effective number of rows.
        weights = weights * weights.sum() / (weights**2).sum()
    parts = contributions(y, weights, rules.criterion)
    tie, results = 1e-9 * scale(parts, y, rules), []
    for column, x in enumerate(columns):
        is_category = x.dtype.kind == "i"
        if rules.criterion == "chi-square" and rules.multiway:
            found = chaid_split(x if is_category else bands[column], parts, rules, not is_category)
        elif is_category:
            found = best_category_split(x, parts, rules, tie, class_count <= 2)
        else:
            found = best_number_split(x, parts, rules, tie)
        if found is None:
            results.append(None)
            continue
        merit, branch, log_tried = found
        score = merit
        if rules.criterion == "gain-ratio":
            score = merit / entropy(np.bincount(branch, weights))
        elif rules.criterion == "chi-square":
            score = minus_log10_p(merit, branch.max() * (parts.shape[1] - 1))
            score -= log_tried * rules.bonferroni
        results.append(Best(merit, score, branch))
    return results, tie


def winning_column(results, tie, criterion):
    rivals = {column: best for column, best in enumerate(results) if best}
    if not rivals:
        return None
    if criterion == "gain-ratio":
        average = np.mean([best.merit for best in rivals.values()])
        rivals = {c: best for c, best in rivals.items() if best.merit >= average - 0.001}
    top = max(best.score for best in rivals.values())
    if criterion == "chi-square":
        tie = 1e-9 * max(1, abs(top))
    return next(column for column, best in rivals.items() if best.score >= top - tie)
