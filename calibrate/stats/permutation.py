"""Whether the new run's samples stand out from the old run's, by permuting which samples are new.

If nothing changed, any of an input's samples is as likely as another to be the new one. Each input gives its
statistic under every such choice, and the p-value is the share of all joint choices with as large a sum.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from calibrate.stats.paired import POINTS

#: With more inputs than this whose choices differ, the sum is taken to be normal.
_MOST_EXACT = 300


class Permuted(NamedTuple):
    """One input's statistic, from -1 to 1: as it was seen, and under each choice of the new samples."""

    seen: float
    choices: Sequence[float]


class PermutationTest(NamedTuple):
    #: One-sided, for a sum as large as the one seen.
    p_value: float
    #: The mean of the statistic, less the mean that chance gives.
    excess: float

    def shows(self, level: float, least_excess: float) -> bool:
        return self.p_value <= level and self.excess >= least_excess


def permutation_test(inputs: Sequence[Permuted]) -> PermutationTest:
    if not inputs:
        return PermutationTest(1.0, 0.0)
    excess = fmean(each.seen - fmean(each.choices) for each in inputs)
    choices = [np.rint(np.array(each.choices) * POINTS).astype(int) for each in inputs]
    total = sum(
        round(each.seen * POINTS) - points.min() for each, points in zip(inputs, choices, strict=True)
    )
    varying = [points - points.min() for points in choices if points.max() > points.min()]
    if len(varying) > _MOST_EXACT:
        mean, variance = sum(points.mean() for points in varying), sum(points.var() for points in varying)
        return PermutationTest(NormalDist().cdf((mean - total) / math.sqrt(variance)), excess)
    chances = np.ones(1)
    for points in varying:
        chances = np.convolve(chances, np.bincount(points) / len(points))
    return PermutationTest(min(float(chances[max(total, 0) :].sum()), 1.0), excess)
