"""Costly results in the baseline. Every run here starts with no cache, as on a fresh CI machine."""

import json
import re
import shutil
from dataclasses import replace

import pytest

import calibrate
from calibrate import Check, ScorerError, Tolerances
from calibrate.goldens.bookkeeping import RESULTS
from calibrate.importers.merge import append_rows
from calibrate.regression.exported.replay import assert_judged_as_before, fingerprint
from calibrate.regression.reviews import open_baseline
from calibrate.runs.cases import golden_cases
from calibrate.tolerances.gate_settings import GateSettings
from tests.support.gate import ferries, reworded, with_outputs

pytestmark = pytest.mark.filterwarnings("ignore::calibrate.errors.BaselineWarning")

DOWN = (503, {"error": {"message": "Overloaded"}}, {})
GRADER = """
def grade(row):
    with open("calls", "a") as log:
        log.write("x")
    return helper(row)

def helper(row):
    return 1.0
"""


def output_in(body):
    return re.search(r"<output-\w+>\n(.*)\n</output", body["messages"][-1]["content"], re.DOTALL)[1]


def grade(body):
    output = output_in(body)
    return json.dumps({"reason": f"It says: {output}", "score": 1 if "never" in output else 9})


def judged(*checks, **settings):
    return Tolerances([Check("judge", **{"model": "grader", "min": 0.5, "retries": 0} | settings), *checks])


