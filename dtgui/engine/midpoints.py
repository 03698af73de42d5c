"""Where to put a cut between two neighbouring values."""

import numpy as np
from numpy.typing import NDArray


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
