"""Where the ticks of an axis go, for the window's charts and the report's."""

import math


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is at least this, but for noise."""
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least * 0.999)
