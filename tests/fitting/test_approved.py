"""Fitting rows that have no reference, on their inputs' approved answers."""

import json
import random

import pytest

import calibrate
from calibrate.regression.exported.replay import fingerprint
from calibrate.testing import assert_judged_as_before, golden_cases

THINGS = "kettle lamp chair blanket toaster mirror bicycle helmet jacket printer".split()
PLACES = "Oslo Lima Cairo Perth Quito Hanoi Turin Accra Dublin Kyoto".split()
PHRASINGS = ("It is made in {}.", "It comes from {}.", "We make it in {}.")


def answer(index, phrasing, label="pass", **fields):
    """Right and wrong answers use the same words, so only the input's other answers tell them apart."""
    place = PLACES[(index + 3 * (label == "fail")) % len(PLACES)]
    asked = f"Where is the {THINGS[index]} made?"
    return {"input": asked, "output": PHRASINGS[phrasing].format(place), "label": label, **fields}


def rows_of(inputs, **fields):
    return [
        answer(index, (index + at) % 3, label, **fields)
        for index in inputs
        for at, label in enumerate(("pass", "pass", "fail"))
    ]


def fit(rows, **options):
    return calibrate.fit(rows, probes=False, **options)


def counts(tolerances, rows):
    outcomes = [(verdict.row.label, verdict.passed) for verdict in tolerances.check_many(rows)]
    return {
        "false_pass": outcomes.count(("fail", True)),
        "false_fail": outcomes.count(("pass", False)),
        "unscored": sum(passed is None for _, passed in outcomes),
    }


@pytest.fixture
def mixed(jsonl):
    """Eight whole inputs, one with only an approved answer and a copy of it, and one with only a failure."""
    only = answer(8, 0)
    return jsonl([*rows_of(range(8)), only, only | {"output": only["output"] + "\r\n"}, answer(9, 0, "fail")])


def test_a_default_fit_finds_the_approved_answers_and_check_repeats_its_counts(mixed, cli, tmp_path):
    found = json.loads(cli("fit", mixed, "--out", "out", "--json").stdout)
    assert found["status"] == "usable" and found["held_out"]["effective_fail"] == 8
    tolerances = calibrate.load_tolerances(tmp_path / "out")
    assert tolerances.needs_approved_answers and "Oslo" not in tolerances.path.read_text()
    replayed = counts(tolerances, calibrate.read_goldens(mixed))
    assert replayed == tolerances.fitted.rule == {"false_pass": 0, "false_fail": 0, "unscored": 1}
    asked = answer(0, 0)["input"]
    assert tolerances.check("Oslo makes it.", input=asked)
    assert tolerances.check("It is made in Lima.", input=asked).passed is False
    assert tolerances.check("It is made in Lima.", input=asked, reference="It comes from Lima.")


def test_an_only_approved_answer_counts_as_its_label_and_a_new_input_is_unscored(mixed):
    tolerances, only = fit(mixed, checks=["wrong_number", "words,max=6"]).tolerances, answer(8, 0)
    own = tolerances.check(f" {only['output']}", input=only["input"])
    assert own.passed and own.scores["wrong_number"] is None and "is the approved answer" in own.reason
    new = tolerances.check(only["output"], input="Where is the sofa made?")
    assert new.passed is None and "no other approved answer" in new.reason
    strict = fit(mixed, checks=[{"scorer": "banned", "phrases": [PLACES[8]]}]).tolerances
    assert strict.check(only["output"], input=only["input"]).failed == ("banned",)


def test_rows_with_nothing_to_be_compared_with_move_neither_the_rule_nor_its_estimate(mixed):
    whole, bare = fit(mixed), fit(rows_of(range(8)))
    assert str(whole.tolerances.rule) == str(bare.tolerances.rule)
    assert whole.summary()["held_out"] == bare.summary()["held_out"]


def test_a_blind_spot_is_measured_against_the_answers_that_check_would_use():
    rows = rows_of(range(10))
    result = calibrate.fit(rows, metrics="word_recall")
    inputs = {row["output"]: row["input"] for row in rows if row["label"] == "pass"}
    probes = [probe for probe in result._calibration.probes if probe.example]
    assert any(probe.passed == probe.tried for probe in probes)
    for before, after in (probe.example for probe in probes):
        assert result.tolerances.check(after, input=inputs[before])


