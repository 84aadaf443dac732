"""The signals that reach a call in the main thread: an alarm for its time-out, and Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from calibrate.threads import in_daemon_thread

T = TypeVar("T")

_REPEAT_SECONDS = 0.5
#: When the call that is running here must end. It is a list that the call's end empties, since a task
#: that the call started inherits it, and may rightly live on.
_deadline: ContextVar[list[float]] = ContextVar("deadline")


class Overdue(BaseException):
    """Raised inside a call that has run out of time. It is no ``Exception``, which the call might catch."""


def within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result, or ``Overdue`` if it takes longer.

    It runs in this thread if an alarm can stop it there, since it may use what belongs to the thread, such
    as an SQLite connection. Otherwise it gets a thread of its own, and is left behind.
    """
    if not can_sound_alarm():
        future = in_daemon_thread(call)
        try:
            future.exception(seconds)
        except TimeoutError:
            raise Overdue from None
        return future.result()
    due = time.monotonic() + seconds
    with deadline(seconds), alarm(seconds):
        result = call()
    if time.monotonic() >= due:  # The call caught the alarm.
        raise Overdue
    return result


def can_sound_alarm() -> bool:
    return hasattr(signal, "setitimer") and _is_main_thread()


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Mark the code inside as one for the ``alarm`` to stop after ``seconds``."""
    due = [time.monotonic() + seconds]
    token = _deadline.set(due)
    try:
        yield
    finally:
        due.clear()
        _deadline.reset(token)


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """From ``seconds`` on, raise ``Overdue`` in any code of this thread that is past its ``deadline``.

    Another timer, such as a test runner's, is put back afterwards. One that is due first is left to ring.
    """
    if not can_sound_alarm() or 0 < signal.getitimer(signal.ITIMER_REAL)[0] <= seconds:
        yield
        return
    start = time.monotonic()
    handler = signal.signal(signal.SIGALRM, _stop_if_overdue)
    left, interval = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left - (time.monotonic() - start), 0.001), interval)


def _stop_if_overdue(*_: object) -> None:
    if any(time.monotonic() >= due for due in _deadline.get(())):
        raise Overdue


@contextmanager
def first_interrupt(handle: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C calls ``handle``. The second raises ``KeyboardInterrupt`` as usual."""
    if not _is_main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        handle()

    signal.signal(signal.SIGINT, on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
