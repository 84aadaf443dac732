"""Which files a report may replace, and which it is added to."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from calibrate.stamps import checksum

_STAMP = "\n<!-- calibrate report {} -->\n"
_STAMP_PATTERN = re.compile(r"\r?\n<!-- calibrate report ([0-9a-f]{12}) -->(?:\r?\n)?")
_OPENING = re.compile("### |<!doctype html>")
_OUT_OF_DATE = (
    "\n<p><strong>Out of date: the report below is from an earlier run, and was edited.</strong></p>\n\n"
)
_JUNIT = re.compile(r'<\?xml [^>]*>\s*<testsuites name="calibrate" ')
# The Markdown and the page of the releases that wrote no stamp.
_UNSTAMPED = re.compile(
    r"### (✅|❌|⚠️) (PASSED|FAILED|UNDECIDED|WORSE|BETTER|NO DETECTABLE CHANGE): .*\n\n"
    r"- \*\*(Rows|Pass rate):"
    r'|<!doctype html>(?s:.*)<body>\n<header>\n  <p class="kicker">Comparison of two runs</p>'
)
_OPENING_BYTES = 1000
#: A larger file is searched for a report only if it opens as one.
_MOST_SEARCHED_BYTES = 10_000_000


def with_report(path: Path, report: str) -> bytes:
    """The file's content with this Markdown or HTML in place of the last, and a stamp to know it by."""
    before, after = _around_report(path) or ("", "")
    return _encoded(before) + (report + _STAMP.format(checksum(report))).encode() + _encoded(after)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def why_refused(flag: str, path: Path, taken: set[str]) -> str | None:
    if path.is_dir():
        return f"{flag} is the folder {path}. Give the path of a file to write."
    shared = is_shared(path)
    if os.path.realpath(path) in taken and (path.is_file() or not shared):
        return f"{flag} would overwrite {path}, which this run uses. Give another path."
    if shared:
        return None
    around = _around_report(path)
    if around is None or (flag == "--junit" and "".join(around).strip()):
        return (
            f"{flag} would overwrite {path}, which holds text that is not an earlier report.\n"
            "Give another path, or delete the file."
        )
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    read_only = path.exists() and not path.stat().st_mode & 0o222
    if read_only or not folder.is_dir() or not os.access(folder, os.W_OK):
        return f"{path} cannot be written. Check its permissions, or give {flag} another path."
    return None


def _around_report(path: Path) -> tuple[str, str] | None:
    """The text to keep before and after a new report, or ``None`` for a file that is someone else's."""
    if not path.exists():
        return "", ""
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).decode(errors="replace")
    if not opening or _JUNIT.match(opening):
        return "", ""
    if path.stat().st_size > _MOST_SEARCHED_BYTES and not _OPENING.match(opening.lstrip()):
        return None
    text = path.read_bytes().decode(errors="surrogateescape")
    stamp = _STAMP_PATTERN.search(text)
    if not stamp:
        return ("", "") if _UNSTAMPED.match(text.lstrip().replace("\r\n", "\n")) else None
    for start in (0, *(match.start() for match in _OPENING.finditer(text, 0, stamp.start()))):
        if checksum(text[start : stamp.start()]) == stamp[1]:
            return text[:start], text[stamp.end() :]
    return "", _OUT_OF_DATE + text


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
