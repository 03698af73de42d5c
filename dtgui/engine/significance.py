"""Chi-square p-values and Kass's (1980) Bonferroni multipliers, all as base-10 logarithms."""

from math import exp, lgamma, log, log1p, log10

from numpy.typing import NDArray

from dtgui.engine.kernels import step

LN10 = log(10)
SIGNIFICANT = -log10(0.05)


@step
def surprise(chi_square: float, freedom: int) -> float:
    """−log10 p, by the incomplete gamma function's series or its continued fraction."""
    if chi_square <= 0 or freedom <= 0:
        return 0.0
    a, x = freedom / 2, chi_square / 2
    front = a * log(x) - x - lgamma(a)
    if x < a + 1:
        term = series = 1 / a
        while term > 1e-17 * series:
            a += 1
            term *= x / a
            series += term
        return -log1p(-exp(front) * series) / LN10
    b = x + 1 - a
    c, d = 1e300, 1 / b
    fraction = d
    for i in range(1, 10_000):
        numerator, b = -i * (i - a), b + 2
        d, c = 1 / (numerator * d + b), b + numerator / c
        fraction *= d * c
        if abs(d * c - 1) < 1e-15:
            break
    return -(front + log(fraction)) / LN10


@step
def ordered_ways(values: int, blank: bool, groups: int) -> float:
    """Ways to cut ordered values into runs, where blank may join any run or stand alone."""
    if not blank:
        return (lgamma(values) - lgamma(groups) - lgamma(values - groups + 1)) / LN10
    alone = lgamma(values) - lgamma(groups - 1) - lgamma(values - groups + 2)
    return alone / LN10 + log10(1 + groups * (values - groups + 1) / (groups - 1))


@step
def unordered_ways(categories: int, groups: int, scratch: NDArray) -> float:
    """Stirling's number of the second kind, scaled at each step so that it cannot overflow."""
    for k in range(groups + 1):
        scratch[k] = 0.0
    scratch[0] = 1.0
    for _ in range(categories):
        for k in range(groups, 0, -1):
            scratch[k] = (k * scratch[k] + scratch[k - 1]) / groups
        scratch[0] = 0.0
    return max(log10(scratch[groups]) + categories * log10(groups), 0.0)
