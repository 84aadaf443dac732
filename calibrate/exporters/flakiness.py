"""A pass rate that a healthy model rarely misses, given how often the rule rejects a good output."""

import math
from typing import NamedTuple

#: How often a healthy model may turn the gate red.
RED_RUNS = 0.05


class Rate(NamedTuple):
    """A share, and the number of labels that it was measured on."""

    share: float
    labels: float


def chances(cases: int, rate: Rate) -> list[float]:
    """The chance of 0, 1, … ``cases`` events, when the rate itself is known only from a few labels.

    This is the beta-binomial distribution under Jeffreys' prior.
    """
    a, b = rate.share * rate.labels + 0.5, (1 - rate.share) * rate.labels + 0.5
    return [
        math.exp(_log_beta(k + a, cases - k + b) - _log_beta(a, b) - _log_beta(k + 1, cases - k + 1))
        / (cases + 1)
        for k in range(cases + 1)
    ]


def passes_to_ask(cases: int, false_fail: Rate) -> tuple[int, float]:
    """The most passes to require, and how often a healthy model falls short. It is at least one pass."""
    red = 1.0
    for allowed, chance in enumerate(chances(cases, false_fail)[:cases]):
        red -= chance
        if red <= RED_RUNS:
            return cases - allowed, max(red, 0.0)
    return 1, red


def chance_to_catch(cases: int, needed: int, false_pass: Rate) -> float:
    """How often the gate goes red when every output is bad."""
    return sum(chances(cases, false_pass)[:needed])


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
