"""Progress of slow work, as log lines. The command line shows them; a test run stays quiet."""

import logging
import time

_SECONDS_BETWEEN_LINES = 3.0


class Progress:
    """Says nothing about work that ends within a few seconds."""

    def __init__(self, what: str, total: int | None = None) -> None:
        self._what, self.total, self._done = what, total, 0
        self._last = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        if time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            total = f" of {max(self.total, self._done):,}" if self.total else ""
            logging.getLogger("calibrate").info("%s: %s%s", self._what, f"{self._done:,}", total)