@pytest.fixture
def baseline(project, server, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    server.answer = grade
    return project / "baseline.jsonl"


@pytest.fixture
def run(baseline, server, monkeypatch):
    """Hold rows to the baseline, and give the outputs that the judge was asked about."""

    def hold(tolerances, rows, *, update=False):
        monkeypatch.setenv("CALIBRATE_UPDATE", str(int(update)))
        server.requests.clear()
        shutil.rmtree(baseline.parent / ".calibrate", ignore_errors=True)
        tolerances.assert_no_regression(rows, baseline)
        return sorted(map(output_in, server.requests))

    return hold


@pytest.fixture
def fitted(baseline, jsonl):
    """A rule whose only metric is the judge."""
    bad = ferries(6, output=lambda row, _: "It never sails.", id=lambda _, n: f"bad{n}")
    rows = [row | {"label": "pass"} for row in reworded(6)] + [row | {"label": "fail"} for row in bad]
    config = {"metrics": {"judge": {"model": "grader", "retries": 0}}}
    calibrate.fit(jsonl(rows, "goldens.jsonl"), config=config).tolerances.save("tolerances.toml")
    return calibrate.load_tolerances("tolerances.toml")


def test_the_first_recording_pays_once_and_an_unchanged_run_nothing(
    run, fitted, baseline, cli, jsonl, server
):
    assert len(run(fitted, ferries(8))) == 8
    recorded = baseline.read_bytes()
    assert run(fitted, ferries(8, latency=lambda _, n: n / 7)) == []
    assert run(fitted, ferries(8), update=True) == [] and baseline.read_bytes() == recorded
    cli("compare", "tolerances.toml", baseline, jsonl(ferries(8)))
    assert not server.requests


def test_only_a_changed_output_is_judged_and_its_review_and_acceptance_are_free(
    run, fitted, baseline, server
):
    run(fitted, ferries(8))
    rows = with_outputs(ferries(8), "It is 35 minutes to Arran by ferry.")
    assert run(fitted, rows) == [rows[0]["output"]]
    review = open_baseline(fitted, baseline, GateSettings())
    labelled = []
    while row := review.next(labelled):
        labelled.append(replace(row, label="pass"))
    review.accept(labelled)
    assert len(server.requests) == 1
    assert run(fitted, rows) == []


def test_a_review_by_the_judge_asks_nothing_that_the_run_did(run, fitted, baseline, server, cli):
    run(fitted, ferries(8))
    with pytest.raises(AssertionError):
        run(fitted, with_outputs(ferries(8), "It never sails.", "No, it never sails."))
    server.requests.clear()
    cli("review", "tolerances.toml", baseline, "--judge", status=1)
    assert "It says: " in baseline.with_suffix(".review.jsonl").read_text() and not server.requests


def test_a_new_output_does_not_inherit_a_pass(run):
    run(judged(), ferries(4))
    with pytest.raises(AssertionError, match="It says: It never sails"):
        run(judged(), with_outputs(ferries(4), "It never sails."))


def test_what_the_judge_reads_voids_a_result_and_nothing_else_does(run):
    def calls(run_id):
        return lambda _, n: [{"id": f"call_{run_id}{n}", "name": "timetable", "arguments": {}}]

    rows = ferries(4, tool_calls=calls("a"))
    run(judged(), rows)
    assert run(judged(timeout=5, min=0.6), ferries(4, tool_calls=calls("b"), tags=lambda *_: ["new"])) == []
    assert len(run(judged(criteria="Is kind."), rows)) == len(run(judged(model="other"), rows)) == 4
    assert len(run(judged(), [rows[0] | {"reference": "35 minutes."}, *rows[1:]])) == 1


def test_an_earlier_baseline_gains_results_at_its_update_and_loses_outdated_ones(run, baseline):
    run(Tolerances([Check("words", max=99)]), ferries(4))
    assert RESULTS not in baseline.read_text()
    for criteria in ("Is true.", "Is kind."):
        assert len(run(judged(criteria=criteria), ferries(4), update=True)) == 4
        assert run(judged(criteria=criteria), ferries(4)) == []
        assert baseline.read_text().count('"signature"') == 4


def test_drift_from_the_last_reviewed_run_costs_no_call(run, fitted, baseline):
    run(fitted, ferries(8))
    rows = ferries(8, output=lambda row, _: row["output"] + " Have a pleasant trip with us!")
    run(fitted, rows, update=True)
    assert list(baseline.parent.glob("*anchor*"))
    assert run(fitted, rows) == []


def test_a_failure_or_a_damaged_entry_is_judged_again(run, baseline, server):
    server.answer = lambda body: DOWN if "Bute" in output_in(body) else grade(body)
    assert len(run(judged(), ferries(4))) == 4
    baseline.write_text(baseline.read_text().replace('"value": 0.9', '"value": "high"', 1))
    server.answer = grade
    assert run(judged(), ferries(4)) == [row["output"] for row in ferries(2)]


def test_an_input_whose_call_failed_keeps_its_result(run):
    run(judged(), ferries(4))
    run(
        judged(),
        [ferries(1)[0] | {"output": "", "calibrate_no_output": "timed out"}, *ferries(4)[1:]],
        update=True,
    )
    assert run(judged(), ferries(4)) == []


def test_no_reason_holds_a_leak(run, baseline, server):
    tolerances = judged(Check("emails"))
    rows = ferries(4, input=lambda row, n: row["input"] + " I am ana@example.org" * (n == 0))
    server.answer = lambda body: json.dumps(
        {"reason": "For ana at example." if "ana@" in str(body) else "Ask bo@example.org.", "score": 9}
    )
    run(tolerances, rows)
    assert "example" not in baseline.read_text() and "Ask [masked]" in baseline.read_text()
    assert run(tolerances, rows) == []


def test_results_reach_no_golden_set(run, baseline, cli, project):
    run(judged(), ferries(4))
    cli("import", baseline, "--out", "imported.jsonl")
    append_rows("appended.jsonl", map(json.loads, baseline.read_text().splitlines()))
    for name in ("imported.jsonl", "appended.jsonl"):
        assert "Arran" in (project / name).read_text() and "signature" not in (project / name).read_text()
    assert not any(row.extra for row in calibrate.read_goldens(baseline))


@pytest.mark.parametrize(("cache", "calls"), [(True, 0), (False, 4)])
def test_a_function_is_run_again_unless_it_asks_for_the_cache(run, project, cache, calls):
    (project / "grader.py").write_text(GRADER)
    tolerances = Tolerances([Check("grader:grade", cache=cache)])
    run(tolerances, ferries(4, latency=lambda *_: 0.1))
    (project / "calls").write_text("")
    run(tolerances, ferries(4, latency=lambda *_: 0.2))
    assert len((project / "calls").read_text()) == calls


def test_a_check_is_tried_on_the_golden_rows_only_once(run, baseline, jsonl):
    tolerances = judged()
    tolerances.goldens = jsonl([row | {"label": "pass"} for row in reworded(3)])
    rows = with_outputs(ferries(4), "It never sails.")
    assert len(run(tolerances, rows)) == 7
    assert run(tolerances, rows) == []
    assert run(tolerances, with_outputs(rows, "No, it never sails.")) == ["No, it never sails."]


def test_the_exported_replay_asks_no_judge(fitted, server):
    recorded = {case.key: case.row.label == "pass" for case in golden_cases(fitted)}
    server.requests.clear()
    assert "costly" in assert_judged_as_before(fitted, fingerprint(fitted), recorded)
    assert not server.requests


def test_a_suite_makes_no_call_on_its_second_run(fitted, project, server, cli):
    (project / "app.py").write_text("def answer(question):\n    return 'The ferry takes 35 minutes.'\n")
    (project / "calibrate.toml").write_text(
        '[suites.ferry]\ngoldens = "goldens.jsonl"\nfunction = "app:answer"\n'
        '[suites.ferry.metrics.judge]\nmodel = "grader"\n'
    )
    cli("fit", "ferry")
    cli("run")
    server.requests.clear()
    cli("run", env={"CI": "1"})
    assert not server.requests


def test_an_outage_on_one_old_output_is_undecided(baseline, server):
    server.answer = lambda body: DOWN if "ferry to Arran" in output_in(body) else grade(body)
    found = judged().compare(ferries(), with_outputs(ferries(), "It is 35 minutes to Arran."))
    assert found.status == 3 and "Overloaded" in found.failures[0].message


def test_an_outage_is_not_hidden_by_the_result_for_an_old_reference(run, server):
    run(judged(), ferries(4))
    server.script(DOWN)
    with pytest.raises(ScorerError, match="UNDECIDED"):
        run(judged(), [ferries(1)[0] | {"reference": "It takes a day."}, *ferries(4)[1:]])


def test_an_outage_while_drift_is_measured_is_undecided(run, fitted, baseline, server):
    run(fitted, ferries(12))
    rows = with_outputs(ferries(12), "It is 35 minutes to Arran by ferry.")
    run(fitted, rows, update=True)
    lines = [json.loads(line) for line in baseline.read_text().splitlines()]
    lines[0][RESULTS] = [entry for entry in lines[0][RESULTS] if "reason" in entry]
    baseline.write_text("".join(json.dumps(line) + "\n" for line in lines))
    server.script(DOWN)
    with pytest.raises(ScorerError, match="UNDECIDED"):
        run(fitted, rows)
