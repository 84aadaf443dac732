"""A line for each accepted baseline, and drift from the last reviewed one."""

import json
import random
import subprocess
from itertools import pairwise
from statistics import NormalDist

import pytest

from calibrate import InputError, Tolerances, load_tolerances
from calibrate.regression import gate
from calibrate.regression.history.log import anchor_file, history_file, read_history
from calibrate.regression.reviews import open_baseline
from calibrate.stats.trend import has_fallen
from calibrate.tolerances.gate_settings import GateSettings


def run(version, bad=0, inputs=range(40), cost=1.0):
    """Every answer is reworded in each version, and those to the first `bad` inputs are wrong."""
    return [
        {"id": f"q{n}", "input": f"Question {n}?", "output": f"Answer {n}: {'abcdefghijklm'[version]}x{n}"}
        | {"scores": {"quality": 0.1 if n < bad else 0.9}, "cost": cost, "model": f"m{version}"}
        for n in inputs
    ]


class Suite:
    def __init__(self, tolerances, path):
        self.tolerances, self.path, self.settings = tolerances, path, GateSettings()

    def hold(self, rows, update=False):
        return gate.hold_to_baseline(
            self.tolerances, rows, self.path, self.settings, update=update, how_to_update="UPDATE"
        )

    def kinds(self, rows):
        return [failure.kind for failure in self.hold(rows).comparison.failures]

    def record(self, *runs):
        return [self.hold(rows, update=True).recorded for rows in runs][-1]

    def review(self, ask):
        review = open_baseline(self.tolerances, self.path, self.settings)
        return review, review.ask(ask)


