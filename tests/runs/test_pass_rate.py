import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import load_tolerances
from calibrate.runs import summary
from calibrate.runs.run import MAX_TAGS, Outcome, Run
from calibrate.stats.intervals import clopper_pearson
from calibrate.stats.pass_rate import Rate, corrected_interval
from calibrate.tolerances.asserting.rate_gate import RateGate, Result
from calibrate.tolerances.storage.evidence import Evidence


def measured(hits, rows):
    return Rate(hits / rows, *clopper_pearson(hits, rows))


def gate_after(path, verdicts, min_pass_rate=None, tags=lambda index: ()):
    gate = Run(load_tolerances(path), RateGate(min_pass_rate))
    gate.add(
        Outcome(str(i), Result(passed), {}, "", None, tags(i), (), None) for i, passed in enumerate(verdicts)
    )
    return gate


@pytest.fixture(scope="module")
def simulate(root):
    return runpy.run_path(str(root / "benchmarks/pass_rate.py"))["simulate"]


def test_the_interval_covers_the_truth_at_25_labels_and_is_not_everything(simulate):
    figures = simulate(labels=25, runs=600)
    assert figures.coverage >= 0.93
    assert figures.mean_width <= 0.85


@pytest.mark.parametrize("errors", [(0, 0.05), (0.05, 0.4), (0.45, 0.55)])
def test_it_covers_for_near_perfect_and_useless_rules_too(simulate, errors):
    assert simulate(labels=100, runs=300, errors=errors).coverage >= 0.93


def test_a_perfect_rule_leaves_only_the_runs_own_interval():
    run, never = measured(70, 100), Rate(0, 0, 0)
    assert corrected_interval(run, never, never) == pytest.approx((run.low, run.high), abs=0.0011)


@given(st.integers(0, 100), st.integers(0, 5), st.integers(0, 5))
def test_it_holds_the_textbook_correction_and_narrows_with_labels(passed, false_pass, false_fail):
    run = measured(passed, 100)
    textbook = (run.value - false_pass / 12) / (1 - false_fail / 12 - false_pass / 12)
    few, many = (
        corrected_interval(run, measured(false_pass * k, 12 * k), measured(false_fail * k, 12 * k))
        for k in (1, 10)
    )
    if 0 <= textbook <= 1:
        assert few[0] <= many[0] <= textbook <= many[1] <= few[1]
    else:
        assert many is None or few[0] <= many[0] <= many[1] <= few[1]


def test_a_run_that_the_errors_cannot_explain_says_so(tuned):
    gate = gate_after(tuned(errors=(30, 30), each=100), [True] * 1000)
    assert "cannot explain this run" in dict(summary.facts(gate))["Caution"]


def test_a_corrected_rate_from_a_models_labels_says_so(tuned):
    gate = gate_after(tuned(errors=(10, 10), each=100), [True] * 70 + [False] * 30)
    assert "Caution" not in dict(summary.facts(gate))
    gate.tolerances.fitted = Evidence(model_labelled=200, held_out=gate.tolerances.fitted.held_out)
    assert "a model gave labels" in dict(summary.facts(gate))["Caution"]


def test_unscored_rows_never_raise_the_corrected_floor(tuned):
    path, verdicts = tuned(errors=(10, 10), each=100), [True] * 70 + [False] * 30
    scored, holed = gate_after(path, verdicts), gate_after(path, verdicts + [None] * 100)
    low, high = scored.corrected(*scored.rule_errors())
    assert holed.corrected(*holed.rule_errors()) == pytest.approx((low / 2, high / 2 + 0.5))


def test_rounding_never_contradicts_the_verdict(short):
    gate = gate_after(short, [True] * 8999 + [False] * 1001, 0.9)
    assert summary.headline(gate) == "FAILED: the pass rate, 89.99%, is below the required 90%."


def test_a_tag_on_every_row_does_not_grow_without_end(short):
    gate = gate_after(short, [True] * 3000, tags=lambda index: ("all", f"user-{index}"))
    assert len(gate.by_tag) == MAX_TAGS
    assert gate.by_tag["all"].rows == 3000
    assert "of the first 1,000 tags" in summary.markdown(gate)
