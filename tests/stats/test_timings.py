"""Seeded simulations of a shared machine: calls vary by half, a few stall, and its speed wanders."""

import numpy as np
import pytest

from calibrate.stats.timings import is_slower, stalls_allowed

RUNS = 300


def timings(rng, calls, typical=1.0):
    seconds = typical * rng.uniform(0.9, 1.1) * rng.lognormal(0, 0.4, calls)
    seconds[: rng.integers(min(calls // 4, 3) + 1)] += 30
    return seconds


def share_slower(calls, old, new):
    rng = np.random.default_rng(calls)
    return np.mean([is_slower(timings(rng, calls, old), timings(rng, calls, new), 1.5) for _ in range(RUNS)])


@pytest.mark.parametrize("calls", [6, 12, 40, 200])
def test_stalls_and_jitter_are_not_a_slowdown_and_nine_times_is(calls):
    assert share_slower(calls, 1, 1) <= 0.02
    assert share_slower(calls, 1, 9) >= 0.98
    assert share_slower(calls, 0.02, 0.18) >= 0.98


@pytest.mark.parametrize("typical", [2e-6, 2e-3])
def test_a_ratio_of_very_short_calls_is_not_a_slowdown(typical):
    assert share_slower(40, typical, typical * 9) == 0


def test_a_slowdown_of_a_third_of_the_calls_counts():
    old = np.random.default_rng(0).lognormal(0, 0.3, 39)
    assert is_slower(old, old * np.tile([9, 1, 1], 13), 1.5)


def test_few_calls_may_stall():
    assert [stalls_allowed(calls) for calls in (1, 3, 9, 25, 100, 1000)] == [0, 1, 3, 3, 6, 19]
    assert is_slower(np.array([1.0]), np.array([9.0]), 1.5)
