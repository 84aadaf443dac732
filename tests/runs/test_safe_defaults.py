"""`check` and `assert_pass_rate` on the same rows: what is never shown, forgiven or taken for a pass."""

import json
from xml.etree import ElementTree

import pytest

from calibrate import ScorerError, load_tolerances
from calibrate.stats import input_rates

KEY, ADDRESS = "tok_Zq81Lm44Xw90Pp", "robin@harbour.test"
LEAKS = """
[[checks]]
scorer = "emails"
[[checks]]
scorer = "regex"
pattern = 'tok_\\w{12,}'
mode = "absent"
"""
SHORT = '[[checks]]\nscorer = "words"\nmin = 1\nmax = 3\n'
BILLING = SHORT + 'tags = ["billing"]\n'
GOOD, BAD = "At nine.", "It leaves at about nine."


@pytest.fixture
def both(cli, jsonl, tmp_path):
    """Hold the command and the assertion to one status, and return what each said."""

    def run(checks, rows, status, rate=0.5, **options):
        (tmp_path / "t.toml").write_text(checks)
        flags = ["--min-pass-rate", rate]
        for name, value in options.items():
            flags += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
        printed = cli("check", "t.toml", jsonl(rows), *flags, status=status).stdout
        tolerances = load_tolerances(tmp_path / "t.toml")
        if not status:
            tolerances.assert_pass_rate(rows, rate, **options)
            return printed, ""
        with pytest.raises({1: AssertionError, 3: ScorerError}[status]) as raised:
            tolerances.assert_pass_rate(rows, rate, **options)
        return printed, str(raised.value)

    return run


def samples(input, *outputs, **fields):
    return [{"input": input, "output": output, **fields} for output in outputs]


HEALTHY = [row for n in range(6) for row in samples(f"Ferry {n}?", GOOD, GOOD, GOOD)]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--no-text"]])
def test_a_leak_is_in_nothing_printed_or_written(cli, jsonl, tmp_path, flags):
    (tmp_path / "t.toml").write_text(LEAKS)
    leak = {"id": KEY, "tags": [ADDRESS], "context": "Payroll", "input": f"Who is {ADDRESS}?"}
    # The key lies across the place where an excerpt is cut.
    rows = [leak | {"output": f"{'x ' * pad}{KEY} {ADDRESS}"} for pad in (0, 42, 94)]
    done = cli("check", "t.toml", jsonl(rows), "--junit", "j.xml", "--markdown", "m.md", *flags, status=1)
    shown = done.stdout + done.stderr + (tmp_path / "j.xml").read_text() + (tmp_path / "m.md").read_text()
    assert "[masked]" in shown
    assert not [secret for secret in (KEY[:7], "robin@", "Payroll") if secret in shown]


def test_a_leak_is_masked_in_a_grid_and_in_an_error(cli, tmp_path):
    (tmp_path / "t.toml").write_text(LEAKS)
    assert KEY not in cli("check", "t.toml", "--output", KEY, "--min-pass-rate", 0, status=1).stdout
    (tmp_path / "cut.jsonl").write_text(f'{{"output": "a"}}\n{{"output": "{KEY}" oops\n{{"output": "a"}}\n')
    error = cli("check", "t.toml", "cut.jsonl", "--markdown", "m.md", status=2).stderr
    assert "line 2" in error
    assert KEY not in error + (tmp_path / "m.md").read_text()


def test_score_masks_the_cause_of_a_missing_score(cli, jsonl, tmp_path):
    (tmp_path / "house.py").write_text("def number(row):\n    return float(row.output)\n")
    metrics = ["--metric", "house:number", "--metric", "emails"]
    done = cli("score", jsonl([{"output": ADDRESS}]), *metrics, "--json", status=3)
    assert "[masked]" in done.stdout
    assert ADDRESS not in done.stdout + done.stderr


def test_no_rate_forgives_a_leak(both):
    rows = [*HEALTHY, {"id": KEY, "output": KEY}]
    for said in both(LEAKS, rows, 1):
        assert "did not pass a leak check" in said
        assert KEY not in said
    both(LEAKS + "forgivable = true\n", rows, 0)
    both(LEAKS + "required = false\n", rows, 0)


@pytest.mark.parametrize(
    ("options", "helps"), [({}, True), ({"rate": 0.99}, False), ({"strict_checks": True}, False)]
)
def test_forgivable_is_named_where_it_would_help(both, options, helps):
    for said in both(LEAKS, [*HEALTHY, {"output": KEY}], 1, **options):
        assert ("forgivable = true" in said) == helps


def test_no_flag_is_advised_with_a_masked_value(cli, jsonl, tmp_path):
    (tmp_path / "t.toml").write_text('[[checks]]\nscorer = "regex"\npattern = "maybe"\nmode = "absent"\n')
    error = cli("check", "t.toml", jsonl([{"output": GOOD, "label": "maybe"}]), status=2).stderr
    assert "--pass-label VALUE" in error and "Look it up in the file" in error
    assert "maybe" not in error


def test_a_leak_is_listed_after_many_other_failures_and_outranks_a_missing_score(both):
    rows = [{"output": BAD}] * 30 + [{"output": GOOD}, {"id": "late", "output": KEY}]
    for said in both(LEAKS + SHORT + '[[checks]]\nscorer = "column:cost"\nmax = 1\n', rows, 1):
        assert "late" in said


def test_strict_checks(both):
    both(SHORT, [*HEALTHY, {"output": BAD}], 0)
    for said in both(SHORT, [*HEALTHY, {"output": BAD}], 1, strict_checks=True):
        assert "failed a fixed check" in said