@pytest.fixture
def suite(tuned, tmp_path, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    return Suite(load_tolerances(tuned()), tmp_path / "git/baseline.jsonl")


@pytest.fixture
def drifted(suite):
    suite.record(*(run(step, step) for step in range(7)))
    return suite


def test_six_green_steps_add_up_and_an_update_then_accepts_them(suite):
    suite.record(run(0))
    for step in range(1, 6):
        assert suite.kinds(run(step, step)) == []
        suite.record(run(step, step))
        assert suite.kinds(run(step, step)) == []
    found = suite.hold(run(6, 6)).comparison
    assert [(each.kind, len(each.ids)) for each in found.failures] == [("floor", 6)]
    assert "100% to 85%" in found.failures[0].message and json.dumps(found.summary()["drift"])
    suite.record(run(6, 6))
    assert suite.kinds(run(7, 6)) == [] and not anchor_file(suite.path).exists()
    records = read_history(suite.path).records
    assert [each.pass_rate for each in records] == [1, 0.975, 0.95, 0.925, 0.9, 0.875, 0.85]
    assert (records[0].reviewed, records[-1].accepted_drop, records[-1].model) == (True, True, "m6")
    assert "Answer" not in history_file(suite.path).read_text()


def test_updates_that_no_run_came_before_do_not_hide_a_drift(drifted):
    assert "The next run will fail" in drifted.record(run(6, 6))
    assert drifted.kinds(run(6, 6)) == ["floor"]
    assert drifted.kinds(run(7, 0)) == []


@pytest.mark.parametrize(("is_seen", "bad"), [(True, 6), (False, 20)])
def test_a_drop_that_was_accepted_is_no_drift(suite, is_seen, bad):
    suite.record(run(0), run(1, 1))
    assert not is_seen or suite.kinds(run(2, bad)) == ["regression"]
    suite.record(run(2, bad))
    assert suite.kinds(run(3, bad + 1)) == [] and read_history(suite.path).records[-1].accepted_drop


@pytest.mark.parametrize("people_agree", [True, False])
def test_a_review_of_a_drift_is_against_the_last_reviewed_run(drifted, people_agree):
    assert drifted.kinds(run(6, 6)) == ["floor"]
    review, found = drifted.review(
        lambda row: "fail" if people_agree and row.scores["quality"] < 0.5 else "pass"
    )
    assert found.status == drifted.hold(run(6, 6)).status == people_agree
    if not people_agree:
        review, _ = drifted.review(lambda row: None)
        review.accept([])
        assert read_history(drifted.path).records[-1].reviewed and not anchor_file(drifted.path).exists()


def test_a_review_that_has_only_begun_lifts_no_drift(drifted):
    drifted.hold(run(6, 6))
    answers = iter(["pass"] * 5)
    drifted.review(lambda row: next(answers, None))
    assert "floor" in drifted.kinds(run(6, 6))


def test_a_baseline_accepted_by_a_review_is_the_new_anchor(suite):
    suite.record(*(run(step, step) for step in range(4)))
    suite.hold(run(4, 4))
    suite.review(lambda row: "pass")
    open_baseline(suite.tolerances, suite.path, suite.settings).accept([])
    suite.record(run(5, 5))
    assert suite.kinds(run(6, 6)) == [] and len(read_history(suite.path).since_anchor) == 1


def test_neither_harder_inputs_nor_a_stricter_rule_is_a_drift(suite, tuned):
    suite.record(*(run(step, 20, range(20 - 4 * step, 60 - 4 * step)) for step in range(6)))
    assert [each.pass_rate for each in read_history(suite.path).records][::5] == [1, 0.5]
    assert suite.kinds(run(6, 20)) == [] and "Question 59" not in anchor_file(suite.path).read_text()
    stricter = tuned()
    stricter.write_text(stricter.read_text().replace("min = 0.5", "min = 0.95"))
    suite.tolerances = load_tolerances(stricter)
    assert suite.hold(run(6, 20)).comparison.runs.drift.pass_rates == (0, 0)


def test_an_input_that_came_later_drifts_from_its_first_output(suite):
    suite.record(run(0, inputs=range(20, 40)), run(1), *(run(step + 1, 2 * step) for step in range(1, 6)))
    assert suite.kinds(run(7, 12)) == ["floor"]


def test_a_cost_that_creeps_is_over_budget_until_that_is_accepted(suite):
    suite.settings = GateSettings(budgets={"cost": {"ratio": 1.5}})
    suite.record(run(0))
    assert suite.kinds(run(1, 1, cost=1.4)) == []
    suite.record(run(1, 1, cost=1.4))
    found = suite.hold(run(2, 2, cost=1.96)).comparison
    assert [each.kind for each in found.failures] == ["budget"] and "1.96 times" in found.failures[0].message
    suite.record(*(run(step, step, cost=1.96) for step in range(2, 6)))
    assert suite.kinds(run(6, 6, cost=2.5)) == ["floor"]  # The answers' drift was not accepted with it.


def test_a_baseline_with_no_history_works_and_counts_as_reviewed(suite):
    suite.record(run(0))
    history_file(suite.path).unlink()
    assert suite.hold(run(1, 1)).comparison.runs.drift is None and not history_file(suite.path).exists()
    suite.record(run(1, 1), run(1, 1))
    assert [(each.date is None, each.reviewed) for each in read_history(suite.path).records] == [
        (True, True),
        (False, False),
    ]


@pytest.mark.parametrize(
    "damage", [b"\xff\x00", b'{"date": "soon", "inputs": 1}', b'{"date": null, "inputs": "1"}', b"[1]", b"{"]
)
def test_a_damaged_line_is_named_and_kept(drifted, damage):
    file = history_file(drifted.path)
    file.write_bytes(b"<<<<<<< HEAD\n" + file.read_bytes() + b"=======\n>>>>>>> other\n" + damage)
    found = drifted.hold(run(6, 6)).comparison
    assert found.status == 1 and "line 11" in str(found) and "merge conflict" in str(found)
    drifted.record(run(6, 6))
    assert damage + b"\n" in file.read_bytes() and b"<<<" not in file.read_bytes()
    assert len(read_history(drifted.path).records) == 8


@pytest.mark.parametrize("file", [history_file, anchor_file])
def test_a_missing_file_is_named(drifted, file):
    file(drifted.path).unlink()
    assert f"{file(drifted.path).name} is missing" in str(drifted.hold(run(6, 6)).comparison)


def test_the_files_are_written_together_or_not_at_all(suite):
    suite.record(run(0))
    before = suite.path.read_bytes()
    history_file(suite.path).chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        suite.record(run(1))
    assert suite.path.read_bytes() == before and not anchor_file(suite.path).exists()


def test_the_anchor_is_as_private_as_the_baseline(suite):
    suite.record(run(0))
    suite.path.chmod(0o600)
    suite.record(run(1))
    assert anchor_file(suite.path).stat().st_mode & 0o077 == 0


def test_the_lines_of_two_branches_merge(suite):
    def git(*arguments):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
        subprocess.run(
            ["git", *identity, *arguments], cwd=suite.path.parent, capture_output=True, check=False
        )

    suite.record(run(0))
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "first")
    for version in (1, 2):
        git("checkout", "-b", f"v{version}", "main")
        suite.record(run(version))
        git("add", ".")
        git("commit", "-m", "update")
    git("merge", "v1")
    history = read_history(suite.path)
    assert {each.model for each in history.records} == {"m0", "m1", "m2"} and not history.problems


