"""Which row of a golden set comes next."""

import hashlib
import json
from collections.abc import Collection, Sequence
from functools import cache, partial

from calibrate.goldens.row import Row
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.queue import Question
from calibrate.labelling.scarce import ScarceFinder


class Order:
    """The queue of a golden set: ties, then seeded random order, with repeats of labelled rows last."""

    def __init__(self, seed: int = 0, scarce_first: bool = False) -> None:
        self._finder = ScarceFinder() if scarce_first else None
        self._place = cache(partial(_shuffled, seed))

    def next(self, rows: Sequence[Row], labeller: Labeller, skipped: Collection[str]) -> Question | None:
        waiting = labeller.waiting(rows, skipped)
        if not waiting:
            return None
        ties = [row for row in waiting if row.undecided]
        if self._finder and not ties:
            pool = sorted((row for row in waiting if not row.label), key=lambda row: self._place(row.id))
            if pick := self._finder.pick(pool, rows):
                return Question(pick, is_prioritised=True)
        done = {(row.input, row.output) for row in rows if not labeller.is_pending(row)}
        first = min(ties or waiting, key=lambda row: ((row.input, row.output) in done, self._place(row.id)))
        return Question(first)


def _shuffled(seed: int, id: str) -> bytes:
    """A row's place in the order. It depends on no other row, so new rows and restarts keep the order."""
    return hashlib.sha256(json.dumps([seed, id]).encode()).digest()
