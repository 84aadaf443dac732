"""Several functions, or several files, against one baseline."""

import json
import random
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from calibrate import Row, load_tolerances
from calibrate.regression.reviews import open_files
from calibrate.suites.candidates.files import compare_files
from calibrate.tolerances.gate_settings import GateSettings
from tests.support.gate import swap

BOTH = ("--function", "app:answer", "--function", "app:other")
DEAR = '\ndef dear(question):\n    return answer(question) | {"cost": 3, "model": "large"}\n'


def by_name(table):
    return {each["name"]: each for each in table["candidates"]}


def test_each_function_goes_through_the_gate_and_the_worst_gives_the_status(recorded):
    before = recorded.baseline.read_bytes()
    reports = "--markdown", ".log/r.md", "--junit", ".log/r.xml", "--html", ".log/r.html"
    table = recorded.json(*BOTH, *reports, status=1)["suites"]["app"]
    good, bad = table["candidates"]
    assert (good["status"], bad["status"], table["alpha_each"], bad["alpha"]) == (0, 1, 0.025, 0.025)
    assert (table["old"]["cost"], good["figures"]["cost"], good["figures"]["pass_rate"]) == (1, 1, None)
    assert (good["figures"]["changed"]["value"], bad["figures"]["changed"]["value"]) == (0, 1)
    assert {each["candidate"] for each in table["failures"]} == {"app:other"}
    assert recorded.baseline.read_bytes() == before
    assert "| `app:other` | failed |" in Path(".log/r.md").read_text()
    assert "Answers that say something else" in Path(".log/r.html").read_text()
    suites = ElementTree.parse(".log/r.xml").getroot()
    assert [(each.get("name"), each.get("failures") == "0") for each in suites] == [
        ("app app:answer", True),
        ("app app:other", False),
    ]


def test_the_printed_review_is_of_its_own_candidate(recorded):
    good, bad = recorded.json(*BOTH, status=1)["suites"]["app"]["candidates"]
    assert "NO DETECTABLE CHANGE" in recorded.cli(*shlex.split(good["how_to_review"])[1:]).stdout
    assert "takes key presses" in recorded.cli(*shlex.split(bad["how_to_review"])[1:], status=2).stderr
    assert "has not been one of" in recorded.cli("review", "--function", "app:third", status=2).stderr


def test_accepting_a_candidate_takes_up_its_own_calls(recorded):
    recorded.edit("app.py", "\ndef other", f"{DEAR}\ndef other")
    table = recorded.json("--function", "app:dear", *BOTH, status=1)["suites"]["app"]
    recorded.calls()
    done = recorded.cli(*shlex.split(by_name(table)["app:dear"]["how_to_accept"])[1:])
    assert "Reusing 12 calls" in done.stderr and len(recorded.calls()) == 12
    assert recorded.baseline.read_text().count('"large"') == 24


def test_several_cannot_update(recorded):
    assert "Give one --function" in recorded.run(*BOTH, "--update", status=2).stderr
    assert not recorded.calls()


def test_with_no_baseline_the_first_stands_in_and_none_passes(app):
    app.edit("app.py", "\ndef other", f"{DEAR}\ndef other")
    table = app.json("--function", "app:answer", "--function", "app:dear", status=3)["suites"]["app"]
    assert [each["status"] for each in table["candidates"]] == [3, 3] and len(table["failures"]) == 2
    assert (table["old"]["cost"], table["candidates"][1]["figures"]["cost"]) == (1, 3)
    assert "none can pass" in app.run(*BOTH, status=1).stdout and not app.baseline.exists()


def test_a_candidate_that_cannot_run_holds_up_no_other(recorded):
    recorded.edit("app.py", "\ndef other", "\ndef broken(question):\n    raise KeyError\n\ndef other")
    table = recorded.json("--function", "app:broken", *BOTH, status=2)["suites"]["app"]
    assert [each["status"] for each in table["candidates"]] == [2, 0, 1]


