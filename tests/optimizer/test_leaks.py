"""No held-out row, and no other row of its input, reaches any part of the fit that judges it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import calibrate
from calibrate import Row
from calibrate.fitting.training.samples import sample_of
from calibrate.optimizer import good_only, held_out
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.guarantee import Guarantee
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.optimizer.wording import WordingModel
from calibrate.scorers import Metric, score_metrics
from calibrate.tolerances.approved import ApprovedAnswers

THINGS = "parcel refund invoice voucher password booking repair upgrade receipt order ticket".split()
WARM = ["we will gladly send", "we are happy to send", "thank you, we will send"]
COLD = ["staff shall dispatch", "staff must dispatch", "no, staff shall post"]
TRAINING, WATCHED, REWRITTEN = 48, 8, 64
PANEL = ["column:a", "column:b", "column:c", "wording", "words"]


def golden_set(variant, *, inputs=None, good_only=False, criteria=False, gaps=False):
    """Training rows and watched rows, alike in both variants, and rows that the second variant rewrites.

    The second also swaps the labels of the watched rows. `a` tells the rows apart.
    """
    rng, rows = np.random.default_rng(0), []
    for index in range(TRAINING + WATCHED + REWRITTEN):
        good = good_only or index % 2 == 0
        style = WARM if good == (rng.random() < 0.9) else COLD
        output = f"{rng.choice(style)} the {' and '.join(rng.choice(THINGS, rng.integers(1, 5)))}"
        a, b, c = rng.normal(size=3) + good * np.array([1.2, 0.9, 0.1])
        scores = {"a": a, "b": b, "c": c}
        if gaps and index % 7 == 0:
            del scores["b"]
        if variant and index >= TRAINING + WATCHED:
            output = f"{(COLD if good else WARM)[0]} the {' or '.join(THINGS * 3)}"
            scores = {"a": -40 * a, "b": 25 * c, "c": 90.0 * good + b}
            if gaps:
                del scores["b"]
        elif variant and index >= TRAINING:
            good = good_only or not good
        faults = {"tone": not good and index % 4 < 2, "facts": not good and index % 4 >= 2}
        rows.append(
            {
                "input": f"question {index % inputs if inputs else index}",
                "output": output,
                "label": "pass" if good else "fail",
                "labels": {name: "fail" if bad else "pass" for name, bad in faults.items() if criteria},
                "scores": scores,
            }
        )
    return rows


class FoldDone(Exception):
    pass


def one_fold(rows, monkeypatch, **options):
    """What a fit on the training rows says of the watched ones, and what that fit was handed."""
    marks = [row["scores"]["a"] for row in rows]
    seen = {}

    def spy(sample, fit, _):
        def recorded(training):
            seen["training"] = training
            return fit(training)

        own = sample.scores["column:a"]
        held = ~np.isin(own, marks[:TRAINING])
        outcomes = np.vstack(real(sample, recorded, held))
        watched = [list(own[held]).index(mark) for mark in marks[TRAINING : TRAINING + WATCHED]]
        seen["outcomes"] = outcomes[:, watched]
        raise FoldDone

    real = held_out.fit_and_predict
    with monkeypatch.context() as patch, suppress(FoldDone):
        patch.setattr(held_out, "fit_and_predict", spy)
        calibrate.fit(rows, **{"metrics": PANEL} | options)
    return seen["outcomes"], seen["training"]


GOOD_ONLY = {"max_false_fail": 0.1}
FITS = {
    "blend": ({}, {}),
    "best": ({}, {"rule": "best"}),
    "all": ({}, {"rule": "all"}),
    "single": ({}, {"metrics": ["column:a"]}),
    "limit": ({}, {"max_false_pass": 0.2}),
    "check": ({}, {"checks": ["words,max=10"]}),
    "unscored rows": ({"gaps": True}, {}),
    "a model's cost": ({}, {"metrics": [*PANEL, "on_topic"]}),
    "criteria": ({"criteria": True}, {}),
    "guarantee": ({}, {"max_false_pass": 0.4, "confidence": 0.8}),
    "guarantee, single": ({}, {"metrics": ["column:a"], "max_false_fail": 0.5, "confidence": 0.8}),
    "good only": ({"good_only": True}, GOOD_ONLY),
    "good only, guarantee": ({"good_only": True}, GOOD_ONLY | {"confidence": 0.8}),
    "approved answers": (
        {"good_only": True, "inputs": 3},
        GOOD_ONLY | {"metrics": ["column:a", "word_recall"]},
    ),
}


@pytest.mark.parametrize("name", FITS)
def test_rewriting_the_held_out_rows_changes_nothing_in_their_fold(monkeypatch, name):
    shape, options = FITS[name]
    (first, training), (second, other) = (
        one_fold(golden_set(v, **shape), monkeypatch, **options) for v in (0, 1)
    )
    assert len(set(first[1])) > 2, "the fold has a rule, and its margins differ"
    np.testing.assert_allclose(first, second, atol=1e-9)
    np.testing.assert_array_equal(training.values, other.values)
    assert training.columns == other.columns


@pytest.mark.parametrize("name", ["blend", "criteria"])
def test_those_folds_do_learn_wording(monkeypatch, name):
    rows = golden_set(0, **FITS[name][0])
    without = [metric for metric in PANEL if metric != "wording"]
    assert not np.allclose(one_fold(rows, monkeypatch)[0], one_fold(rows, monkeypatch, metrics=without)[0])


@pytest.mark.parametrize("name", ["blend", "criteria", "guarantee", "good only"])
@pytest.mark.parametrize("field", ["input", "context", "reference"])
def test_no_input_is_on_both_sides_of_a_fold(monkeypatch, name, field):
    shape, options = FITS[name]
    rows = [{field: row.pop("input")} | row for row in golden_set(0, inputs=41, **shape)]
    inputs = {row["scores"]["a"]: row[field] for row in rows}
    real, held_rows = held_out.fit_and_predict, []

    def spy(sample, _, held):
        def fit(training):
            assert not {inputs[a] for a in training.scores["column:a"]} & {inputs[a] for a in own}

        held_rows.extend(own := sample.scores["column:a"][held])
        return real(sample, fit, held)

    monkeypatch.setattr(held_out, "fit_and_predict", spy)
    calibrate.fit(rows, metrics=PANEL[:2], probes=False, **options)
    times = np.unique(held_rows, return_counts=True)[1]
    assert len(times) == len(rows) and len(set(times)) == 1


def columns(count):
    return [ScoreColumn(f"m{index}") for index in range(count)]


def test_the_reported_errors_are_those_of_the_folds(monkeypatch):
    """Every fold is made to get every row wrong, though the rule of all the rows makes no error."""

    def wrong(sample, _, held):
        passed = 1.0 - sample.labels[held]
        return held_out.Outcomes(passed, passed, np.tile(passed, (len(sample.criteria), 1)))

    monkeypatch.setattr(held_out, "fit_and_predict", wrong)
    labels = np.arange(30) % 2 == 0
    sample = Sample.of(columns(1), (labels + np.arange(30) / 100)[:, None], labels)
    fitted = fit_sample(replace(sample, criteria={"tone": labels * 1.0}), "criteria", Objective(), 0)
    assert fitted.held_out.balanced_accuracy == fitted.criteria["tone"].balanced_accuracy == 0


@pytest.mark.parametrize("shape", ["two labels", "criteria", "good only"])
def test_a_fold_with_no_rule_tosses_a_coin(shape):
    labels = np.arange(20) % 2 == 0 if shape != "good only" else np.ones(20, dtype=bool)
    sample = Sample.of(columns(1), np.arange(20.0)[:, None], labels)
    sample = replace(sample, criteria={"tone": labels * 1.0} if shape == "criteria" else {})
    outcomes = held_out.cross_validate(sample, lambda _: None, 0)
    assert set(outcomes.passed) | set(outcomes.criteria.ravel()) == {0.5}


def test_a_copy_of_a_row_is_not_left_behind_to_train_on():
    rng, labels = np.random.default_rng(0), np.arange(16) % 2 == 0
    once = Sample.of(columns(6), rng.normal(size=(16, 6)), labels)
    copied = once.take(np.repeat(np.arange(16), [5, 1, 1, 3] * 4))
    assert (
        fit_sample(copied, "best", Objective(), 0).held_out
        == fit_sample(once, "best", Objective(), 0).held_out
    )


# The fits within a fit


def test_wording_scores_a_training_row_without_the_labels_of_its_input():
    def out_of_fold(flipped):
        rows = [
            Row(f"{(COLD, WARM)[i % 2][i % 3]} the {THINGS[i % 5]}", input=f"q{i // 2}", label="pass")
            for i in range(32)
        ]
        metric = Metric.build("wording").fixed_for(rows)
        sample = sample_of(rows, [metric], score_metrics([metric], rows))
        labels = (np.arange(32) % 2 == 1) ^ (np.arange(32) < 2) * flipped
        model = WordingModel.fit(sample.learners["wording"], labels, sample.groups, np.ones(32, dtype=bool))
        learnt, _ = replace(sample, labels=labels).learn()
        np.testing.assert_array_equal(learnt.scores["wording"], model.out_of_fold(sample.learners["wording"]))
        return learnt.scores["wording"]

    before, after = out_of_fold(False), out_of_fold(True)
    assert before[:2] == pytest.approx(after[:2]) and before[2:] != pytest.approx(after[2:])


def paired(good_only=False):
    """Two rows for each of 60 inputs."""
    rng, labels = np.random.default_rng(1), (np.arange(120) % 2 == 0) | good_only
    values = rng.normal(size=(120, 3)) + labels[:, None] * [1.5, 1.0, 0.7]
    return Sample.of(columns(3), values, labels, np.arange(120) // 2)


def rewritten(sample, inputs):
    rows = np.isin(sample.groups, inputs)[:, None]
    return replace(sample, values=np.where(rows, sample.values * [3, 0.2, 1.5] + 0.3, sample.values))


def test_a_guarantees_witnesses_and_their_inputs_have_no_part_in_its_weights(monkeypatch):
    sample, witnesses, real = paired(), [], Guarantee._tighten

    def spy(self, sample, rule, rows, errors):
        witnesses.append(sample.groups[rows])
        return real(self, sample, rule, rows, errors)

    monkeypatch.setattr(Guarantee, "_tighten", spy)
    guarantee = Guarantee.plan(sample, "blend", Objective(max_false_pass=0.3, confidence=0.9), 0)
    weights = guarantee.fit(sample).weights
    assert len(weights) > 1 and guarantee.fit(rewritten(sample, witnesses[0])).weights == weights


def test_good_rows_that_vouch_for_a_guarantee_have_no_part_in_its_profile():
    sample, objective = paired(good_only=True), Objective(max_false_fail=0.1, confidence=0.9)
    witnesses = good_only._witnesses(sample, objective)
    before, distance = good_only._guaranteed(sample, witnesses, objective)
    after, other_distance = good_only._guaranteed(rewritten(sample, np.arange(40)), witnesses, objective)
    assert np.array_equal(before, after) and distance != other_distance


def test_a_good_rows_distance_is_measured_from_other_inputs():
    sample = paired(good_only=True)
    moved = replace(sample, values=sample.values + 50 * (np.arange(120) == 1)[:, None])
    assert good_only._unseen_distances(moved)[0] == good_only._unseen_distances(sample)[0]


def test_no_output_is_its_own_reference():
    rows = [Row(output, input="q", label="pass") for output in ("one", "two", "one")]
    assert [row.reference for row in ApprovedAnswers(rows).filled(rows)] == [
        ("two",),
        ("one",),
        ("two",),
    ]
