"""What `calibrate review` takes, and a judge in the reviewer's place."""

import json
import shutil

import pytest

from calibrate import Check, load_tolerances


@pytest.fixture
def judge(server, monkeypatch):
    """Have the judge grade a swap's good outputs and its bad ones so."""
    monkeypatch.setenv("CALIBRATE_JUDGE_MODEL", "grader")

    def teach(swap, good=9, bad=2):
        def answer(body):
            is_good = swap.label_in(body["messages"][-1]["content"]) == "pass"
            return json.dumps({"reason": "As it reads.", "score": good if is_good else bad})

        server.answer = answer
        return swap

    return teach


def fail_the_gate(swap, tolerances="tolerances.toml", baseline="baseline.jsonl"):
    with pytest.raises(AssertionError, match="calibrate review"):
        load_tolerances(tolerances).assert_no_regression(swap.new, baseline)


def test_a_judges_labels_are_a_models_and_settle_the_gate(cli, swapped, judge, server):
    swap = judge(swapped(0.85, 0.4, style=0, skill=0))
    (swap.folder / "new.jsonl").chmod(0o600)
    printed = cli("review", *swap.FILES, "--judge", status=1).stdout
    stored = swap.stored()
    assert {(row.labelled_by, row.note) for row in stored} == {("model", "model: As it reads.")}
    assert [row.label for row in stored] == [swap.labels[row.output] for row in stored]
    assert (swap.folder / "new.review.jsonl").stat().st_mode & 0o077 == 0
    headline = printed.splitlines()[-1]
    assert headline.startswith("WORSE: the judge passes") and f"{len(stored)} labels by a model" in headline
    assert headline in cli("compare", *swap.FILES, status=1).stdout
    # A review that is over needs no terminal, and no further call.
    assert headline in cli("review", *swap.FILES, status=1).stdout
    assert len(server.requests) == len(stored)


@pytest.mark.parametrize("is_worse", [False, True])
def test_accept_records_only_a_run_that_passes(cli, swapped, judge, is_worse):
    swap = judge(swapped(0.85, 0.4 if is_worse else 0.9))
    fail_the_gate(swap)
    printed = cli("review", *swap.BASELINE, "--judge", status=int(is_worse)).stdout
    assert ("--accept" in printed) != is_worse and not swap.is_accepted()
    assert ("Commit it" in printed) == is_worse and ("Accept the new run" in printed) != is_worse
    cli("review", *swap.BASELINE, "--judge", "--accept", status=int(is_worse))
    assert swap.is_accepted() != is_worse


@pytest.mark.parametrize("reply", ["No idea.", (500, {}, {"retry-after-ms": 1}), (401, {}, {})], ids=str)
def test_a_judge_that_gives_no_grade_passes_nothing(cli, swapped, judge, server, reply):
    swap = swapped(style=0)
    cli("compare", *swap.FILES)
    server.script(reply)
    cli("review", *swap.FILES, "--judge", status=3)
    assert server.requests and swap.stored() == []


def test_a_judge_that_fails_midway_keeps_its_labels_and_stops(cli, swapped, judge, server):
    swap = judge(swapped(style=0))
    cli("compare", *swap.FILES)
    server.script(*['{"reason": "Fine.", "score": 9}'] * 4, "No idea.")
    assert "UNDECIDED" in cli("review", *swap.FILES, "--judge", status=3).stdout
    assert (len(swap.stored()), len(server.requests)) == (4, 7)
    cli("review", *judge(swap).FILES, "--judge")


def test_the_judges_own_threshold_decides(cli, swapped, judge):
    swap = swapped(checks=[Check("judge", model="lenient", min=0.95, required=False)])
    cli("review", *judge(swap, good=10, bad=9).FILES, "--judge")
    assert {(row.label, swap.labels[row.output]) for row in swap.stored()} == {("pass",) * 2, ("fail",) * 2}


def test_a_fitted_judge_keeps_its_fitted_threshold(cli, swapped, judge, tuned):
    swap = judge(swapped(0.85, 0.4), good=6, bad=4)
    tuned("judge", {"model": "strict", "provider": "openai"})
    cli("review", *swap.FILES, "--judge", status=1)
    assert {(row.label, swap.labels[row.output]) for row in swap.stored()} == {("pass",) * 2, ("fail",) * 2}


def test_a_suite_gives_the_baseline_and_the_judge(cli, swapped, judge, server, project):
    swap, folder = judge(swapped()), project / "calibration/shop"
    folder.mkdir(parents=True)
    (project / "calibrate.toml").write_text(
        '[suites.shop]\ngoldens = "set.jsonl"\nmetrics.judge = { model = "ours", criteria = "Is kind." }\n'
    )
    assert "has no baseline" in cli("review", status=2).stderr
    for name in swap.BASELINE:
        shutil.move(name, folder)
    assert "no run has been compared" in cli("review", "shop", status=2).stderr
    fail_the_gate(swap, folder, folder / "baseline.jsonl")
    assert "Recorded 80 outputs" in cli("review", "--judge", "--accept").stdout
    assert {request["model"] for request in server.requests} == {"ours"}
    assert "Is kind." in server.requests[0]["messages"][0]["content"]


def test_an_unchanged_run_needs_no_label(cli, swapped):
    swapped()
    assert "No output needs a label" in cli("review", "tolerances.toml", "old.jsonl", "baseline.jsonl").stdout


def test_the_files_are_read_as_compare_reads_them(cli, swapped, judge, jsonl):
    swap = judge(swapped())
    for name, rows in (("old", swap.old), ("new", swap.new)):
        renamed = [
            {("said" if key == "output" else key): value for key, value in row.items()} for row in rows
        ]
        jsonl(renamed, f"{name}.jsonl")
    flags = "--map", "output=said", "--margin", 0.05
    headline = cli("review", *swap.FILES, *flags, "--judge").stdout.splitlines()[-1]
    assert headline in cli("compare", *swap.FILES, *flags).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no file is named"),
        ("tolerances.toml", "not the name of a suite"),
        ("tolerances.toml a b c", "a review is of two runs"),
        ("tolerances.toml absent.jsonl", "absent.jsonl"),
        ("tolerances.toml baseline.jsonl --map output=said", "A baseline needs none"),
        ("tolerances.toml old.jsonl new.jsonl", "not a terminal"),
        ("tolerances.toml old.jsonl new.jsonl --accept", "two files have none"),
        ("tolerances.toml old.jsonl new.jsonl --web --judge", "Give one of them"),
        ("tolerances.toml old.jsonl new.jsonl --judge", "CALIBRATE_JUDGE_MODEL"),
        ("tolerances.toml old.jsonl new.jsonl --max-labels 0", "--max-labels"),
        ("tolerances.toml old.jsonl new.jsonl --margin 2", "margin is 2"),
    ],
)
def test_bad_arguments_get_a_message(cli, swapped, arguments, cause):
    swap = swapped()
    assert cause in cli("review", *arguments.split(), status=2).stderr
    assert swap.stored() == []
