"""Two runs on the same inputs: whether the second is worse, and how small a change they could show.

Each output's margin to its bounds becomes a chance of passing, and each input gives one difference between
the runs. If the runs are alike, every difference is as likely to have the other sign, so the p-value is the
share of all sign flips whose sum is as extreme as the one seen. That holds whatever the chances are worth.
"""

import math
from bisect import bisect_left
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from calibrate.stats.intervals import Interval

#: How often a regression of the ``detectable`` size is noticed.
POWER = 0.8
#: The log-odds of passing for an output with the median margin.
TYPICAL_LOG_ODDS = 2.0
#: Differences count in whole points of chance, so a scorer's noise is no change.
POINTS = 100
#: With more changed inputs than this, the sum of the flips is taken to be normal.
MAX_EXACT = 1000

# The share of a score's variance that two outputs of one input have in common.
_SHARED_VARIANCE = 0.3
# No rule is taken to err less often than this, or more often than its complement.
_LEAST_ERROR = 0.02
_MOST_INPUTS = 1_000_000
_ROUND_SHARES = (0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_NORMAL = NormalDist()
_QUANTILES = np.array([_NORMAL.inv_cdf((step + 0.5) / 100) for step in range(100)])


def pass_chances(margins: np.ndarray) -> np.ndarray:
    """Each row's chance of passing its weakest clause, from a column of margins for each clause.

    Give both runs together: a scale that ignores which run a row is from keeps the test exact.
    """
    chances = np.ones(len(margins))
    for column in margins.T:
        known = np.isfinite(column)
        if not (column[known] > 0).any():  # the bound is the best score there is
            by_clause = np.where(column < 0, 0.0, 1.0)
        else:
            scale = np.median(np.abs(column[known & (column != 0)]))
            by_clause = (1 + np.tanh(TYPICAL_LOG_ODDS * column / scale / 2)) / 2
        chances = np.fmin(chances, by_clause)
    return chances


class Change(NamedTuple):
    verdict: Literal["worse", "better", "same"]
    #: One-sided, in the direction of the change.
    p_value: float
    #: The mean difference. Its interval leaves ``alpha`` on each side.
    mean: float
    interval: Interval


def paired_change(
    differences: np.ndarray,
    alpha: float,
    sizes: np.ndarray | None = None,
    *,
    share: float = 1.0,
    mid_p: bool = False,
) -> Change:
    """``differences`` are new less old, one for each input. ``sizes`` replace theirs in the flips.

    The test spends only ``share`` of ``alpha``, where other tests need the rest. With ``mid_p``, flips that
    tie with the sum count half (Lancaster). Bare verdicts tie so often that the exact test would spend a
    fraction of its level, and miss regressions.
    """
    from scipy.special import stdtrit

    total = int(np.rint(differences * POINTS).sum())
    flipped = np.rint(np.abs(differences if sizes is None else sizes) * POINTS).astype(int)
    p_value = _flip_tail(flipped[flipped > 0], abs(total))
    if mid_p and total:
        p_value = (p_value + _flip_tail(flipped[flipped > 0], abs(total) + 1)) / 2
    inputs, mean = len(differences), float(differences.mean())
    # One more difference, as large as any, keeps a few equal ones from giving an interval of no width.
    squares = ((differences - mean) ** 2).sum() + (flipped.max() / POINTS or 1) ** 2
    freedom = max(inputs - 1, 1)
    half_width = float(stdtrit(freedom, 1 - alpha)) * math.sqrt(squares / freedom / inputs)
    low, high = max(mean - half_width, -1.0), min(mean + half_width, 1.0)
    if p_value > alpha * share:
        # The test is exact and the interval is not, so the interval holds what the test cannot rule out.
        return Change("same", p_value, mean, (min(low, 0.0), max(high, 0.0)))
    return Change("worse" if total < 0 else "better", p_value, mean, (low, high))


def _flip_tail(sizes: np.ndarray, total: int) -> float:
    """The chance that ``sizes``, each given a random sign, add up to ``total`` or more."""
    if len(sizes) > MAX_EXACT:
        return _NORMAL.cdf(-total / math.sqrt((sizes**2).sum()))
    # The chance of each sum of the sizes that get a plus.
    chances = np.zeros(sizes.sum() + 1)
    chances[0], reached = 1.0, 0
    for size in np.sort(sizes):
        chances[size : reached + size + 1] += chances[: reached + 1].copy()
        reached += size
        chances[: reached + 1] /= 2
    return min(float(chances[math.ceil((reached + total) / 2) :].sum()), 1.0)


class Sensitivity(NamedTuple):
    """What a rule with these error rates can notice, when every answer is reworded from run to run."""

    false_pass: float
    false_fail: float
    alpha: float
    #: The share of the old run's answers that are good. Only those can go wrong.
    good: float = 1.0

    def power(self, inputs: int, share: float) -> float:
        """How often the test says "worse" when ``share`` of the good answers have gone wrong."""
        share *= self.good
        if inputs * share < math.log2(1 / self.alpha):  # too few signs to flip
            return 0.0
        good = _QUANTILES + _depth(self.false_fail)
        bad = _QUANTILES - _depth(self.false_pass)
        typical = self.good * np.median(np.abs(good)) + (1 - self.good) * np.median(np.abs(bad))
        scale = typical * 2 / TYPICAL_LOG_ODDS
        good, bad = np.tanh(good / scale) / 2, np.tanh(bad / scale) / 2
        drop = good.mean() - bad.mean()
        healthy = (
            2 * (1 - _SHARED_VARIANCE) * ((self.good - share) * good.var() + (1 - self.good) * bad.var())
        )
        broken = good.var() + bad.var() - 2 * _SHARED_VARIANCE * good.std() * bad.std()
        noise = healthy + share * broken
        needed = _NORMAL.inv_cdf(1 - self.alpha) * math.sqrt(inputs * (noise + share * drop**2))
        return _NORMAL.cdf((inputs * share * drop - needed) / math.sqrt(inputs * noise))

    def detectable(self, inputs: int) -> float | None:
        """The smallest share of good answers gone wrong that is noticed four times in five, if any is."""
        shares = [step / 1000 for step in range(1, 10)] + [step / 100 for step in range(1, 101)]
        return next((share for share in shares if self.power(inputs, share) >= POWER), None)

    def inputs_needed(self, share: float) -> int | None:
        """The fewest inputs that notice ``share``, if any number within reason does."""
        found = bisect_left(range(_MOST_INPUTS), POWER, key=lambda inputs: self.power(inputs, share))
        return found if found < _MOST_INPUTS else None

    def next_step(self, inputs: int) -> tuple[float, int] | None:
        """A round share that is clearly smaller than ``detectable``, and the further inputs that it takes."""
        now = self.detectable(inputs) or 1
        share = next((share for share in _ROUND_SHARES if share <= now * 0.75), None)
        needed = share and self.inputs_needed(share)
        return (share, int(needed) - inputs) if share and needed else None


def _depth(error: float) -> float:
    """How far inside its side of the cut a normal score lies, in standard deviations."""
    return _NORMAL.inv_cdf(1 - min(max(error, _LEAST_ERROR), 1 - _LEAST_ERROR))
