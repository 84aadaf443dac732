"""One attempt at a call: made, read to its end, timed, and given up when its time is out."""

import asyncio
import inspect
import time
from collections.abc import AsyncIterable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from calibrate.calling.streams import Pieces
from calibrate.signals import Overdue, alarm, deadline
from calibrate.threads import in_daemon_thread
from calibrate.user_code.loop import wait_for

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True

#: What fails one call. Anything else, such as Ctrl-C or `pytest.skip`, ends the run.
_FAULTS = (Exception, SystemExit, Overdue, asyncio.CancelledError)
#: The loop cancels a call that awaits. This much later, the alarm stops one that blocks the loop.
_GRACE_SECONDS = 0.5


@dataclass(frozen=True)
class Attempt:
    #: What the function returned. A stream is read into ``Pieces``.
    value: Any = None
    error: BaseException | None = None
    seconds: float = 0

    @property
    def timed_out(self) -> bool:
        return isinstance(self.error, Overdue)


def is_async(function: Callable[..., Any]) -> bool:
    """Whether calling it only makes a coroutine or an async stream."""
    forms = (function, type(function).__call__)
    return any(inspect.iscoroutinefunction(form) or inspect.isasyncgenfunction(form) for form in forms)


def attempt_here(call: Callable[[], Any], timeout: float) -> Attempt:
    """In this thread and outside any event loop, so that the function may start a loop of its own."""
    try:
        with deadline(timeout), alarm(timeout):
            begun = _begin(call)
    except Overdue as error:
        return Attempt(error=error)
    if not _is_unfinished(begun.value):
        return begun
    with alarm(timeout):
        return wait_for(_complete(begun, timeout))


async def attempt_on_loop(call: partial[Any], timeout: float) -> Attempt:
    """An ``async`` function runs on the loop, and any other in a thread of its own."""
    if is_async(call.func):
        begun = _begin(call)
    else:
        thread = asyncio.wrap_future(in_daemon_thread(partial(_begin, call)))
        try:
            begun = await asyncio.wait_for(thread, timeout)
        except TimeoutError:
            return Attempt(error=Overdue())
    return await _complete(begun, timeout) if _is_unfinished(begun.value) else begun


def _begin(call: Callable[[], Any]) -> Attempt:
    """All of the call that needs no event loop."""
    start = time.perf_counter()
    try:
        value = call()
        value = Pieces(value) if isinstance(value, Iterator) and not inspect.isawaitable(value) else value
    except _FAULTS as error:
        return Attempt(error=error)
    return Attempt(value, seconds=time.perf_counter() - start)


def _is_unfinished(value: Any) -> bool:
    return inspect.isawaitable(value) or isinstance(value, AsyncIterable)


async def _complete(begun: Attempt, timeout: float) -> Attempt:
    """The rest runs as a task of its own, which can be left behind if it will not be cancelled."""
    left = max(timeout - begun.seconds, 0)
    started = asyncio.Event()
    task = asyncio.ensure_future(_awaited(begun, left, started))
    try:
        await started.wait()
        await asyncio.wait([task], timeout=left)
        return task.result() if task.done() else Attempt(error=Overdue())
    finally:
        task.cancel()


async def _awaited(begun: Attempt, timeout: float, started: asyncio.Event) -> Attempt:
    started.set()
    start, value = time.perf_counter(), begun.value
    try:
        with deadline(timeout + _GRACE_SECONDS):
            while inspect.isawaitable(value):
                value = await value
            if isinstance(value, AsyncIterable):
                value = Pieces([piece async for piece in value])
            elif isinstance(value, Iterator):
                value = Pieces(value)
    except _FAULTS as error:
        return Attempt(error=error)
    return Attempt(value, seconds=begun.seconds + time.perf_counter() - start)
