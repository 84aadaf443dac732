import os
import signal
import stat
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from calibrate.runs.run import Run
from tests.support.commands import run_here

posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell, pipes and file modes")

REPORTS = [("check", "--junit"), ("check", "--markdown"), ("compare", "--markdown"), ("compare", "--html")]
BOTH = ("--junit", "j.xml", "--markdown", "m.md")


@pytest.fixture
def rows(jsonl):
    return jsonl([{"input": f"Gate {n}?", "output": f"Gate {n}."} for n in range(6)])


@pytest.fixture
def report(cli, short, rows):
    def run(command, *flags, **how):
        return cli(command, short, *[rows] * (1 + (command == "compare")), *flags, **how)

    return run


@pytest.fixture
def shell(tmp_path, short, rows):
    def run(line):
        script = f'calibrate() {{ "{sys.executable}" -m calibrate "$@"; }}; {line}'
        return subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)

    return run


def assert_both_say(folder, words):
    assert words in ElementTree.parse(folder / "j.xml").find(".//error").text
    assert ElementTree.parse(folder / "j.xml").getroot().get("errors") == "1"
    assert words in (folder / "m.md").read_text()
    assert "PASSED" not in (folder / "m.md").read_text()


@pytest.mark.parametrize(("command", "flag"), REPORTS)
@pytest.mark.parametrize(
    "content",
    [
        '{"output": "Yes.", "label": "pass"}\n',
        "### ✅ Release notes\n",
        "<!doctype html>\n<title>Our page</title>",
        '<?xml version="1.0"?>\n<testsuites name="pytest tests"></testsuites>',
    ],
)
def test_a_file_of_someone_else_is_refused_before_the_run(report, tmp_path, command, flag, content):
    (tmp_path / "theirs").write_text(content)
    done = report(command, flag, "theirs", "--json", status=2)
    assert "would overwrite theirs" in done.stderr
    assert not done.stdout
    assert (tmp_path / "theirs").read_text() == content


@pytest.mark.parametrize(("command", "flag"), REPORTS)
def test_an_empty_file_and_an_earlier_report_are_replaced(report, tmp_path, command, flag):
    (tmp_path / "out").touch()
    report(command, flag, "out")
    first = (tmp_path / "out").read_text()
    report(command, flag, "out")
    assert first and (tmp_path / "out").read_text() == first


@pytest.mark.parametrize(
    "content",
    [
        "### ❌ FAILED: 1 of 2 rows did not pass.\n\n- **Rows:** 2: 1 passed, 1 failed\n",
        "### ❌ WORSE: 9 of 9 inputs fell and 0 rose (p = 0.002).\n\n- **Pass rate:** 100% to 0%\n",
        '<!doctype html>\n<html lang="en">\n<body>\n<header>\n  <p class="kicker">Comparison of two runs</p>',
    ],
)
def test_a_report_from_before_the_stamp_is_replaced(report, tmp_path, content):
    (tmp_path / "out").write_text(content)
    report("check", "--markdown", "out")
    assert "PASSED" in (tmp_path / "out").read_text()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("before", [b"", b"### Build\n\nFine.\n"])
def test_the_text_around_a_report_is_kept(report, cli, short, jsonl, tmp_path, before, newline):
    path, after = tmp_path / "m.md", b"Agreed at the caf\xe9.\r\n"
    report("check", "--markdown", path)
    path.write_bytes(before + path.read_bytes().replace(b"\n", newline) + after)
    long = jsonl([{"output": "word " * 200}], "long.jsonl")
    for rows, status, headline in [(long, 1, "### ❌ FAILED"), ("gone.jsonl", 2, "### ⚠️ ERROR")]:
        cli("check", short, rows, "--markdown", path, status=status)
        assert path.read_bytes().startswith(before + headline.encode())
        assert path.read_bytes().endswith(b"-->\n" + after)
        assert b"PASSED" not in path.read_bytes()


@pytest.mark.parametrize(("command", "flag"), REPORTS[1:])
def test_a_report_among_other_text_is_not_repeated_or_made_junit(report, tmp_path, command, flag):
    report(command, flag, "out")
    text = f"Above\n{(tmp_path / 'out').read_text()}Below\n"
    (tmp_path / "out").write_text(text)
    report(command, flag, "out")
    report("check", "--junit", "out", status=2)
    assert (tmp_path / "out").read_text() == text


def test_an_edited_report_is_kept_below_the_new_one(report, cli, short, jsonl, tmp_path):
    report("check", "--markdown", "m.md")
    edited = (tmp_path / "m.md").read_text().replace("Rule", "Our rule")
    (tmp_path / "m.md").write_text(edited)
    for _ in range(2):
        cli("check", short, jsonl([{"output": "word " * 200}]), "--markdown", "m.md", status=1)
    text = (tmp_path / "m.md").read_text()
    assert text.startswith("### ❌ FAILED") and text.endswith(edited)
    assert text.count("FAILED") == text.count("Out of date") == 1


