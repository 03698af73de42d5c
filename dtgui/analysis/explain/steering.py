"""Overruling the tree. Each function gives the pins that make the tree look as the user asked.

Pins form a small tree from the root: pinning a node pins the columns above it too, so that
neither new data nor pruning can take its place away.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from dtgui.analysis.analyse import Analysis, analyse
from dtgui.analysis.explain.candidates import Candidate, Contest
from dtgui.analysis.explain.reasons import no_split
from dtgui.analysis.pins import Pin, Pins, unpin
from dtgui.analysis.split import Split
from dtgui.data.cells import with_cells
from dtgui.data.column import Column
from dtgui.engine.tree import NodePath, Stop
from dtgui.feedback import Progress, UserError, no_progress, part_of

BARE_ROOT: Pins = (Pin((), None),)
# Their scores are totals over a node's rows; the others are averages.
TOTALLED = ("rss", "chi-square")


def make_leaf(analysis: Analysis, node: int) -> Pins:
    return _pinned(analysis, node, [Pin(analysis.tree.path(node), None)])


def split_on(analysis: Analysis, node: int, split: Split) -> Pins:
    """Split on this column at its best cut, which is found again whenever the data changes."""
    return _split(analysis, node, Pin(analysis.tree.path(node), split.input.name), split)


def pin_as_it_is(analysis: Analysis, node: int) -> Pins:
    """Hold the node's column, or the cut that the user gave it, and keep the pins below."""
    split = analysis.model.split(node)
    if split is None:
        return make_leaf(analysis, node)
    return analysis.recipe.pins if analysis.tree.pinned[node] else split_on(analysis, node, split)


def cut_at(
    analysis: Analysis,
    node: int,
    split: Split,
    thresholds: Sequence[float],
    otherwise: int | None = None,
) -> Pins:
    """Cut the column of `split` exactly here. Blanks take `otherwise`, or the better side."""
    name, cuts = split.input.name, tuple(sorted({float(cut) for cut in thresholds}))
    values = analysis.table[name].values[analysis.rows_of(node)]
    branches = np.searchsorted(cuts, values[~np.isnan(values)])
    if not np.bincount(branches, minlength=len(cuts) + 1).all():
        raise UserError(f"That cut of {name} would leave a branch with none of this node’s rows.")
    pin = Pin(analysis.tree.path(node), name, thresholds=cuts, otherwise=otherwise)
    branch_count = max(len(cuts), otherwise or 0) + 1
    return _split(analysis, node, pin, replace(split, branch_count=branch_count))


def typed_cuts(analysis: Analysis, split: Split, text: str) -> list[float]:
    """Cuts as typed, with semicolons between them; each is read as a cell would be."""
    column = analysis.table[split.input.name]
    texts = [part.strip() for part in text.split(";")]
    # A column with only blanks would take its kind from what is typed.
    cells = Column(column.info, np.zeros(len(texts)))
    cuts = with_cells(cells, np.arange(len(texts)), texts).values
    if not np.isfinite(cuts).all():
        raise UserError(f"A cut of {column.name} must be a {column.kind}, not “{text}”.")
    return cuts.tolist()


def move_categories(
    analysis: Analysis, node: int, split: Split, labels: Collection[str | None], branch: int
) -> Pins:
    """Move categories (None is blank) to a branch of `split`, or to a new one after its last."""
    moving = set(labels)
    groups = [set(group) - moving for group in (*split.groups, ())]
    groups[branch] |= moving
    rank = {label: place for place, label in enumerate((*split.input.levels, None))}
    ordered = [sorted(group, key=rank.__getitem__) for group in groups]
    kept = sorted(
        (old for old, group in enumerate(ordered) if group), key=lambda old: rank[ordered[old][0]]
    )
    if len(kept) < 2:
        raise UserError("A split needs at least two branches, each with a category.")
    pin = Pin(
        analysis.tree.path(node),
        split.input.name,
        groups=tuple(tuple(ordered[old]) for old in kept),
    )
    return _split(analysis, node, pin, replace(split, branch_count=len(kept)), origins=kept)


def split_one_step(analysis: Analysis, node: int) -> Pins:
    """Give a leaf its best split, whatever the limits and pruning say, and stop there."""
    ranked = Contest.at(analysis, node).ranked()
    if not ranked:
        raise UserError(no_split(analysis))
    best = next((candidate for candidate in ranked if candidate.wins), ranked[0])
    return split_on(analysis, node, best.split)


