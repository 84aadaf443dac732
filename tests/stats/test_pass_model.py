import numpy as np
import pytest

from calibrate.stats.pass_model import Outputs, posterior, scaled_margins

INPUTS = 60


def drawn(rng):
    """Two runs whose labels follow the model, with coefficients from about its priors."""
    run = np.repeat([-0.5, 0.5], INPUTS)
    margins = rng.normal(0.3, 1.2, 2 * INPUTS).clip(-2.5, 2.5)
    inputs = np.tile(np.arange(INPUTS), 2)
    odds = rng.normal(0.5, 1.1) + rng.normal(1.3, 0.7) * margins + rng.normal(0, 1.1) * run
    odds += rng.normal(0, 1.2, INPUTS)[inputs]
    labels = (rng.random(2 * INPUTS) < 1 / (1 + np.exp(-odds))).astype(float)
    return Outputs(margins, 2 * run / INPUTS, inputs), labels


def after(outputs, labels, amount, choose):
    known = np.full(len(labels), np.nan)
    for _ in range(amount):
        at = choose(posterior(outputs, known).gains)
        known[at] = labels[at]
    return posterior(outputs, known)


def test_with_every_label_it_is_the_change_itself():
    outputs, labels = drawn(np.random.default_rng(0))
    found = posterior(outputs, labels)
    assert found.mean == pytest.approx(labels[INPUTS:].mean() - labels[:INPUTS].mean())
    assert found.deviation == 0 and not found.gains.any()


def test_its_interval_holds_the_change_nine_times_in_ten_and_its_choices_beat_chance():
    rng, held, errors = np.random.default_rng(1), [], []
    for _ in range(200):
        outputs, labels = drawn(rng)
        chosen = after(outputs, labels, 15, np.argmax)
        at_random = after(outputs, labels, 15, lambda gains: rng.choice(np.flatnonzero(gains)))
        truth = outputs.weights @ labels
        held.append(abs(chosen.mean - truth) <= 1.645 * chosen.deviation)
        errors.append([abs(chosen.mean - truth), abs(at_random.mean - truth)])
    assert 0.84 <= np.mean(held) <= 0.96
    assert np.less(*np.mean(errors, axis=0))


def test_a_hard_input_is_taken_to_be_hard_for_both_runs():
    def change(inputs):
        outputs = Outputs(np.zeros(3), np.array([0.0001, -0.0001, 1]), np.array(inputs))
        return posterior(outputs, np.array([1, 0, np.nan])).mean

    assert change([0, 1, 1]) < change([0, 1, 2]) < change([0, 1, 0])


def test_many_labels_against_the_prior_are_fitted():
    margins = np.tile([-2.5, 2.5], 2000)
    labels = np.where(np.arange(4000) < 3998, margins < 0, np.nan)
    found = posterior(Outputs(margins, np.repeat([-1, 1], 2000) / 2000, np.arange(4000) % 2000), labels)
    assert abs(found.mean) < 1e-4 and found.deviation < 1e-3


def test_margins_are_the_weakest_clauses_in_median_sizes():
    margins = np.array([[1, 10], [-1, 30], [9, np.nan], [np.nan, -np.inf], [np.nan, np.nan]])
    assert scaled_margins(margins).tolist() == [0.5, -1, 2.5, -2.5, 0]
    assert scaled_margins(np.zeros((2, 0))).tolist() == [0, 0]
