"""Files are written whole, together, and no more readable than what they were made from."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from calibrate.errors import InputError
from calibrate.files import write_atomic, write_if_changed, write_together

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions and locks")

PAUSED_WRITER = """
import os, sys
from pathlib import Path
from calibrate.files import write_atomic

def pause(_):
    print(flush=True)
    sys.stdin.readline()

os.fsync = pause
write_atomic(Path(sys.argv[1]), "theirs")
"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def file(path, text="old", mode=0o644):
    path.write_text(text)
    path.chmod(mode)
    return path


def mode(path):
    return path.stat().st_mode & 0o777


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.rglob("*")}


def paused_writer(path):
    command = [sys.executable, "-c", PAUSED_WRITER, path]
    writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    writer.stdout.readline()
    return writer


@pytest.mark.parametrize(
    ("sources", "old", "expected"),
    [
        ([], None, 0o644),
        ([0o600], None, 0o600),
        ([0o644, 0o640], None, 0o640),
        ([0o400], None, 0o600),
        ([0o444], None, 0o644),
        ([0o600], 0o666, 0o600),
        ([0o644], 0o600, 0o600),
        ([0o644], 0o775, 0o775),
    ],
)
def test_a_file_and_its_draft_are_as_private_as_their_sources(tmp_path, monkeypatch, sources, old, expected):
    like = [file(tmp_path / f"source{n}", mode=each) for n, each in enumerate(sources)]
    target = file(tmp_path / "out", mode=old) if old else tmp_path / "out"
    drafts = []
    monkeypatch.setattr(os, "fsync", lambda _: drafts.extend(map(mode, tmp_path.glob(".*.tmp"))))
    write_atomic(target, "new", like=[None, tmp_path / "gone", *like])
    assert (mode(target), drafts) == (expected, [expected])


def test_another_group_does_not_gain_access(tmp_path):
    source = file(tmp_path / "source", mode=0o640)
    try:
        os.chown(source, -1, source.stat().st_gid + 1)
    except PermissionError:
        pytest.skip("needs a second group")
    write_atomic(tmp_path / "out", "new", like=[source])
    assert mode(tmp_path / "out") == 0o600


def test_an_unchanged_file_keeps_its_date_unless_it_is_too_readable(tmp_path):
    target = file(tmp_path / "out")
    os.utime(target, (1, 1))
    write_if_changed(target, "old")
    assert target.stat().st_mtime == 1
    write_if_changed(target, "old", like=[file(tmp_path / "source", mode=0o600)])
    assert mode(target) == 0o600


def test_a_read_only_file_is_neither_replaced_nor_removed(tmp_path):
    locked = file(tmp_path / "locked", mode=0o444)
    with pytest.raises(InputError, match="locked is read-only"):
        write_together({tmp_path / "sub" / "a": "new", locked: "new"})
    with pytest.raises(InputError, match="locked is read-only"):
        write_together({tmp_path / "a": "new"}, remove=[locked])
    assert contents(tmp_path) == {"locked": "old"}


def test_a_killed_writers_draft_is_swept(tmp_path):
    with paused_writer(tmp_path / "out") as writer:
        writer.kill()
    assert len(list(tmp_path.glob(".out.*.tmp"))) == 1
    file(tmp_path / ".out.mine.tmp")
    write_atomic(tmp_path / "out", "new")
    assert contents(tmp_path) == {"out": "new", ".out.mine.tmp": "old"}


def test_a_live_writers_draft_is_left_alone(tmp_path):
    writer = paused_writer(tmp_path / "out")
    write_atomic(tmp_path / "out", "ours")
    writer.communicate()
    assert (writer.returncode, contents(tmp_path)) == (0, {"out": "theirs"})


def write_three(folder):
    files = {folder / "a": "new", folder / "sub" / "b": "new", folder / "c": "new"}
    write_together(files, remove=[folder / "stale", folder / "never there", folder / "a"])


def test_files_are_written_and_removed_together(tmp_path):
    file(tmp_path / "a"), file(tmp_path / "stale")
    write_three(tmp_path)
    assert contents(tmp_path) == {"a": "new", "sub": False, "b": "new", "c": "new"}


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_call", range(3))
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_a_failure_at_any_step_changes_nothing(
    tmp_path, monkeypatch, owner, step, failing_call, fault, hard_links
):
    file(tmp_path / "a"), file(tmp_path / "c"), file(tmp_path / "stale")
    before, calls, real = contents(tmp_path), iter(range(100)), getattr(owner, step)

    def failing(*args):
        if next(calls) == failing_call:
            raise fault
        return real(*args)

    def no_links(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(owner, step, failing)
    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", no_links)
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_three(tmp_path)
    assert contents(tmp_path) == before


def test_two_names_for_one_file_are_refused(tmp_path):
    (tmp_path / "link").symlink_to(file(tmp_path / "a"))
    with pytest.raises(InputError, match="not all different"):
        write_together({tmp_path / "a": "one", tmp_path / "link": "two"})
    assert (tmp_path / "a").read_text() == "old"
