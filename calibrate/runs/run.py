"""A batch of verdicts: its counts, kept in bounded memory, and its exit status."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from calibrate.display import count, excerpt, some
from calibrate.errors import nearest
from calibrate.goldens.row import Row
from calibrate.runs.workers import map_batches
from calibrate.scorers.language import english_only, is_foreign, unsupported_language
from calibrate.stats.gate import PassCount
from calibrate.stats.input_rates import InputRate
from calibrate.stats.pass_rate import Rate, corrected_interval
from calibrate.tolerances import Tolerances, Verdict
from calibrate.tolerances.asserting.rate_gate import UNDECIDED, Problem, RateGate, Result
from calibrate.tolerances.fields import FieldTable, States, field_reader
from calibrate.tolerances.masking import masked_name
from calibrate.tolerances.tolerances import rule_metrics

LISTED_ROWS = 10
LISTED_INPUTS = 20
MAX_TAGS = 1000


class Outcome(NamedTuple):
    """What the reports need of a verdict. It is small, since it may come from another process."""

    id: str
    result: Result
    scores: Mapping[str, float | None]
    reason: str
    label: str | None
    tags: tuple[str, ...]
    #: The names of the bounds that the output missed, advisory ones marked as such.
    missed: tuple[str, ...]
    #: The start of an output that did not pass; ``None`` when text is kept out.
    output: str | None
    #: The criteria and required checks that it missed.
    failed: tuple[str, ...] = ()
    #: Whether it is in a language that some of the scorers do not know.
    foreign: bool = False
    #: Which stage gave the verdict, if the rule has two.
    stage: int | None = None
    #: How each field or tool fared, if the tolerances compare structure and text is not kept out.
    fields: States | None = None

    @property
    def passed(self) -> bool | None:
        return self.result.passed

    @classmethod
    def of(cls, verdict: Verdict, *, text: bool = True, english: bool = False) -> "Outcome":
        row, passed = verdict.row, verdict.passed
        missed = tuple(
            finding.name if finding.required else f"{finding.name} (advisory)"
            for finding in verdict.findings
            if finding.passed is False
        )
        reason = verdict.reason if text else verdict.reason_without_text
        output = excerpt(verdict.masked_row.output, 200) if text and not passed else None
        foreign = english and is_foreign(row.output)
        scores = dict(verdict.scores)
        id, *tags = _names(verdict)
        result = Result.of(verdict, text=text)
        return cls(
            id,
            result,
            scores,
            reason,
            row.label,
            tuple(tags),
            missed,
            output,
            verdict.failed,
            foreign,
            verdict.stage,
        )

    def to_json(self) -> str:
        keys = ["id", "passed", "failed", "scores", "reason", *(["stage"] if self.stage else [])]
        keys += ["fields"] if self.fields else []
        return json.dumps({key: getattr(self, key) for key in keys})


def _names(verdict: Verdict) -> list[str]:
    """The row's id and tags."""
    return [masked_name(name, verdict.row, verdict.checks) for name in (verdict.row.id, *verdict.row.tags)]


def _judge_batch(tolerances: Tolerances, text: bool, rows: Sequence[Row]) -> list[Outcome]:
    return _outcomes(tolerances, tolerances.check_batch(rows), text)


def _outcomes(tolerances: Tolerances, verdicts: Sequence[Verdict], text: bool) -> list[Outcome]:
    english = bool(_english_only(tolerances))
    outcomes = [Outcome.of(verdict, text=text, english=english) for verdict in verdicts]
    if not text or (reader := field_reader(tolerances)) is None:
        return outcomes
    states = (reader.states_of(verdict.row) for verdict in verdicts)
    return [outcome._replace(fields=state) for outcome, state in zip(outcomes, states, strict=True)]


def _english_only(tolerances: Tolerances) -> list[str]:
    """A required check is not among them, since it leaves another language unscored."""
    advisory = [check.metric for check in tolerances.checks if not check.required]
    return english_only(rule_metrics(tolerances) + advisory)


