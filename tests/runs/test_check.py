import json
import os
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

from calibrate import Check
from tests.support.hostile import HOSTILE


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_is_a_line_for_each_row_and_nothing_else(cli, tuned, rated):
    done = cli("check", tuned(), rated([0.9, 0.1, None]), "--json", status=3)
    assert [(r["id"], r["passed"], r["scores"]) for r in lines(done)] == [
        ("r0", True, {"column:quality": 0.9}),
        ("r1", False, {"column:quality": 0.1}),
        ("r2", None, {"column:quality": None}),
    ]
    assert "needs >= 0.5" in lines(done)[1]["reason"]
    assert "Pass rate" in done.stderr


@pytest.mark.parametrize(
    ("values", "rate", "status"),
    [
        ([1, 1], None, 0),
        ([1, 0], None, 1),
        ([1] * 7 + [0] * 3, 0.7, 0),
        ([1] * 7 + [0] * 3, 0.71, 1),
        ([0], 0, 0),
        ([1, 0, None], 0.1, 3),
    ],
)
def test_exit_status(cli, tuned, rated, values, rate, status):
    flags = [] if rate is None else ["--min-pass-rate", rate]
    done = cli("check", tuned(), rated(values), *flags, status=status)
    assert done.stdout.splitlines()[-1].startswith({0: "PASSED", 1: "FAILED", 3: "UNDECIDED"}[status])


def test_unscored_rows_are_named_and_do_not_raise_the_rate(cli, tuned, rated):
    out = cli("check", tuned(), rated([1] * 4 + [None] * 4), status=3).stdout
    assert "4 unscored" in out
    assert "50% (95% interval 15.7% to 84.3%)" in out
    assert all(f"r{i}:" in out for i in range(4, 8))


def test_labels_give_false_passes_and_tags_their_own_rates(cli, tuned, rated):
    labels = ["pass", "fail", "pass", "pass", "fail"]
    tags = [["a"], ["a"], ["a", "b"], ["b"], []]
    out = cli("check", tuned(), rated([1, 1, 0, 0, 0], label=labels, tags=tags), status=1).stdout
    words = [" ".join(line.split()) for line in out.splitlines()]
    assert "False passes: 1 of 2 rows labelled fail" in words
    assert "False fails: 2 of 3 rows labelled pass" in words
    assert words.index("b 0 of 2 0% 0% to 84.2%") < words.index("a 2 of 3 66.7% 9.4% to 99.2%")


def test_the_corrected_rate_needs_enough_labels(cli, tuned, rated):
    rows = rated([1] * 120 + [0] * 80)
    few = cli("check", tuned(errors=(3, 3)), rows, status=1).stdout
    assert "Pass rate" in few and "People would pass" not in few
    many = cli("check", tuned(errors=(20, 20), each=200), rows, status=1).stdout
    low, _, high = many.split("People would pass:")[1].split()[:3]
    assert 50 < int(low.rstrip("%")) < 62.5 < int(high.rstrip("%")) < 75


def test_one_output_gets_a_grid(cli, tuned):
    checks = [Check("words", max=3, tags=["sms"]), Check("characters", max=5, required=False)]
    path = tuned("word_recall", checks=checks)
    text = ["--output", "The office is in Lisbon.", "--reference", "Porto", "--reference", "Lisbon"]
    grid = cli("check", path, *text).stdout.splitlines()
    assert [line.split()[:2] for line in grid[:2]] == [["✓", "word_recall"], ["✗", "characters"]]
    assert "advisory" in grid[1]
    assert "reference 2" in grid[0]
    assert "5 (needs <= 3)" in cli("check", path, *text, "--tag", "sms", status=1).stdout
    assert "no reference" in cli("check", path, *text[:2], status=3).stdout


def test_an_empty_output_is_checked_and_context_and_input_are_read(cli, tuned):
    done = cli(
        "check",
        tuned("word_recall"),
        "--output",
        "",
        "--output",
        "red",
        "--context",
        "red",
        "--json",
        status=1,
    )
    assert [row["passed"] for row in lines(done)] == [False, True]
    cli("check", tuned("word_recall", {"against": "input"}), "--output", "red", "--input", "red")


def test_a_terminal_without_ticks_gets_plain_marks(cli_process, short):
    done = cli_process("check", short, "--output", "hi", env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout.startswith("+")


def test_junit_has_a_case_for_each_row(cli, tuned, rated, tmp_path):
    cli("check", tuned(), rated([1, 0, None]), "--junit", "out/junit.xml", status=3)
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    cases = [(case.get("name"), [child.tag for child in case]) for case in suite.iter("testcase")]
    assert cases == [("r0", ["system-out"]), ("r1", ["failure", "system-out"]), ("r2", ["error"])]


def test_hostile_text_stays_text_in_every_report(cli, short, jsonl, tmp_path):
    rows = jsonl([{"id": text, "output": f"one two three four {text}", "tags": [text]} for text in HOSTILE])
    done = cli("check", short, rows, "--junit", "j.xml", status=1)
    assert "\x1b" not in done.stdout
    assert "four [/bold]" in done.stdout
    names = [case.get("name") for case in ElementTree.parse(tmp_path / "j.xml").iter("testcase")]
    assert len(names) == len(HOSTILE)
    assert {"<script>", "]]>"} < set(names)


@pytest.mark.parametrize("text", [text for text in HOSTILE if text.isprintable()])
def test_hostile_text_stays_code_in_markdown(cli, short, jsonl, tmp_path, text):
    rows = jsonl([{"id": text, "output": f"one two three four {text}", "tags": [text]}])
    cli("check", short, rows, "--markdown", "s.md", status=1)
    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "s.md").read_text(encoding="utf-8"))
    assert "<script>" not in page
    assert f"<td><code>one two three four {escapeHtml(text)}</code></td>" in page


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_no_text_keeps_every_field_out(cli, tuned, jsonl, tmp_path, flags):
    row = {"output": "secret one", "input": "secret", "reference": ["secret two three four", "secret a b c"]}
    run = ["check", tuned("word_recall"), jsonl([row]), "--junit", "j.xml", "--markdown", "s.md", *flags]

    def written(*more):
        done = cli(*run, *more, status=1)
        files = [(tmp_path / name).read_text(encoding="utf-8") for name in ("j.xml", "s.md")]
        return [done.stdout + done.stderr, *files]

    assert all("secret" in text for text in written())
    assert all("secret" not in text and "needs" in text for text in written("--no-text"))


