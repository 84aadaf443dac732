"""The files of ``--junit``, ``--markdown`` and ``--html``: which may be written, how, and after an error.

A command of the class ``ReportingCommand`` finds its ``Reports`` in ``context.obj``. It calls ``prepare``
before the run, and ``write`` for each report before it prints its result.
"""

import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from html import escape
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from calibrate.cli.common.console import explanation
from calibrate.cli.reports.paths import append, is_shared, why_refused, with_report
from calibrate.display import printable
from calibrate.errors import CalibrateError, InputError
from calibrate.files import write_atomic

Junit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")]
Markdown = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")]

KINDS = ("junit", "markdown", "html")


class Reports:
    """The report files that one command was asked for, by kind."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.pending = {kind: Path(options[kind]) for kind in KINDS if options.get(kind)}
        self._sources: list[Path] = []
        self._prepared = False

    def prepare(self, *sources: Path | None) -> None:
        """Refuse a path before a long run, not after it. The reports will be as private as ``sources``."""
        self._sources += filter(None, sources)
        taken = {os.path.realpath(path) for path in self._sources}
        refusals = []
        for kind, path in list(self.pending.items()):
            if refusal := why_refused(f"--{kind}", path, taken):
                refusals.append(refusal)
                del self.pending[kind]
            taken.add(os.path.realpath(path))
        if refusals:
            raise InputError("\n".join(refusals))
        self._prepared = True

    def write(self, kind: str, content: str | Iterable[bytes]) -> None:
        """Write the report of this kind, if it was asked for. A failed write leaves the old file."""
        if (path := self.pending.pop(kind, None)) is None:
            return
        if is_shared(path):
            append(path, [content.encode()] if isinstance(content, str) else content)
            return
        if refusal := why_refused(f"--{kind}", path, taken=set()):  # the file may have changed during the run
            raise InputError(refusal)
        if kind != "junit" and isinstance(content, str):
            content = [with_report(path, content)]
        write_atomic(path, content, like=self._sources)

    def write_error(self, error: BaseException) -> None:
        """Put the error in each report that is not written yet, so that the last run's is not believed."""
        for kind, path in list(self.pending.items()):
            with suppress(CalibrateError, OSError):
                # After a slip in the command, the path may be a slip too: no new file is made.
                if self._prepared or (path.is_file() and path.stat().st_size and not is_shared(path)):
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
            with _on_termination(reports) if reports.pending else nullcontext():
                return super().invoke(ctx)
        except BaseException as error:
            reports.write_error(error)
            raise


@contextmanager
def _on_termination(reports: Reports) -> Iterator[None]:
    """A time limit in CI ends a job with SIGTERM, which raises no exception."""

    def terminate(number: int, _: object) -> None:
        reports.write_error(KeyboardInterrupt())
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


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
