"""Whether a judge is down. A process remembers, so that a hundred assertions do not each wait for it."""

from collections import defaultdict
from dataclasses import dataclass
from time import monotonic

#: After this many calls in a row find the judge down, the rest are not made.
OUTAGES = 5
#: A judge that is down, and took this long to fail, is left alone for a while.
_SLOW_SECONDS, _REST_SECONDS = 10, 300


@dataclass
class Health:
    """A circuit breaker for one judge."""

    #: How many calls in a row found it down, and what the last one met.
    outages: int = 0
    cause: str = ""
    _rests_until: float = 0

    @property
    def is_down(self) -> bool:
        return self.outages >= OUTAGES

    @property
    def is_resting(self) -> bool:
        return self.is_down and monotonic() < self._rests_until

    def answered(self) -> None:
        self.outages = 0

    def failed(self, cause: str, seconds: float) -> None:
        self.outages, self.cause = self.outages + 1, cause
        if self.is_down and seconds >= _SLOW_SECONDS:
            self._rests_until = monotonic() + _REST_SECONDS


#: By a judge's name and address, or by the name of a scorer's function.
HEALTH: dict[str, Health] = defaultdict(Health)
