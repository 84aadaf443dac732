"""A run's rows, cut down to what a comparison needs, and an input's rows in both runs."""

import json
import pickle
import re
import weakref
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from tempfile import TemporaryFile
from typing import Literal

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING, GUESSED_LABEL, LASTING_FAULT, MASKED_INPUT, RESULTS
from calibrate.goldens.credentials import with_credentials_masked
from calibrate.goldens.labels import MODEL, USUAL_WORDS, YES_OR_NO, word
from calibrate.goldens.row import TOOL_CALLS, without_results
from calibrate.regression.usage import Usage
from calibrate.stamps import checksum
from calibrate.stats.paired import POINTS
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked_row

#: What a label is about: an input, and an output with its tool calls and passages.
OutputKey = tuple[int | None, int]

#: What the rule holds an output against, if its row has no reference: an approved answer, or an old answer
#: that nobody has approved. One that is itself that answer has no score, and passes by its ``label`` or as
#: the ``baseline``. With ``nothing``, its input has no answer that could serve.
Basis = Literal["", "approved", "unapproved", "label", "baseline", "nothing"]

CRITICAL = "critical"
_CONTENT, _WORDING, _CONTEXT, _CALLS = map(attrgetter, ("content", "wording", "context", "calls"))
_CALL_ID = re.compile(r"(?:(?:tool_?)?(?:call|use)_?)?id", re.IGNORECASE)
_FIELDS_OF_A_ROW = attrgetter(*(each.name for each in fields(Row)))


@dataclass(slots=True)
class RunRow:
    """One row of one run. Its texts are hashes, so that a long run fits in memory."""

    id: str
    tags: tuple[str, ...]
    #: Its place in its run.
    position: int
    #: The input, else the context. ``None`` for a row with neither.
    asked: int | None
    context: int
    #: The output, its tool calls and its passages. Rows that share it are unchanged.
    content: int
    critical: bool
    failed_call: bool
    #: A person's label on this output.
    label: str | None
    #: Its tool calls alone, or 0 with none.
    calls: int = 0
    #: Whether its call failed for a reason that no retry would mend.
    has_lasting_fault: bool = False

    # The rest is filled in as the comparison goes.

    #: What the model said: its calls and its answer, less boilerplate, markup, letter case and full stops.
    wording: int = 0
    #: If its input has boilerplate, hashes of its own (0 with none), and of the rest of its ``content``.
    boilerplate: int = 0
    less_boilerplate: int = 0
    passed: bool | None = None
    #: Whether it is near the cut and was not escalated, being unchanged. Its verdict then only cancels.
    unasked: bool = False
    #: How far inside each clause's bounds the output is.
    margins: tuple[float, ...] = ()
    #: The clauses and required checks that it missed, and those of them that are checks.
    failed: tuple[str, ...] = ()
    failed_checks: tuple[str, ...] = ()
    #: The required limits on its latency, cost and the like that it is over. They are no part of ``passed``.
    over_budget: tuple[str, ...] = ()
    #: Why it did not pass.
    reason: str = ""
    #: The chance that it passes.
    chance: float = 0.0
    #: The guards that it trips.
    faults: tuple[str, ...] = ()
    basis: Basis = ""
    #: The fields and tools in which it differs from its reference, unexcused. ``None`` if none was compared.
    wrong_fields: tuple[str, ...] | None = None
    #: Its mean share of the key words of the old samples, itself aside, and the kind of fact in which it
    #: differs from them all. An input whose samples are all alike has neither.
    agreement: float | None = None
    difference: str = ""

    @property
    def is_scored(self) -> bool:
        """Whether the rule had something to compare it with."""
        return self.basis in ("", "approved", "unapproved")

    @property
    def passes(self) -> bool:
        """As a pass rate counts it."""
        return self.passed is True and not self.over_budget

    @property
    def key(self) -> OutputKey:
        return self.asked, self.content