def test_files_of_one_name_are_told_apart_and_a_review_gives_the_change(cli, tuned, jsonl, tmp_path):
    old, worse, labels = swap(80, 0.9, 0.4)
    for folder in "ab":
        (tmp_path / folder).mkdir()
    files = jsonl(old, "old.jsonl"), jsonl(old, "a/new.jsonl"), jsonl(worse, "b/new.jsonl")
    open_files(load_tolerances(tuned()), files[0], files[2], GateSettings()).ask(lambda row: labels[row.id])
    same, fell = json.loads(cli("compare", tuned(), *files, "--json", status=1).stdout)["candidates"]
    assert same["name"].endswith("a/new.jsonl") and fell["name"].endswith("b/new.jsonl")
    assert (same["status"], same["figures"]["change"]["source"]) == (0, "scores")
    change = fell["figures"]["change"]
    assert (change["source"], change["value"]) == ("people", pytest.approx(fell["people"]["change"]))
    assert change["interval"][1] > fell["people"]["interval"][1]
    assert "b/new.jsonl" in fell["how_to_review"]


def test_false_alarms_among_equal_candidates_stay_at_alpha(tuned, tmp_path):
    tolerances, rng, alpha, trials = load_tolerances(tuned()), random.Random(0), 0.2, 40
    files = [tmp_path / f"{n}.jsonl" for n in range(7)]
    for file in files:
        file.touch()

    def rows_of(_):
        return [
            Row(f"{rng.getrandbits(40):x}", input=f"Question {n}?", scores={"quality": rng.gauss(0.6, 0.15)})
            for n in range(20)
        ]

    alarms = 0
    for _ in range(trials):
        alarms += compare_files(tolerances, files[0], files[1:], GateSettings(alpha), rows_of).status == 1
    assert 0 < alarms <= alpha * trials


def test_a_candidate_is_held_to_the_drift_and_its_printed_update_accepts_that(recorded):
    recorded.configure("budgets = { cost = { ratio = 1.5 } }\n")
    steps = "".join(f'\ndef at{n}(q):\n    return answer(q) | {{"cost": {1.4**n}}}\n' for n in (1, 2))
    recorded.edit("app.py", "\ndef other", f"{steps}\ndef other")
    recorded.run("--update", "--function", "app:at1")
    table = recorded.json("--function", "app:at1", "--function", "app:at2", status=1)["suites"]["app"]
    assert [(each["candidate"], each["kind"]) for each in table["failures"]] == [("app:at2", "budget")]
    recorded.cli(*shlex.split(table["candidates"][1]["how_to_accept"])[1:])
    recorded.run("--function", "app:at2")


def test_no_candidate_passes_that_would_not_pass_alone(tuned, tmp_path):
    tolerances, rng = load_tolerances(tuned()), random.Random(1)
    runs = {
        tmp_path / f"{run}.jsonl": [
            Row(f"{rng.getrandbits(40):x}", input=f"Question {n}?", scores={"quality": rng.gauss(mean, 0.15)})
            for n in range(20)
        ]
        for run, mean in enumerate([0.62, *[0.54] * 20])
    }
    for file in runs:
        file.touch()
    old, *files = runs
    results = compare_files(tolerances, old, files, GateSettings(), runs.get).results
    alone = [tolerances.compare(runs[old], runs[file]).status for file in files]
    assert [each.outcome.status == 0 for each in results] == [status == 0 for status in alone]
    doubted = [each.outcome for each in results if "Alone, it would not" in str(each.outcome.comparison)]
    assert doubted and all(each.status == 3 and each.headline.startswith("UNDECIDED") for each in doubted)


def test_no_update_is_offered_for_a_candidate_that_leaks(recorded):
    recorded.configure('[[suites.app.checks]]\nscorer = "emails"\n')
    recorded.edit("app.py", "def other(question):", 'def other(question):\n    return "Ask ana@mail.org."')
    good, leaking = recorded.json(*BOTH, status=1)["suites"]["app"]["candidates"]
    assert good["how_to_accept"] and not leaking["how_to_accept"]
