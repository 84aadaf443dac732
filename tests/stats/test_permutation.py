from itertools import product

import numpy as np
import pytest

from calibrate.stats.permutation import Permuted, permutation_test


def drawn(rng, inputs):
    choices = rng.integers(-100, 101, (inputs, 3)) / 100
    return [Permuted(own[0], own) for own in choices]


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_is_the_share_of_all_joint_choices(seed):
    inputs = drawn(np.random.default_rng(seed), 6)
    seen = sum(each.seen for each in inputs)
    sums = np.array([sum(own) for own in product(*(each.choices for each in inputs))])
    assert permutation_test(inputs).p_value == pytest.approx((sums >= seen - 1e-9).mean())


@pytest.mark.parametrize(("inputs", "runs"), [(20, 400), (320, 100)])
def test_it_raises_no_more_false_alarms_than_its_level(inputs, runs):
    rng = np.random.default_rng(0)
    p_values = np.array([permutation_test(drawn(rng, inputs)).p_value for _ in range(runs)])
    assert 0.03 < (p_values <= 0.1).mean() < 0.16


def test_inputs_whose_samples_are_alike_prove_nothing():
    assert permutation_test([Permuted(0, [0, 0, 0])] * 50) == (1, 0)
    assert permutation_test([]) == (1, 0)
    assert permutation_test([Permuted(1, [1, 0, 0])] * 4) == pytest.approx((1 / 81, 2 / 3))