@dataclass(slots=True)
class ComparedInput:
    """One input's samples in each run. Until both have some, it is not compared."""

    old: list[RunRow]
    new: list[RunRow]
    #: The mean chance of passing in each run.
    old_chance: float = 0.0
    new_chance: float = 0.0
    #: The size of its difference when the paired test flips signs.
    size: float = 0.0
    #: Whether the guards have read it, and whether its new passages no longer hold the answer.
    inspected: bool = False
    lost_its_answer: bool = False

    @property
    def id(self) -> str:
        return (self.new or self.old)[0].id

    @property
    def difference(self) -> float:
        return self.new_chance - self.old_chance

    @property
    def old_pass_rate(self) -> float:
        if len(self.old) > 1 and self.changed:
            # The sample that serves as the reference passes by that alone, so the others stand for the run.
            reference = next((row for row in self.old if not row.is_scored), None)
            return _pass_rate([row for row in self.old if row is not reference])
        return _pass_rate(self.old)

    @property
    def new_pass_rate(self) -> float:
        return _pass_rate(self.new)

    @property
    def direction(self) -> int:
        """-1 if it fell by a point or more, or across a bound; 1 if it rose so; else 0."""
        difference = self.difference
        if not difference:
            return 0
        if round(difference * POINTS) == 0 and (self.new_pass_rate - self.old_pass_rate) * difference <= 0:
            return 0
        return 1 if difference > 0 else -1

    @property
    def changed(self) -> bool:
        return self._differ_in(_CONTENT)

    @property
    def answer_changed(self) -> bool:
        return self._differ_in(_WORDING)

    @property
    def has_a_new_answer(self) -> bool:
        """Unlike ``answer_changed``, this is false where the new run repeats one of several old samples."""
        if len(self.old) == len(self.new) == 1:
            return self.old[0].wording != self.new[0].wording
        return not set(map(_WORDING, self.new)) <= set(map(_WORDING, self.old))

    @property
    def passages_changed(self) -> bool:
        return self._differ_in(_CONTEXT)

    @property
    def calls_changed(self) -> bool:
        return self._differ_in(_CALLS)

    @property
    def is_critical(self) -> bool:
        return any(row.critical for row in self.old) or any(row.critical for row in self.new)

    @property
    def cancels(self) -> bool:
        """Whether both runs give each output equally often, so that no score could tell them apart."""
        old, new = (Counter(map(_CONTENT, rows)) for rows in (self.old, self.new))
        same = (old[key] * len(self.new) == new[key] * len(self.old) for key in old | new)
        return bool(old) and all(same)

    @property
    def unasked(self) -> bool:
        return any(row.unasked for row in self.new)

    @property
    def is_unstable(self) -> bool:
        """Whether, in one run, some of its samples pass and others fail."""
        if self.unasked:
            return False
        return any(len({row.passed for row in rows}) > 1 for rows in (self.old, self.new) if len(rows) > 1)

    @property
    def best_old(self) -> RunRow:
        return max(self.old, key=lambda row: (not row.is_scored, row.chance))

    @property
    def worst_new(self) -> RunRow:
        return min(self.new, key=_worst_first)

    def _differ_in(self, part: Callable[[RunRow], int]) -> bool:
        if len(self.old) == len(self.new) == 1:
            return part(self.old[0]) != part(self.new[0])
        return set(map(part, self.old)) != set(map(part, self.new))


class StoredRun:
    """A run. With ``spool``, its rows wait in a temporary file and not in memory."""

    def __init__(self, rows: Iterable[Row], checks: Sequence[Check], *, spool: bool = False) -> None:
        self._checks = [check for check in checks if check.is_leak]
        self._spool = TemporaryFile() if spool else None  # noqa: SIM115
        if self._spool:
            weakref.finalize(self, self._spool.close)
        self._kept: list[Row] = []
        self._offsets = array("q", [0])
        self.rows: list[RunRow] = []
        self.usage = Usage()
        #: The costly results that came with the rows, which no longer have them.
        self.results: list[object] = []
        for row in rows:
            if RESULTS in row.extra:
                self.results.append(row.extra[RESULTS])
                row = without_results(row)
            masked = self._masked(row)
            self.rows.append(run_row(masked, len(self.rows)))
            self.usage.add(masked)
            self._store(row)

    @cached_property
    def digest(self) -> str:
        """A hash of its outputs, with their calls and passages, that is the same in every process."""
        return checksum("".join(sorted(_stable_hash(self.masked(row)) for row in self.rows)))[:8]

    def given(self, row: RunRow) -> Row:
        """The row as it was given, to be scored."""
        if self._spool is None:
            return self._kept[row.position]
        start, end = self._offsets[row.position : row.position + 2]
        self._spool.seek(start)
        return Row(*pickle.loads(self._spool.read(end - start)))

    def masked(self, row: RunRow) -> Row:
        """The row less credentials and leaks, as a baseline holds it and as it is shown."""
        return self._masked(self.given(row))

    def _masked(self, row: Row) -> Row:
        row = with_credentials_masked(row) if row.extra else row
        return masked_apart(row, self._checks) if self._checks else row

    def _store(self, row: Row) -> None:
        if self._spool is None:
            self._kept.append(row)
            return
        self._offsets.append(self._offsets[-1] + self._spool.write(pickle.dumps(_FIELDS_OF_A_ROW(row))))