class Run:
    """Many rows held to one set of tolerances. Read its result after the last row."""

    def __init__(self, tolerances: Tolerances, gate: RateGate | None = None) -> None:
        self.tolerances, self.gate = tolerances, gate or RateGate()
        self.total = self.gate.total
        self.by_label = {"pass": PassCount(), "fail": PassCount()}
        #: The first ``MAX_TAGS`` different tags.
        self.by_tag: dict[str, PassCount] = {}
        self.by_field = FieldTable()
        self.missed: Counter[str] = Counter()
        #: Rows with tags, but none of those that the fit was limited to.
        self.other_tags = 0
        self.foreign = self.escalated = 0
        #: The checks that have applied to no row yet.
        self.idle = {check.name: check for check in tolerances.checks if check.tags}
        self._tags_seen: set[str] = set()
        #: The first few rows of each kind.
        self.leaks: list[Outcome] = []
        self.failed: list[Outcome] = []
        self.unscored: list[Outcome] = []

    def judge(
        self, rows: Iterable[Row], *, text: bool = True, jobs: int = 1, dask: str | None = None
    ) -> Iterator[list[Outcome]]:
        """Judge and count rows, a batch at a time. Without ``text``, no outcome quotes a row."""
        for outcomes in map_batches(partial(_judge_batch, self.tolerances, text), rows, jobs=jobs, dask=dask):
            self.add(outcomes)
            yield outcomes

    def take(self, verdicts: Sequence[Verdict], *, text: bool = True) -> list[Outcome]:
        """Count rows that are already judged."""
        outcomes = _outcomes(self.tolerances, verdicts, text)
        self.add(outcomes)
        return outcomes

    def add(self, outcomes: Iterable[Outcome]) -> None:
        fitted = {tag.casefold() for tag in self.tolerances.fitted.tags}
        for outcome in outcomes:
            self.gate.add(outcome.result)
            if outcome.result.checked:
                self._tally(outcome)
            if self.idle and len(self._tags_seen) < MAX_TAGS:
                self._tags_seen.update(outcome.tags)
            if fitted and outcome.tags and fitted.isdisjoint(map(str.casefold, outcome.tags)):
                self.other_tags += 1
            self.foreign += outcome.foreign
            if outcome.fields:
                self.by_field.add(outcome.fields)
            self.escalated += outcome.stage == 2
            for name in self.idle.keys() & outcome.scores.keys():
                del self.idle[name]
            for name in outcome.missed:
                self.missed[name] += 1
            listed = self.unscored if outcome.passed is None else self.failed
            listed = self.leaks if outcome.result.leaked else listed
            if outcome.result.checked and not outcome.passed and len(listed) < LISTED_ROWS:
                listed.append(outcome)

    def _tally(self, outcome: Outcome) -> None:
        if outcome.label:
            self.by_label[outcome.label].add(outcome.passed)
        for tag in dict.fromkeys(outcome.tags):
            if tag not in self.by_tag and len(self.by_tag) < MAX_TAGS:
                self.by_tag[tag] = PassCount()
            if tag in self.by_tag:
                self.by_tag[tag].add(outcome.passed)

    def warnings(self, *, idle: bool = True) -> list[str]:
        """What the verdicts do not show: scorers out of their depth, and checks that met no row."""
        lines = []
        if self.foreign:
            how_many = f"{count(self.foreign, 'output')} {'is' if self.foreign == 1 else 'are'}"
            lines.append(unsupported_language(_english_only(self.tolerances), how_many))
        for name, check in self.idle.items() if idle else ():
            hint = nearest(check.tags[0], self._tags_seen)
            lines.append(f'the check "{name}" applied to no row: none has the tag {some(check.tags)}.{hint}')
        return lines

    @cached_property
    def problem(self) -> Problem | None:
        return self.gate.problem()

    @property
    def status(self) -> int:
        """The command's exit status."""
        if self.problem is None:
            return 0
        return 3 if self.problem in UNDECIDED else 1

    @cached_property
    def inputs(self) -> tuple[list[InputRate], int]:
        """The inputs with the lowest rates, and how many have several samples."""
        rates = self.gate.inputs()
        lowest = list(islice(rates, LISTED_INPUTS))
        return lowest, len(lowest) + sum(1 for _ in rates)

    def rule_errors(self) -> tuple[Rate, Rate] | None:
        """The held-out false-pass and false-fail rates, where the file has them."""
        errors = self.tolerances.fitted.held_out
        if errors.false_pass_rate is None or errors.false_pass_interval is None:
            return None
        if errors.false_fail_rate is None or errors.false_fail_interval is None:
            return None
        false_pass = Rate(errors.false_pass_rate, *errors.false_pass_interval)
        return false_pass, Rate(errors.false_fail_rate, *errors.false_fail_interval)

    def corrected(self, false_pass: Rate, false_fail: Rate) -> tuple[float, float] | None:
        """The interval for the share that people would pass; ``None`` if no share explains the run.

        People might pass none of the unscored rows, or all of them.
        """
        scored = PassCount(self.total.passed, self.total.failed)
        if not scored.rows:
            return 0.0, 1.0
        interval = corrected_interval(Rate.of(scored.passed, scored.rows), false_pass, false_fail)
        if interval is None:
            return None
        known = scored.rows / self.total.rows
        return interval[0] * known, interval[1] * known + (1 - known)
