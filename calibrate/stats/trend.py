"""Whether many small steps add up to a fall, however often a noisy series is looked at."""

import math
from collections.abc import Sequence
from itertools import accumulate

#: So many steps are tested at this share of alpha. From there on, it shrinks with the square of their number.
_FIRST_STEPS, _FIRST_SHARE = 5, 0.1
#: Steps that were measured by different rules, or on different inputs, add up only roughly.
_TREND_STEPS = 8


def has_fallen(p_value: float, changes: Sequence[float], steps: int, alpha: float) -> bool:
    """Whether the last run of a series is lower than the first.

    ``p_value`` is of the one-sided test of those two. ``steps`` runs lie between them, and ``changes`` lead
    from each of those to the next. Their trend is independent of that test, so Fisher's method joins the two.
    Each of the two p-values is held to a level whose sum over all numbers of steps is under ``alpha``.
    """
    level = alpha * _FIRST_SHARE * (_FIRST_STEPS / max(steps, _FIRST_STEPS)) ** 2
    if p_value <= level or p_value > alpha:
        return p_value <= level
    product = p_value * _falling_trend([change for change in changes if change][-_TREND_STEPS:])
    return product * (1 - math.log(product)) <= level


def _falling_trend(changes: Sequence[float]) -> float:
    """The one-sided p-value of Mann and Kendall's test."""
    if not changes:
        return 1.0
    from scipy.stats import kendalltau

    levels = list(accumulate(changes, initial=0.0))
    return float(kendalltau(range(len(levels)), levels, alternative="less").pvalue)
