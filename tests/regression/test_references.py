"""A rule that was fitted on approved answers, in the gate."""

import random

import pytest

import calibrate
from calibrate import load_tolerances, read_goldens
from calibrate.scorers import Metric
from tests.support.gate import ferries, kinds, reworded, with_outputs

OPENINGS = ("The ferry to", "The boat to", "A sailing to", "The trip to", "Going to")
GOLDEN_INPUTS = 12


def answers(opening="The ferry to", wrong=lambda n: False, amount=40):
    def output(row, n):
        start = opening(n) if callable(opening) else opening
        return (
            row["output"]
            .replace("The ferry to", start)
            .replace(" minutes", "9 minutes" * wrong(n) or " minutes")
        )

    return ferries(amount, reference=lambda *_: None, output=output)


def sampled(seed, wrong=0.2):
    rng = random.Random(seed)
    return answers(lambda _: rng.choice(OPENINGS), lambda _: rng.random() < wrong)


def labelled(rows, label):
    return [row | {"label": label} for row in rows]


def golden_set():
    """Two good answers, and a bad one, for each of the first inputs."""
    good = [answers(opening, amount=GOLDEN_INPUTS) for opening in ("Sailing to", "The way to")]
    bad = answers("A voyage to", lambda _: True, GOLDEN_INPUTS)
    return [row | {"id": None} for row in labelled(good[0] + good[1], "pass") + labelled(bad, "fail")]


@pytest.fixture(scope="module")
def rule():
    tolerances = calibrate.fit(golden_set(), metrics=["numbers"], probes=False).tolerances
    assert tolerances.needs_approved_answers
    return tolerances


def test_a_fall_against_approved_answers_is_a_regression(rule):
    result = rule.compare(answers(), answers(wrong=lambda n: n < GOLDEN_INPUTS))
    assert (result.status, result.failures[0].kind) == (1, "regression")
    assert result.summary()["references"] == {"approved": 12, "unapproved": 28, "none": 0}


@pytest.mark.parametrize("old", [answers(), answers() * 2, answers() + answers("The boat to")])
def test_a_fall_against_answers_that_nobody_approved_needs_review(rule, old):
    result = rule.compare(old, answers("Going to", lambda n: n >= GOLDEN_INPUTS))
    assert (result.status, set(kinds(result.summary()))) == (3, {"review"})
    assert rule.compare(old, answers("Going to")).status == 0


def test_a_changed_fact_that_the_rule_passes_needs_review(rule):
    new = answers()
    new[20]["output"] = new[20]["output"].replace("takes", "never takes")
    result = rule.compare(answers() * 2, new)
    assert (result.worse, result.failures[0].kind, result.failures[0].ids) == ([], "review", ("q20",))
    assert result.summary()["fell_most"][0]["reason"] == "one says yes, and the other no"


def test_a_label_on_the_baseline_approves_it(rule):
    new = answers(wrong=lambda n: n >= GOLDEN_INPUTS)
    assert rule.compare(labelled(answers(), "pass"), new).failures[0].kind == "regression"


def test_an_output_labelled_fail_is_no_reference(rule):
    wrong = labelled(answers(wrong=lambda _: True), "fail")
    for old in (wrong, wrong + answers("The boat to")):
        result = rule.compare(old, answers())
        assert (result.status, result.worse) == (0, [])
    assert rule.compare(wrong, answers()).summary()["references"]["none"] == 28


@pytest.mark.parametrize("samples", [1, 2, 3])
def test_an_unchanged_model_that_samples_is_not_worse(rule, samples):
    statuses = []
    for seed in range(10):
        old = [row for sample in range(samples) for row in sampled(f"{seed} {sample}", wrong=0.1)]
        statuses.append(rule.compare(old, sampled(seed, wrong=0.1)).status)
    assert statuses.count(0) >= 9


def test_no_output_is_scored_against_itself_and_both_runs_have_one_reference(rule, monkeypatch):
    score, references = Metric.score, {}

    def spy(metric, rows):
        for row in rows:
            assert row.output not in row.texts("reference")
            if metric.name == "numbers" and row.reference:
                references.setdefault(row.input, set()).add(row.reference)
        return score(metric, rows)

    monkeypatch.setattr(Metric, "score", spy)
    rule.compare(sampled(1) + sampled(2), sampled(3))
    assert {len(own) for own in references.values()} == {1}


def test_the_approved_answer_itself_passes(rule):
    run = answers("Sailing to")
    result = rule.compare(run, run)
    assert (result.status, result.summary()["new_pass_rate"]) == (0, 1)


def test_a_new_input_meets_the_guards_and_needs_no_reference(rule):
    assert rule.compare(answers(amount=30), answers()).status == 0
    assert rule.compare(answers(amount=30), with_outputs(answers()[::-1], "")).status == 1


def test_a_baseline_stores_no_borrowed_reference(rule, tmp_path, monkeypatch):
    monkeypatch.setenv("CALIBRATE_UPDATE", "1")
    for rows in (answers(), answers()[GOLDEN_INPUTS:]):
        rule.assert_no_regression(rows, tmp_path / "baseline.jsonl")
        assert not any(row.reference for row in read_goldens(tmp_path / "baseline.jsonl"))


def test_a_rule_fitted_on_references_finds_them_in_its_golden_set_or_borrows_the_old_answer(tuned, jsonl):
    def bare(rows):
        return [{key: value for key, value in row.items() if key != "reference"} for row in rows]

    rule = load_tolerances(tuned("word_recall"))
    rule.goldens = jsonl([row | {"label": "pass"} for row in ferries(10)])
    assert rule.compare(bare(ferries()), bare(reworded())).status == 0
    assert rule.compare(bare(ferries()), with_outputs(bare(ferries()), *["Not long."] * 6)).status == 1
    unknown = bare(ferries()[:14]) + with_outputs(bare(ferries()[14:]), *["The ferry is red."] * 3)
    assert rule.compare(bare(ferries()), unknown).status == 3


def test_the_change_says_which_inputs_it_could_not_test(rule):
    result = rule.compare(answers(), answers(wrong=lambda n: n >= 20))
    assert "Pass rate: 100% to 50%" in str(result) and "Change: not measured" in str(result)
    assert result.summary()["change"] is None
    result = rule.compare(answers(), answers("Going to", wrong=lambda n: n >= 20))
    assert "leaving out 28 changed inputs" in str(result)
    assert "leaving out" not in str(rule.compare(answers() + answers("The boat to"), answers("Going to")))


def test_a_change_that_was_not_measured_has_no_p_value(rule):
    result = rule.compare(answers(), answers()[:20] + answers("Going to")[20:])
    assert result.headline == "NO DETECTABLE CHANGE: 0 of 40 inputs fell and 0 rose."


def test_a_table_of_candidates_says_what_its_change_leaves_out(cli, jsonl):
    cli("fit", jsonl(golden_set(), "goldens.jsonl"), "--metric=numbers", "--out=fit")
    runs = [answers(), *(answers(opening, wrong=lambda n: n >= 20) for opening in OPENINGS[:2])]
    files = [jsonl(run, f"{n}.jsonl") for n, run in enumerate(runs)]
    assert "leaves out" in cli("compare", "fit/tolerances.toml", *files, status=3).stdout
