"""Files that release 623ff22 wrote still open whole, and judge as they did.

The folder ``623ff22`` is never regenerated. Its rows are model-written, and its labels and votes are
model-labelled. ``verdicts.json`` is what that release said of ``goldens.jsonl`` and of ``worse.jsonl``.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import calibrate
from calibrate.fitting.job import Job
from calibrate.goldens import voting
from calibrate.goldens.store import GoldenFile
from calibrate.project import Project
from calibrate.tolerances.staleness import describe

STORED = Path(__file__).parent / "623ff22"
VERDICTS = json.loads((STORED / "verdicts.json").read_text(encoding="utf-8"))
BASELINE, REVIEW = "exported.baseline.jsonl", "exported.baseline.review.jsonl"
KINDS = ("criteria", "blend", "best", "all", "single")


@pytest.fixture
def released(project):
    shutil.copytree(STORED, project, dirs_exist_ok=True)
    return project


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def by_id(path):
    return {row.id: row for row in calibrate.read_goldens(path)}


def run_export(folder, *flags, ci=""):
    command = [sys.executable, "-m", "pytest", "-q", "-rfEs", "exported.py", *flags]
    return subprocess.run(command, cwd=folder, env=os.environ | {"CI": ci}, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["goldens.jsonl", "votes.jsonl", BASELINE, REVIEW])
def test_every_field_of_every_row_is_read(released, name):
    for rows in (calibrate.read_goldens(released / name), GoldenFile(released / name).rows()):
        assert [row.to_dict() for row in rows] == records(STORED / name)


def test_a_conversation_keeps_its_turns_calls_and_own_fields(released):
    row = by_id(released / "votes.jsonl")["renew"]
    assert row.trace == {
        "history": [
            {"role": "user", "content": "Which book do I have?"},
            {"role": "assistant", "content": "One novel."},
        ],
        "tool_calls": [{"name": "renew", "arguments": {"item": 17}, "result": "4 May"}],
    }
    assert row.reference == ("Renewed until 4 May.", "Due 4 May.")
    assert row.context == ("Loans renew once.", "Renewals add 21 days.")
    assert (row.note, row.tags) == ("Right date.\nCalls the tool.", ("loans", "tools"))
    assert (row.scores, row.extra["branch"]) == ({"latency": 1.5}, {"name": "Café Nord", "floor": 2})


def test_votes_criteria_decisions_and_disputes_keep_their_meaning(released):
    rows = by_id(released / "votes.jsonl")
    assert {id: (row.label, row.labels, row.undecided, voting.decider(row)) for id, row in rows.items()} == {
        "renew": ("pass", {}, False, None),
        "fine": ("fail", {"polite": "fail"}, False, "unnamed"),
        "hours": (None, {}, True, None),
        "wifi": ("fail", {"correct": "fail"}, False, "model"),
        "card": ("pass", {}, True, None),
    }
    assert voting.votes_on(rows["hours"], "correct") == {"first": "pass", "second": "fail"}


@pytest.mark.parametrize("name", VERDICTS)
def test_tolerances_keep_every_key(released, name):
    path = released / name
    tolerances = calibrate.load_tolerances(path)
    assert tolerances.to_document(path.parent) == tomllib.loads(path.read_text(encoding="utf-8"))
    assert (str(tolerances.rule), tolerances.edited) == (VERDICTS[name]["rule"], False)
    found = describe(tolerances)
    assert not found.stops_tests
    assert found.goldens == ("unchanged" if tolerances.thresholds else "unknown")


@pytest.mark.parametrize("name", VERDICTS)
def test_tolerances_give_the_released_verdicts_and_scores(released, name):
    tolerances = calibrate.load_tolerances(released / name)
    verdicts = {each.id: each for each in tolerances.check_many(calibrate.read_goldens("goldens.jsonl"))}
    assert verdicts.keys() == VERDICTS[name]["rows"].keys()
    for id, was in VERDICTS[name]["rows"].items():
        assert (verdicts[id].passed, list(verdicts[id].failed)) == (was["passed"], was["failed"]), id
        # A score may move only with its scorer's version.
        assert tolerances.corrected or verdicts[id].scores == pytest.approx(was["scores"], abs=1e-6), id


@pytest.mark.parametrize("name", VERDICTS)
def test_a_baseline_gives_the_released_comparison(released, name):
    tolerances = calibrate.load_tolerances(released / name)
    assert tolerances.compare(BASELINE, "worse.jsonl").verdict == VERDICTS[name]["worse"]
    assert tolerances.compare(BASELINE, BASELINE).verdict == "same"


def test_a_project_keeps_its_suites_and_their_fits_are_current(released):
    suites = Project.find(released).suites
    assert tuple(suites) == KINDS
    assert {name: entry.function for name, entry in suites.items() if entry.function} == {
        "criteria": "desk:answer"
    }
    assert {name: entry.reading for name, entry in suites.items() if entry.reading} == {
        "single": {"encoding": "utf-8"}
    }
    for name, entry in suites.items():
        job, tolerances = Job.of_entry(entry), calibrate.load_tolerances(entry.tolerances)
        assert (entry.goldens, tolerances.rule.kind) == (released / "goldens.jsonl", name)
        assert job.suite.stored() == tolerances.fitted.options
        assert list(map(repr, job.suite.checks)) == list(map(repr, tolerances.checks))
        assert set(job.out_of_date()) <= ({"scorers changed"} if describe(tolerances).changed else set())


@pytest.mark.parametrize("ci", ["", "true"])
def test_an_exported_test_is_green_on_its_baseline_and_changes_no_file(released, ci):
    done = run_export(released, ci=ci)
    # The replay asks for a new export once an upgrade has corrected a scorer.
    corrected = calibrate.load_tolerances(released / "calibration/criteria/tolerances.toml").corrected
    outcome = "1 passed, 1 skipped" if corrected else "2 passed"
    assert done.returncode == 0 and outcome in done.stdout, done.stdout
    for name in (BASELINE, REVIEW):
        assert (released / name).read_bytes() == (STORED / name).read_bytes()


def test_an_exported_test_is_red_on_a_broken_model_and_keeps_the_review(released):
    # The file also holds a check, whose code the fit pinned.
    (released / "conftest.py").write_text('import desk\n\ndesk.answer = lambda question: "Ugh, soup."\n')
    done = run_export(released)
    assert done.returncode == 1 and "FAILED exported.py::test_model_outputs" in done.stdout, done.stdout
    assert all(record in records(released / REVIEW) for record in records(STORED / REVIEW))


def test_updating_a_baseline_keeps_its_labels_and_notes(released):
    done = run_export(released, "--calibrate-update")
    assert done.returncode == 0, done.stdout
    updated = {record["id"]: record for record in records(released / BASELINE)}
    for record in records(STORED / BASELINE):
        assert record.items() <= updated[record["id"]].items()
    assert records(released / REVIEW) == records(STORED / REVIEW)
