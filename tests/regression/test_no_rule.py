"""The gate before there are labels: it can say that answers changed, and never that they got worse."""

import json
import random
from datetime import date

import pytest

from calibrate import Check, Tolerances
from calibrate.regression import reports
from tests.support.gate import ferries, kinds, with_outputs

NO_RULE = Tolerances.without_rule()
OPENINGS = ("The ferry to", "The boat to", "A sailing to", "The trip to", "Going to")


def run(amount=20, **changes):
    return ferries(amount, reference=lambda *_: None, **changes)


def sampled(seed, wrong=0.15):
    """A model that words each answer anew, and now and then gets the figure wrong."""
    rng = random.Random(seed)

    def output(row, n):
        minutes = rng.randrange(400, 900) if rng.random() < wrong else 35 + 7 * n
        port = row["input"].removeprefix("How long is the crossing to ").rstrip("?")
        return f"{rng.choice(OPENINGS)} {port} {rng.choice(['takes', 'lasts'])} {minutes} minutes."

    return run(30, output=output)


def baseline(seed, samples):
    return [row for sample in range(samples) for row in sampled(f"{seed} {sample}")]


def test_an_unchanged_run_passes_and_shows_no_pass_rate():
    result = NO_RULE.compare(run() * 2, run())
    assert (result.status, result.summary()["new_pass_rate"]) == (0, None)
    for text in (str(result), "\n".join(reports.terminal(result)), reports.markdown(result)):
        assert "Pass rate" not in text and "chance of passing" not in text
        assert "Label" in text


@pytest.mark.parametrize("samples", [1, 2, 3])
def test_one_changed_figure_among_unchanged_answers_needs_review(samples):
    result = NO_RULE.compare(run() * samples, with_outputs(run(), "The ferry to Arran takes 95 minutes."))
    assert (result.status, result.verdict, result.failures[0].ids) == (3, "same", ("q0",))
    assert "changed" in result.headline and "worse" not in str(result).lower()
    assert result.summary()["fell_most"][0]["reason"] == "it gives another figure"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("Yes, dogs may board.", "No, dogs may not board.", 3),
        ("Dogs are allowed on deck.", "Dogs are not allowed on deck.", 3),
        ("It leaves from Oban pier.", "It leaves from Mallaig pier.", 3),
        ("The crossing needs a ticket from the harbour office.", "The crossing needs calm weather.", 3),
        ('{"port": "Arran", "open": true, "fare": 9}', '{"port": "Arran", "open": false, "fare": 9}', 3),
        ('{"port": "Arran", "stops": [1, 2]}', '{"stops": [1.0, 2],\n "port": "Arran"}', 0),
        ("billing", "refund", 3),
        ("5", "The crossing takes 3 hours.", 3),
        ("I cannot help with that.", "The crossing takes 3 hours.", 0),
        ("The crossing takes 2 hours.", "It's a crossing of two hours.", 0),
        ("It leaves from Oban pier.", "Oban pier is where it leaves from, beside the station.", 0),
    ],
)
def test_a_changed_fact_is_told_from_a_rewording(old, new, status):
    assert NO_RULE.compare(with_outputs(run(), old) * 2, with_outputs(run(), new)).status == status


@pytest.mark.parametrize("samples", [1, 2])
def test_rewording_or_a_greeting_in_every_answer_passes(samples):
    reworded = run(output=lambda row, _: row["output"].replace("The ferry to", "Going by boat to"))
    greeted = run(output=lambda row, _: f"Hello there, thanks for asking! {row['output']}")
    assert NO_RULE.compare(run() * samples, reworded).status == 0
    assert NO_RULE.compare(run() * samples, greeted).status == 0
    assert NO_RULE.compare(greeted * samples, run()).status == 0


def test_a_wrong_figure_does_not_hide_among_rewordings():
    reworded = run(output=lambda row, _: row["output"].replace("ferry", "boat"))
    result = NO_RULE.compare(run() * 2, with_outputs(reworded, "The boat to Arran takes 95 minutes."))
    assert result.failures[0].ids == ("q0",)


def test_tool_calls_are_compared_by_name_and_arguments():
    def agent(name="look_up", port=None, call_id="a"):
        def calls(_, n):
            arguments = json.dumps({"port": port if port and n == 3 else n})
            return [{"id": call_id, "function": {"name": name, "arguments": arguments}}]

        return run(output=lambda *_: "", tool_calls=calls)

    assert NO_RULE.compare(agent() * 2, agent(call_id="b")).status == 0
    assert NO_RULE.compare(agent() * 2, agent(port=99)).failures[0].ids == ("q3",)
    assert len(NO_RULE.compare(agent() * 2, agent("cancel")).failures[0].ids) == 20


def test_calls_that_are_not_json_are_compared_too():
    def agent(day):
        return run(tool_calls=lambda *_: [{"name": "book", "arguments": {"on": date(2030, 1, day)}}])

    assert [NO_RULE.compare(agent(1) * 2, agent(day)).status for day in (1, 2)] == [0, 3]


