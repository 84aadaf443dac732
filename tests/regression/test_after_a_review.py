"""What a review leaves behind for later runs, and outputs that share one change."""

import pytest

from calibrate import Tolerances, load_tolerances
from tests.support.gate import ferries, swap, with_outputs

NO_RULE = Tolerances.without_rule()
GREETING = "Hello, and thanks for writing to us! "
WRONG = ("The ferry to Arran takes 3 minutes.", "The ferry to Bute takes 3 minutes.")


def run(amount, *outputs, opening="", vessel="ferry"):
    rows = with_outputs(ferries(amount, reference=lambda *_: None), *outputs)
    return [row | {"output": opening + row["output"].replace("ferry", vessel)} for row in rows]


def reviewed(old, new, *faults):
    """The result, and the outputs that were shown to someone who fails those with any of these texts."""
    asked = []

    def ask(row):
        asked.append(row.output)
        return "fail" if any(text in row.output for text in faults) else "pass"

    return NO_RULE.compare(old, new).review(ask), asked


@pytest.mark.parametrize("amount", [8, 30])
@pytest.mark.parametrize("edit", [{}, {"opening": GREETING}])
def test_fixing_the_failed_answers_is_green_and_fixing_one_is_red(jsonl, amount, edit):
    old = jsonl(run(amount) * 2, "baseline.jsonl")
    assert reviewed(old, run(amount, *WRONG, **edit), " 3 ")[0].status == 1
    assert NO_RULE.compare(old, run(amount, **edit)).status == 0
    assert NO_RULE.compare(old, run(amount, "The boat to Arran takes 35 minutes.", **edit)).status == 0
    assert NO_RULE.compare(old, run(amount, WRONG[0], **edit)).status == 1


def test_fixing_the_failed_answers_of_a_reworded_run_is_green(jsonl):
    old = jsonl(run(8) * 2, "baseline.jsonl")
    assert reviewed(old, run(8, *WRONG, vessel="boat"), " 3 ")[0].status == 1
    assert NO_RULE.compare(old, run(8, vessel="boat")).status == 0
    assert NO_RULE.compare(old, run(8, WRONG[0], vessel="boat")).status != 0


def test_a_failed_output_that_outlasts_the_rest_of_its_review_is_red(jsonl):
    old, failed = jsonl(run(8) * 2, "baseline.jsonl"), run(8, vessel="boat")
    assert reviewed(old, failed, "boat to Arran")[0].status == 1
    assert NO_RULE.compare(old, run(8, vessel="ship")).status == 0
    assert NO_RULE.compare(old, failed[:1] + run(8, vessel="ship")[1:]).status == 1


def test_a_review_that_failed_nothing_holds_no_later_run_back(jsonl):
    old = jsonl(run(8) * 2, "baseline.jsonl")
    assert reviewed(old, run(8, vessel="boat"))[0].status == 0
    assert NO_RULE.compare(old, run(8, "The ship to Arran takes 35 minutes.", vessel="boat")).status == 0


@pytest.mark.parametrize("sign", ["old samples differ", "new samples differ", "a passed output changed"])
def test_a_rerun_of_a_model_that_samples_does_not_escape_its_review(tuned, jsonl, sign):
    rule = load_tolerances(tuned())
    old, new, labels = swap(9, 1, 0.8, skill=0)
    changing = [row for row in new if labels[row["id"]] == "fail"]
    if sign == "old samples differ":
        old += [row | {"output": row["output"] + " or so"} for row in old[:2]]
    elif sign == "a passed output changed":
        changing.append(next(row for row in new if row not in changing))
    rerun = [row | {"output": row["output"] + "x"} if row in changing else row for row in new]
    if sign == "new samples differ":
        rerun.append(changing[0] | {"output": changing[0]["output"] + "y"})
    path = jsonl(old, "baseline.jsonl")
    assert rule.compare(path, rerun).status == 0
    assert rule.compare(path, new).review(lambda row: labels[row.id]).status == 1
    assert rule.compare(path, rerun).status == 3


