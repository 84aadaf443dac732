"""The files of ``--junit``, ``--markdown`` and ``--html``: which may be written, how, and after an error.

A command of the class ``ReportingCommand`` finds its ``Reports`` in ``context.obj``. It calls ``prepare``
before the run, and ``write`` for each report before it prints its result.
"""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from calibrate.cli.exits import explanation
from calibrate.display import printable
from calibrate.errors import CalibrateError, InputError
from calibrate.files import checksum, write_atomic

Junit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")]
Markdown = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")]

KINDS = ("junit", "markdown", "html")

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


class Reports:
    """The report files that one command was asked for, by kind."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._pending = {kind: Path(options[kind]) for kind in KINDS if options.get(kind)}
        self._sources: list[Path] = []
        self._prepared = False

    def prepare(self, *sources: Path | None) -> None:
        """Refuse a path before a long run, not after it. The reports will be as private as ``sources``."""
        self._sources += filter(None, sources)
        taken = {os.path.realpath(path) for path in self._sources}
        refusals = []
        for kind, path in list(self._pending.items()):
            if refusal := _refusal(f"--{kind}", path, taken):
                refusals.append(refusal)
                del self._pending[kind]
            taken.add(os.path.realpath(path))
        if refusals:
            raise InputError("\n".join(refusals))
        self._prepared = True

    def write(self, kind: str, content: str | Iterable[bytes]) -> None:
        """Write the report of this kind, if it was asked for. A failed write leaves the old file."""
        if (path := self._pending.pop(kind, None)) is None:
            return
        if _is_shared(path):
            _append(path, [content.encode()] if isinstance(content, str) else content)
            return
        if refusal := _refusal(f"--{kind}", path, taken=set()):  # the file may have changed during the run
            raise InputError(refusal)
        if kind != "junit" and isinstance(content, str):
            content += _STAMP.format(checksum(content))
        write_atomic(path, content, like=self._sources)

    def write_error(self, error: BaseException) -> None:
        """Put the error in each report that is not written yet, so that the last run's is not believed."""
        for kind, path in list(self._pending.items()):
            with suppress(CalibrateError, OSError):
                # After a slip in the command, the path may be a slip too: no new file is made.
                if self._prepared or (path.is_file() and path.stat().st_size and not _is_shared(path)):
                    self.write(kind, _error_report(kind, printable(explanation(error))))


class ReportingCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", 0):
                ctx.resilient_parsing = ctx.ignore_unknown_options = True
                Reports(self.make_parser(ctx).parse_args(given)[0]).write_error(error)
            raise

    def invoke(self, ctx: Any) -> Any:
        ctx.obj = reports = Reports(ctx.params)
        try:
            return super().invoke(ctx)
        except BaseException as error:
            reports.write_error(error)
            raise


def _refusal(flag: str, path: Path, taken: set[str]) -> str | None:
    if path.is_dir():
        return f"{flag} is the folder {path}. Give the path of a file to write."
    shared = _is_shared(path)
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


def _is_shared(path: Path) -> bool:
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


def _append(path: Path, chunks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    # An open descriptor is used as it is. Opened again, the file would have two positions to write at.
    descriptor = _descriptor(path)
    with open(path if descriptor is None else descriptor, "ab", closefd=descriptor is None) as file:
        if path.is_file() and path.stat().st_size:
            file.write(b"\n\n")
        file.writelines(chunks)


def _error_report(kind: str, message: str) -> str:
    from calibrate.runs.junit import error_document
    from calibrate.runs.layout import code

    headline = "ERROR: the run did not finish."
    if kind == "junit":
        return error_document(message)
    if kind == "markdown":
        return f"### ⚠️ {headline}\n\n" + "\n\n".join(map(code, message.splitlines())) + "\n"
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{headline}</title>\n<h1>{headline}</h1>\n'
        f'<p style="white-space: pre-wrap">{escape(message)}</p>\n</html>\n'
    )
