"""An unscored output cannot pass, so a guarantee has to count it."""

import numpy as np
import pytest

import calibrate
from calibrate import InputError

FALSE_FAILS = {"max_false_fail": 0.1, "confidence": 0.95}
FALSE_PASSES = {"max_false_pass": 0.1, "confidence": 0.95}
ONE, TWO = ["column:m0"], ["column:m0", "column:m1"]


def rows(good, bad, *, unscored_good=0, unscored_bad=0, lacking=("m0", "m1")):
    rng, made = np.random.default_rng(0), []
    for label, size, unscored, mean in (("pass", good, unscored_good, 8), ("fail", bad, unscored_bad, 0)):
        for index in range(size):
            scores = {name: rng.normal(mean) for name in ("m0", "m1")}
            scores = {name: v for name, v in scores.items() if index >= unscored or name not in lacking}
            made.append({"output": f"{label} {index}", "label": label, "scores": scores})
    return made


@pytest.mark.parametrize(("metrics", "bad"), [(ONE, 30), (TWO, 30), (ONE, 0), (TWO, 0)])
def test_many_unscored_good_rows_leave_no_guarantee(metrics, bad):
    with pytest.raises(InputError, match=r"Unscored rows \(30 of 100 good rows\) cannot pass"):
        calibrate.fit(rows(100, bad, unscored_good=30), metrics=metrics, **FALSE_FAILS)


@pytest.mark.parametrize(("metrics", "bad"), [(ONE, 30), (TWO, 30), (TWO, 0)])
def test_a_few_use_up_part_of_the_allowance(metrics, bad):
    summary = calibrate.fit(rows(200, bad, unscored_good=4), metrics=metrics, **FALSE_FAILS).summary()
    assert summary["guarantee"] and summary["rule"]["unscored"] == 4
    assert summary["rule"]["false_fail"] + 4 <= 20


def test_gaps_in_a_metric_that_the_rule_does_not_read_cost_nothing():
    golden = rows(100, 30, unscored_good=30, lacking=["m1"])
    for row in golden:
        row["scores"] |= {"m1": 1.0} if "m1" in row["scores"] else {}
    summary = calibrate.fit(golden, metrics=TWO, **FALSE_FAILS).summary()
    assert summary["guarantee"] and summary["rule"]["unscored"] == 0


@pytest.mark.parametrize("lacking", [("m0", "m1"), ("m0",)])
def test_unscored_bad_rows_are_no_evidence_against_false_passes(lacking):
    golden = rows(40, 40, unscored_bad=18, lacking=lacking)
    for row in golden:
        row["scores"] |= {"m1": 1.0} if "m1" in row["scores"] else {}
    with pytest.raises(InputError, match=r"cannot guarantee|no evidence"):
        calibrate.fit(golden, metrics=TWO, **FALSE_PASSES)


def test_arrays_count_them_too():
    scores = [np.nan] * 30 + list(range(100, 170)) + list(range(30))
    with pytest.raises(InputError, match="30 of 100 good rows"):
        calibrate.fit_threshold([True] * 100 + [False] * 30, scores, direction="higher", **FALSE_FAILS)


def test_a_good_row_that_a_required_check_cannot_score_counts_too():
    golden, check = rows(100, 30, unscored_good=30, lacking=["m1"]), "column:m1,min=-99"
    with pytest.raises(InputError, match="no rule was written"):
        calibrate.fit(golden, metrics=ONE, checks=check, **FALSE_FAILS)
    assert calibrate.fit(golden, metrics=ONE, checks=f"{check},required=false", **FALSE_FAILS)
