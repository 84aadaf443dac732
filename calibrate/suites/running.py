"""One run of a suite: the calls, more of them where a critical input is in doubt, and the gate's answer."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from calibrate.calling.caller import Caller, Progress
from calibrate.calling.calls import Call, Request, describe_failures, named_by, requests_for
from calibrate.display import some
from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.regression import gate
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import FAILED, MOST_MISSING, PASSED, UNDECIDED
from calibrate.regression.gate import Outcome
from calibrate.regression.history import seen
from calibrate.regression.history.drift import with_drift
from calibrate.regression.measure import CRITICAL_SAMPLES
from calibrate.regression.origin import Origin
from calibrate.regression.rows import is_critical
from calibrate.suites.journal import Journal
from calibrate.suites.preparing import ReadySuite, Watch, command_for
from calibrate.tolerances.asserting.assertions import RegressionError
from calibrate.tolerances.masking import masked_row

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True

_BREAKAGES = ("regression", "check", "guard", "retrieval")

logger = logging.getLogger("calibrate")


@dataclass(frozen=True)
class Result:
    """What came of one suite. One that could not run has an outcome with status 2 or 3, and nothing else."""

    name: str
    baseline: Path
    outcome: Outcome
    calls: Sequence[Call] = ()
    #: How many of the calls an earlier run had made.
    reused: int = 0
    #: The ids of the critical inputs that were asked again.
    asked_again: Sequence[str] = ()
    #: The failed calls and their causes, with leaks masked.
    failed_calls: str = ""
    #: Whether it is undecided for want of the failed calls, which are then all that the next run makes.
    resumes: bool = False


@dataclass
class Run:
    suite: ReadySuite
    how_to_update: str
    journal: Journal | None = None
    progress: Progress = field(default_factory=Progress)
    watch: Watch = nullcontext
    #: Whether enough calls succeeded for the gate to be asked.
    is_finished: bool = False
    _calls: list[Call] = field(default_factory=list)
    _reused: int = 0

    def result(self) -> Result:
        """Call the function and ask the gate. Raises ``InputError`` if no call succeeds."""
        suite, again = self.suite, []
        requests = requests_for(suite.cases, suite.samples)
        self._call(requests)
        gave_up = len(self._calls) < len(requests)
        if not any(call.reply for call in self._calls):
            raise InputError(self._failed_calls(gave_up))
        failed = sum(not call.reply for call in self._calls)
        # A rerun that meets a new fault, such as a missing key, must not use up the calls that were saved.
        if gave_up or ((suite.records or self._reused) and failed > MOST_MISSING * len(requests)):
            outcome = self._unfinished()
        elif self.journal and self._has_stale_calls():
            logger.warning("The new calls disagree with those of the last run, so all are made afresh.")
            self.journal.discard()
            self._calls, self._reused = [], 0
            return self.result()
        else:
            again = [] if suite.records else self._ask_again()
            outcome, self.is_finished = self._held_to_baseline(), True
        entry, account = suite.entry, self._failed_calls(gave_up)
        resumes = self._resumes(outcome)
        return Result(entry.name, entry.baseline, outcome, self._calls, self._reused, again, account, resumes)

    def end(self, result: Result) -> None:
        """Once the result is reported, no later run may compare its calls, unless it is to resume."""
        if self.journal and self.is_finished and not result.resumes:
            is_red = result.outcome.status != PASSED and not self.suite.records
            by_update, comparison = self.suite.is_candidate or is_red, result.outcome.comparison
            # A review that accepts a green run may add a second sample to these calls.
            by_review = comparison is not None and comparison.lacks_a_sample
            may_be_accepted = (by_update or by_review) and not self._has_leaked()
            self.journal.end(may_be_accepted=may_be_accepted, only_by_review=not by_update)

    def _has_stale_calls(self) -> bool:
        """A model may change unseen. Samples from before and after would excuse any answer as chance."""
        is_mixed = self.journal and self.journal.is_of_a_finished_run and 0 < self._reused < len(self._calls)
        return bool(is_mixed and self._why_samples_disagree(0))

    def _why_samples_disagree(self, excused: int) -> str:
        """How the later samples fail against the first. A doubt alone is no cause."""
        first: list[Row] = []
        later: list[Row] = []
        for call in filter(lambda call: call.reply, self._calls):
            (first if call.request.sample == 1 else later).append(Row.from_dict(call.record()))
        if not (first and later):
            return ""
        found = gate.compare(self.suite.tolerances, first, later, self.suite.entry.settings())
        if failures := [each for each in found.failures if each.kind in _BREAKAGES]:
            return failures[0].message
        if found.answers.contradictions_in_all > excused:
            return f"It contradicts the first for {some(found.answers.changed_facts)}."
        return ""

    def _resumes(self, outcome: Outcome) -> bool:
        if not (self.journal and self.journal.keeps_calls) or all(call.reply for call in self._calls):
            return False
        if not self.is_finished:
            return True
        failures = outcome.comparison.failures if outcome.comparison else []
        has_gaps = outcome.status == UNDECIDED and any(each.kind == "incomplete" for each in failures)
        return has_gaps and not self._has_leaked()

    def _call(self, requests: Sequence[Request]) -> None:
        """Add the calls for these requests, in their order, from the journal where it has them."""
        entry, function, journal = self.suite.entry, self.suite.function, self.journal
        saved = [journal.reply_to(request) if journal else None for request in requests]
        missing = [request for request, reply in zip(requests, saved, strict=True) if not reply]
        self._reused += len(requests) - len(missing)
        caller = Caller(function, str(entry.function), entry.jobs, entry.timeout, self.progress)
        works = any(saved) or any(call.reply for call in self._calls)
        with self.watch():
            made = iter(caller.call_all(missing, journal.save if journal else lambda _: None, works=works))
        for request, reply in zip(requests, saved, strict=True):
            if call := (Call(request, named_by(function), reply) if reply else next(made, None)):
                self._calls.append(call)

    def _ask_again(self) -> list[str]:
        """Where most outputs changed, one worse answer to a critical input may be chance."""
        suite, rows = self.suite, self.rows()
        if not suite.baseline_has_critical and not any(map(is_critical, rows)):
            return []
        found = self._compare(rows)
        ids = set() if found.runs.steady else set(found.critical.ids) - set(found.critical.repeatedly)
        doubtful = [each for each in found.inputs if each.id in ids and suite.samples < CRITICAL_SAMPLES]
        cases = [self._calls[each.new[0].position].request.case for each in doubtful]
        self._call([each for each in requests_for(cases, CRITICAL_SAMPLES) if each.sample > suite.samples])
        return [each.id for each in doubtful]

    def _compare(self, rows: Sequence[Row]) -> Comparison:
        tolerances, entry = self.suite.tolerances, self.suite.entry
        origin = Origin.of_baseline(tolerances, entry.baseline, self._how_to_review())
        return gate.compare(tolerances, iter_stored_rows(entry.baseline), rows, entry.settings(), origin)

    def _how_to_review(self) -> str:
        return command_for("review", self.suite.entry)

    def rows(self) -> list[Row]:
        """Asking again is the gate's doing, so it adds no failed call, and nothing to a total's budget."""
        totals = {each.name for each in self.suite.entry.settings().budgets if each.statistic == "total"}
        rows = []
        for call in self._calls:
            row = Row.from_dict(call.record())
            if call.request.sample <= self.suite.samples:
                rows.append(row)
            elif call.reply:
                rows.append(replace(row, extra=dict(row.extra) | dict.fromkeys(totals & row.extra.keys(), 0)))
        return rows

    def _has_leaked(self) -> bool:
        """Whether a leak check caught something, which the saved calls still hold unmasked."""
        return any(masked_row(row, self.suite.tolerances.masking_checks) != row for row in self.rows())

    def _held_to_baseline(self) -> Outcome:
        suite, entry, records = self.suite, self.suite.entry, self.suite.records
        function = str(entry.function)
        if suite.update and self.journal and self.journal.is_of_a_candidate and entry.baseline.exists():
            # These outputs were shown beside others, so this update accepts what was wrong with them.
            with suppress(InputError, OSError):
                seen.keep(with_drift(self._compare(self.rows()), entry.baseline), entry.baseline, function)
        try:
            outcome = gate.hold_to_baseline(
                suite.tolerances,
                self.rows(),
                entry.baseline,
                entry.settings(),
                update=suite.update,
                how_to_update=self.how_to_update,
                how_to_review=self._how_to_review(),
                like=[entry.inputs],
                function=function,
            )
        except RegressionError as leak:
            outcome = Outcome(FAILED, f"FAILED: {leak}")
        if records and self.journal:
            self.journal.end(may_be_accepted=False)
        return outcome

    def _unfinished(self) -> Outcome:
        what = "no baseline was recorded" if self.suite.records else "nothing was compared"
        return Outcome(UNDECIDED, f"UNDECIDED: too many calls failed, so {what}.")

    def _failed_calls(self, gave_up: bool) -> str:
        entry, checks = self.suite.entry, self.suite.tolerances.masking_checks
        if not (failed := [call for call in self._calls if not call.reply]):
            return ""

        def masked(text: str, call: Call) -> str:
            return masked_row(Row.from_dict({**call.request.case, "output": text}), checks).output

        text = entry.settings().text
        return describe_failures(str(entry.function), failed, gave_up=gave_up, text=text, mask=masked)
