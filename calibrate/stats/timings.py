"""Timings taken on a shared machine, where a few calls stall and every call jitters."""

import math

import numpy as np

#: A run is slower only if its calls take this many seconds more. Under that, the machine's load decides.
LEAST_SLOWDOWN = 0.05
#: The chance that jitter alone makes a run seem slower, whatever the limit.
_FALSE_ALARMS = 0.01
_FEWEST_STALLS, _STALLS_BY_ROOT = 3, 0.6
#: With fewer calls than this in a run, their spread says too little to test by.
_FEWEST_TO_TEST = 5


def stalls_allowed(calls: int) -> int:
    """3 of 9 to 25 calls, 6 of 100, and 19 of 1,000; never over a third."""
    return min(max(_FEWEST_STALLS, math.ceil(_STALLS_BY_ROOT * math.sqrt(calls))), calls // 3)


def without_stalls(seconds: np.ndarray) -> np.ndarray:
    """The timings, winsorized: the slowest few are cut down to the next slowest."""
    return np.minimum(seconds, np.sort(seconds)[-1 - stalls_allowed(len(seconds))])


def is_slower(old: np.ndarray, new: np.ndarray, ratio: float) -> bool:
    """Whether the new calls take over ``ratio`` times as long, and neither stalls nor jitter explain it."""
    old, new = without_stalls(old), without_stalls(new)
    if new.mean() <= ratio * old.mean() or new.mean() - old.mean() <= LEAST_SLOWDOWN:
        return False
    return min(len(old), len(new)) < _FEWEST_TO_TEST or _p_value(old, new) <= _FALSE_ALARMS


def _p_value(old: np.ndarray, new: np.ndarray) -> float:
    """Welch's one-sided test of the logarithms, with Yuen's standard errors for winsorized values."""
    from scipy.special import stdtr

    logs = [np.log(np.maximum(seconds, LEAST_SLOWDOWN / 10)) for seconds in (old, new)]
    kept = np.array([len(samples) - stalls_allowed(len(samples)) for samples in logs])
    variances = np.array([samples.var() * len(samples) for samples in logs]) / (kept * (kept - 1)) + 1e-12
    freedom = variances.sum() ** 2 / (variances**2 / (kept - 1)).sum()
    return float(stdtr(freedom, (logs[0].mean() - logs[1].mean()) / math.sqrt(variances.sum())))
