"""A review's questions, its result, and what the gate says afterwards."""

import json
import re
import shlex
from dataclasses import replace
from itertools import pairwise

import pytest

from calibrate import Check, InputError, load_tolerances, read_goldens
from calibrate.regression.review.engine import Review
from calibrate.regression.reviews import open_baseline
from calibrate.tolerances.gate_settings import GateSettings
from tests.support.gate import ferries, kinds, reworded, swap, with_outputs


class Person:
    """Answers from known labels, and remembers the questions."""

    def __init__(self, labels, otherwise=None, stops_after=None):
        self.labels, self.otherwise, self.stops_after, self.asked = labels, otherwise, stops_after, []

    def __call__(self, row):
        if len(self.asked) == self.stops_after:
            raise KeyboardInterrupt
        self.asked.append(row)
        return self.labels.get(row.id, self.labels.get(row.output, self.otherwise))


@pytest.fixture
def rule(tuned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return load_tolerances(tuned())


def answered(review, labels, runs, **marks):
    """The stored rows after a whole review, as the terminal and the page make them."""
    by_output, stored = {row["output"]: labels[row["id"]] for run in runs for row in run}, []
    while row := review.next(stored):
        stored.append(replace(row, label=by_output[row.output], **marks))
    return stored


def takes_all_labels(rule, old, new, labels):
    return rule.compare(old, new).status == 0 and rule.compare(old, new).review(Person(labels)).status == 3


def test_it_finds_a_drop_that_the_scores_miss(rule, tmp_path):
    old, new, labels = swap(80, 0.85, 0.4, skill=0)
    before = rule.compare(old, new)
    assert before.status == 0 and "scores alone may miss a drop" in str(before)
    person = Person(labels)
    after = before.review(person)
    people = after.summary()["people"]
    assert (after.status, kinds(after.summary()), before.status) == (1, ["regression"], 0)
    assert people["labels"] == len(person.asked) == len({row.id for row in person.asked}) >= 10
    assert people["interval"][0] < people["change"] < people["interval"][1] < 0
    assert after.headline.startswith(f"WORSE: people pass {round(-100 * people['change'])} points fewer (")
    assert {row.tags for row in person.asked} == {("old",), ("new",)}
    assert [path.name for path in tmp_path.iterdir()] == ["tolerances.toml"]


def test_it_clears_a_model_whose_style_lowers_every_score(rule):
    old, new, labels = swap(80, 0.85, 0.9)
    new = [row | {"scores": {"quality": row["scores"]["quality"] - 0.15}} for row in new]
    before = rule.compare(old, new)
    after = before.review(Person(labels))
    assert (before.status, after.status, after.verdict) == (1, 0, "worse")
    assert after.headline.startswith("NO WORSE: people pass") and "review" not in str(after)


@pytest.mark.parametrize("most", [1, 5, 11])
def test_labels_that_run_out_leave_it_undecided_there_and_afterwards(rule, jsonl, most):
    swaps = (swap(80, 0.6, 0.52, skill=0, seed=seed) for seed in range(20))
    old, new, labels = next(each for each in swaps if takes_all_labels(rule, *each))
    files = jsonl(old, "old.jsonl"), jsonl(new, "new.jsonl")
    assert rule.compare(*files).status == 0
    person = Person(labels)
    after = rule.compare(*files).review(person, max_labels=most)
    assert (len(person.asked), after.status, kinds(after.summary())) == (most, 3, ["review"])
    assert rule.compare(*files).summary() == after.summary()
    rule.compare(*files).review(person, max_labels=most)
    assert len({row.id for row in person.asked}) == 2 * most


def test_skipping_everything_passes_nothing(rule):
    old, new, _ = swap(80, 0.8, 0.8)
    assert rule.compare(old, new).review(lambda row: None).status == 3


def test_an_unchanged_run_has_nothing_to_ask(rule):
    old, _, _ = swap(20, 0.8, 0.8)
    assert rule.compare(old, old).review(Person({}, stops_after=0)).status == 0


@pytest.mark.parametrize(("ask", "most"), [(lambda row: "maybe", 40), (lambda row: "pass", 0)])
def test_a_wrong_answer_or_limit_is_refused(rule, ask, most):
    with pytest.raises(InputError, match=r"'maybe'|max_labels is 0"):
        rule.compare(*swap(20, 0.8, 0.8)[:2]).review(ask, most)


def test_a_review_that_was_stopped_goes_on_as_if_it_had_not_been(rule, jsonl, cli):
    old, new, labels = swap(80, 0.85, 0.5)
    whole, first, second = Person(labels), Person(labels, stops_after=6), Person(labels)
    expected = rule.compare(old, new).review(whole)
    files = jsonl(old, "old.jsonl"), jsonl(new, "new.jsonl")
    with pytest.raises(KeyboardInterrupt):
        rule.compare(*files).review(first)
    assert len(read_goldens("new.review.jsonl")) == 6
    rule.compare(*files).review(second)
    assert [row.id for row in first.asked + second.asked] == [row.id for row in whole.asked]
    printed = json.loads(cli("compare", rule.path, *files, "--json", status=1).stdout)
    assert printed["people"] == expected.summary()["people"]


def test_labels_outlast_a_changed_output_and_not_a_changed_run(rule, jsonl):
    old, new, labels = swap(80, 0.85, 0.3, skill=0)
    path, person = jsonl(old, "old.jsonl"), Person(labels)
    given = rule.compare(path, new).review(person).summary()["people"]["labels"]
    unasked = next(row for row in new if row["id"] not in {each.id for each in person.asked})
    unasked["output"] += "0"
    assert rule.compare(path, new).summary()["people"]["labels"] == given
    asked = next(row for row in new if row["id"] in {each.id for each in person.asked})
    later = [asked if row is asked else row | {"output": row["output"] + "1"} for row in new]
    assert rule.compare(path, later).status == 0
    asked["output"] += "2"
    assert rule.compare(path, later).summary()["people"] is None


def test_the_golden_sets_labels_of_old_outputs_are_no_review(rule, jsonl):
    old, new, labels = swap(80, 0.7, 0.7)
    rule.goldens = jsonl([row | {"label": labels[row["id"]]} for row in old[:25]])
    assert (rule.compare(old, new).status, rule.compare(old, new).summary()["people"]) == (0, None)
    person = Person(labels)
    rule.compare(old, new).review(person)
    assert len(person.asked) >= 10 and not {row.id for row in person.asked} & {row["id"] for row in old[:25]}


@pytest.mark.parametrize(("label", "status"), [("pass", 0), ("fail", 1)])
@pytest.mark.parametrize("changed", [1, 3, 7])
def test_a_few_doubts_among_unchanged_outputs_are_settled_by_their_labels(tuned, changed, label, status):
    rule, new = load_tolerances(tuned("word_recall")), with_outputs(ferries(200), *["Not long."] * changed)
    person = Person({"Not long.": label}, otherwise="pass")
    assert rule.compare(ferries(200), new).status != 0
    assert rule.compare(ferries(200), new).review(person).status == status
    assert [row.output for row in person.asked[:changed]].count("Not long.") >= min(changed, 2)


def test_no_estimate_excuses_a_check_or_an_empty_output_that_nobody_passed(tuned):
    old, new, _ = swap(80, 1, 1)
    rule = load_tolerances(tuned(checks=[Check("banned", phrases=["guarantee"])]))
    person = Person({"": "fail"}, otherwise="pass")
    assert kinds(rule.compare(old, with_outputs(new, "{} guarantee")).review(person).summary()) == ["check"]
    assert kinds(rule.compare(old, with_outputs(new, "")).review(person).summary()) == ["guard"]
    assert rule.compare(old, with_outputs(new, "")).review(lambda row: "pass").status == 0


def test_the_runs_do_not_take_turns(rule):
    turns = []
    for seed in range(8):
        old, new, labels = swap(80, 0.7, 0.62, seed=seed)
        rule.compare(old, new).review(person := Person(labels))
        turns += [first.tags != second.tags for first, second in pairwise(person.asked)]
    assert 0.4 < sum(turns) / len(turns) < 0.65


def with_wrong_figures(rows):
    return [row | {"output": re.sub(r"\d+", "3", row["output"])} for row in rows]


def by_figure(row):
    return "pass" if re.findall(r"\d+", row.output) == re.findall(r"\d+", row.reference) else "fail"


@pytest.mark.parametrize("words", ["{}", "Not long."])
def test_inputs_that_are_new_to_the_suite_are_asked_about_and_can_fail_it(tuned, words):
    rule, new = load_tolerances(tuned("word_recall")), reworded(60)
    added = with_outputs(with_wrong_figures(new[40:]), *[words] * 20)
    after = rule.compare(ferries(40), new[:40] + added).review(by_figure)
    assert (
        after.status == 1 and "calibrate review" not in str(after) and "comparison.review" not in str(after)
    )


def test_a_review_passes_only_the_run_that_it_was_given(tuned, jsonl):
    rule, path, person = (
        load_tolerances(tuned("word_recall")),
        jsonl(ferries(60), "b.jsonl"),
        Person({}, "pass"),
    )
    assert rule.compare(path, reworded(60)).review(person).headline.startswith("NO WORSE")
    asked = {row.id for row in person.asked}
    broken = [row for row in reworded(60) if row["id"] not in asked][:14]
    later = [with_wrong_figures([row])[0] if row in broken else row for row in reworded(60)]
    assert "guard" in kinds(rule.compare(path, later).summary())
    assert rule.compare(path, later).review(by_figure).status == 1


@pytest.mark.parametrize("bad", range(9))
def test_one_failed_output_among_nine_changed_fails_whatever_the_scores_say(rule, bad):
    old, new, _ = swap(39, 1, 1, skill=0)
    after = rule.compare(old, new[:9] + old[9:]).review(Person({f"new{bad}": "fail"}, "pass"))
    assert after.status == 1


def test_a_changed_critical_answer_is_always_read(rule):
    old, new, _ = swap(80, 1, 1)
    new[50] |= {"critical": True, "scores": {"quality": 1}}
    old[50]["scores"] = {"quality": 1}
    after = rule.compare(old, new).review(Person({"new50": "fail"}, "pass"))
    assert kinds(after.summary()) == ["critical"]


def test_a_row_that_the_golden_set_has_gets_its_label_and_no_mark(rule, jsonl):
    old, new, labels = swap(40, 0.8, 0.8)
    rule.goldens = jsonl([row | {"label": "fail", "labelled_by": "model"} for row in old])
    review = Review(rule.compare(old, new))
    stored = answered(review, labels, (old, new))
    assert "that it had" in review.hand_to_goldens(stored)
    rows, asked = read_goldens(rule.goldens), {row.output: row.label for row in stored}
    assert [row.prioritised for row in rows] == [False] * 40 + [True] * (len(rows) - 40)
    assert {row.output: row.label for row in rows if row.output in asked} == asked


def test_a_damaged_file_of_labels_is_named_and_no_update_is_advised(rule, jsonl, tmp_path):
    old, new, _ = swap(20, 0.8, 0.8)
    (tmp_path / "b.review.jsonl").write_text('{"output": "a", "lab\n')
    with pytest.raises(InputError, match=r"b\.review\.jsonl, line 1") as caught:
        rule.assert_no_regression(new, jsonl(old, "b.jsonl"))
    assert "update" not in str(caught.value)


def test_a_question_tells_nothing_of_its_run(rule):
    old, new, labels = swap(30, 0.8, 0.8)
    for run, name in ((old, "old"), (new, "new")):
        for row in run:
            row |= {"note": name, "model": name, "latency": 2, "tool_calls": [{"id": name, "name": "find"}]}
    stored = answered(Review(rule.compare(old, new)), labels, (old, new))
    records = [row.to_dict() for row in stored]
    assert len({(*record, record["calibrate_review"]) for record in records}) == 1
    assert not any(word in json.dumps(records) for word in ("old", "new", "quality", "latency"))


def test_a_judges_labels_decide_are_named_and_give_way_to_a_persons(rule, jsonl):
    old, new, labels = swap(80, 0.85, 0.3, skill=0)
    stored = answered(Review(rule.compare(old, new)), labels, (old, new), labelled_by="model")
    files = jsonl(old, "old.jsonl"), jsonl(new, "new.jsonl")
    jsonl([row.to_dict() for row in stored], "new.review.jsonl")
    assert rule.compare(*files).headline.startswith("WORSE: the judge passes")
    assert rule.compare(*files).summary()["people"]["by_model"] == len(stored)
    rule.goldens = jsonl([row | {"label": "pass"} for row in new])
    assert rule.compare(*files).status == 0


def test_a_failed_test_is_reviewed_and_accepted_and_its_labels_reach_the_golden_set(rule, jsonl):
    old, new, labels = swap(80, 0.85, 0.9)
    new = [row | {"scores": {"quality": row["scores"]["quality"] - 0.15}} for row in new]
    baseline, rule.goldens = jsonl(old, "b.jsonl"), jsonl([old[0] | {"label": labels["old0"]}])
    with pytest.raises(InputError, match="no run has been compared"):
        open_baseline(rule, baseline, GateSettings())
    with pytest.raises(AssertionError, match=r"calibrate review tolerances\.toml b\.jsonl"):
        rule.assert_no_regression(new, baseline, margin=0.01)
    review = open_baseline(rule, baseline, GateSettings())
    assert review.result([]).settings.margin == 0.01 and not review.can_accept([])
    stored = answered(review, labels, (old, new))
    jsonl([row.to_dict() for row in stored], review.file.name)
    assert rule.assert_no_regression(new, baseline).headline == review.result(stored).headline
    review.accept(stored)
    assert [row.output for row in read_goldens(baseline)] == [row["output"] for row in new]
    assert rule.assert_no_regression(new, baseline).summary()["people"] is None
    assert review.hand_to_goldens(stored) and review.hand_to_goldens(stored) is None
    added = read_goldens(rule.goldens)[1:]
    assert len(added) == len(stored) and all(row.prioritised and row.label and row.scores for row in added)


def test_a_leak_is_masked_in_the_kept_run_and_still_cannot_be_accepted(tuned, jsonl, tmp_path):
    rule = load_tolerances(tuned("word_recall", checks=[Check("emails")]))
    baseline = jsonl(ferries(), "b.jsonl")
    with pytest.raises(AssertionError):
        rule.assert_no_regression(with_outputs(ferries(), "{} Ask kit@example.com"), baseline)
    review = open_baseline(rule, baseline, GateSettings())
    stored = [replace(review.next([]), label="pass")]
    assert kinds(review.result(stored).summary()) == ["check"]
    with pytest.raises(InputError, match="only a run that passes"):
        review.accept(stored)
    assert not any("kit@" in path.read_text() for path in (tmp_path / ".calibrate").iterdir())


def test_the_command_is_printed_in_the_terminal_and_the_comment_with_its_flags(rule, jsonl, cli, tmp_path):
    old, new, _ = swap(80, 0.9, 0.3)
    arguments = [
        rule.path.name,
        jsonl(old, "old.jsonl").name,
        jsonl(new, "a b.jsonl").name,
        "--margin",
        "0.1",
        "--map",
        "input=input",
    ]
    done = cli("compare", *arguments, "--markdown", "pr.md", "--html", "pr.html", status=1)
    command = shlex.join(["calibrate", "review", *arguments])
    assert command in done.stdout and command in (tmp_path / "pr.md").read_text()
    assert "calibrate review" in (tmp_path / "pr.html").read_text()
