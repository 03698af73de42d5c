"""The loops that give each number of a column its code."""

import numpy as np
from numpy.typing import NDArray

from dtgui.engine.kernels.arrays import TOP_CODE
from dtgui.engine.kernels.jit import UINT32, inlined, kernel

# Values fall in cells as floats do: 16 to an octave, 64 octaves each side of zero, or of the
# median if that is far off. So huge offsets, tiny units and heavy tails all spread well.
CELL_BITS = 48
CELLS_A_SIDE = 1024


@inlined
def hash_of(value: float, mask: int) -> int:
    bits = int(np.float64(value + 0.0).view(np.int64))  # Adding zero makes -0 and 0 one value.
    folded = (bits ^ (bits >> 31)) & UINT32
    return (((folded ^ (folded >> 16)) * 0x45D9F3B5) >> 24) & mask


@kernel
def number_distinct(values: NDArray, slots: NDArray, seen: NDArray, codes: NDArray) -> int:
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
def renumber(ranks: NDArray, codes: NDArray) -> None:
    for row in range(len(codes)):
        codes[row] = ranks[codes[row]]


@inlined
def _place(distance: float, lowest: int) -> int:
    """The cell, with 16 more bits for the position within it."""
    bits = int(np.float64(distance + 0.0).view(np.int64))
    size = ((bits & 0x7FFFFFFFFFFFFFFF) >> (CELL_BITS - 16)) - lowest
    size = min(max(size, 0), (CELLS_A_SIDE << 16) - 1)
    return ((CELLS_A_SIDE << 16) + (size ^ (bits >> 63))) & UINT32


@kernel
def spread(values: NDArray, sample: NDArray, first_code: NDArray, codes: NDArray) -> None:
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