def test_a_step_summary_keeps_the_text_of_other_steps(report, cli, short, tmp_path):
    path = tmp_path / "summary"
    path.write_text("Build: fine")
    report("check", "--markdown", path, env={"GITHUB_STEP_SUMMARY": path})
    cli("check", short, "gone.jsonl", "--markdown", path, env={"GITHUB_STEP_SUMMARY": path}, status=2)
    assert path.read_text().startswith("Build: fine\n\n### ✅ PASSED")
    assert "gone.jsonl" in path.read_text()


@posix
@pytest.mark.parametrize(
    "ending", ["/dev/stdout >> log", "/dev/fd/5 5>> log", "log >> log", "/dev/stdout | cat >> log"]
)
def test_an_open_file_is_appended_to(shell, tmp_path, ending):
    shell(f"echo earlier > log; calibrate check short.toml rows.jsonl --markdown {ending}")
    assert (tmp_path / "log").read_text().startswith("earlier\n")
    assert "### ✅ PASSED" in (tmp_path / "log").read_text()


@posix
def test_the_summary_does_not_print_over_a_report_on_stdout(shell, tmp_path):
    shell("calibrate check short.toml rows.jsonl --markdown /dev/stdout > log")
    assert (tmp_path / "log").read_text().count("PASSED: every row passed.") == 2


@posix
def test_a_failed_write_leaves_the_old_page(report, shell, tmp_path):
    report("compare", "--html", "page.html")
    before, files = (tmp_path / "page.html").read_bytes(), set(tmp_path.iterdir())
    # Under the limit, Python would cut its own bytecode files short.
    limit = "export PYTHONDONTWRITEBYTECODE=1; ulimit -f 8"
    done = shell(f"{limit}; calibrate compare short.toml rows.jsonl rows.jsonl --html page.html")
    assert (done.returncode, "page.html could not be written" in done.stderr) == (2, True)
    assert ((tmp_path / "page.html").read_bytes(), set(tmp_path.iterdir())) == (before, files)


@posix
@pytest.mark.parametrize(("command", "flag"), REPORTS)
def test_a_report_is_as_private_as_its_rows(report, rows, tmp_path, command, flag):
    rows.chmod(0o600)
    report(command, flag, "out")
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["short.toml", "gone.jsonl"], "gone.jsonl"),
        (["gone.toml", "rows.jsonl"], "gone.toml"),
        (["short.toml"], "nothing to check"),
        (["short.toml", "rows.jsonl", "--min-pass-rate", "most"], "--min-pass-rate"),
        (["short.toml", "rows.jsonl", "--min-rate", "1"], "No such option"),
        (["short.toml", "rows.jsonl", "--map", "answer"], "FIELD=COLUMN"),
    ],
)
def test_an_error_replaces_the_last_report(report, cli, tmp_path, args, words):
    report("check", *BOTH)
    cli("check", *args, *BOTH, status=2)
    assert_both_say(tmp_path, words)
    report("check", *BOTH)


def test_an_error_replaces_the_last_page(report, cli, short, rows, tmp_path):
    report("compare", "--html", "page.html")
    cli("compare", short, rows, "<b>gone.jsonl", "--html", "page.html", status=2)
    assert "&lt;b&gt;gone.jsonl" in (tmp_path / "page.html").read_text()
    report("compare", "--html", "page.html")


def test_a_refused_path_does_not_leave_the_other_report_green(report, tmp_path):
    report("check", *BOTH)
    report("check", "--junit", "short.toml", "--markdown", "m.md", status=2)
    assert "would overwrite short.toml" in (tmp_path / "m.md").read_text()


def test_help_and_a_usage_error_touch_no_other_file(report, rows, tmp_path):
    report("check", *BOTH)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    report("check", *BOTH, "--help")
    report("check", "--junit", rows, "--markdown", "new.md", "--oops", status=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (MemoryError(), 2, "out of memory"),
        (ZeroDivisionError(), 2, "unexpected ZeroDivisionError"),
        (EOFError(), 2, "unexpected EOFError"),
        (SystemExit(0), 2, "sys.exit(0)"),
        (SystemExit(1), 2, "sys.exit(1)"),
    ],
)
def test_no_crash_reads_as_a_verdict(report, monkeypatch, tmp_path, error, status, words):
    def crash(*args):
        raise error

    report("check", *BOTH)
    monkeypatch.setattr(Run, "add", crash)
    assert run_here(["check", "short.toml", "rows.jsonl", *BOTH], tmp_path).returncode == status
    assert_both_say(tmp_path, words)


@posix
def test_a_time_limit_replaces_the_last_report(report, jsonl, tmp_path):
    report("check", *BOTH)
    jsonl([{"output": "Yes."}] * 5000, "long.jsonl")
    command = [sys.executable, "-m", "calibrate", "check", "short.toml", "long.jsonl", "--json", *BOTH]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        process.wait()
    assert process.returncode == -signal.SIGTERM
    assert_both_say(tmp_path, "interrupted")


@posix
@pytest.mark.parametrize(
    "args",
    [
        "compare short.toml rows.jsonl rows.jsonl",
        "compare short.toml rows.jsonl rows.jsonl --json",
        "check short.toml rows.jsonl",
        "check short.toml --output hello --markdown /dev/stdout",
        "metrics",
        "--version",
        "--help",
    ],
)
def test_a_closed_pipe_is_141(short, rows, tmp_path, args):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "calibrate", *args.split()]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141
    assert "Error" not in done.stderr
