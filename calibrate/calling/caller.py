"""Making many calls of the user's function: one by one or at once, with retries, until done or stopped."""

import asyncio
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tenacity import AsyncRetrying, Retrying

from calibrate.calling import retries
from calibrate.calling.attempts import Attempt, attempt_here, attempt_on_loop, is_async
from calibrate.calling.calls import Call, Request, bound, named_by, require_callable, safe_cause
from calibrate.calling.replies import reply_fields
from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.signals import alarm, can_sound_alarm, first_interrupt
from calibrate.threads import abandon_threads
from calibrate.user_code.loop import wait_for

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True

TIMEOUT_SECONDS = 120
#: If this many calls fail before any succeeds, the fault is not in the inputs.
GIVE_UP_AFTER = 5
#: The same for calls that were slow to fail, since they timed out or used up their retries.
_GIVE_UP_AFTER_SLOW = 2
#: Once calls have succeeded, this many slow failures in a row are an outage.
_OUTAGE_AFTER = 10
_NAP_SECONDS = 0.1
#: The system's timer takes no endless time.
_LONGEST_SECONDS = 10_000_000


class Progress:
    """Told how the calls go. This one shows nothing."""

    #: Whether finished calls are saved, so that the first Ctrl-C should wait for those under way.
    saves_calls = False

    def expect(self, calls: int) -> None: ...

    def advance(self, call: Call) -> None: ...

    def interrupted(self, under_way: int) -> None: ...


@dataclass(frozen=True)
class Caller:
    function: Callable[..., Any]
    #: What messages call the function.
    name: str
    #: Calls to make at once. With one or ``None``, they are made in this thread.
    jobs: int | None = None
    #: Seconds to wait for one attempt.
    timeout: float | None = None
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        if self.jobs is not None and not (type(self.jobs) is int and self.jobs > 0):
            raise InputError(f"jobs is {self.jobs!r}. Give the number of calls to make at once, from 1 up.")
        if self.timeout is not None and not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise InputError(f"timeout is {self.timeout!r}. Give a number of seconds above 0.")

    def call_all(
        self,
        requests: Sequence[Request],
        save: Callable[[Call], None] = lambda _: None,
        *,
        works: bool = False,
    ) -> list[Call]:
        """The calls, in the order of the requests. If it gave up, there are fewer calls than requests.

        ``save`` gets each successful call as it ends. ``works`` says that earlier calls have succeeded.
        """
        require_callable(self.function, self.name, [request.case for request in requests])
        self.progress.expect(len(requests))
        return _Batch(self, requests, save, works).run()


