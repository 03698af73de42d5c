"""What is kept of each level as it is grown, and how those layers become a Tree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.kernels.arrays import NODE
from dtgui.engine.tree import Tree, links


class Layer(NamedTuple):
    nodes: NDArray[np.void]
    counts: NDArray  # In a narrow type if there are many, since the Tree will copy them.
    stats: NDArray[np.float64]  # No columns for classes without weights.
    lows: NDArray[np.float64]  # These three are as in `LevelSplits`, without its gaps.
    highs: NDArray[np.float64]
    branches: NDArray[np.int32]

    def rules(self, part: slice = slice(None)) -> tuple[NDArray, NDArray]:
        """A Tree's `rule_values` and `rule_branches`."""
        lows, highs = self.lows[part], self.highs[part]
        is_cut = ~np.isnan(highs)
        return np.where(is_cut, midpoints(lows, highs), lows), self.branches[part] * ~is_cut


def assemble(layers: list[Layer]) -> Tree:
    records, counts, *others = zip(*layers, strict=True)
    # numpy joins structured arrays slowly.
    nodes = np.frombuffer(b"".join(level.tobytes() for level in records), NODE)
    whole = Layer(nodes, np.concatenate(counts, dtype=np.int32), *map(np.concatenate, others))
    rule_values, rule_branches = whole.rules()
    linked, score = links(nodes["children"].copy()), nodes["score"].copy()
    if not whole.counts.shape[1]:  # From the nodes, so that the buckets leave no trace of rounding.
        rss = whole.stats[:, 2]
        below = np.bincount(linked["parent"] + 1, rss, len(nodes) + 1)[1:]
        score = (rss - below).clip(0) * (nodes["children"] > 0)
    copied = ("column", "otherwise", "saw_blanks", "stop", "pinned")
    return Tree(
        **linked,
        **{name: nodes[name].copy() for name in copied},
        score=score,
        rows=nodes["cases"].copy(),
        counts=whole.counts,
        stats=whole.stats if whole.stats.size else whole.counts,
        rule_start=np.append(0, nodes["rule_size"].cumsum()).astype(np.int64),
        rule_values=rule_values,
        rule_branches=rule_branches,
    )


@np.errstate(all="ignore")
def midpoints(low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.float64]:
    """Finite thresholds with `low <= threshold < high`, free of floating-point noise."""
    middle, size = low / 2 + high / 2, np.maximum(abs(low), abs(high))
    places = 14 - np.floor(np.log10(size))
    tidy = np.rint(middle * 10**places) / 10**places
    # Only powers of ten from 1 to 1e22 divide exactly.
    for at in np.flatnonzero(((places < 0) | (places > 22)) & np.isfinite(places)):
        tidy[at] = round(float(middle[at]), int(places[at]))
    only_noise = (abs(tidy - middle) <= 2 * np.spacing(size)) & (low < tidy) & (tidy < high)
    middle = np.where(only_noise, tidy, middle)
    under_high = np.minimum(np.ceil(high) - 1, np.nextafter(high, -np.inf))
    fallback = np.where(np.isfinite(low), low, np.where(np.isfinite(high), under_high, 0.0))
    return np.where((low < middle) & (middle < high), middle, fallback) + 0.0
