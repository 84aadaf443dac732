"""Invariants 11 and 14 to 16 of docs/contributing.md."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate import Check, Tolerances, load_tolerances
from calibrate.regression import comparison
from calibrate.regression.decision import Decision, Failure
from tests.support.gate import ferries, kinds, with_outputs

OFF_TOPIC = "Knead the dough overnight."


def labelled(rows, label, amount, **more):
    return [row | {"label": label, **more} for row in rows[:amount]] + rows[amount:]


@settings(max_examples=25)
@given(st.lists(st.text(max_size=40), min_size=1, max_size=8), st.text(min_size=1, max_size=10), st.randoms())
def test_11_an_unchanged_run_passes(outputs, reference, random):
    old = [
        {"input": f"q{n % 5}", "output": text, "reference": "7", "critical": True}
        for n, text in enumerate(outputs)
    ]
    new = [row | {"reference": f"{reference} 8", "day": "monday"} for row in random.sample(old, len(old))]
    assert Tolerances([Check("numbers"), Check("emails")]).compare(old, new).failures == []


@pytest.mark.parametrize(("kind", "status", "word"), [("guard", 1, "WORSE"), ("review", 3, "UNDECIDED")])
def test_14_everything_shows_what_one_function_decides(
    monkeypatch, checks, cli, jsonl, tmp_path, kind, status, word
):
    monkeypatch.setattr(comparison, "decide", lambda _: Decision("same", [Failure(kind, "Planted reason.")]))
    run = jsonl(ferries())
    shown = [
        cli("compare", checks(), run, run, "--markdown", "c.md", "--html", "c.html", status=status).stdout
    ]
    shown += [(tmp_path / name).read_text() for name in ("c.md", "c.html")]
    with pytest.raises(AssertionError) as caught:
        load_tolerances(checks()).assert_no_regression(ferries(), run)
    request = {"step": "regression", "tolerances": str(checks()), "rows": ferries(), "baseline": str(run)}
    reply = json.loads(cli("bridge", input=json.dumps(request)).stdout)
    for text in (*shown, str(caught.value), reply["failure"]):
        assert "Planted reason." in text and f"{word}: " in text


def test_15_ci_records_no_baseline_unasked(checks, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", "true")
    with pytest.raises(AssertionError, match="nothing was compared"):
        load_tolerances(checks()).assert_no_regression(ferries(), tmp_path / "b.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["checks.toml"]


def test_16_a_persons_label_outranks_the_scores_and_the_guards(gate, tuned):
    rule, bad = tuned("word_recall"), with_outputs(ferries(), *[OFF_TOPIC] * 10)
    assert gate(rule, ferries(), labelled(bad, "pass", 10, labelled_by="model"))["status"] == 1
    assert gate(rule, ferries(), labelled(bad, "pass", 10))["status"] == 0
    fluent = with_outputs(ferries(), *["{} It never sails."] * 2)
    assert gate(rule, ferries(), fluent)["status"] == 0
    assert kinds(gate(rule, ferries(), labelled(fluent, "fail", 2))) == ["regression"]


def test_16_a_label_does_not_excuse_a_required_check(gate, checks):
    new = labelled(with_outputs(ferries(), "{} We guarantee it."), "pass", 1)
    assert kinds(gate(checks(Check("banned", phrases=["guarantee"])), ferries(), new)) == ["check"]


def test_16_a_label_that_was_copied_from_the_old_output_is_none(gate, tuned):
    old = labelled(ferries(), "pass", 20)
    new = with_outputs(labelled(ferries(21), "pass", 21), *[OFF_TOPIC] * 10)
    assert gate(tuned("word_recall"), old, new)["status"] == 1


def test_16_labels_count_from_the_review_file_and_the_golden_set(tuned, jsonl, tmp_path, cli):
    rule, baseline = load_tolerances(tuned("word_recall")), jsonl(ferries(), "b.jsonl")
    new = with_outputs(ferries(), "Just over half an hour.")
    with pytest.raises(AssertionError, match=r"calibrate review .*tolerances\.toml .*b\.jsonl"):
        rule.assert_no_regression(new, baseline)
    review = jsonl([new[0] | {"label": "pass"}], "b.review.jsonl")
    assert rule.assert_no_regression(new, baseline).status == 0
    cli("compare", rule.path, baseline, jsonl(new, "new.jsonl"))
    goldens = review.rename(tmp_path / "g.jsonl")
    assert rule.assert_no_regression(new, baseline, goldens=goldens).status == 0
    with pytest.raises(AssertionError):
        rule.assert_no_regression(with_outputs(ferries(), "Just over an hour."), baseline, goldens=goldens)
