"""Intervals that keep their coverage with few labels."""

import math

Interval = tuple[float, float]

_HAIR = 1e-12


def clopper_pearson(errors: float, total: float, confidence: float = 0.95) -> Interval:
    """The exact two-sided interval for a rate. The counts may be fractions."""
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = betaincinv(errors, total - errors + 1, tail) if errors > 0 else 0.0
    high = betaincinv(errors + 1, total - errors, 1 - tail) if errors < total else 1.0
    return float(low), float(high)


def mean_of_two(first: float, first_interval: Interval, second: float, second_interval: Interval) -> Interval:
    """The interval for the mean of two independent rates, recovered from their own intervals (MOVER)."""
    mean = (first + second) / 2
    down = math.hypot(first - first_interval[0], second - second_interval[0]) / 2
    up = math.hypot(first_interval[1] - first, second_interval[1] - second) / 2
    return max(mean - down, 0.0), min(mean + up, 1.0)


def auc_interval(auc: float, passing: int, failing: int, confidence: float = 0.95) -> Interval:
    """Newcombe's score interval: every AUC from which the observed one is within reach.

    Unlike DeLong's, it takes the variance at the candidate value, so an AUC of 1 still has a width.
    """
    from statistics import NormalDist

    from scipy.optimize import brentq

    z = NormalDist().inv_cdf((1 + confidence) / 2)
    others = (passing + failing) / 2 - 1

    def excess(value: float) -> float:
        shape = 1 + others * ((1 - value) / (2 - value) + value / (1 + value))
        return (value - auc) ** 2 - z * z * value * (1 - value) * shape / (passing * failing)

    # At an AUC of 0 or 1 the variance vanishes, so the search starts a hair inside.
    inside = min(max(auc, _HAIR), 1 - _HAIR)
    low = brentq(excess, 0.0, inside) if auc > 0 else 0.0
    high = brentq(excess, inside, 1.0) if auc < 1 else 1.0
    return float(low), float(high)


def errors_allowed(total: int, rate: float, confidence: float) -> int:
    """The most errors among ``total`` rows that still prove a true rate of at most ``rate``, or -1."""
    import numpy as np
    from scipy.special import bdtr

    return int((bdtr(np.arange(total), total, rate) <= 1 - confidence).sum()) - 1


def rows_needed(rate: float, confidence: float) -> int:
    """How many rows, all judged right, prove a true error rate of at most ``rate``."""
    return math.ceil(math.log(1 - confidence) / math.log1p(-rate))