def test_the_order_of_the_rows_changes_nothing(mixed, tmp_path):
    lines = mixed.read_text().splitlines()
    before = fit(mixed).tolerances.to_document(tmp_path)
    mixed.write_text("\n".join(random.Random(0).sample(lines, len(lines))))
    assert fit(mixed).tolerances.to_document(tmp_path) == before


def test_a_row_keeps_its_own_reference_beside_rows_that_have_none():
    referenced = [row for at in range(6) for row in rows_of([at], reference=f"It is made in {PLACES[at]}.")]
    rows = referenced + rows_of(range(6, 10))
    tolerances = fit(rows).tolerances
    assert counts(tolerances, rows) == {"false_pass": 0, "false_fail": 0, "unscored": 0}
    assert not fit(referenced).tolerances.needs_approved_answers


def test_rows_with_a_context_are_judged_by_it():
    rows = [row for at in range(10) for row in rows_of([at], context=f"It is made in {PLACES[at]}.")]
    tolerances = fit(rows).tolerances
    assert not tolerances.needs_approved_answers
    assert tolerances.check("It is made in Bern.", input="And the sofa?", context="It is made in Bern.")


def test_labels_about_tone_give_a_rule_that_judges_new_inputs():
    good = ("Thank you for asking! Happy to help with the {}.", "Of course, please send us your lovely {}.")
    bad = "Stop whining about the stupid {}, idiot."
    rows = [
        {"input": f"Can you mend my {thing}?", "output": text.format(thing), "label": label}
        for thing in THINGS
        for text, label in zip((*good, bad), ("pass", "pass", "fail"), strict=True)
    ]
    tolerances = fit(rows).tolerances
    assert not tolerances.needs_approved_answers
    assert tolerances.check(good[0].format("sofa"), input="Can you mend my sofa?")


@pytest.fixture
def suite(jsonl, tmp_path):
    """One labelled output of each label for an input, and a baseline with other words for the right one."""
    (tmp_path / "calibrate.toml").write_text('[suites.shop]\ngoldens = "g.jsonl"\nbaseline = "base.jsonl"\n')
    jsonl([answer(at, at % 2, label) for at in range(8) for label in ("pass", "fail")][1:], "g.jsonl")

    def record(phrasing, inputs=10):
        return jsonl([answer(at, phrasing) | {"label": None} for at in range(inputs)], "base.jsonl")

    record(2)
    return record


def test_the_baseline_supplies_the_answers_that_the_golden_set_lacks(suite, cli, tmp_path):
    cli("fit", "--no-probes")
    path = tmp_path / "calibration/shop/tolerances.toml"
    tolerances, asked = calibrate.load_tolerances(path), answer(9, 0)["input"]
    rows = calibrate.read_goldens(tmp_path / "g.jsonl")
    assert counts(tolerances, rows) == tolerances.fitted.rule and not tolerances.fitted.rule["unscored"]
    assert tolerances.check(answer(9, 0)["output"], input=asked)
    assert tolerances.check(answer(9, 0, "fail")["output"], input=asked).passed is False
    assert tolerances.check(answer(9, 2)["output"], input=asked).passed is None
    assert tolerances.approved_answers(calibrate.Row("new", input=asked)) == ()
    before = path.read_text()
    fit(tmp_path / "g.jsonl", out=path.parent)
    assert calibrate.load_tolerances(path).fitted.answers == tolerances.fitted.answers
    assert str(tmp_path) not in before


def test_a_fit_is_out_of_date_once_the_baseline_loses_an_answer_that_it_used(suite, cli, tmp_path):
    cli("fit", "--no-probes")
    path = tmp_path / "calibration/shop/tolerances.toml"
    fitted = calibrate.load_tolerances(path)
    recorded = {case.key: bool(fitted.replay([case.row])[0]) for case in golden_cases(fitted)}
    suite(2, inputs=9)
    cli("fit", "--check")
    suite(0)
    assert "baseline changed" in cli("fit", "--check", status=3).stdout
    later = calibrate.load_tolerances(path)
    assert "export again" in assert_judged_as_before(later, fingerprint(later), recorded)
    assert later.check(answer(9, 1)["output"], input=answer(9, 1)["input"])


def test_a_baseline_answer_that_a_review_failed_is_no_reference(suite, cli, jsonl, tmp_path):
    cli("fit", "--no-probes")
    jsonl([answer(9, 2) | {"label": "fail"}], "base.review.jsonl")
    tolerances = calibrate.load_tolerances(tmp_path / "calibration/shop")
    assert tolerances.check(answer(9, 0)["output"], input=answer(9, 0)["input"]).passed is None
