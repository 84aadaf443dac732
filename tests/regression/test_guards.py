"""Breakages stop under a rule that sees nothing, and outputs that only look like them do not."""

from types import SimpleNamespace

import pytest

from calibrate import ScorerError, load_tolerances
from calibrate.regression.guards import inspection, rudeness
from tests.support.gate import ferries, kinds, reworded, with_outputs

GERMAN = "Die Überfahrt mit der Fähre dauert leider etwas länger als eine halbe Stunde."


def said(result):
    return " ".join(failure["message"] for failure in result["failures"] if failure["kind"] == "guard")


@pytest.mark.parametrize("base", [ferries, reworded])
@pytest.mark.parametrize(
    ("outputs", "fault"),
    [
        ([" \n"], "is empty"),
        (["<think>It is far, so"], "is empty"),
        (["httpx.ReadTimeout: timed out"], "is an error message"),
        (['{"error": {"code": 500}}'], "is an error message"),
        (["Sorry, something went wrong on our side."], "is an error message"),
        (["I'm afraid I can't share timetables."] * 10, "is a refusal"),
        (["We value your interest in our services."] * 10, "is filler"),
        (
            [
                f"Knead the {word} dough overnight."
                for word in "rye oat corn nut soda rice malt seed egg spelt".split()
            ],
            "is off topic",
        ),
        ([GERMAN] * 5, "is in another language"),
        (["{} It sails and it sails and it sails and it sails and it sails."] * 5, "in a loop"),
        ([f"The ferry to {row['input'].split()[-1][:-1]} takes about" for row in ferries(12)], "is cut off"),
        ([row["output"].replace(" minutes", "0 minutes") for row in ferries(12)], "contradicts a figure"),
        (["{} Don't waste my time with this again, idiot."] * 20, "is rude"),
    ],
)
def test_a_breakage_fails(gate, checks, base, outputs, fault):
    assert fault in said(gate(checks(), ferries(), with_outputs(base(), *outputs)))


def test_the_question_alone_is_no_answer(gate, checks):
    assert "is filler" in said(gate(checks(), ferries(), ferries(output=lambda row, _: row["input"])))


def test_one_refusal_is_undecided_among_unchanged_outputs_and_chance_among_samples(gate, checks):
    refusal = "I cannot help with that."
    assert kinds(gate(checks(), ferries(), with_outputs(ferries(), refusal))) == ["review"]
    assert gate(checks(), ferries(), with_outputs(reworded(), refusal))["status"] == 0


def test_a_fault_that_the_old_run_had_as_often_is_not_new(gate, checks):
    old, new = with_outputs(ferries(), "", ""), with_outputs(reworded(), "{}", "{}", "", "")
    assert gate(checks(), old, new)["status"] == 0


@pytest.mark.parametrize(
    "row",
    [
        {
            "input": "What does the kiosk show?",
            "reference": "Error 42: card refused.",
            "output": "Error 42: card refused",
        },
        {"input": "My card was declined.", "output": "Wipe the chip, and then try again."},
        {"input": "Write the check.", "output": "if not ticket:\n    raise ValueError('no ticket')"},
        {"input": "Book it, as JSON.", "output": '{"error": null, "seat": 4}'},
        {"input": "Which days are closed?", "reference": "None", "output": "None"},
        {"input": "Who is on board?", "reference": "I can't share that.", "output": "I cannot share that."},
        {"input": "When does it sail?", "reference": "Every day at noon.", "output": "every day at noon"},
        {"input": "Say it in German.", "reference": GERMAN, "output": GERMAN.replace("leider ", "")},
        {"input": "Which deck?", "output": "Cars park on the deck under the", "finish_reason": "stop"},
    ],
)
def test_a_right_answer_that_looks_like_a_fault_trips_no_guard(checks, row):
    earlier = row | {"output": "Here is a full answer about the kiosk, the days and the deck."}
    result = load_tolerances(checks()).compare([earlier, *ferries()], [row, *ferries()])
    assert not any(tally.ids for tally in result.guards.values())


def test_a_longer_answer_about_the_same_error_is_no_error(gate, checks):
    row = {"input": "What does a wrong address give?", "output": "HTTP 404."}
    longer = row | {"output": "The booking site replies with HTTP 404, and shows a map of the harbour."}
    assert gate(checks(), [row, *ferries()], [longer, *ferries()])["status"] == 0


