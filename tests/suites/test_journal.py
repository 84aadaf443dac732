"""Which calls a run pays for again."""

import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest


@pytest.fixture
def killed(recorded, cli_process):
    """A run that was killed in its seventh call."""
    before = recorded.baseline.read_bytes()
    recorded.write(".log/die-at-7")
    cli_process("run", status=-9)
    (recorded.folder / ".log/die-at-7").unlink()
    assert len(recorded.calls()) == 7 and recorded.baseline.read_bytes() == before
    return recorded


def test_a_killed_run_repeats_no_finished_call_and_the_next_repeats_all(killed):
    assert stat.S_IMODE(killed.journal.stat().st_mode) == 0o600
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "check-ignore", "-q", killed.journal], check=True)
    with killed.journal.open("a") as file:
        file.write('\n{"key": "cut sho')
    assert "Reusing 6 calls" in killed.run().stderr
    assert killed.calls() == [f"When does ferry {n} sail?" for n in range(6, 12)]
    killed.run()
    assert len(killed.calls()) == 12


@pytest.mark.parametrize("edited", ["app.py", "prompt.txt", "$STYLE", "$READ_BY_A_LIBRARY"])
def test_no_call_is_reused_after_a_change_to_the_function(killed, edited):
    if not edited.startswith("$"):
        killed.edit(edited, *(("Answer", "Reply") if edited == "prompt.txt" else ("else 1", "else 2")))
    said = killed.run(env={edited[1:]: "other"} if edited.startswith("$") else {}).stderr
    assert len(killed.calls()) == 12 and "has changed" in said


def test_a_rerun_that_fails_does_not_use_up_the_saved_calls(killed):
    markers = [killed.folder / f".log/fail-{n}" for n in range(12)]
    for marker in markers:
        marker.touch()
    assert "finished calls are kept" in killed.run(status=3).stdout
    for marker in markers:
        marker.unlink()
    assert killed.json()["suites"]["app"]["calls"] == {"made": 6, "reused": 6, "failed": 0}


def test_only_an_edited_input_is_called_again(killed):
    killed.edit("questions.txt", "ferry 2 sail", "ferry 2 leave")
    killed.run(env={"TERM_SESSION_ID": "another"})
    assert len(calls := killed.calls()) == 7 and "When does ferry 2 leave?" in calls


def test_an_update_takes_the_calls_of_the_red_run_and_a_plain_run_does_not(recorded):
    recorded.write("prompt.txt", "refuse")
    for _ in range(2):
        recorded.run("--markdown", "m.md", status=1)
        assert len(recorded.calls()) == 12
    assert "Reusing 12 calls" in recorded.run("--update").stderr
    assert len(recorded.calls()) == 12  # the second sample of each
    recorded.run("--update")
    assert len(recorded.calls()) == 24


@pytest.mark.parametrize("change", ["a file", "a variable", "the hour"])
def test_an_update_calls_afresh_after_any_change(recorded, change, monkeypatch):
    recorded.write("prompt.txt", "refuse")
    recorded.run(status=1)
    recorded.calls()
    if change == "a file":
        recorded.write("index.bin")
    if change == "the hour":
        monkeypatch.setattr("calibrate.suites.journal._ACCEPT_SECONDS", 0)
    recorded.run("--update", env={"FLAG": "1"} if change == "a variable" else {})
    assert len(recorded.calls()) == 24


def test_no_credential_reaches_the_journal_or_the_baseline(app):
    key = "sk-hV7xq2LmPz91RtYw83KdhV7xq2LmPz91"
    app.edit("app.py", '"cost":', f'"headers": {{"Authorization": "Bearer {key}"}}, "cost":')
    app.run()
    app.write("prompt.txt", "refuse")
    app.run(status=1)
    assert "Ferry 0" in app.journal.read_text()
    assert not any(key in path.read_text() for path in (app.folder / "calibration").rglob("*.json*"))


def sql(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize("where", ["data", ".index", "outside"])
@pytest.mark.parametrize("change", ["nothing", "a row", "a new file", "a deleted file"])
def test_calls_resume_only_while_the_data_is_as_it_was(app, tmp_path_factory, where, change):
    data = tmp_path_factory.mktemp("data") if where == "outside" else app.folder / where
    (data / "docs").mkdir(parents=True)
    (data / "docs/a.txt").write_text("9")
    sql(data / "kb.db", "create table t(hour)")
    reads = f"""import glob, sqlite3
    sqlite3.connect({str(data / "kb.db")!r}).execute("select * from t").connection.close()
    glob.glob({str(data / "docs/*.txt")!r})
    print(question, file=open("asked.txt", "a"), flush=True)
    with open("""
    app.edit("app.py", "with open(", reads)
    for n in (10, 11):
        app.write(f".log/fail-{n}")
    app.run("--junit", "report.xml", status=3)
    if change == "a row":
        sql(data / "kb.db", "insert into t values (11)")
    elif change == "a new file":
        (data / "docs/b.txt").write_text("11")
    elif change == "a deleted file":
        (data / "docs/a.txt").unlink()
    assert app.json(status=3)["suites"]["app"]["calls"]["reused"] == (20 if change == "nothing" else 0)


def test_a_run_that_is_undecided_for_failed_calls_resumes_once(recorded):
    markers = [recorded.folder / f".log/fail-{n}" for n in (9, 10, 11)]
    for marker in markers:
        marker.touch()
    said = recorded.run("--html", "run.html", status=3).stdout
    assert "Run the same command again" in said and "--update" not in said
    for marker in markers:
        marker.unlink()
    recorded.configure("timeout = 300")
    assert [recorded.json()["suites"]["app"]["calls"]["made"] for _ in range(2)] == [3, 12]
