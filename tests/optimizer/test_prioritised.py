"""Rows that were picked by their scores help a fit, and stay out of its held-out figures."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

import calibrate
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.optimizer.search import fit_rule

GAP, RANDOM, PICKED = 2.0, 30, 30


def drawn(rng, rank):
    """Random rows, and those of 300 others that ``rank`` puts first. The best cut is at 0."""
    labels = rng.random(RANDOM + 300) < 0.5
    scores = rng.normal(size=len(labels)) + GAP * (labels - 0.5)
    rows = np.concatenate([np.arange(RANDOM), RANDOM + np.argsort(rank(scores[RANDOM:]))[:PICKED]])
    sample = Sample.of([ScoreColumn("score", "higher")], scores[rows, None], labels[rows])
    return replace(sample, prioritised=rows >= RANDOM)


def accuracy(rule):
    cut = rule.clauses[0].bounds.min
    return (ndtr(GAP / 2 - cut) + ndtr(GAP / 2 + cut)) / 2


def test_the_estimate_is_unbiased_where_counting_picked_rows_is_not():
    rng, errors = np.random.default_rng(0), []
    for _ in range(80):
        fitted = fit_sample(drawn(rng, abs), "single", Objective(), 0)
        assert fitted.held_out.effective_pass + fitted.held_out.effective_fail == RANDOM
        errors.append(
            [own.balanced_accuracy - accuracy(fitted.rule) for own in (fitted.held_out, fitted.all_rows)]
        )
    marked, unmarked = np.abs(np.mean(errors, axis=0))
    assert marked < 0.03 < unmarked


def test_rows_picked_on_one_side_do_not_drag_a_blends_cut():
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        sample = drawn(rng, np.negative)
        unmarked = replace(sample, prioritised=np.zeros_like(sample.prioritised))
        samples = (sample, sample.take(~sample.prioritised), unmarked)
        found.append([accuracy(fit_rule(each, "blend", Objective())) for each in samples])
    marked, without, unmarked = np.mean(found, axis=0)
    assert marked > max(without - 0.002, unmarked + 0.01)


def rows(is_picked, labels=("pass", "fail")):
    outputs = {"pass": "The loan lasts {} days.", "fail": "Ask at desk {} tomorrow."}
    return [
        {"input": f"How long is loan {n}?", "reference": f"It lasts {n} days.", "label": label}
        | {"output": outputs[label].format(n + 40 * (label == "fail")), "prioritised": is_picked(n, label)}
        for n in range(2, 14)
        for label in labels
    ]


@pytest.mark.parametrize(
    ("is_picked", "false_fail_rate"),
    [(lambda n, label: True, None), (lambda n, label: label == "fail" and n > 3, 0)],
    ids=["all from reviews", "two failures at random"],
)
def test_too_few_random_rows_give_a_rule_and_no_false_figure(
    is_picked, false_fail_rate, jsonl, cli, tmp_path
):
    goldens = jsonl(rows(is_picked))
    found = json.loads(cli("fit", goldens, "--out", "out", "--json").stdout, parse_constant=pytest.fail)
    assert found["status"] == "promising" and "drawn at random" in found["advice"][0]
    assert (found["held_out"]["false_pass_rate"], found["held_out"]["false_fail_rate"]) == (
        None,
        false_fail_rate,
    )
    page = (tmp_path / "out/report.html").read_text()
    assert "not typical" in page and "nan%" not in page
    tolerances = calibrate.load_tolerances(tmp_path / "out")
    good, bad = ([row | {"label": None} for row in rows(is_picked, [label])] for label in ("pass", "fail"))
    assert tolerances.fitted.held_out.false_pass_rate is None
    tolerances.goldens = None  # so that the rule decides, and no label
    assert (tolerances.compare(good, good).status, tolerances.compare(good, bad).status) == (0, 1)


def test_good_rows_that_were_all_picked_give_bounds_and_no_figure():
    result = calibrate.fit(rows(lambda *_: True, ["pass"]), max_false_fail=0.1, metrics="words")
    assert result.summary()["held_out"]["false_fail_rate"] is None and "nan" not in str(result)