def run_row(row: Row, position: int) -> RunRow:
    """Of a row from ``masked_apart``."""
    key = row.input_key()
    asked = hash((*map(_squeezed, key), row.extra.get(MASKED_INPUT))) if key else None
    context = hash(tuple(map(_squeezed, row.texts("context")))) if row.context else 0
    content = content_hash(row, row.output.replace("\r\n", "\n"), context)
    label = None if row.labelled_by == MODEL or GUESSED_LABEL in row.extra else row.label
    failed_call = row.no_output is not None
    found = RunRow(row.id, row.tags, position, asked, context, content, is_critical(row), failed_call, label)
    found.calls = content_hash(row, "", 0) if row.extra.get(TOOL_CALLS) else 0
    found.has_lasting_fault = failed_call and row.extra.get(LASTING_FAULT) is True
    return found


def masked_apart(row: Row, checks: Sequence[Check]) -> Row:
    """The row, masked. Inputs that differ only in an address or a number can still be told apart.

    Twelve bits are enough for that, and far too few to give back what was masked.
    """
    masked = masked_row(row, checks)
    if masked.input_key() == row.input_key():
        return masked
    digest = checksum(" ".join(map(_squeezed, row.input_key())))[:3]
    return replace(masked, extra={MASKED_INPUT: digest, **masked.extra})


def content_hash(row: Row, text: str, context: int) -> int:
    """Of ``text``, which stands for the output, with the row's tool calls and its passages' hash."""
    if calls := row.extra.get(TOOL_CALLS):
        return hash((text, context, json.dumps(without_call_ids(calls), sort_keys=True, default=str)))
    if not row.output:
        # A row of numbers alone has only those to go by.
        return hash((context, row.no_output, frozenset({**own_numbers(row), **row.scores}.items())))
    return hash((text, context))


def _stable_hash(row: Row) -> str:
    calls, passages = without_call_ids(row.extra.get(TOOL_CALLS)), list(map(_squeezed, row.texts("context")))
    return checksum(row.output + json.dumps([calls or None, passages], sort_keys=True, default=str))


def own_numbers(row: Row) -> dict[str, float]:
    return {k: v for k, v in row.extra.items() if isinstance(v, int | float) and k not in BOOKKEEPING}


def without_call_ids(calls: object) -> object:
    """A provider gives each call a new id in every run."""
    if not isinstance(calls, list):
        return calls
    return [
        {key: value for key, value in call.items() if not _CALL_ID.fullmatch(str(key))}
        if isinstance(call, dict)
        else call
        for call in calls
    ]


def is_critical(row: Row) -> bool:
    if not row.extra:
        return False
    given = next((value for name, value in row.extra.items() if name.casefold() == CRITICAL), None)
    # A spreadsheet writes true in its own language, and people tick a cell.
    answer = word(given)
    return answer in ("x", "✓", "✔", "✅") or (answer in YES_OR_NO and USUAL_WORDS.read(answer) == "pass")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _worst_first(row: RunRow) -> tuple[float, ...]:
    return not row.failed_checks, not row.faults, row.chance, not row.difference, row.agreement or 0


def _pass_rate(rows: Sequence[RunRow]) -> float:
    if len(rows) == 1:
        return float(rows[0].passes)
    return fmean(_pass_rate([row]) for row in rows)
