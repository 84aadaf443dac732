"""Who wants to hear of each batch of verdicts. The pytest plugin listens here, so this imports nothing."""

from collections.abc import Callable, Sequence
from typing import Any

#: Each is called with the ``Tolerances`` and its ``Verdict`` objects.
OBSERVERS: list[Callable[[Any, Sequence[Any]], None]] = []
