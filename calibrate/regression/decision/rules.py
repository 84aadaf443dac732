"""The one place that decides whether a run passes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from calibrate.display import count, excerpt, some
from calibrate.regression.answers.fairness import is_unapproved
from calibrate.regression.checks import is_estimate
from calibrate.regression.decision.changes import changed_answers
from calibrate.regression.decision.drift import with_drift_failures
from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.decision.fields import wrong_fields
from calibrate.regression.decision.labels import after_labels
from calibrate.regression.decision.limits import budget_failures, floor_failures
from calibrate.regression.guards.table import GUARDS, NO_ANSWER, OutputGuard
from calibrate.regression.measurements import ALARMING_SHARE, Measurements
from calibrate.regression.rows import ComparedInput
from calibrate.regression.tally import FaultTally
from calibrate.stats.counts import shared_level
from calibrate.stats.paired import Change
from calibrate.tolerances.gate_settings import RULE_SHARE

PASSED, FAILED, UNDECIDED = 0, 1, 3

ScoreVerdict = Literal["worse", "better", "same"]

#: At most this share of the old run's inputs may go uncompared.
MOST_MISSING = 0.1
#: Each input that tripped a guard in the old run adds this many to the number that proves a fault.
_PROOF_FOR_EACH_OLD = 5


class Decision(NamedTuple):
    #: What the scores alone say.
    verdict: ScoreVerdict
    #: Every reason why the run does not pass, those that fail it first.
    failures: list[Failure]

    @property
    def status(self) -> int:
        if any(map(_fails, self.failures)):
            return FAILED
        return UNDECIDED if self.failures else PASSED


def decide(found: Measurements) -> Decision:
    rules = _Rules(found)
    verdict = rules.verdict()
    failures = [
        *rules.retrieval(),
        *rules.regression(verdict),
        *rules.checks(),
        *rules.critical(),
        *rules.guards(),
    ]
    of_fields = list(wrong_fields(found, failures))
    failures += of_fields
    if not any(map(_fails, failures)):
        failures += [each for each in rules.plain_failures() if all(each.ids != f.ids for f in of_fields)]
        failures += list(changed_answers(found, failures))
    failures = [*rules.incomplete(), *failures, *floor_failures(found), *budget_failures(found)]
    failures = with_drift_failures(found, after_labels(found, failures))
    return Decision(verdict, sorted(failures, key=lambda failure: not _fails(failure)))


def _fails(failure: Failure) -> bool:
    return failure.kind not in ("incomplete", "review")


class _Rules:
    def __init__(self, found: Measurements) -> None:
        self.found = found
        self.steady = found.runs.steady
        by_name = {check.name: check for check in found.tolerances.checks}
        #: The checks that a healthy model fails now and then.
        self.tested = {
            name
            for name in found.checks
            if name in found.runs.lenient or (is_estimate(by_name[name]) and not self.steady)
        }
        tallies = [found.crossings, *found.guards.values(), *(found.checks[name] for name in self.tested)]
        if len(NO_ANSWER.intersection(found.guards)) > 1:
            tallies.append(found.unanswered)
        tests = [test for each in tallies for test in (each.paired_test, each.added_test)]
        self.level = shared_level(tests, found.settings.alpha * (1 - RULE_SHARE))

    def beyond_chance(self, tally: FaultTally) -> tuple[str, ...]:
        """The ids of the inputs with the fault, if there are more than chance explains."""
        compared = tally.newly if tally.paired_test.p_value <= self.level else ()
        return compared + (tally.among_added if tally.added_test.p_value <= self.level else ())

    def verdict(self) -> ScoreVerdict:
        """Some outputs may collapse while the others gain margin, so the pass rate is tested too."""
        found, margin = self.found, self.found.settings.margin
        if not found.has_pass_rate:
            return "same"
        if self._fell(found.change) or self._fell_from_approved_answers():
            return "worse"
        lost = found.overall.old_pass_rate - found.overall.new_pass_rate
        crossings = found.crossings.paired_test
        level = found.settings.alpha if found.change.verdict == "better" else self.level
        if crossings.p_value <= level and lost >= margin and self.found.plainly_moved(-1):
            return "worse"
        return "better" if found.change.verdict == "better" and lost <= 0 else "same"

    def _fell(self, change: Change) -> bool:
        return change.verdict == "worse" and change.mean <= -self.found.settings.margin

    def _fell_from_approved_answers(self) -> bool:
        borrowing, overall = self.found.borrowing, self.found.overall
        if borrowing is None or overall.old_pass_rate - overall.new_pass_rate < self.found.settings.margin:
            return False
        return borrowing.unpaired_p_value <= self.level

    def _rests_on_unapproved_answers(self) -> bool:
        found = self.found
        if found.borrowing is None or not any(is_unapproved(e) and e.direction < 0 for e in found.inputs):
            return False
        return not self._fell(found.borrowing.trusted_change) and not self._fell_from_approved_answers()

    def regression(self, verdict: ScoreVerdict) -> Iterator[Failure]:
        found = self.found
        if verdict == "worse" and self._rests_on_unapproved_answers():
            opening = "The scores fell, against old answers that nobody has approved, on"
            yield failure_on("review", opening, found.worse)
        elif verdict == "worse":
            what = "The scores" if found.change.verdict == "worse" else "The pass rate"
            yield Failure("regression", f"{what} fell by more than chance explains.", tuple(found.worse))
        if found.crossings.added_test.p_value <= self.level:
            yield failure_on(
                "review", "New inputs fail more often than the old ones:", found.crossings.among_added
            )

    def checks(self) -> Iterator[Failure]:
        found = self.found
        proven = {
            name: self.beyond_chance(tally) if name in self.tested else tally.ids
            for name, tally in found.checks.items()
        }
        for name, ids in {**found.runs.leaks, **proven}.items():
            if ids:
                yield failure_on("check", f'The required check "{excerpt(name)}" newly fails on', ids)

    def critical(self) -> Iterator[Failure]:
        critical = self.found.critical
        sure = critical.ids if self.steady else critical.repeatedly
        if sure:
            yield failure_on("critical", "A critical answer got worse on", sure)
        if doubtful := [name for name in critical.ids if name not in sure]:
            yield failure_on("review", "A critical answer got worse, which may be chance, on", doubtful)

    def guards(self) -> Iterator[Failure]:
        failures = [self._guard(GUARDS[name], tally) for name, tally in self.found.guards.items()]
        yield from filter(None, failures)
        if not any(failure and _fails(failure) for failure in failures):
            yield from self._unanswered(any(failures))

    def _guard(self, guard: OutputGuard, tally: FaultTally) -> Failure | None:
        ids = self.beyond_chance(tally)
        if guard.proof and len(tally.newly) >= guard.proof + _PROOF_FOR_EACH_OLD * tally.old_inputs:
            ids += tally.newly
        if guard.proof == 1 and not tally.old_inputs:
            ids += tally.among_added
        doubtful = tally.newly if self.found.is_in_doubt(len(tally.newly), tally.mended_inputs) else ()
        if not (named := tuple(dict.fromkeys(ids)) or doubtful):
            return None
        inputs = (*self.found.inputs, *self.found.added)
        at_least = "at least " if any(each.changed and not each.inspected for each in inputs) else ""
        message = f"For {at_least}{count(len(named), 'input')}, the output {guard.fault}: {some(named)}."
        if guard.is_a_doubt and guard.reads_boilerplate:
            message += " If that text is right, name it with --ignore, or ignore= in Python."
        return Failure("guard" if ids and not guard.is_a_doubt else "review", message, named)

    def _unanswered(self, in_doubt: bool) -> Iterator[Failure]:
        """Refusals, filler and the like may each be too few, and together too many."""
        tally, added = self.found.unanswered, len(self.found.added)
        if ids := self.beyond_chance(tally):
            yield failure_on("guard", "There is newly no real answer for", ids)
        elif not in_doubt and not tally.old_inputs and len(tally.among_added) >= max(added / 2, 2):
            yield failure_on("review", "There is no real answer for the new", tally.among_added)

    def retrieval(self) -> Iterator[Failure]:
        if ids := self.found.passages_lost:
            yield failure_on("retrieval", "The retrieved passages no longer hold the answer for", ids)

    def incomplete(self) -> Iterator[Failure]:
        found, gaps = self.found, self.found.gaps
        if gaps.unscored:
            message = f"{count(len(gaps.unscored), 'new output')} could not be scored: {some(gaps.unscored)}."
            yield Failure("incomplete", f"{message} The first: {gaps.cause}", tuple(gaps.unscored))
        if gaps.unjudged:
            message = f"{count(len(gaps.unjudged), 'old output')} could not be scored: {some(gaps.unjudged)}."
            yield Failure("incomplete", f"{message} The first: {gaps.unjudged_cause}", tuple(gaps.unjudged))
        if gaps.critical:
            yield failure_on("incomplete", "The new run has no output for a critical row, on", gaps.critical)
        if gaps.broken:
            opening = "The call newly fails, for a reason that no retry would mend, on"
            yield failure_on("incomplete", opening, gaps.broken)
        if gaps.missing_share > MOST_MISSING + 1e-9:
            message = (
                f"{len(gaps.missing):,} of {count(gaps.expected, 'input')} could not be compared in full."
            )
            yield Failure(
                "incomplete", f"{message} At most a tenth of a run may be missing.", tuple(gaps.missing)
            )
        elif found.has_pass_rate and not found.runs.applied:
            yield Failure("incomplete", "No rule or required check applied to any output.")
        if not found.runs.tone_read and any(each.text and each.new_inputs for each in found.runs.boilerplate):
            message = "The tone of the new boilerplate was not read, for want of the embedding model."
            yield Failure("incomplete", f"{message} Run `calibrate prefetch`, or ignore that text.")

    def plain_failures(self) -> Iterator[Failure]:
        """Too few for the test to be sure of, and too plain to pass."""
        fell, mended = self.found.plainly_moved(-1), len(self.found.plainly_moved(1))
        if len(fell) - mended < ALARMING_SHARE * len(self.found.inputs):
            fell = [each for each in fell if not self._only_misses_a_tested_check(each)]
        if self.found.is_in_doubt(len(fell), mended):
            yield failure_on("review", "The output newly fails on", [each.id for each in fell])

    def _only_misses_a_tested_check(self, each: ComparedInput) -> bool:
        failed = {name for row in each.new for name in row.failed}
        return bool(failed) and failed <= self.tested | self.found.runs.leaks.keys()
