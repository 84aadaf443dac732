"""Who wants to hear of each batch of verdicts. The pytest plugin listens here, so this imports nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: Each is called with the ``Tolerances`` and its ``Verdict`` objects.
OBSERVERS: list[Callable[[Any, Sequence[Any]], None]] = []
#: Each is called with a line for the summary at the end of a test run.
LISTENERS: list[Callable[[str], None]] = []

#: While this environment variable is set, baselines are recorded and not compared with.
UPDATE = "CALIBRATE_UPDATE"

_is_observed = ContextVar("is_observed", default=True)


def notify(tolerances: Any, verdicts: Sequence[Any]) -> None:
    for observer in OBSERVERS if _is_observed.get() else ():
        observer(tolerances, verdicts)


@contextmanager
def unobserved() -> Iterator[None]:
    """Meanwhile nobody hears of this thread's verdicts."""
    token = _is_observed.set(False)
    try:
        yield
    finally:
        _is_observed.reset(token)
