"""Give each number a 15-bit code that never falls as the value rises.

Any such coding keeps trees exact. One that spreads the rows evenly also makes them fast.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.kernels import inlined, kernel, runnable
from dtgui.engine.workspace import MOST_DISTINCT, TOP_CODE

SAMPLE = 2048
# Values fall in cells as floats do: 16 to an octave, 64 octaves each side of zero, or of the
# median if that is far off. So huge offsets, tiny units and heavy tails all spread well.
CELL_BITS = 48
CELLS_A_SIDE = 1024


class Codes(NamedTuple):
    codes: NDArray[np.int16]  # -1 is blank
    distinct: int  # How many codes there are if no cut lies within one; otherwise 0.


def encode(values: NDArray[np.float64], codes: NDArray[np.int16]) -> Codes:
    values = values.view()
    values.flags.writeable = False  # One signature, so one compilation.
    seen = np.empty(MOST_DISTINCT)
    slots = np.full(8 * MOST_DISTINCT, -1, np.int16)
    distinct = runnable(_number_distinct)(values, slots, seen, codes)
    if distinct >= 0:
        ranks = np.append(np.argsort(np.argsort(seen[:distinct])), -1).astype(np.int16)
        runnable(_renumber)(ranks, codes)
        return Codes(codes, max(distinct, 1))
    sample = values[:: max(16, len(values) // SAMPLE) | 1]
    sample = sample[np.isfinite(sample)]
    sample = np.sort(sample if len(sample) >= 60 else seen[np.isfinite(seen)])
    runnable(_spread)(values, sample, np.zeros(2 * CELLS_A_SIDE + 1, np.int64), codes)
    return Codes(codes, 0)


def tenths(values: NDArray[np.float64], population: NDArray[np.integer] | None) -> Codes:
    """CHAID's bands: about a tenth of the rows each, or one value each if there are only ten."""
    ordered = np.sort(values if population is None else values[population])
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    tops = ordered[np.flatnonzero(ordered[:-1] != ordered[1:])]
    if len(tops) >= 10:
        tops = np.unique(ordered[(np.arange(1, 10) * len(ordered) - 1) // 10])
        # A common value at the top must not swallow the band below it.
        tops[tops == ordered[-1]] = ordered[np.searchsorted(ordered, ordered[-1]) - 1]
    codes = -np.isnan(values).astype(np.int16)
    for top in tops:
        codes += values > top
    return Codes(codes, len(tops) + 1)


@inlined
def hash_of(value: float, mask: int) -> int:
    bits = int(np.float64(value + 0.0).view(np.int64))  # Adding zero makes -0 and 0 one value.
    folded = (bits ^ (bits >> 31)) & 0xFFFFFFFF
    return (((folded ^ (folded >> 16)) * 0x45D9F3B5) >> 24) & mask


@kernel
def _number_distinct(values: NDArray, slots: NDArray, seen: NDArray, codes: NDArray) -> int:
    """Number the values as they first appear. Gives up, with -1, once `seen` is full."""
    count, mask = 0, len(slots) - 1
    for row in range(len(values)):
        value = values[row]
        if value != value:
            codes[row] = -1
            continue
        slot = hash_of(value, mask)
        while slots[slot] >= 0 and seen[slots[slot]] != value:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            if count == len(seen):
                return -1
            slots[slot], seen[count] = count, value
            count += 1
        codes[row] = slots[slot]
    return count


@kernel
def _renumber(ranks: NDArray, codes: NDArray) -> None:
    for row in range(len(codes)):
        codes[row] = ranks[codes[row]]


@inlined
def _place(distance: float, lowest: int) -> int:
    """The cell, with 16 more bits for the position within it."""
    bits = int(np.float64(distance + 0.0).view(np.int64))
    size = ((bits & 0x7FFFFFFFFFFFFFFF) >> (CELL_BITS - 16)) - lowest
    size = min(max(size, 0), (CELLS_A_SIDE << 16) - 1)
    return ((CELLS_A_SIDE << 16) + (size ^ (bits >> 63))) & 0xFFFFFFFF


@kernel
def _spread(values: NDArray, sample: NDArray, first_code: NDArray, codes: NDArray) -> None:
    """Give each cell one code, and more in proportion to its share of the sorted sample."""
    centre, skipped = sample[len(sample) // 2], len(sample) // 256
    reach = max(centre - sample[skipped], sample[len(sample) - 1 - skipped] - centre)
    if reach == 0:
        reach = max(centre - sample[0], sample[len(sample) - 1] - centre)
    if abs(centre) < reach:
        centre = 0.0
    top_cell = (int(np.float64(reach).view(np.int64)) >> CELL_BITS) + 64  # Four octaves spare.
    lowest = (top_cell - CELLS_A_SIDE) << 16
    for index in range(len(sample)):
        first_code[(_place(sample[index] - centre, lowest) >> 16) + 1] += 1
    codes_each, below = (TOP_CODE - len(first_code)) / len(sample), 0
    for cell in range(len(first_code)):
        below += first_code[cell]
        first_code[cell] = cell + int(below * codes_each)
    for row in range(len(values)):
        value = values[row]
        place = _place(value - centre, lowest)
        first, after = first_code[place >> 16], first_code[(place >> 16) + 1]
        codes[row] = (first + (((after - first) * (place & 0xFFFF)) >> 16)) | -int(value != value)
