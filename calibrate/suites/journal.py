"""The calls of a run, saved as each ends, so that a run that is stopped pays for none of them twice.

The file is JSON Lines that only its owner can read, in a folder that git ignores. A line with a "reply"
is a call. Any other describes the run, and its keys replace those of earlier lines, but for "depends",
which adds to them.
"""

import json
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from calibrate import user_code
from calibrate.calling.calls import Call, Request, requests_for
from calibrate.display import count
from calibrate.files import shown
from calibrate.goldens.credentials import without_credentials
from calibrate.goldens.jsonl import Record, as_json
from calibrate.goldens.row import FIELDS, TOOL_CALLS
from calibrate.goldens.store import ignored_folder
from calibrate.stamps import checksum
from calibrate.suites.candidates.kept import file_name
from calibrate.suites.dependencies import Dependencies, States
from calibrate.suites.preparing import ReadySuite

#: A hosted model may change unseen, so saved calls do not last.
_RESUME_SECONDS = 24 * 3600
_ACCEPT_SECONDS = 3600

logger = logging.getLogger("calibrate")


class Journal:
    """Get one from ``open_journal``."""

    def __init__(self, path: Path, suite: ReadySuite, dependencies: Dependencies) -> None:
        self.path, self._suite, self._dependencies = path, suite, dependencies
        self._code = f"{suite.entry.function} {user_code.loaded_digest(str(suite.entry.function))}"
        self._about: Record = {}
        self._depends: dict[str, str | None] = {}
        self._replies: dict[str, Record] = {}
        self._is_broken = False
        #: Whether the saved calls are those of a finished run, which `--update` accepts, and of a candidate.
        self.is_of_a_finished_run = self.is_of_a_candidate = False
        #: Why the calls of an unfinished run cannot be used.
        self._why_outdated: str | None = None

    def load(self) -> None:
        """Take up the saved calls that still hold, and discard the others."""
        about: Record = {}
        depends: dict[str, str | None] = {}
        replies = {}
        for line in self._lines():
            if "reply" in line:
                replies[line["key"]] = line["reply"]
            else:
                depends |= line.pop("depends", {})
                about |= line
        if replies and self._still_holds(about, depends):
            self._about, self._depends, self._replies = about, depends, replies
            self.is_of_a_finished_run = "ended" in about
            self.is_of_a_candidate = bool(about.get("candidate"))
        else:
            self.path.unlink(missing_ok=True)

    @property
    def keeps_calls(self) -> bool:
        return not self._is_broken

    def notice(self) -> str | None:
        """What becomes of an earlier run's calls, if there were any."""
        requests = requests_for(self._suite.cases, self._suite.samples)
        if saved := sum(bool(self.reply_to(request)) for request in requests):
            which = "that did not pass" if self.is_of_a_finished_run else "that did not finish"
            which = "of several candidates" if self.is_of_a_candidate else which
            afresh = f"To make them again, delete {shown(self.path)}"
            return f"Reusing {count(saved, 'call')} of the run {which}. {afresh}"
        if self._why_outdated:
            return f"The calls of the run that did not finish are not reused, since {self._why_outdated}."
        return None

    def reply_to(self, request: Request) -> Record | None:
        return self._replies.get(_key(request))

    def save(self, call: Call) -> None:
        """Credentials are left out. A tool call would then be another output, so it is not saved."""
        reply = call.reply or {}
        extra, dropped = without_credentials({key: v for key, v in reply.items() if key not in FIELDS})
        if any(name.startswith(TOOL_CALLS) for name in dropped):
            return
        if not self._about:
            self._about = {"code": self._code, "started": time.time()}
            self._append(self._about | {"depends": self._dependencies.at_the_start()})
        self._save_dependencies()
        kept = {key: value for key, value in reply.items() if key in FIELDS} | extra
        self._append({"key": _key(call.request), "reply": as_json(kept)})

    def end(self, *, may_be_accepted: bool, only_by_review: bool = False) -> None:
        """The run is complete, so no later one compares these calls. `--update` may still record them."""
        if may_be_accepted:
            self._save_dependencies()
            about = {"candidate": self._suite.is_candidate, "only_by_review": only_by_review}
            self._append({"ended": time.time(), **about})
        if not may_be_accepted or self._is_broken:
            self.discard()

    def discard(self) -> None:
        self._about, self._depends, self._replies = {}, {}, {}
        self.is_of_a_finished_run = False
        with suppress(OSError):
            self.path.unlink()

    def _save_dependencies(self) -> None:
        """Any call may import a module, or open a file, that none did before it."""
        if new := dict(self._dependencies.seen().items() - self._depends.items()):
            self._depends |= new
            self._append({"depends": new})

    def _still_holds(self, about: Record, depends: States) -> bool:
        why = self._dependencies.why_outdated(depends)
        if about.get("code") != self._code:
            why = f"{self._suite.entry.function} has changed"
        if "ended" in about:
            may_accept = self._suite.follows_a_review if about.get("only_by_review") else self._suite.update
            return may_accept and not why and time.time() - about["ended"] < _ACCEPT_SECONDS
        self._why_outdated = why
        return not why and time.time() - about.get("started", 0) < _RESUME_SECONDS

    def _lines(self) -> Iterator[Any]:
        with suppress(FileNotFoundError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError):  # A kill may have cut a line short.
                    if isinstance(record := json.loads(line), dict):
                        yield record

    def _append(self, record: Record) -> None:
        """Each line begins with a line break, which ends one that was cut short."""
        if self._is_broken:
            return
        try:
            with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(b"\n" + json.dumps(record).encode())
        except OSError as error:
            self._is_broken = True
            _warn_unsaved(self.path, error)


@contextmanager
def open_journal(
    suite: ReadySuite, dependencies: Dependencies, on_wait: Callable[[], None], *, is_the_suites: bool = True
) -> Iterator[Journal | None]:
    """The suite's journal, once no other run has it. ``None`` in a checkout that cannot be written to.

    A function that is not the suite's own has a journal of its own.
    """
    from filelock import FileLock

    baseline = suite.entry.baseline.resolve()
    with ExitStack() as held:
        journal = None
        try:
            name = baseline.name if is_the_suites else file_name(baseline, str(suite.entry.function))
            path = ignored_folder(baseline.parent) / f"{name}.calls.jsonl"
            lock = FileLock(path.with_suffix(".lock"), mode=0o600)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except TimeoutError:
                on_wait()
                held.enter_context(lock.acquire())
            journal = Journal(path, suite, dependencies)
            journal.load()
        except OSError as error:
            journal = None
            _warn_unsaved(baseline.parent, error)
        yield journal


def _key(request: Request) -> str:
    """An id may be a row's number, and is no part of the call."""
    case = without_credentials({key: value for key, value in request.case.items() if key != "id"})[0]
    return f"{checksum(json.dumps(case, sort_keys=True, default=str))} {request.sample}"


def _warn_unsaved(path: Path, error: OSError) -> None:
    logger.warning("%s cannot be written (%s), so a stopped run starts over.", shown(path), error.strerror)