def next_step(analysis: Analysis, progress: Progress = no_progress) -> tuple[int, Pins]:
    """Of the leaves held by a pin, split the one that gains most. Gives that node too."""
    held = np.flatnonzero(analysis.tree.stop == Stop.PINNED)
    node, best = _most_promising(analysis, held, progress)
    return node, split_on(analysis, node, best.split)


def grow_the_rest(analysis: Analysis, node: int, progress: Progress = no_progress) -> Pins:
    """Let the tree grow below this node again. If pruning would undo it all, pin one more split."""
    tree, path = analysis.tree, analysis.tree.path(node)
    leaves = np.flatnonzero(tree.below(node) & (tree.child_count == 0))
    pins = analysis.recipe.pins
    released = tuple(pin for pin in pins if pin.column is not None or not pin.is_within(path))
    if released != pins:
        recipe = replace(analysis.recipe, pins=released)
        grown = analyse(analysis.table, recipe, part_of(progress, 0, 0.8)).tree
        top = grown.find(path)
        if top is not None and grown.below(top)[grown.leaves].sum() > len(leaves):
            return released
    pruned = leaves[np.isin(tree.stop[leaves], (Stop.PRUNED, Stop.PINNED))]
    leaf, best = _most_promising(analysis, pruned, part_of(progress, 0.8, 1))
    return _pinned(analysis, leaf, [Pin(tree.path(leaf), best.column)], released)


def _most_promising(
    analysis: Analysis, leaves: np.ndarray, progress: Progress
) -> tuple[int, Candidate]:
    """The leaf whose split gains most over the whole table, within the limits in force."""
    tree, rules = analysis.tree, analysis.problem.rules
    leaves = leaves[tree.rows[leaves] >= rules.min_split]
    if rules.max_depth is not None:
        leaves = leaves[tree.depth[leaves] < rules.max_depth]
    offers = []
    for done, leaf in enumerate(leaves.tolist()):
        progress(done / len(leaves))
        weight = 1.0 if rules.criterion in TOTALLED else tree.stats[leaf].sum()
        ranked = Contest.at(analysis, leaf).ranked()
        offers += [(best.score * weight, leaf, best) for best in ranked if best.wins]
    if not offers:
        raise UserError("Nothing is left to split here: each leaf is pure or has reached a limit.")
    _, leaf, best = max(offers, key=lambda offer: offer[0])
    return leaf, best


def _split(
    analysis: Analysis, node: int, pin: Pin, split: Split, origins: Sequence[int] | None = None
) -> Pins:
    """Pin a split. `origins` says which of the present branches each new one continues."""
    tree, present = analysis.tree, analysis.model.split(node)
    branches = range(split.branch_count)
    # A leaf, and a split made by hand, grow by one step only.
    if (tree.stop[tree.children(node)] == Stop.PINNED).all():
        below = [Pin((*pin.path, branch), None) for branch in branches]
    elif present is None or present.input.name != pin.column:
        below = []
    elif origins is not None:
        below = _following(analysis.recipe.pins, pin.path, origins)
    else:
        same_shape = (present.branch_count, present.groups) == (split.branch_count, split.groups)
        below = _following(analysis.recipe.pins, pin.path, branches if same_shape else ())
    return _pinned(analysis, node, [pin, *below])


def _following(pins: Pins, path: NodePath, origins: Sequence[int]) -> list[Pin]:
    """The pins below `path`, each moved to the new place of its branch."""
    depth, places = len(path), {old: new for new, old in enumerate(origins)}
    return [
        replace(pin, path=(*path, places[pin.path[depth]], *pin.path[depth + 1 :]))
        for pin in pins
        if len(pin.path) > depth and pin.is_within(path) and pin.path[depth] in places
    ]


def _pinned(analysis: Analysis, node: int, new: Iterable[Pin], pins: Pins | None = None) -> Pins:
    """The pins with `new` in place of those at and below the node, and its ancestors held."""
    tree, path = analysis.tree, analysis.tree.path(node)
    kept = unpin(analysis.recipe.pins if pins is None else pins, path)
    by_path = {pin.path: pin for pin in (*kept, *new)}
    for depth, above in enumerate(tree.lineage(node)[:-1]):
        if not tree.pinned[above]:
            name = analysis.model.inputs[tree.column[above]].name
            by_path[path[:depth]] = Pin(path[:depth], name)
    return tuple(by_path[place] for place in sorted(by_path))
