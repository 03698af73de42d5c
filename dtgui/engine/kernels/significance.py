"""The chi-square test's p-value. It is plain Python, which `criteria` also compiles."""

from math import exp, lgamma, log, log1p

LN10 = log(10)


def neg_log10_p(chi_square: float, freedom: float) -> float:
    """By the incomplete gamma function's series or continued fraction. It cannot underflow."""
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
    b = x + 1 - a  # Lentz's method from here on.
    c, d = 1e300, 1 / b
    fraction = d
    for i in range(1, 10_000):
        numerator, b = -i * (i - a), b + 2
        d, c = 1 / (numerator * d + b), b + numerator / c
        fraction *= d * c
        if abs(d * c - 1) < 1e-15:
            break
    return -(front + log(fraction)) / LN10
