"""Judging the rows of both runs, in batches, and keeping what a comparison needs of each verdict."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from calibrate.display import Progress, excerpt
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING, PASSED_UNMASKED
from calibrate.observers import notify
from calibrate.regression.answers.fields import FieldCounter
from calibrate.regression.answers.references import (
    reading_the_reference,
)
from calibrate.regression.chances import clause_margins
from calibrate.regression.checks import is_budget
from calibrate.regression.results.store import Results
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.regression.rule_parts import facts_and_form
from calibrate.regression.scoring.jobs import Job, JobPlanner
from calibrate.tolerances import Tolerances, Verdict
from calibrate.tolerances.escalation import escalate, near_the_cut
from calibrate.tolerances.fields import field_reader
from calibrate.tolerances.tolerances import BATCH_ROWS, second_stage_metric
from calibrate.tolerances.verdict import is_checked, within_bounds

_REASON_CHARACTERS = 600


class RunScorer:
    """Fills in the scores of ``RunRow``. An output that both runs have is scored once, as the new run's."""

    def __init__(
        self,
        tolerances: Tolerances,
        old: StoredRun,
        new: StoredRun,
        planner: JobPlanner,
        results: Results,
        *,
        text: bool,
    ) -> None:
        self._tolerances, self._old, self._new = tolerances, old, new
        self._planner, self._text = planner, text
        self._results = results
        #: The positions of the new rows that the second stage is not asked about.
        self._spared: set[int] = set()
        self._of_reference = reading_the_reference(tolerances)
        self._facts, self._form = facts_and_form(tolerances)
        self._budgets = tolerances.part([], [check for check in tolerances.checks if is_budget(check)])
        reader = field_reader(tolerances)
        self.fields = FieldCounter(reader, old, new) if reader else None
        #: Whether the rule or a required check has applied to any new row.
        self.applied = False

    def score(self, inputs: Sequence[ComparedInput], *, needs_pass_rate: bool) -> None:
        """Unless the pass rate is needed, a costly second stage may be spared the unchanged outputs."""
        if not needs_pass_rate:
            self._spared = {row.position for each in _to_spare(self._tolerances, inputs) for row in each.new}
        progress = Progress("Inputs compared", len(inputs))
        for batch in _batches(inputs):
            self._score_batch(batch)
            progress.advance(len(batch))

    def _score_batch(self, inputs: Sequence[ComparedInput]) -> None:
        jobs = [self._planner.jobs_of(each) for each in inputs]
        new_jobs = [job for _, new in jobs for job in new]
        facts = self._judge(self._facts, [job.to_score(job.answer) for job in new_jobs])
        verdicts = self._record(new_jobs, facts, is_new=True)

        known = iter(facts)
        reworded: list[tuple[Job, Verdict | None]] = []
        for each, (old, new) in zip(inputs, jobs, strict=True):
            by_answer = {job.key: next(known) for job in new}
            if self.fields:
                self.fields.add(each, new[0].references)
            reworded += [(job, by_answer.get(job.key)) for job in old]
            self._copy_unchanged(each, {job.scored.position for job in old})
        unknown = [job.to_score(job.answer) for job, was in reworded if was is None]
        fresh = iter(self._judge(self._facts, unknown))
        self._record([job for job, _ in reworded], [next(fresh) if v is None else v for _, v in reworded])
        self._fall_back_on_old(inputs)
        verdicts = self._with_budgets(inputs, verdicts)
        self.applied = self.applied or any(map(is_checked, verdicts))
        decided = zip(new_jobs, verdicts, strict=True)
        notify(self._tolerances, [verdict for job, verdict in decided if not job.scored.unasked])

    def _copy_unchanged(self, each: ComparedInput, rescored: set[int]) -> None:
        """Both copies of an output get one judgement, so that an edited reference makes neither worse."""
        first: dict[int, RunRow] = {}
        for row in each.new:
            first.setdefault(row.content, row)
        for row in each.old:
            if row.position not in rescored:
                _copy_judgement(first[row.content], row)
        if len(each.new) > 1:
            kept = {row.content for row in each.old}
            for row in each.new:
                if row.content in kept:
                    _copy_judgement(first[row.content], row)

    def _fall_back_on_old(self, inputs: Sequence[ComparedInput]) -> None:
        """An unchanged output whose new row cannot be scored, for want of a field, keeps its old scores."""
        pairs = [
            (old, new)
            for each in inputs
            for new in each.new
            if new.passed is None
            for old in [row for row in each.old if row.content == new.content][:1]
            if not self._results.has_failed_on(new.id)
            or _has_more(self._old.given(old), self._new.given(new))
        ]
        jobs = [Job(old, row, row, old.content) for old, _ in pairs for row in [self._old.given(old)]]
        self._record(jobs, self._judge(self._facts, [job.row for job in jobs]))
        for old, new in pairs:
            _copy_judgement(old, new)

    def _with_budgets(self, inputs: Sequence[ComparedInput], verdicts: list[Verdict]) -> list[Verdict]:
        """The new rows' whole verdicts. An unchanged output may have taken longer, so each row counts."""
        if not self._budgets:
            return verdicts
        old, new = [row for each in inputs for row in each.old], [row for each in inputs for row in each.new]
        for row, budget in zip(
            old, self._budgets.score_and_judge(list(map(self._old.given, old))), strict=True
        ):
            row.over_budget = budget.failed
        budgets = self._budgets.score_and_judge([verdict.row for verdict in verdicts])
        for row, budget in zip(new, budgets, strict=True):
            row.over_budget = budget.failed
            if within_bounds(budget) is None and row.passed:
                row.passed = None
            if not within_bounds(budget):
                row.reason = row.reason or self._reason(budget)
        return [
            self._joined(verdict.row, verdict, budget)
            for verdict, budget in zip(verdicts, budgets, strict=True)
        ]

    def _record(
        self, jobs: Sequence[Job], facts: Sequence[Verdict | None], *, is_new: bool = False
    ) -> list[Verdict]:
        forms = self._judge(self._form, [job.to_score(job.row) for job in jobs])
        verdicts = [self._joined(job.row, *parts) for job, *parts in zip(jobs, facts, forms, strict=True)]
        verdicts = self._escalated(jobs, verdicts, self._spared if is_new else ())
        for index, (job, verdict) in enumerate(zip(jobs, verdicts, strict=True)):
            scored = job.scored
            left_out = () if scored.is_scored else self._of_reference
            margins = clause_margins(verdict)
            scored.margins = tuple(math.nan if name in left_out else margin for name, margin in margins)
            if left_out:
                verdict = verdicts[index] = _without_scores(verdict, left_out, scored)
            verdict = _without_masked_failures(verdict)
            scored.passed = within_bounds(verdict)
            if not scored.passed:
                scored.failed = verdict.failed
                checks = {found.name for found in verdict.findings if found.fixed}
                if scored.basis == "unapproved":  # the old answer may be the wrong one
                    checks -= self._of_reference
                scored.failed_checks = tuple(name for name in scored.failed if name in checks)
                if is_new or scored.passed is None:
                    scored.reason = self._reason(verdict)
        return verdicts

    def _escalated(
        self, jobs: Sequence[Job], verdicts: list[Verdict], spared: Collection[int]
    ) -> list[Verdict]:
        """The second stage comes after both parts, since either may decide a row.

        An output that is its own reference has no scores to be near a cut with.
        """
        rule = self._tolerances.rule
        if not rule.stage:
            return verdicts
        needs_reference = not self._of_reference.isdisjoint([*rule.bounds, rule.stage.metric])
        asked = [at for at, job in enumerate(jobs) if job.scored.is_scored or not needs_reference]
        metric = second_stage_metric(self._tolerances)
        # A judge or the user's function may be about what the boilerplate says.
        rows = [job.to_score(job.row if metric.scorer.costly else job.answer) for job in jobs]
        verdicts = list(map(_without_masked_failures, verdicts))
        for at in (asked[place] for place in near_the_cut(rule.stage, [verdicts[at] for at in asked])):
            if jobs[at].scored.position in spared and not self._results.knows(metric, rows[at]):
                jobs[at].scored.unasked, verdicts[at] = True, replace(verdicts[at], stage=1)
        asked = [at for at in asked if not jobs[at].scored.unasked]
        both = escalate(rule.stage, metric, [verdicts[at] for at in asked], [rows[at] for at in asked])
        decided = dict(zip(asked, both, strict=True))
        return [decided.get(at, verdict) for at, verdict in enumerate(verdicts)]

    def _reason(self, verdict: Verdict) -> str:
        return excerpt(verdict.reason if self._text else verdict.reason_without_text, _REASON_CHARACTERS)

    def _joined(self, row: Row, facts: Verdict | None, form: Verdict | None) -> Verdict:
        parts = [part for part in (facts, form) if part is not None]
        if len(parts) == 1 and parts[0].row is row:
            return parts[0]
        scores = {name: value for part in parts for name, value in part.scores.items()}
        findings = sorted((found for part in parts for found in part.findings), key=lambda found: found.fixed)
        is_part = facts is not None and facts.is_part
        stage, deferred = (None, ()) if facts is None else (facts.stage, facts.deferred)
        checks = self._tolerances.masking_checks
        return Verdict(row, scores, tuple(findings), checks, is_part, stage, deferred)

    @staticmethod
    def _judge(tolerances: Tolerances | None, rows: Sequence[Row]) -> Sequence[Verdict | None]:
        return tolerances.score_and_judge(rows) if tolerances and rows else [None] * len(rows)