@pytest.mark.parametrize(("old", "new"), [(2, 1), (3, 1), (2, 2), (3, 3)])
def test_a_model_that_samples_passes_until_its_answers_go_wrong(old, new):
    same = [NO_RULE.compare(baseline(seed, old), baseline(seed + 100, new)).status for seed in range(10)]
    assert same.count(0) >= 9
    for seed in range(3):
        wrong = [row for sample in range(new) for row in sampled(f"wrong {seed} {sample}", wrong=0.8)]
        assert kinds(NO_RULE.compare(baseline(seed, old), wrong).summary()) == ["review"]


def test_one_sample_cannot_tell_sampling_from_change_and_says_so():
    result = NO_RULE.compare(sampled(1, wrong=0.3), sampled(2, wrong=0.3))
    assert result.status == 3 and "two samples" in result.failures[0].message


def test_either_of_the_baselines_samples_is_unchanged():
    first, second = sampled(1, wrong=0.5), sampled(2, wrong=0.5)
    for new in (first, second):
        result = NO_RULE.compare(first + second, new)
        assert (result.status, result.summary()["changed"]) == (0, [])


def test_guards_and_checks_still_decide():
    assert kinds(NO_RULE.compare(run() * 2, with_outputs(run(), "")).summary()) == ["guard"]
    short = Tolerances.without_rule([Check("words", max=12)])
    assert kinds(short.compare(run() * 2, with_outputs(run(), "{} {}")).summary()) == ["check"]


def test_a_suite_of_fixed_checks_notices_a_changed_figure(gate, checks):
    new = with_outputs(run(), "The ferry to Arran takes 95 minutes.")
    assert kinds(gate(checks(), run(), new)) == ["review"]


def test_a_label_or_a_reference_settles_a_changed_answer():
    new = with_outputs(run(), "The ferry to Arran takes 95 minutes.")
    for label, status in (("pass", 0), ("fail", 1)):
        assert NO_RULE.compare(run() * 2, [new[0] | {"label": label}, *new[1:]]).status == status
    mended = NO_RULE.compare(with_outputs(ferries(), new[0]["output"]) * 2, ferries())
    assert mended.status == 0


def test_unstable_inputs_and_a_changed_setup_are_named():
    second = with_outputs(run(), "The ferry to Arran takes 95 minutes.", "The boat to Bute takes 42 minutes.")
    old = [row | {"model": "small", "temperature": 0} for row in run() + second]
    result = NO_RULE.compare(old, [row | {"model": "large", "temperature": 0.0} for row in run()])
    assert result.summary()["unstable"] == ["q0"]
    assert result.summary()["setup"] == {"model": {"old": ["small"], "new": ["large"]}}
    for text in (str(result), reports.markdown(result)):
        assert "Model: changed from small to large" in text and "Unstable: " in text


def test_a_baseline_is_recorded_and_keeps_the_setup(tmp_path):
    path = tmp_path / "baseline.jsonl"
    with pytest.warns(match="Recorded 40 outputs in [^,]*\\. Commit it"):
        NO_RULE.assert_no_regression(run(model=lambda *_: "small", user=lambda *_: "ann") * 2, path)
    assert "small" in path.read_text() and "ann" not in path.read_text()
    assert NO_RULE.assert_no_regression(run(), path).status == 0
    with pytest.raises(AssertionError) as error:
        NO_RULE.assert_no_regression(with_outputs(run(), ""), path)
    assert "worse" not in str(error.value).lower()


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    monkeypatch.delenv("CI", raising=False)


@pytest.mark.parametrize(("wrong", "status"), [(0.8, 1), (0.0, 0)])
def test_a_review_settles_changed_answers(wrong, status):
    def ask(row):
        return "pass" if f" {35 + 7 * int(row.id[1:])} " in row.output else "fail"

    old = sampled(1, wrong=0) + sampled(2, wrong=0) if wrong else sampled(3, wrong=0.8) * 2
    result = NO_RULE.compare(old, sampled(4, wrong=wrong))
    assert (result.status, result.review(ask).status) == (3, status)


@pytest.mark.parametrize("amount", [1, 20])
def test_one_changed_figure_counts_where_the_old_samples_vary_only_in_words(amount):
    def by(vessel):
        return run(amount, output=lambda row, _: row["output"].replace("ferry", vessel))

    old, new = by("ferry") + by("boat"), by("ship")
    assert NO_RULE.compare(old, new).status == 0
    assert NO_RULE.compare(old, with_outputs(new, "The ferry to Arran takes 50 minutes.")).status == 3


def test_two_stray_samples_are_chance_and_two_on_one_input_are_not():
    def by(vessel, *outputs):
        rows = run(20, output=lambda row, _: row["output"].replace("ferry", vessel))
        return with_outputs(rows, *outputs)

    old = by("ferry") + by("boat")
    wrong = ["The ferry to Arran takes 50 minutes.", "The ferry to Bute takes 3 minutes."]
    assert NO_RULE.compare(old, by("ship", *wrong) + by("vessel")).status == 0
    assert NO_RULE.compare(old, by("ship", wrong[0]) + by("vessel", wrong[0])).status == 3