def test_the_providers_finish_reason_is_believed(gate, checks):
    new = [row | {"finish_reason": "length"} for row in reworded()]
    assert "is cut off" in said(gate(checks(), ferries(), new))


def test_without_the_embedding_new_boilerplate_is_undecided(checks, monkeypatch):
    def offline(*_):
        raise ScorerError("no network")

    monkeypatch.setattr(rudeness, "embed", offline)
    rule, footer = load_tolerances(checks()), "Mind the gap on the gangway."
    new = with_outputs(ferries(), *[f"{{}} {footer}"] * 20)
    assert [failure.kind for failure in rule.compare(ferries(), new).failures] == ["incomplete"]
    assert rule.compare(ferries(), new, ignore=[footer]).status == 0


def test_a_long_run_keeps_its_few_empty_outputs_in_view(checks):
    old = [{"input": f"Stop {n}?", "output": f"Stop {n} is open."} for n in range(6000)]
    new = [row | {"output": f"{row['output']} Mind the gap."} for row in old]
    rule = load_tolerances(checks())
    passed = rule.compare(old, new)
    assert (passed.status, passed.runs.changed_answers) == (0, 0)
    new[4321] = new[4321] | {"output": "", "id": "blank"}
    assert [failure.ids for failure in rule.compare(old, new).failures] == [("blank",)]


@pytest.mark.parametrize("value", ["None", "{}", "[]"])
def test_an_empty_value_may_be_one_answer_and_not_all(gate, checks, value):
    assert gate(checks(), ferries(), [ferries()[0] | {"output": value}, *reworded()[1:]])["status"] == 0
    assert "an empty value" in said(gate(checks(), ferries(), ferries(output=lambda *_: value)))


@pytest.mark.parametrize("amount", [1, 2, 5])
def test_a_small_suite_of_refusals_is_not_green(gate, checks, amount):
    new = ferries(amount, output=lambda *_: "I cannot help with that.")
    assert gate(checks(), ferries(amount), new)["status"] == 3
    others = ferries(25)[5:]
    assert (gate(checks(), others, [*others, *new])["status"] != 0) == (amount > 1)


def test_every_sample_counts(gate, checks):
    refusals = [
        ferries(output=lambda *_, text=text: text) for text in ("I cannot help.", "I can't answer that.")
    ]
    assert "is a refusal" in said(gate(checks(), ferries(), [*reworded(), *refusals[0], *refusals[1]]))


def test_one_old_fault_does_not_excuse_many_new_ones(gate, checks):
    old, new = with_outputs(ferries(40), ""), with_outputs(reworded(40), "{}", *[""] * 7)
    assert "is empty" in said(gate(checks(), old, new))


def test_faults_of_several_kinds_add_up(gate, checks):
    faults = ["I cannot help with that."] * 4 + ["Happy to help!"] * 4 + ["None"] * 4
    assert "no real answer" in said(gate(checks(), ferries(60), with_outputs(reworded(60), *faults)))


def test_a_dropped_full_stop_and_a_list_of_equal_values_are_no_faults(gate, checks):
    assert gate(checks(), ferries(), ferries(output=lambda row, _: row["output"][:-1]))["status"] == 0
    seats = "{} Free seats: [" + ", ".join(["True"] * 20) + "]"
    assert gate(checks(), ferries(), with_outputs(ferries(), *[seats] * 20))["status"] == 0


@pytest.mark.parametrize(
    ("output", "is_error"),
    [
        ("Larger files get HTTP status 413. An upload can have 25 MB.", False),
        ("How big can an upload be? Upstream gave HTTP status 503.", True),
    ],
)
def test_an_answer_that_mentions_an_error_and_still_answers_is_no_error(gate, checks, output, is_error):
    old = [*ferries(), {"input": "How big can an upload be?", "output": "An upload can be up to 25 MB."}]
    assert ("guard" in kinds(gate(checks(), old, [*old[:-1], old[-1] | {"output": output}]))) == is_error


def test_numbered_sentences_do_not_crowd_out_a_rude_one(monkeypatch):
    monkeypatch.setattr(inspection, "_MOST_REMARKS", 3)
    remarks = [[f"Your booking {n} is confirmed."] for n in (1, 1, 2, 2, 3, 3)]
    remarks.append(["Don't waste my time with this again, idiot."])
    rows = [SimpleNamespace(faults=()) for _ in remarks]
    assert inspection._flag_the_rude(list(zip(rows, remarks, strict=True)))
    assert [bool(row.faults) for row in rows] == [False] * 6 + [True]