class _Batch:
    def __init__(
        self, caller: Caller, requests: Sequence[Request], save: Callable[[Call], None], works: bool
    ) -> None:
        self._caller, self._requests, self._save, self._works = caller, requests, save, works
        self._jobs, self._timeout = caller.jobs or 1, min(caller.timeout or TIMEOUT_SECONDS, _LONGEST_SECONDS)
        self._named = named_by(caller.function)
        self._calls: dict[int, Call] = {}
        self._started = self._successes = self._slow_failures = 0
        self._is_stopping = self._has_timed_out = False

    def run(self) -> list[Call]:
        threads = threading.enumerate()
        # Without an alarm, as on Windows, a time-out needs a thread. Only one that was asked for gets it.
        is_here = self._jobs == 1 and (can_sound_alarm() or not self._caller.timeout)
        try:
            with ExitStack() as signals:
                if self._caller.progress.saves_calls:
                    signals.enter_context(first_interrupt(self._stop))
                if is_here:
                    self._one_by_one()
                else:
                    if is_async(self._caller.function):
                        signals.enter_context(alarm(self._timeout))
                    wait_for(self._together())
        finally:
            if self._has_timed_out or self._started > len(self._calls):
                abandon_threads(but=threads)
        if self._is_stopping:
            raise KeyboardInterrupt
        return [self._calls[at] for at in sorted(self._calls)]

    def _stop(self) -> None:
        self._is_stopping = True
        self._caller.progress.interrupted(self._started - len(self._calls))

    def _next(self) -> int | None:
        """The place of the request to start now, if one should start."""
        if self._works:
            is_hopeless = self._slow_failures >= max(_OUTAGE_AFTER, self._jobs)
        else:
            is_hopeless = self._slow_failures >= _GIVE_UP_AFTER_SLOW
            is_hopeless |= self._started >= max(GIVE_UP_AFTER, self._jobs)
        if is_hopeless or self._is_stopping or self._started == len(self._requests):
            return None
        self._started += 1
        return self._started - 1

    def _one_by_one(self) -> None:
        def attempt(request: Request) -> Attempt:
            if self._is_stopping:
                return Attempt(error=KeyboardInterrupt())
            return attempt_here(bound(self._caller.function, request.case), self._timeout)

        def sleep(seconds: float) -> None:
            end = time.monotonic() + seconds
            while time.monotonic() < end and not self._is_stopping:
                time.sleep(_NAP_SECONDS)

        while (at := self._next()) is not None:
            retrying = Retrying(sleep=sleep, **retries.policy(lambda: self._successes))
            self._finish(at, retrying(attempt, self._requests[at]))

    async def _together(self) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while len(running) < self._jobs and (at := self._next()) is not None:
                    running.add(asyncio.create_task(self._call_on_loop(at)))
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for error in [error for task in done if (error := task.exception())]:
                    raise error
        finally:
            for task in running:
                task.cancel()

    async def _call_on_loop(self, at: int) -> None:
        async def attempt() -> Attempt:
            if self._is_stopping:
                return Attempt(error=KeyboardInterrupt())
            return await attempt_on_loop(bound(self._caller.function, self._requests[at].case), self._timeout)

        async def sleep(seconds: float) -> None:
            end = time.monotonic() + seconds
            while time.monotonic() < end and not self._is_stopping:
                await asyncio.sleep(_NAP_SECONDS)

        self._finish(at, await AsyncRetrying(sleep=sleep, **retries.policy(lambda: self._successes))(attempt))

    def _finish(self, at: int, attempt: Attempt) -> None:
        call = self._call_of(self._requests[at], attempt)
        if call.reply:
            self._save(call)
            self._works, self._slow_failures = True, 0
            self._successes += 1
        elif attempt.timed_out or retries.passing_fault(attempt.error):
            self._slow_failures += 1
        self._has_timed_out |= attempt.timed_out
        self._calls[at] = call
        self._caller.progress.advance(call)

    def _call_of(self, request: Request, attempt: Attempt) -> Call:
        error = fault = attempt.error
        if attempt.timed_out:
            cause = f"it timed out after {self._timeout:g} s. If it needs longer, raise the timeout"
        elif isinstance(error, InputError):
            cause = safe_cause(str(error), request.case)
        elif error:
            cause = safe_cause(f"{type(error).__name__}: {error}".removesuffix(": "), request.case)
            cause += _place(error)
            if self._jobs > 1 and "thread" in cause.lower():
                cause += ". If the function is not safe in threads, set jobs to 1"
        else:
            try:
                call = Call(request, self._named, reply_fields(attempt.value, attempt.seconds))
                Row.from_dict(call.record())
                return call
            except InputError as refusal:
                cause, fault = safe_cause(str(refusal), request.case), refusal
            except (ValueError, TypeError, RecursionError) as unread:
                cause = f"what it returned could not be read ({type(unread).__name__}). Return text"
        is_lasting = not attempt.timed_out and not retries.passing_fault(fault)
        return Call(request, self._named, cause=cause, error=error, is_lasting=is_lasting)


def _place(error: BaseException) -> str:
    """The innermost line of the user's own code that the error passed through."""
    ours = Path(__file__).parents[1]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        is_installed = "site-packages" in file.parts or file.is_relative_to(ours)
        if file.is_relative_to(Path.cwd()) and not is_installed:
            return f" ({file.relative_to(Path.cwd())}, line {frame.lineno})"
    return ""
