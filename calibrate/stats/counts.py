"""Whether a fault has become commoner in the new run than in the old."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

#: With more faults than this, their count in the new run is taken to be normal.
_MOST_EXACT = 1000


class Table(NamedTuple):
    """Outputs that are alike if nothing changed, such as one input's, and how many of them have the fault."""

    old: int
    old_faults: int
    new: int
    new_faults: int


class CountTest(NamedTuple):
    p_value: float
    #: The p-value if as many of the faults as can be had been in the new run.
    least_p_value: float


def count_test(tables: Sequence[Table]) -> CountTest:
    """The exact, one-sided Cochran–Mantel–Haenszel test.

    With one output of each input in each run it is McNemar's test, and with one table Fisher's.
    """
    tables = [each for each in tables if 0 < each.old_faults + each.new_faults < each.old + each.new]
    seen = sum(each.new_faults for each in tables)
    if sum(each.old_faults + each.new_faults for each in tables) > _MOST_EXACT:
        return CountTest(_normal_tail(tables, seen), 0.0)
    chances = np.ones(1)
    for each in tables:
        chances = np.convolve(chances, _hypergeometric(each))
    return CountTest(min(float(chances[seen:].sum()), 1.0), float(chances[-1]))


def shared_level(tests: Sequence[CountTest], alpha: float) -> float:
    """The level at which each test is run, so that all of them together raise ``alpha`` false alarms.

    It is Bonferroni's correction as Tarone (1990) sharpened it: a test with too few faults ever to reach the
    level takes no share.
    """
    shares = 1
    while sum(test.least_p_value <= alpha / shares for test in tests) > shares:
        shares += 1
    return alpha / shares


def _hypergeometric(table: Table) -> list[float]:
    """The chance of each number of faults in the new run, from 0, if they fall on the outputs at random."""
    faults = table.old_faults + table.new_faults
    ways = math.comb(table.old + table.new, faults)
    counts = range(min(faults, table.new) + 1)
    return [math.comb(table.new, n) * math.comb(table.old, faults - n) / ways for n in counts]


def _normal_tail(tables: Sequence[Table], seen: int) -> float:
    old, old_faults, new, new_faults = np.array(tables, dtype=float).T
    outputs, faults = old + new, old_faults + new_faults
    mean = (faults * new / outputs).sum()
    variance = (old * new * faults * (outputs - faults) / (outputs**2 * (outputs - 1))).sum()
    return NormalDist().cdf((mean - seen + 0.5) / math.sqrt(variance))
