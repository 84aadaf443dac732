"""What a fit writes: private, ignored by git, all or nothing, and over nobody's work."""

import errno
import os
import subprocess
import sys

import pytest

import calibrate
from calibrate import InputError

KILLED = """
import os, sys, calibrate
calls = iter(range(100))
os.fsync = lambda _: next(calls) == 5 and os._exit(9)
calibrate.fit(sys.argv[1], metrics="column:t", out=sys.argv[2])
"""


@pytest.fixture
def goldens(jsonl):
    labels = ("fail", "pass")
    rows = [
        {"output": f"row {n}", "label": labels[n % 2], "s": n % 2 + n / 99, "t": n % 2} for n in range(12)
    ]
    return jsonl(rows)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out/figures").mkdir(parents=True)
    return tmp_path / "out"


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def untracked(folder):
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    return subprocess.check_output(listing, cwd=folder, text=True).split()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_every_file_is_as_private_as_the_golden_set(goldens, out):
    calibrate.fit(goldens, metrics="column:s", out=out)
    (out / "tolerances.toml").write_text((out / "tolerances.toml").read_text() + "# mine\n")
    goldens.chmod(0o600)
    calibrate.fit(goldens, out=out)
    modes = {name: (out / name).stat().st_mode & 0o777 for name in snapshot(out) if name != ".gitignore"}
    assert "tolerances.toml.edited" in modes and set(modes.values()) == {0o600}


@pytest.mark.parametrize(("own", "ignored"), [(None, True), ("*.log", True), ("!report.html\n", False)])
def test_git_ignores_the_report_unless_told_otherwise(goldens, out, own, ignored):
    if own:
        (out / ".gitignore").write_text(own)
    result = calibrate.fit(goldens, metrics="column:s", out=out)
    first = (out / ".gitignore").read_text()
    result.save(out)
    assert (out / ".gitignore").read_text() == first and first.startswith(own or "")
    assert ("report.html" not in untracked(out)) == ignored and "tolerances.toml" in untracked(out)


@pytest.mark.parametrize("after_a_fit", [False, True])
@pytest.mark.parametrize("name", ["report.html", "tolerances.toml", "figures/all_roc.png"])
def test_anothers_file_is_never_replaced(goldens, out, name, after_a_fit):
    if after_a_fit:
        calibrate.fit(goldens, metrics="column:s", out=out)
    (out / name).write_text('[[checks]]\nscorer = "emails"\n')
    before = snapshot(out)
    with pytest.raises(InputError, match=f"{name} was not written by a fit"):
        calibrate.fit(goldens, metrics="column:t", out=out)
    assert snapshot(out) == before


def test_an_edited_report_is_kept(goldens, out):
    result = calibrate.fit(goldens, metrics="column:s", out=out)
    page = (out / "report.html").read_bytes()
    (out / "report.html").write_bytes(page.replace(b"\n", b"\r\n"))
    result.save(out)
    (out / "report.html").write_bytes(edited := page.replace(b"<main>", b"<main><p>Ask legal.</p>"))
    result.save(out)
    assert [path.read_bytes() for path in sorted(out.glob("report*"))] == [page, edited]


def test_the_folder_of_an_earlier_release_is_refitted(goldens, out):
    calibrate.fit(goldens, metrics="column:s", out=out)
    (out / "report.html").write_bytes((out / "report.html").read_bytes().rpartition(b"<!--")[0])
    for figure in (out / "figures").iterdir():
        figure.write_text("with no mark")
    calibrate.fit(goldens, metrics="column:t", out=out)
    assert b"with no mark" not in snapshot(out).values() and not list(out.glob("*.edited"))


def test_a_full_disk_leaves_the_last_fit_whole(goldens, out, monkeypatch):
    calibrate.fit(goldens, metrics="column:s", out=out)
    before, calls = snapshot(out), iter(range(100))

    def fills_up(_):
        if next(calls) == 7:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fills_up)
    with pytest.raises(InputError, match=r"No space left.*Nothing was changed"):
        calibrate.fit(goldens, metrics="column:t", out=out)
    assert snapshot(out) == before


@pytest.mark.skipif(sys.platform == "win32", reason="drafts are swept under a POSIX lock")
def test_a_kill_leaves_the_last_fit_whole_and_the_next_sweeps_up(goldens, out):
    calibrate.fit(goldens, metrics="column:s", out=out)
    before = snapshot(out)
    assert subprocess.run([sys.executable, "-c", KILLED, goldens, out]).returncode == 9
    assert snapshot(out).items() > before.items()
    calibrate.fit(goldens, out=out)
    assert snapshot(out) == before
