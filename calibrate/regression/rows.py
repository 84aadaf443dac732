"""A run's rows, cut down to what a comparison needs."""

import marshal
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, NamedTuple

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.tolerances.verdict import Finding, Verdict


class ScoredRow(NamedTuple):
    """One row of one run. Its texts are hashes, so that a long run fits in memory."""

    id: str
    tags: tuple[str, ...]
    #: ``None`` for a row that has nothing to be paired by.
    asked: int | None
    context: int
    #: The output, with the numbers and fields that came with it.
    content: int
    #: Its place in its run.
    position: int
    passed: bool | None
    #: How far inside each clause's bounds the output is.
    margins: tuple[float, ...]
    #: The criteria and required checks that it missed, and those of them that are fixed checks.
    failed: tuple[str, ...]
    broken: tuple[str, ...]

    @classmethod
    def of(cls, verdict: Verdict, position: int) -> "ScoredRow":
        row, failed = verdict.row, verdict.failed
        own = [(key, repr(value)) for key, value in row.extra.items() if key not in BOOKKEEPING]
        content = hash((row.output.replace("\r\n", "\n"), frozenset(row.scores.items()), frozenset(own)))
        margins = tuple(_margin(finding) for finding in verdict.findings if not finding.fixed)
        broken = tuple(f.name for f in verdict.findings if f.fixed and f.name in failed)
        keys = _asked(row), hash(row.texts("context")), content
        return cls(row.id, row.tags, *keys, position, verdict.passed, margins, failed, broken)


class Texts(NamedTuple):
    input: str
    output: str
    reason: str


class ScoredRun(list[ScoredRow]):
    """A run. Its texts wait in ``spool``, a temporary file, for the few rows that get shown."""

    def __init__(
        self, batches: Iterable[Sequence[Verdict]], spool: IO[bytes], *, text: bool, is_new: bool
    ) -> None:
        self._spool, self._offsets = spool, list[int]()
        offset = spool.tell()
        for verdict in chain.from_iterable(batches):
            row, answer = verdict.row, ScoredRow.of(verdict, len(self))
            self.append(answer)
            self._offsets.append(offset)
            reason = ""
            if is_new or answer.passed is None:
                reason = verdict.reason if text else verdict.reason_without_text
            quoted = (row.input or "\n\n".join(row.texts("context")), row.output) if text else ("", "")
            offset += spool.write(marshal.dumps((*quoted, reason)))

    def texts(self, answer: ScoredRow) -> Texts:
        self._spool.seek(self._offsets[answer.position])
        return Texts(*marshal.load(self._spool))


def _asked(row: Row) -> int | None:
    if key := row.input_key():
        return hash(tuple(map(str.strip, key)))
    if not row.has_derived_id:
        return hash(row.id)
    return hash(row.texts("reference")) if row.texts("reference") else None


def _margin(finding: Finding) -> float:
    if finding.value is None:
        return -math.inf if finding.passed is False else math.nan
    return float(finding.bounds.margin(finding.value))