def test_with_no_rule_answers_that_drift_need_a_review(suite):
    def answers(changed):
        return [
            {
                "input": f"When does ferry {n} sail?",
                "output": f"Ferry {n} sails at {n + (500 if n < changed else 50)}.",
            }
            for n in range(40)
        ] * 2

    suite.tolerances = Tolerances.without_rule()
    suite.record(*map(answers, range(0, 14, 2)))
    assert suite.kinds(answers(12)) == ["review"]


def test_a_series_that_only_wavers_seldom_falls_however_long_it_is():
    rng, alarms = random.Random(0), 0
    for _ in range(200):
        levels = [rng.gauss(0, 1) for _ in range(60)]
        changes = [after - before for before, after in pairwise(levels)]
        p_values = [NormalDist(0, 2**0.5).cdf(level - levels[0]) for level in levels]
        alarms += any(has_fallen(p_values[k + 1], changes[1:k], k, 0.05) for k in range(1, 59))
    assert alarms <= 0.05 * 200


@pytest.mark.parametrize(("version", "style", "accepts"), [(8, "a", True), (7, "b", True), (8, "b", False)])
def test_an_update_accepts_what_was_shown_of_its_outputs_or_its_code(
    drifted, monkeypatch, version, style, accepts
):
    monkeypatch.chdir(drifted.path.parent)
    monkeypatch.setenv("STYLE", "a")
    found = drifted.hold(run(7, 6)).comparison
    assert "calibrate review" in str(found) and 'Then: "Answer' in str(found)
    monkeypatch.setenv("STYLE", style)
    drifted.record(run(version, 6))
    assert drifted.kinds(run(9, 6)) == ([] if accepts else ["floor"])


@pytest.mark.parametrize(
    ("file", "is_first"), [(anchor_file, True), (anchor_file, False), (history_file, True)]
)
def test_a_users_file_with_the_name_of_one_of_ours_is_left_alone(suite, file, is_first):
    suite.path.parent.mkdir()
    if not is_first:
        suite.record(run(0))
    file(suite.path).write_text(own := '{"input": "Question 1?", "output": "Mine."}\n')
    for update in (False, True):
        with pytest.raises(InputError, match="not written by calibrate"):
            suite.hold(run(1), update)
    assert file(suite.path).read_text() == own


def test_deleting_the_baseline_starts_afresh(drifted):
    drifted.path.unlink()
    assert drifted.hold(run(6, 6)).recorded and not anchor_file(drifted.path).exists()
