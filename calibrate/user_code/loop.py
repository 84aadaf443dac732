"""The one event loop of users' ``async`` code, since a shared client belongs to the loop of its first use."""

import asyncio
import atexit
import os
import threading
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from calibrate.threads import in_daemon_thread

T = TypeVar("T")

_CLEANUP_SECONDS = 1
_is_inside = ContextVar("is_inside_the_loop", default=False)


class _DaemonThreads(ThreadPoolExecutor):
    """For ``asyncio.to_thread``. The usual pool would wait for a stuck call at exit, and limit the jobs."""

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return in_daemon_thread(partial(function, *args, **kwargs))


def wait_for(awaitable: Awaitable[T]) -> T:
    """Run the loop until there is a result: in this thread, unless another loop is running in it."""
    if _is_inside.get():  # The loop is waiting for the code that asks.
        return in_daemon_thread(lambda: asyncio.run(_marked(awaitable))).result()
    if asyncio._get_running_loop():
        return in_daemon_thread(partial(_run, awaitable)).result()
    return _run(awaitable)


def _run(awaitable: Awaitable[T]) -> T:
    loop, turn = _loop_of(os.getpid())
    with turn:
        task = loop.create_task(_marked(awaitable))
        try:
            return loop.run_until_complete(task)
        finally:
            if not task.done():
                _cancel(loop, [task])


async def _marked(awaitable: Awaitable[T]) -> T:
    _is_inside.set(True)
    return await awaitable


@cache
def _loop_of(process: int) -> tuple[asyncio.AbstractEventLoop, threading.Lock]:
    """A forked worker needs a loop of its own."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DaemonThreads())
    atexit.register(_close, loop, process)
    return loop, threading.Lock()


def _cancel(loop: asyncio.AbstractEventLoop, tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        loop.run_until_complete(asyncio.wait(tasks, timeout=_CLEANUP_SECONDS))


def _close(loop: asyncio.AbstractEventLoop, process: int) -> None:
    if process == os.getpid() and not loop.is_running():
        _cancel(loop, asyncio.all_tasks(loop))
        loop.close()
