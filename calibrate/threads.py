"""Threads that run users' code, which may never return, and a process that ends all the same."""

import os
import threading
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

_NAME = "calibrate call"
_GRACE_SECONDS = 2
#: Threads that an abandoned call started itself. Python would wait for them as it exits.
_left_running: list[threading.Thread] = []


def in_daemon_thread(work: Callable[[], T]) -> "Future[T]":
    """Start ``work`` with this thread's context variables. Unlike a pool's thread, it holds up no exit."""
    from concurrent.futures import Future
    from contextvars import copy_context

    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], name=_NAME, daemon=True).start()
    return future


def abandon_threads(but: Collection[threading.Thread]) -> None:
    """Let ``limit_exit`` give up on every thread that is not among these."""
    _left_running.extend(each for each in threading.enumerate() if each not in but and each.name != _NAME)


def limit_exit(status: int) -> int:
    """If an abandoned thread keeps the process from exiting, end it with ``status``. Returns ``status``."""
    if any(thread.is_alive() for thread in _left_running):
        timer = threading.Timer(_GRACE_SECONDS, os._exit, [status])
        timer.daemon = True
        timer.start()
    return status
