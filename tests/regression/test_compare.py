import json
import re

import pytest

from calibrate import Check, InputError, ScorerError, load_tolerances
from tests.support.hostile import ONE_LINE


def run(values, word="old", **columns):
    """A row for each value of `quality`. `None` leaves a row without one."""
    return [
        {"id": f"r{n}", "input": f"q{n}", "output": f"{word} {n}"}
        | {"scores": {} if value is None else {"quality": value}}
        | {name: column[n] for name, column in columns.items()}
        for n, value in enumerate(values)
    ]


@pytest.fixture
def rule(tuned):
    return load_tolerances(tuned())


def test_worse_better_and_same(rule):
    good, bad = run([0.9] * 20), run([0.1] * 6 + [0.9] * 14, "new")
    worse = rule.compare(good, bad).summary()
    assert (worse["verdict"], worse["p_value"], worse["inputs"]) == ("worse", 1 / 64, 20)
    assert (worse["worse"], worse["better"]) == ([f"r{n}" for n in range(6)], [])
    assert (worse["old_pass_rate"], worse["new_pass_rate"]) == (1, 0.7)
    assert worse["interval"][0] < worse["change"] < worse["interval"][1] < 0
    assert rule.compare(bad, good).verdict == "better"
    assert rule.compare(good, bad, alpha=0.01).verdict == "same"
    same = rule.compare(bad, bad[::-1]).summary()
    assert (same["verdict"], same["p_value"]) == ("same", 1)
    assert same["interval"][0] < 0 < same["interval"][1]


def test_margins_count_though_no_verdict_turns_and_noise_does_not(rule):
    assert rule.compare(run([0.9] * 20), run([0.6] * 20, "new")).verdict == "worse"
    assert rule.compare(run([0.9] * 20), run([0.8999] * 20, "new")).verdict == "same"


def test_samples_of_an_input_count_once(rule):
    summary = rule.compare(run([0.9] * 3) * 20, run([0.1] * 3, "new") * 20).summary()
    assert (summary["verdict"], summary["inputs"], summary["p_value"]) == ("same", 3, 1 / 8)


def test_more_samples_than_the_baseline_had_raise_no_alarm(rule):
    # A model that is right four times in five, whose single old samples happened to be right.
    new = run([0.9] * 8, "new") * 4 + run([0.1] * 8, "bad")
    assert rule.compare(run([0.9] * 8), new).verdict == "same"
    assert rule.compare(run([0.9] * 8), run([0.1] * 8, "bad") * 5).verdict == "worse"


def test_an_unchanged_output_is_not_worse_for_an_edited_reference(tuned):
    old = [{"input": f"q{n}", "output": "red", "reference": "red"} for n in range(10)]
    new = [row | {"reference": "blue"} for row in old]
    assert load_tolerances(tuned("word_recall")).compare(old, new).summary()["worse"] == []


def test_unscored_rows_never_help(rule, cli, jsonl):
    old = run([0.1] * 10 + [0.9] * 10)
    hidden = rule.compare(old, run([None] * 10 + [0.9] * 10, "new")).summary()
    assert (hidden["status"], hidden["better"], len(hidden["unscored"])) == (3, [], 10)
    late = rule.compare(run([None] * 10 + [0.9] * 10), run([0.9] * 20, "new")).summary()
    assert (late["status"], late["inputs"], len(late["unscored_old"])) == (3, 10, 10)
    files = jsonl(old, "old.jsonl"), jsonl(run([None] + [0.1] * 9 + [0.9] * 10, "new"), "new.jsonl")
    assert "UNDECIDED" in cli("compare", rule.path, *files, status=3).stdout
    with pytest.raises(ScorerError):
        rule.compare(run([None]), run([0.9], "new"))


@pytest.mark.parametrize("key", ["input", "context", "id"])
def test_rows_pair_by_input_else_context_else_id(rule, key):
    def rows(numbers, value):
        return [{key: f"k{n}", "output": f"{value} {n}", "scores": {"quality": value}} for n in numbers]

    summary = rule.compare(rows(range(8), 0.9), rows(range(9, 0, -1), 0.1)).summary()
    assert (summary["inputs"], len(summary["only_old"]), len(summary["only_new"])) == (7, 1, 2)


def test_space_around_an_input_does_not_unpair_it(rule):
    padded = run([0.1] * 8, "new", input=[f" q{n}\n" for n in range(8)])
    assert rule.compare(run([0.9] * 8), padded).verdict == "worse"


def test_one_instruction_over_many_documents_is_many_inputs(rule):
    fields = {"input": ["Summarise."] * 8, "context": [f"document {n}" for n in range(8)]}
    assert rule.compare(run([0.9] * 8, **fields), run([0.1] * 8, "new", **fields)).verdict == "worse"


def test_rows_that_cannot_be_paired_are_refused(rule):
    bare = [{"output": text, "scores": {"quality": 1}} for text in "abc"]
    with pytest.raises(InputError, match="nothing to be paired by"):
        rule.compare(bare[:2], bare[1:])
    with pytest.raises(InputError, match="share no input"):
        rule.compare(run([1]), run([1], input=["other"]))
    with pytest.raises(InputError, match="alpha"):
        rule.compare(run([1]), run([1]), alpha=5)


def test_the_command_shows_rows_tags_and_reach_in_every_form(tuned, cli, jsonl, tmp_path):
    path, tags = tuned(checks=[Check("banned", phrases=["secret"])]), [["billing"]] * 6 + [["other"]] * 14
    old = jsonl(run([0.9] * 20, "earlier", tags=tags), "old.jsonl")
    new = run([0.1] * 6 + [0.9] * 14, "later", tags=tags)
    new[0]["output"] = f"secret {ONE_LINE}"
    files = path, old, jsonl(new, "new.jsonl"), "--markdown", "c.md", "--html", "c.html"

    def forms(*flags):
        shown = cli("compare", *files, *flags, status=1).stdout
        data = cli("compare", *files[:3], *flags, "--json", status=1).stdout
        return shown, data, (tmp_path / "c.md").read_text(), (tmp_path / "c.html").read_text()

    shown, data, markdown, page = forms()
    assert json.loads(data) == load_tolerances(path).compare(*files[1:3]).summary()
    assert json.loads(data)["newly_failed_checks"] == {"banned": ["r0"]}
    assert re.search(r"billing +6 +100% to 0%", shown)
    for text in (shown, markdown, re.sub("</?mark>", "", page)):
        for part in ("WORSE: 6 of 20", "earlier 1", "later 1", "banned on 1 input", "no labels needed"):
            assert part in text
        assert "\x1b" not in text
    assert "<script" not in page and page.count("<svg") == 2
    for text in forms("--no-text"):
        assert "r1" in text and not re.search(
            r"earlier \d|later \d|secret|\bq1\b", re.sub("</?mark>", "", text)
        )
