"""A label that was acknowledged is in the file, whatever happens next."""

import errno
import json
import os
import random
import subprocess
import sys
import time

import pytest

from calibrate.errors import InputError
from calibrate.goldens import store
from calibrate.goldens.store import GoldenFile
from calibrate.importers.merge import append_rows
from calibrate.importers.read import read_goldens

LABELLER = """
import sys
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Seen, Session

session = Session(GoldenFile(sys.argv[1]), voter=sys.argv[2])
sys.stdin.readline()
while row := session.next():
    print(session.label(Seen.of(row), "pass").id, flush=True)
"""
RECORDER = """
import sys
from calibrate.importers.merge import append_rows

sys.stdin.readline()
path, name = sys.argv[1:]
print(sum(append_rows(path, [{"output": f"{name} {n}"}, {"output": f"all {n}"}]) for n in range(25)))
"""


def start(script, *args):
    command = [sys.executable, "-c", script, *map(str, args)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def untracked(folder):
    """What git would show in the folder."""
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    return subprocess.check_output(listing, cwd=folder, text=True).split()


def together(processes):
    for process in processes:
        print(file=process.stdin, flush=True)
    return [process.communicate()[0] for process in processes]


def test_a_kill_at_any_moment_loses_no_acknowledged_label(jsonl, tmp_path):
    path = jsonl([{"id": f"r{n}", "output": f"{n} " * 500} for n in range(600)])
    acknowledged, chance = set(), random.Random(0)
    for _ in range(8):
        labeller = start(LABELLER, path, "ana")
        print(file=labeller.stdin, flush=True)
        acknowledged.add(labeller.stdout.readline().strip())
        time.sleep(chance.uniform(0, 0.04))
        labeller.kill()
        acknowledged |= set(labeller.communicate()[0].split())
        rows = read_goldens(path)
        assert len(rows) == 600
        assert acknowledged <= {row.id for row in rows if row.label}
    assert len(acknowledged) >= 8
    append_rows(path, [{"output": "after"}])
    assert untracked(tmp_path) == [path.name]


def test_two_labellers_at_once_keep_every_vote(jsonl):
    path = jsonl([{"output": str(n)} for n in range(60)])
    together([start(LABELLER, path, name) for name in ("ana", "ben")])
    assert [row.votes for row in read_goldens(path)] == [{"ana": "pass", "ben": "pass"}] * 60


def test_several_recorders_at_once_add_each_row_once(tmp_path):
    path = tmp_path / "new.jsonl"
    added = together([start(RECORDER, path, name) for name in "abc"])
    outputs = [row.output for row in read_goldens(path)]
    assert len(outputs) == len(set(outputs)) == sum(map(int, added)) == 100


def test_a_write_that_the_system_cuts_short_changes_nothing(jsonl, tmp_path):
    resource = pytest.importorskip("resource")
    path = jsonl([{"output": f"{n} " * 100, "label": "pass"} for n in range(100)])
    before = path.read_bytes()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "calibrate", "add", path, "--output", "one more"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "Nothing was changed" in done.stderr
    assert path.read_bytes() == before and untracked(tmp_path) == [path.name]


def test_after_a_full_disk_the_unsaved_label_is_not_taken_for_saved(jsonl, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = GoldenFile(jsonl([{"output": "a"}]))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match="No space left"), file.edit() as draft:
            draft.update(0, {"label": "pass"})
    assert file.rows()[0].label is None


def test_a_writer_that_never_lets_go_is_reported(jsonl, monkeypatch):
    path = jsonl([{"output": "a"}])
    monkeypatch.setattr(store, "WAIT_SECONDS", 0.05)
    with GoldenFile(path).edit(), pytest.raises(InputError, match="another program"):
        append_rows(path, [{"output": "b"}])


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_one_label_changes_one_line(tmp_path, ending):
    lines = [
        b'\xef\xbb\xbf{"output":"caf\\u00e9"}',
        b"",
        b'{"z": null, "output": "b"}',
        b'{ "output" : "c" }',
    ]
    (real := tmp_path / "real.jsonl").write_bytes(ending.join(lines))
    real.chmod(0o640)
    (link := tmp_path / "link.jsonl").symlink_to(real)
    with GoldenFile(link).edit() as draft:
        draft.update(1, {"label": "pass"})
    lines[2] = b'{"z": null, "output": "b", "label": "pass"}'
    assert real.read_bytes() == ending.join(lines)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    append_rows(link, [{"id": "d", "output": "d"}])
    assert real.read_bytes() == ending.join([*lines, b'{"id": "d", "output": "d"}', b""])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"output\na\n"),
        ("a.jsonl", json.dumps({"output": "a"}).encode("utf-16")),
        ("a.jsonl", b'{"answer": "a"}'),
        ("a.jsonl", b'{"output": "a", "verdict": "pass"}'),
    ],
)
def test_only_a_golden_set_is_written_to(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"calibrate import \S+ --out \S+\.jsonl"), GoldenFile(path).edit():
        pass
    assert path.read_bytes() == content


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize(("mode", "lock_mode"), [(0o600, 0o600), (0o660, 0o660), (0o644, 0o666)], ids=oct)
def test_the_lock_of_a_private_set_is_as_private(jsonl, tmp_path, mode, lock_mode):
    path = jsonl([{"output": "a"}])
    append_rows(path, [{"output": "b"}])
    path.chmod(mode)
    append_rows(path, [{"output": "c"}])
    assert path.stat().st_mode & 0o777 == mode
    assert (tmp_path / ".calibrate" / f"{path.name}.lock").stat().st_mode & 0o777 == lock_mode