@pytest.mark.parametrize(
    ("edit", "status"), [("{} ", 3), ("{}.", 3), ("**{}**", 3), ("Hello there! {}", 3), ("{}x", 0)]
)
def test_a_cosmetic_edit_of_the_failed_answers_does_not_end_their_review(tuned, jsonl, edit, status):
    rule = load_tolerances(tuned())
    old, new, labels = swap(9, 1, 0.8, skill=0)
    path = jsonl(old, "baseline.jsonl")
    assert rule.compare(path, new).review(lambda row: labels[row.id]).status == 1
    edited = [
        row | {"output": edit.format(row["output"])} if labels[row["id"]] == "fail" else row for row in new
    ]
    assert rule.compare(path, edited).status == status


def test_completing_answers_that_were_cut_short_is_green(jsonl):
    old = jsonl(run(8) * 2, "baseline.jsonl")
    new = run(8, "The ferry to Arran", "The ferry to Bute", opening=GREETING)
    result = NO_RULE.compare(old, new).review(lambda row: "pass" if "takes" in row.output else "fail")
    assert result.status == 1
    assert NO_RULE.compare(old, run(8, "{} Enjoy the trip.", opening=GREETING)).status == 0


def test_failed_answers_that_were_also_old_samples_stay_red_after_another_edit(jsonl):
    rude = run(30, *(f"{{}} Dummy {letter}." for letter in "abcdef"))
    old, boats = jsonl(run(30) + rude, "baseline.jsonl"), run(30, vessel="boat")
    assert reviewed(old, rude[:29] + boats[29:], "Dummy")[0].status == 1
    assert NO_RULE.compare(old, rude[:28] + boats[28:]).status == 1


@pytest.mark.parametrize("amount", [8, 40])
def test_a_shared_greeting_takes_five_labels(amount):
    result, asked = reviewed(run(amount) * 2, run(amount, *WRONG, opening=GREETING), " 3 ")
    assert (result.status, len(asked)) == (1, 9)
    result, asked = reviewed(run(amount) * 2, run(amount, opening=GREETING))
    assert (result.status, len(asked)) == (0, 5)


@pytest.mark.parametrize("amount", [8, 40])
@pytest.mark.parametrize("sentence", ["Tickets are never refunded. ", "Read the timetable next time. "])
def test_a_shared_sentence_that_a_person_fails_is_red(amount, sentence):
    assert reviewed(run(amount) * 2, run(amount, opening=sentence), sentence)[0].status == 1


def test_a_pass_on_one_shared_sentence_does_not_cover_another():
    sentence = "Tickets are never refunded. "
    new = run(40, opening=GREETING)[:34] + run(40, opening=sentence)[34:]
    assert reviewed(run(40) * 2, new, sentence)[0].status == 1


def test_an_answer_that_changed_beside_the_greeting_is_still_read():
    new = run(40, "THE FERRY TO ARRAN TAKES 35 MINUTES.", opening=GREETING)[::-1]
    assert reviewed(run(40) * 2, new, "FERRY")[0].status == 1


@pytest.mark.parametrize("amount", [8, 40])
def test_a_shared_sentence_that_is_wrong_for_half_of_the_inputs_is_red(amount):
    new = run(amount, opening="Dogs are welcome on board. ")
    for half in (new[: amount // 2], new[amount // 2 :]):
        assert reviewed(run(amount) * 2, new, *(row["output"] for row in half))[0].status == 1


@pytest.mark.parametrize("critical", [0, 20, 39])
def test_a_shared_sentence_is_read_beside_a_critical_answer(critical):
    new = run(40, opening="Dogs are welcome on board. ")
    new[critical]["critical"] = True
    assert reviewed(run(40) * 2, new, new[critical]["output"])[0].status == 1


def test_passes_on_shared_sentences_do_not_vouch_for_other_changes():
    greeted = run(40, opening=GREETING)[:20] + run(40, opening="Dogs are welcome on board. ")[20:]
    new = greeted[:38] + run(40, vessel="tub")[38:]
    assert reviewed(run(40) * 2, new, "tub")[0].status == 1
