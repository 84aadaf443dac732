from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, norm

from calibrate.stats import paired
from calibrate.stats.paired import Sensitivity, paired_change, pass_chances


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(-100, 100), min_size=1, max_size=9))
def test_the_p_value_equals_trying_every_flip(points):
    sums = [np.dot(signs, points) for signs in product((-1, 1), repeat=len(points))]
    expected = np.mean([total >= abs(sum(points)) for total in sums])
    assert paired_change(np.array(points) / 100, 0.05).p_value == pytest.approx(expected)


@pytest.mark.parametrize("changed", [paired.MAX_EXACT, 4 * paired.MAX_EXACT])
def test_many_changed_inputs_agree_with_the_sign_test(changed):
    fell = changed // 2 + round(changed**0.5)
    differences = np.where(np.arange(changed) < fell, -0.1, 0.1)
    assert paired_change(differences, 0.05).p_value == pytest.approx(
        binom.sf(fell - 1, changed, 0.5), abs=0.002
    )


def test_chances_follow_the_weakest_clause_in_any_unit():
    margins = np.array([[1, 5], [1, -5], [-2, np.nan], [3, 10]])
    chances = pass_chances(margins)
    assert (chances > 0.5).tolist() == [True, False, False, True]
    assert pass_chances(margins * [1000, 0.001]) == pytest.approx(chances)
    assert pass_chances(np.array([[0.0], [-1.0]])).tolist() == [1, 0]


def red_share(inputs, share, error, runs=300):
    random, red = np.random.default_rng(0), 0
    for _ in range(runs):
        margins = (random.normal(size=inputs) + random.normal(size=(2, inputs))) / 2**0.5 + norm.isf(error)
        margins[1] -= 2 * norm.isf(error) * (np.arange(inputs) < round(share * inputs))
        old, new = pass_chances(margins.reshape(-1, 1)).reshape(2, -1)
        red += paired_change(new - old, 0.05).verdict == "worse"
    return red / runs


@pytest.mark.parametrize(("inputs", "error"), [(20, 0.1), (80, 0.25)])
def test_false_alarms_are_rare_and_the_detectable_size_is_noticed(inputs, error):
    assert red_share(inputs, 0, error) <= 0.08
    assert 0.65 <= red_share(inputs, Sensitivity(error, error, 0.05).detectable(inputs), error) <= 0.95


def test_the_inputs_asked_for_reach_the_size_promised():
    sensitivity = Sensitivity(0.2, 0.2, 0.05)
    share, more = sensitivity.next_step(30)
    assert sensitivity.detectable(30 + more) <= share < sensitivity.detectable(30 + more - 1)
    assert sensitivity.detectable(4) is None
    assert Sensitivity(0.5, 0.5, 0.05).next_step(30) is None
