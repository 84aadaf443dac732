"""A pass rate for each input that was sampled several times, in bounded memory."""

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from calibrate.stats.gate import PassCount

if TYPE_CHECKING:
    from sqlite3 import Connection

#: An input that fails this many unlabelled samples, and passes none, is broken and not unlucky.
CONCLUSIVE_SAMPLES = 3

_BUFFERED_SAMPLES = 5000

# A prompt that is sampled with each of several documents is an input for each. With fewer samples to a
# context, the contexts are what a retriever happened to find, and the input stays whole.
_RATES = f"""
CREATE TABLE IF NOT EXISTS rates AS
WITH split AS (
    SELECT input FROM samples GROUP BY input
    HAVING count(DISTINCT context) BETWEEN 2 AND count(*) / {CONCLUSIVE_SAMPLES}
)
SELECT name, total(passed), total(NOT passed), total(passed IS NULL), total(NOT labelled), min(rowid) AS first
FROM samples GROUP BY input, CASE WHEN input IN split THEN context END HAVING count(*) > 1
ORDER BY total(passed) / count(*), count(*) DESC, first
"""


class Sample(NamedTuple):
    """Which input an output answers."""

    #: Hashes, the same in every process.
    input: int
    context: int
    #: What to call the input. The first sample's name is used.
    name: str
    #: A labelled row belongs to a golden set, where an input may have only bad outputs on purpose.
    labelled: bool


class InputRate(NamedTuple):
    name: str
    counts: PassCount
    unlabelled: int


class InputRates:
    """The samples wait in a temporary SQLite database, which moves to disk as it grows."""

    def __init__(self) -> None:
        self._buffer: list[tuple[object, ...]] = []
        self._database: Connection | None = None

    def add(self, sample: Sample, passed: bool | None) -> None:
        self._buffer.append((*sample, passed))
        if len(self._buffer) >= _BUFFERED_SAMPLES:
            self._flush()

    def __iter__(self) -> Iterator[InputRate]:
        """The inputs with several samples, from the lowest rate up. Call it after the last ``add``."""
        if self._database is None and len({sample[0] for sample in self._buffer}) == len(self._buffer):
            return
        database = self._flush()
        database.execute(_RATES)
        for name, *totals, unlabelled, _ in database.execute("SELECT * FROM rates ORDER BY rowid"):
            yield InputRate(name, PassCount(*map(int, totals)), int(unlabelled))

    def _flush(self) -> "Connection":
        if self._database is None:
            import sqlite3

            self._database = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("CREATE TABLE samples (input, context, name, labelled, passed)")
        self._database.executemany("INSERT INTO samples VALUES (?, ?, ?, ?, ?)", self._buffer)
        self._buffer.clear()
        return self._database