def _to_spare(tolerances: Tolerances, inputs: Sequence[ComparedInput]) -> list[ComparedInput]:
    """The inputs that cancel, if they are most of the run. Fewer calls than that are worth a pass rate.

    New inputs are held against the old run's pass rate, so with any of those, none is spared.
    """
    if not tolerances.rule.stage or not second_stage_metric(tolerances).scorer.costly:
        return []
    cancelling = [each for each in inputs if each.cancels]
    return cancelling if 2 * len(cancelling) > len(inputs) and all(each.old for each in inputs) else []


def _without_masked_failures(verdict: Verdict) -> Verdict:
    """Less the checks that a stored row passed before its credentials were masked."""
    if not (passed := verdict.row.extra.get(PASSED_UNMASKED)):
        return verdict
    return replace(verdict, findings=tuple(found for found in verdict.findings if found.name not in passed))


def _without_scores(verdict: Verdict, names: Collection[str], scored: RunRow) -> Verdict:
    """For an output with no reference but itself. With none at all, a check may have read its context."""
    is_reference = scored.basis != "nothing"
    findings = tuple(
        found
        for found in verdict.findings
        if found.name not in names or (found.fixed and found.value is not None and not is_reference)
    )
    return replace(verdict, findings=findings, is_part=is_reference)


def _has_more(old: Row, new: Row) -> bool:
    """Whether the old row has a field that a scorer may read, and that the new one lacks."""
    lost = any(old.texts(name) and not new.texts(name) for name in ("input", "reference", "context"))
    return lost or bool({*old.extra, *old.scores}.difference(new.extra, new.scores, BOOKKEEPING))


def _copy_judgement(source: RunRow, target: RunRow) -> None:
    target.passed, target.margins, target.reason = source.passed, source.margins, source.reason
    target.failed, target.failed_checks = source.failed, source.failed_checks


def _batches(inputs: Iterable[ComparedInput]) -> Iterator[list[ComparedInput]]:
    batch, rows = [], 0
    for each in inputs:
        batch.append(each)
        rows += len(each.new)
        if rows >= BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch
