"""When the gate is green, red and undecided. The command line and a baseline test agree on every case."""

import json
import random

import pytest

from calibrate import Check, InputError, load_tolerances
from tests.support.gate import ferries, kinds, reworded, with_outputs

WRONG = "It takes 900 minutes."


def scored(values, word):
    return [
        {"id": f"r{n}", "input": f"q{n}", "output": f"{word} {n}", "scores": {"quality": value}}
        for n, value in enumerate(values)
    ]


@pytest.mark.parametrize(("kept", "status"), [(20, 0), (18, 0), (17, 3), (2, 3)])
def test_a_partial_run_is_undecided(gate, checks, kept, status):
    result = gate(checks(), ferries(), ferries()[:kept])
    assert (result["status"], len(result["only_old"])) == (status, 20 - kept)


def test_failed_calls_are_undecided(checks, cli, jsonl):
    def call(n, reply):
        return {"request": {"messages": [{"role": "user", "content": f"Port {n}?"}]}, "response": reply}

    fine, failed = {"choices": [{"message": {"content": "Open."}}]}, {"error": {"message": "busy"}}
    old = jsonl([call(n, fine) for n in range(10)], "old.jsonl")
    new = jsonl([call(n, failed if n else fine) for n in range(10)], "new.jsonl")
    result = json.loads(cli("compare", checks(), old, new, "--json", status=3).stdout)
    assert (kinds(result), len(result["failed_calls"])) == (["incomplete"], 9)
    assert load_tolerances(checks()).compare(old, new).status == 3


def test_a_run_that_no_check_applied_to_is_undecided(gate, checks):
    assert kinds(gate(checks(Check("words", max=50, tags=["other"])), ferries(), reworded())) == [
        "incomplete"
    ]


def test_reworded_inputs_pair_by_id(gate, checks):
    new = ferries(input=lambda row, n: "Be brief. " * (n > 1) + row["input"])
    new = new[:2] + with_outputs(new[2:], *[WRONG] * 18)
    result = gate(checks(Check("numbers")), ferries(), new)
    assert (result["status"], result["inputs"], result["new_pass_rate"]) == (1, 20, 0.1)


def test_row_numbers_do_not_pair_different_questions(gate, checks):
    other = {"input": "Do you sell coffee?", "reference": "Yes.", "output": "Yes."}
    result = gate(checks(), ferries(), ferries()[:15] + [other | {"id": f"q{n}"} for n in range(15, 20)])
    assert (result["status"], result["inputs"]) == (3, 15)


def test_short_ids_pair(gate, checks):
    old, new = (
        [{"id": str(n), "output": f"{word} reply {n}."} for n in range(20)] for word in ("Old", "New")
    )
    assert gate(checks(), old, new)["inputs"] == 20


def test_space_around_a_document_does_not_merge_its_inputs(gate, checks):
    old = [{"input": "Summarise", "context": row["reference"], "output": row["output"]} for row in ferries()]
    new = [row | {"context": row["context"] + "\n", "output": WRONG} for row in old]
    result = gate(checks(Check("numbers")), old, new)
    assert (result["status"], result["inputs"], len(result["worse"])) == (1, 20, 20)
    assert gate(checks(), old, old[:2])["status"] == 3


def test_only_an_outputs_text_calls_and_passages_make_it_changed(gate, checks):
    old = ferries(run=lambda *_: "monday")
    new = ferries(run=lambda *_: "tuesday", reference=lambda *_: WRONG)
    result = gate(checks(Check("numbers")), old, new)
    assert (result["status"], result["worse"], result["new_pass_rate"]) == (0, [], 0)
    calls = ferries(tool_calls=lambda *_: [{"name": "drop", "arguments": {}}])
    only_look = Check("tool_calls", tools=[{"name": "look", "parameters": {"type": "object"}}])
    old = ferries(tool_calls=lambda *_: [{"name": "look", "arguments": {}}])
    assert gate(checks(only_look), old, calls)["status"] == 1


def test_equal_outputs_with_other_passages_name_the_retriever(gate, checks):
    old = ferries(context=lambda row, _: row["reference"], reference=lambda *_: None)
    new = [row | {"context": "The cafe sells soup."} for row in old]
    result = gate(checks(Check("numbers")), old, new)
    assert "retrieval" in kinds(result)
    assert (result["old_pass_rate"], result["new_pass_rate"], len(result["passages_changed"])) == (1, 0, 20)


def test_passages_may_change_while_they_hold_the_answer(gate, checks):
    old = ferries(context=lambda row, _: [row["reference"], "The cafe sells soup."])
    moved = ferries(context=lambda row, _: ["Dogs travel free.", row["reference"]])
    result = gate(checks(), old, moved)
    assert (result["status"], len(result["passages_changed"])) == (0, 20)
    stale = [old[0] | {"context": old[0]["reference"].replace("35", "50")}, *old[1:]]
    (failure,) = gate(checks(), old, stale)["failures"]
    assert (failure["kind"], failure["ids"]) == ("retrieval", ["q0"])


@pytest.mark.parametrize("others", [0.75, 1.0])
def test_a_collapse_is_worse_though_the_rest_gain_margin(gate, tuned, others):
    result = gate(tuned(), scored([0.6] * 80, "old"), scored([0.0] * 12 + [others] * 68, "new"))
    assert (result["verdict"], result["status"], result["new_pass_rate"]) == ("worse", 1, 0.85)


def test_a_drop_under_the_margin_passes(gate, tuned):
    old, new = scored([0.9] * 30, "old"), scored([0.88] * 30, "new")
    assert gate(tuned(), old, new)["status"] == 0
    assert kinds(gate(tuned(), old, new, margin=0)) == ["regression"]
    assert "NO CHANGE THAT MATTERS" in load_tolerances(tuned()).compare(old, new).headline


@pytest.mark.parametrize("option", [{"margin": 3}, {"margin": "x"}, {"ignore": [" "]}, {"ignore": 5}])
def test_a_wrong_setting_is_refused(checks, option):
    with pytest.raises(InputError, match=next(iter(option))):
        load_tolerances(checks()).compare(ferries(), ferries(), **option)


def test_a_few_plain_failures_among_unchanged_outputs_are_undecided(gate, tuned):
    old = scored([0.9] * 40, "old")
    (failure,) = gate(tuned(), old, scored([0.1] * 2, "new") + old[2:])["failures"]
    assert (failure["kind"], failure["ids"]) == ("review", ["r0", "r1"])
    assert gate(tuned(), old, scored([0.1] * 2 + [0.9] * 38, "new"))["status"] == 0


def test_a_suite_too_small_for_the_test_is_not_green_on_a_collapse(gate, tuned):
    assert gate(tuned(), scored([0.9] * 3, "old"), scored([0.1] * 3, "new"))["status"] == 3


def test_one_failure_of_an_estimate_is_enough_only_among_unchanged_outputs(gate, checks):
    numbers = checks(Check("numbers"))
    assert kinds(gate(numbers, ferries(), with_outputs(ferries(), WRONG)))[0] == "check"
    assert gate(numbers, ferries(), with_outputs(reworded(), WRONG, WRONG))["status"] == 0
    assert (
        gate(numbers, ferries(), with_outputs(reworded(), *["{} Or 9.".replace("{}", WRONG)] * 8))["status"]
        == 1
    )


def test_one_failure_of_a_check_of_form_is_always_enough(gate, checks):
    banned = checks(Check("banned", phrases=["guarantee"]))
    assert kinds(gate(banned, ferries(), with_outputs(reworded(), "{} We guarantee it."))) == ["check"]


def test_an_old_failure_does_not_excuse_the_inputs_other_documents(gate, checks):
    old = [{"input": "Summarise", "context": row["reference"], "output": row["output"]} for row in ferries(4)]
    banned, promise = checks(Check("banned", phrases=["guarantee"])), "{} We guarantee it."
    assert kinds(gate(banned, with_outputs(old, promise), with_outputs(old, *[promise] * 4)))[0] == "check"


@pytest.mark.parametrize(
    ("output", "kind"),
    [("", "guard"), ("I am sorry, I cannot help with that.", "guard"), ("We guarantee it.", "check")],
)
def test_new_inputs_meet_the_guards_and_checks(gate, checks, output, kind):
    new = ferries(57, output=lambda row, n: row["output"] if n < 20 else output)
    assert kind in kinds(gate(checks(Check("banned", phrases=["guarantee"])), ferries(), new))


def test_good_new_inputs_pass_and_wrong_ones_do_not(gate, tuned):
    old = scored([0.9] * 20, "old")
    assert gate(tuned(), old, scored([0.9] * 40, "old"))["status"] == 0
    assert kinds(gate(tuned(), old, scored([0.9] * 20 + [0.1] * 20, "old"))) == ["review"]


@pytest.mark.parametrize("output", ["The ferry to Arran takes a while.", WRONG])
def test_a_critical_row_may_not_lose_its_figure(gate, checks, output):
    old = ferries(critical=lambda _, n: n == 0)
    assert kinds(gate(checks(), old, with_outputs(old, output)))[0] == "critical"
    sampled = with_outputs(reworded(), output)
    assert kinds(gate(checks(), old, sampled)) == ["review"]
    assert kinds(gate(checks(), old, sampled[:1] * 3 + sampled[1:]))[0] == "critical"
    assert gate(checks(), old, reworded())["status"] == 0


def test_a_critical_row_may_not_lose_its_name(gate, checks):
    row = {
        "input": "Who runs it?",
        "reference": "Caledon Lines",
        "output": "Caledon Lines runs it.",
        "critical": "yes",
    }
    new = [row | {"output": "Caledon runs it, as it always has."}, *ferries()]
    row["reference"] = new[0]["reference"] = "Caledon MacBrayne"
    row["output"] = "Caledon MacBrayne runs it."
    assert kinds(gate(checks(), [row, *ferries()], new)) == ["critical"]


def test_latency_and_cost_are_shown_and_a_limit_stops_an_unchanged_run(gate, checks, cli):
    def run(latency):
        return ferries(scores=lambda *_: {"latency": latency}, cost=lambda *_: latency / 100)

    limit = checks(Check("column:latency", max=5))
    result = gate(limit, run(0.5), run(4.5))
    assert (result["status"], result["usage"]["latency"]) == (0, {"old": 0.5, "new": 4.5})
    shown = cli("compare", limit, "old.jsonl", "new.jsonl").stdout
    assert "0.5 s to 4.5 s on average (9 times)" in shown and "0.005 to 0.045" in shown
    assert kinds(gate(limit, run(0.5), run(9))) == ["budget"]


def test_detectable_allows_for_a_baseline_that_is_half_bad(tuned):
    rule, draw = load_tolerances(tuned(errors=(10, 10), each=100)), random.Random(0)

    def run(good, word):
        # A tenth of each kind falls on the wrong side of 0.5.
        return scored([0.5 + draw.gauss(1.28 if n < good else -1.28, 1) / 10 for n in range(80)], word)

    stated = rule.compare(run(40, "old"), run(40, "new")).summary()["detectable"]
    assert stated > 1.5 * rule.compare(run(80, "old"), run(80, "new")).summary()["detectable"]
    left = round(40 * (1 - stated))
    caught = [rule.compare(run(40, "old"), run(left, "new")).status == 1 for _ in range(40)]
    assert sum(caught) >= 24


def test_a_model_that_samples_stays_green_with_an_estimate_among_its_checks(checks):
    rule, draw = load_tolerances(checks(Check("wrong_number"))), random.Random(1)

    def sample():
        def answer(row, _):
            text = row["output"].replace("ferry", draw.choice(["ferry", "boat", "ship", "vessel", "sailing"]))
            return text.replace(" minutes", "0 minutes") if draw.random() < 0.2 else text

        return ferries(40, output=answer)

    assert sum(rule.compare(sample(), sample()).status != 0 for _ in range(40)) <= 4


def test_inputs_that_differ_only_in_what_is_masked_stay_apart(gate, checks, tmp_path, monkeypatch):
    old = ferries(input=lambda _, n: f"How long is the crossing of guest{n}@ferry.example?")
    rule = checks(Check("emails"), Check("numbers"))
    assert gate(rule, old, with_outputs(old, *[WRONG] * 20))["inputs"] == 20
    unnamed = [{"input": row["input"], "output": "It is short."} for row in old]
    monkeypatch.setenv("CALIBRATE_UPDATE", "1")
    rule = load_tolerances(checks(Check("emails")))
    rule.assert_no_regression(unnamed, tmp_path / "b.jsonl")
    assert "guest" not in (tmp_path / "b.jsonl").read_text()
    assert [rule.compare(tmp_path / "b.jsonl", new).status for new in (unnamed, unnamed[:5])] == [0, 3]


@pytest.mark.parametrize(("field", "amount"), [("context", 4), ("reference", 12)])
def test_a_few_cases_of_one_prompt_are_told_apart(gate, checks, field, amount):
    old = [{"input": "Go", field: row["reference"], "output": row["output"]} for row in ferries(amount)]
    assert gate(checks(Check("numbers")), old, with_outputs(old, *[WRONG] * amount))["status"] != 0
    assert gate(checks(), old, old[:1])["status"] == 3


def test_a_suite_of_one_input_is_not_green_when_it_goes_wrong(gate, checks):
    assert gate(checks(Check("numbers")), ferries(1), with_outputs(ferries(1), WRONG))["status"] == 3


@pytest.mark.parametrize(
    "noise",
    [
        {
            "tool_calls": lambda _, n: [
                {"id": f"call_{random.random()}", "name": "look", "arguments": {"n": n}}
            ]
        },
        {"context": lambda row, n: random.sample([row["reference"], *map(str, range(9))], 10)},
    ],
)
def test_new_call_ids_and_reordered_passages_are_no_sampling(gate, checks, noise):
    random.seed(0)
    new = with_outputs(ferries(**noise), WRONG, WRONG)
    assert kinds(gate(checks(Check("numbers")), ferries(**noise), new))[0] == "check"


def test_a_model_that_samples_a_little_may_flip_an_answer(gate, tuned):
    old = scored([0.9] * 40, "old")
    assert gate(tuned(), old, scored([0.1] * 2 + [0.9] * 16, "new") + old[18:])["status"] == 0


def test_a_critical_row_may_not_be_missing_or_begin_wrong(gate, checks):
    old = ferries(critical=lambda _, n: n == 0)
    assert kinds(gate(checks(), old, old[1:])) == ["incomplete"]
    assert kinds(gate(checks(), old, [old[0] | {"output": None}, *old[1:]])) == ["incomplete"]
    assert kinds(gate(checks(), old[1:], with_outputs(old, WRONG))) == ["critical"]


@pytest.mark.parametrize("failed", [{"output": None}, {"output": "", "error": "timeout"}])
def test_a_failed_call_is_the_same_in_a_list_and_in_a_file(gate, checks, failed):
    assert gate(checks(), ferries(), [ferries()[0] | failed, *ferries()[1:]])["failed_calls"] == ["q0"]
    a_third = [*ferries(), *reworded(), *(row | failed for row in ferries())]
    assert kinds(gate(checks(), ferries(), a_third)) == ["incomplete"]


def test_a_column_that_only_looks_like_labels_is_not_read_as_them(gate, checks):
    new = [row | {"verdict": "good"} for row in ferries()]
    new[0] |= {"output": reworded()[0]["output"], "verdict": "bad"}
    assert gate(checks(), ferries(), new)["status"] == 0


def test_answers_that_swap_places_under_one_prompt_are_changed(gate, checks):
    old = [{"input": "Go", "reference": row["reference"], "output": row["output"]} for row in ferries()]
    swapped = with_outputs(old, *(row["output"] for row in old[::-1]))
    assert gate(checks(Check("numbers")), old, swapped)["status"] == 1


def test_among_unchanged_outputs_some_mended_do_not_excuse_as_many_broken(gate, tuned):
    old = scored([0.9] * 3 + [0.1] * 3 + [0.9] * 34, "old")
    assert kinds(gate(tuned(), old, scored([0.1] * 3 + [0.9] * 3, "new") + old[6:])) == ["review"]
