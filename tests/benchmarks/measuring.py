"""Made-up tables and a stopwatch, shared by the benchmarks."""

import time

import numpy as np
import pandas as pd


def made_up(rows, classes=2, columns=20, seed=2027):
    """Normal columns, five of which carry a noisy signal. With no classes, `y` is a number."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{at}": rng.normal(size=rows) for at in range(columns)})
    a, b, c, d, e = (frame[name] for name in rng.choice(frame.columns, 5, replace=False))
    signal = a - 0.7 * b + c * (d > 0) + np.abs(e) + 0.8 * rng.normal(size=rows)
    if classes:
        signal = np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
    return frame.assign(y=signal)


def timed(work, repeats=1):
    """The median of the wall times in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def report(work, ours, *peers):
    """One line: our time, then each peer's (name, seconds) with the ratio."""
    ratios = "".join(f"  {name} {theirs:.3g} s, {theirs / ours:.1f}×" for name, theirs in peers)
    print(f"{work:52}{1000 * ours:10,.1f} ms{ratios}", flush=True)
