"""Fitting with no failing row."""

import json

import numpy as np
import pytest

import calibrate
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.regression.exported.replay import fingerprint
from calibrate.testing import assert_judged_as_before, golden_cases

THINGS = "kettle lamp chair blanket toaster mirror bicycle helmet jacket printer".split()
PHRASINGS = ("The {} ships on day {}.", "Your {} ships on day {}, as planned.", "We ship the {} on day {}.")


def sample(rng, rows):
    values = np.column_stack([rng.normal(size=(rows, 3)), rng.lognormal(size=rows)])
    return Sample.of([ScoreColumn(name) for name in "abcd"], values, np.ones(rows, dtype=bool))


@pytest.mark.parametrize(("rows", "confidence"), [(25, None), (60, 0.9)])
def test_new_good_rows_are_rejected_at_about_the_rate_asked_for(rows, confidence):
    rng, objective = np.random.default_rng(0), Objective(max_false_fail=0.1, confidence=confidence)
    new, rates = sample(rng, 4000), []
    for _ in range(10):
        golden = sample(rng, rows)
        clauses = fit_sample(golden, "all", objective, 0).rule.clauses
        assert golden.accepted(clauses).mean() >= 0.9
        rates.append(1 - new.accepted(clauses).mean())
    assert 0.02 < np.mean(rates) < 0.12
    assert not confidence or np.mean(np.array(rates) > 0.1) <= 0.2


@pytest.fixture
def samples(jsonl):
    return jsonl(
        {"input": f"When does my {thing} ship?", "output": phrasing.format(thing, day), "label": "pass"}
        for day, thing in enumerate(THINGS, 2)
        for phrasing in PHRASINGS
    )


def test_false_passes_are_unmeasured_everywhere(samples, cli, tmp_path):
    assert "--max-false-fail" in cli("fit", samples, status=2).stderr
    done = cli("fit", samples, "--max-false-fail", "0.1", "--metric", "words", "--out", "out", "--json")
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (found["status"], found["fail"], found["held_out"]["false_pass_rate"]) == ("unproven", 0, None)
    assert any(probe["passed"] < probe["tried"] for probe in found["probes"].values())
    page = (tmp_path / "out/report.html").read_text()
    assert "unmeasured" in page and "nan%" not in page
    with pytest.warns(UserWarning, match="no failing output"):
        assert not calibrate.load_tolerances(tmp_path / "out").check("")


def test_an_edit_to_the_approved_answers_is_no_drift(samples):
    fitted = calibrate.fit(samples, max_false_fail=0.1, metrics=["key_recall"], probes=False).tolerances
    recorded = {case.key: bool(fitted.replay([case.row])[0]) for case in golden_cases(fitted)}
    assert assert_judged_as_before(fitted, fingerprint(fitted), recorded) is None
    samples.write_text("\n".join(samples.read_text().splitlines()[2:]))
    assert "export again" in assert_judged_as_before(fitted, fingerprint(fitted), recorded)


@pytest.mark.filterwarnings("ignore:.*unproven")
def test_other_good_samples_are_the_reference_in_the_fit_and_in_tests(samples, tmp_path):
    result = calibrate.fit(samples, max_false_fail=0.1, metrics=["key_recall", "wrong_number"], probes=False)
    result.tolerances.save(tmp_path / "tolerances.toml")
    assert "kettle" not in (tmp_path / "tolerances.toml").read_text()
    tolerances, asked = calibrate.load_tolerances(tmp_path), "When does my kettle ship?"
    replayed = [verdict.passed for verdict in tolerances.check_many(calibrate.read_goldens(samples))]
    assert replayed.count(False) == result.summary()["rule"]["false_fail"] and None not in replayed
    good = tolerances.check("On day 2 the kettle ships.", input=asked)
    assert good and good.row.reference is None
    assert tolerances.check("The kettle ships on day 30.", input=asked).failed == ("wrong_number",)
    unknown = tolerances.check("Soon.", input="When does my sofa ship?")
    assert unknown.passed is None and "no other approved answer" in unknown.reason
    samples.unlink()
    with pytest.raises(calibrate.InputError, match=r"(?s)approved answers of its golden set.*does not exist"):
        calibrate.load_tolerances(tmp_path).check("Soon.", input=asked)
