"""Which files a report may replace, and which it is added to."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from calibrate.files import checksum

_STAMP = "\n<!-- calibrate report {} -->\n"
_STAMP_PATTERN = re.compile(_STAMP.format("([0-9a-f]{12})"))
_STAMPED_OPENINGS = ("#", "<!doctype html>")
_JUNIT = re.compile(r'<\?xml [^>]*>\s*<testsuites name="calibrate" ')
# The Markdown and the page of the releases that wrote no stamp.
_UNSTAMPED = re.compile(
    r"### (✅|❌|⚠️) (PASSED|FAILED|UNDECIDED|WORSE|BETTER|NO DETECTABLE CHANGE): .*\n\n"
    r"- \*\*(Rows|Pass rate):"
    r'|<!doctype html>(?s:.*)<body>\n<header>\n  <p class="kicker">Comparison of two runs</p>'
)
_OPENING_CHARACTERS = 1000


def with_stamp(report: str) -> str:
    """Markdown or HTML with a last comment, by which a later run knows it as an unedited report."""
    return report + _STAMP.format(checksum(report))


def why_refused(flag: str, path: Path, taken: set[str]) -> str | None:
    if path.is_dir():
        return f"{flag} is the folder {path}. Give the path of a file to write."
    shared = is_shared(path)
    if os.path.realpath(path) in taken and (path.is_file() or not shared):
        return f"{flag} would overwrite {path}, which this run uses. Give another path."
    if shared:
        return None
    if path.exists() and not _is_replaceable(path):
        return (
            f"{flag} would overwrite {path}, which is not an earlier report, or has been edited since.\n"
            "Give another path, or delete the file."
        )
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    read_only = path.exists() and not path.stat().st_mode & 0o222
    if read_only or not folder.is_dir() or not os.access(folder, os.W_OK):
        return f"{path} cannot be written. Check its permissions, or give {flag} another path."
    return None


def _is_replaceable(path: Path) -> bool:
    """Whether the file is empty, or a report with nothing added."""
    with path.open(encoding="utf-8", errors="replace") as file:
        opening = file.read(_OPENING_CHARACTERS)
        if not opening or _JUNIT.match(opening):
            return True
        if not opening.lstrip().startswith(_STAMPED_OPENINGS):
            return False
        text = opening + file.read()
    if stamp := _STAMP_PATTERN.search(text):
        return stamp[1] == checksum(text[: stamp.start()]) and not text[stamp.end() :].strip()
    return bool(_UNSTAMPED.match(text.lstrip()))


def is_shared(path: Path) -> bool:
    """Whether others write there too: a pipe, a device, a file that is open for writing, a CI summary."""
    if path.exists() and (not path.is_file() or _descriptor(path) is not None):
        return True
    summaries = [value for name, value in os.environ.items() if name.endswith("_STEP_SUMMARY") and value]
    return os.path.realpath(path) in map(os.path.realpath, summaries)


def _descriptor(path: Path) -> int | None:
    """The descriptor on which this process has the file open for writing, as after ``>> log``."""
    if sys.platform == "win32":
        return None
    import fcntl

    for descriptor in sorted(int(entry.name) for entry in Path("/dev/fd").glob("*")):
        with suppress(OSError):
            writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
            if writable and os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


def append(path: Path, chunks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    # An open descriptor is used as it is. Opened again, the file would have two positions to write at.
    descriptor = _descriptor(path)
    with open(path if descriptor is None else descriptor, "ab", closefd=descriptor is None) as file:
        if path.is_file() and path.stat().st_size:
            file.write(b"\n\n")
        file.writelines(chunks)