def test_no_text_keeps_a_broken_line_out_of_the_error(cli, short, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"output": "fine"}\n{"output": "secret\n{"output": "fine"}\n')
    assert "secret" in cli("check", short, "log.jsonl", status=2).stderr
    error = cli("check", short, "log.jsonl", "--no-text", status=2).stderr
    assert "log.jsonl, line 2" in error
    assert "secret" not in error


def test_a_changed_scorer_is_not_a_failed_output(cli, tuned, rated):
    path = tuned()
    path.write_text(path.read_text().replace("version = 1", "version = 0"))
    done = cli("check", path, rated([0]), status=3)
    assert "recalibrate" in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "nothing to check"),
        (["missing.jsonl"], "missing.jsonl"),
        (["empty.jsonl"], "empty.jsonl"),
        (["rows.jsonl", "--output", "x"], "Give one"),
        (["rows.jsonl", "--tag", "x"], "--tag goes with --output"),
        (["rows.jsonl", "--min-pass-rate", "90"], "0.9 means 90%"),
        (["rows.jsonl", "--min-pass-rate", "nan"], "0.9 means 90%"),
        (["rows.jsonl", "--junit", "rows.jsonl"], "would overwrite"),
        (["rows.jsonl", "--markdown", "short.toml"], "would overwrite"),
        (["rows.jsonl", "--junit", "."], "folder"),
        (["rows.jsonl", "--jobs", "0"], "number of processes"),
    ],
)
def test_bad_input_says_the_way_out(cli, short, jsonl, args, message):
    jsonl([], "empty.jsonl")
    rows = jsonl([{"output": "hi"}])
    before = rows.read_text(), short.read_text()
    assert message in cli("check", short, *args, status=2).stderr
    assert (rows.read_text(), short.read_text()) == before


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_markdown_can_go_to_stdout(cli_process, short, jsonl):
    assert (
        "### ✅ PASSED"
        in cli_process("check", short, jsonl([{"output": "a"}]), "--markdown", "/dev/stdout").stdout
    )


def test_a_misspelt_tag_does_not_skip_its_check_in_silence(cli, tmp_path):
    (tmp_path / "t.toml").write_text('[[checks]]\nscorer = "words"\nmax = 1\ntags = ["email"]\n')
    assert (
        'Did you mean "email"' in cli("check", "t.toml", "--output", "a b", "--tag", "emial", status=3).stderr
    )
    assert not cli("check", "t.toml", "--output", "a b", "--tag", "email", status=1).stderr


def test_a_dash_reads_standard_input(cli, short):
    line = json.loads(cli("check", short, "--output", "-", "--json", input="a b c d\n", status=1).stdout)
    assert (line["scores"], line["failed"]) == ({"words": 4}, ["words"])


def test_junit_names_are_unique_and_a_failure_says_what_failed(cli, short, jsonl, tmp_path):
    rows = [{"id": id, "output": "a b c d"} for id in ("a", "a", "a (2)", "a")]
    cli("check", short, jsonl(rows), "--junit", "j.xml", status=1)
    cases = ElementTree.parse(tmp_path / "j.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == ["a", "a (2)", "a (2) (2)", "a (3)"]
    assert cases[0].find("failure").get("type") == "words"


def test_a_check_that_met_no_row_says_so(cli, jsonl, tmp_path):
    (tmp_path / "c.toml").write_text('[[checks]]\nscorer = "words"\nmax = 1\ntags = ["Returns"]\n')
    assert not cli("check", "c.toml", jsonl([{"output": "a b", "tags": ["returns"]}]), status=1).stderr
    done = cli("check", "c.toml", jsonl([{"output": "a b", "tags": ["return"]}]), status=3)
    assert 'applied to no row: none has the tag Returns. Did you mean "return"?' in done.stderr


def test_a_language_that_a_scorer_does_not_know_is_named(cli, short, jsonl, tmp_path):
    (tmp_path / "c.toml").write_text(
        '[[checks]]\nscorer = "sentiment"\nmin = -1\nrequired = false\n' + short.read_text()
    )
    rows = jsonl([{"output": "Спасибо за заказ"}, {"output": "Thank you"}])
    assert "1 output is not in English" in cli("check", "c.toml", rows).stderr
    assert not cli("check", short, rows).stderr