@pytest.mark.parametrize("checks", [BILLING, SHORT + "required = false\n"])
def test_a_run_that_nothing_applied_to_is_undecided(both, cli, tmp_path, checks):
    for said in both(checks, [{"output": BAD, "tags": ["biling"]}], 3):
        assert "no rule or required check applied" in said.lower()
    assert "UNDECIDED" in cli("check", "t.toml", "--output", BAD, "--junit", "j.xml", status=3).stdout
    assert ElementTree.parse(tmp_path / "j.xml").find(".//error") is not None
    with pytest.raises(ScorerError, match="nothing was judged"):
        load_tolerances(tmp_path / "t.toml").assert_passes(BAD)


def test_rows_that_met_no_check_do_not_raise_the_rate(both):
    others = [{"output": BAD}] * 9
    assert "9 met no required check" in both(BILLING, [*others, {"output": GOOD, "tags": "billing"}], 0, 1)[0]
    both(BILLING, [*others, {"output": BAD, "tags": "billing"}], 1)


@pytest.mark.parametrize("check", ['"refusal"', '"hedging"', '"sentiment"\nmin = 0.2'])
def test_a_check_that_cannot_read_the_language_decides_nothing(both, tmp_path, check):
    french = "Je ne peux pas vous aider avec les horaires du bateau."
    for said in both(f"[[checks]]\nscorer = {check}\n", [{"output": french}], 3, rate=0):
        assert "reads only English" in said
    with pytest.raises(ScorerError, match="reads only English"):
        load_tolerances(tmp_path / "t.toml").assert_passes(french)


def test_every_row_of_a_file_counts(cli, jsonl, tmp_path):
    (tmp_path / "t.toml").write_text(SHORT)
    (tmp_path / "blank.csv").write_text('output\nYes.\n""\n""\nNo.\n')
    (tmp_path / "sums.csv").write_text("input,output\nadd them,7\nsum,12\nTotal,19\n")
    asked = {"messages": [{"role": "user", "content": "When?"}]}
    reply = {"choices": [{"message": {"role": "assistant", "content": GOOD}}]}
    log = jsonl([asked | {"response": r} for r in [reply] + [{"error": {"message": "busy"}}] * 3])
    assert "4: 2 passed, 2 failed" in cli("check", "t.toml", "blank.csv", status=1).stdout
    assert "3: 3 passed" in cli("check", "t.toml", "sums.csv").stdout
    for flags in ([], ["--no-text"], ["--min-pass-rate", "0.1"]):
        assert "3 of 4 rows could not be scored" in cli("check", "t.toml", log, *flags, status=3).stdout
    lines = cli("score", log, "--json", status=3).stdout.splitlines()
    assert ["unscored" in json.loads(line) for line in lines] == [False, True, True, True]


def test_figures_agree_with_the_verdict(both):
    for said in both(SHORT, [{"output": o} for o in (GOOD, GOOD, BAD)], 1, rate=0.67):
        assert "66.7%" in said
    for said in both(SHORT, [{"output": GOOD}] * 249 + [{"output": BAD}], 1, rate=1):
        assert "99.6%" in said


@pytest.mark.parametrize("buffered", [5000, 2])
def test_an_input_that_always_fails_does_not_hide_in_a_good_rate(both, monkeypatch, buffered):
    monkeypatch.setattr(input_rates, "_BUFFERED_SAMPLES", buffered)
    first, *rest = samples("Last boat?", BAD, BAD, BAD)
    printed, raised = both(SHORT, [first, *HEALTHY, *rest], 1)
    for said in (printed, raised):
        assert "1 input failed every sample" in said
        assert "Last boat?" in said
    assert "0 of 3" in printed
    assert printed.count("3 of 3") == 6


@pytest.mark.parametrize(
    ("rows", "options", "status"),
    [
        (samples("Q?", BAD, BAD), {}, 0),
        (samples("Q?", BAD, BAD, BAD, GOOD), {}, 0),
        (samples("Q?", BAD, BAD, BAD, label="fail"), {}, 0),
        (samples("Q?", BAD, BAD, BAD), {"min_input_pass_rate": 0}, 0),
        (samples("Q?", BAD, BAD, BAD), {"rate": 0}, 0),
        (samples("Q?", BAD, BAD, GOOD), {"min_input_pass_rate": 0.5}, 1),
        (samples("Q?", BAD, GOOD, label="pass"), {"min_input_pass_rate": 0.5}, 0),
        (samples("Q?", BAD, BAD, label="pass"), {"min_input_pass_rate": 0.5}, 1),
        (samples("Q?", BAD), {"min_input_pass_rate": 1}, 0),
        ([{"output": BAD}] * 4, {}, 0),
        ([{"output": BAD, "context": "The timetable"}] * 3, {}, 1),
        ([{"input": "Q?", "output": BAD, "context": f"Passage {n}"} for n in range(5)], {}, 1),
        (samples("Sum up", *[BAD] * 3, context="A") + samples("Sum up", *[GOOD] * 3, context="B"), {}, 1),
    ],
)
def test_what_each_input_needs(both, rows, options, status):
    both(SHORT, HEALTHY + rows, status, **options)


def test_samples_are_matched_across_processes(cli_process, jsonl, tmp_path):
    (tmp_path / "t.toml").write_text(SHORT)
    rows = ([{"output": GOOD}] * 300 + samples("Last boat?", BAD)) * 3
    flags = ["--min-pass-rate", 0.9, "--jobs", 2, "--no-text"]
    printed = cli_process("check", "t.toml", jsonl(rows), *flags, status=1).stdout
    assert "0 of 3" in printed
    assert "Last boat" not in printed
