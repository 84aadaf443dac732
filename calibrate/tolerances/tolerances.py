"""Tolerances: a rule and fixed checks, ready to judge outputs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from calibrate.encoding import Guess
from calibrate.errors import InputError
from calibrate.files import relative_path, write_if_changed
from calibrate.goldens import Row
from calibrate.goldens.row import FIELDS
from calibrate.importers.read import READING_OPTIONS, as_rows, read_goldens
from calibrate.observers import notify
from calibrate.scorers import Metric, Score, score_metrics
from calibrate.stats.rule import Clause, Rule
from calibrate.tolerances.approved import ApprovedAnswers, baseline_rows, lacks_reference, without_reference
from calibrate.tolerances.asserting import assertions
from calibrate.tolerances.asserting.gating import Gating
from calibrate.tolerances.check import Check, leak_checks, named_apart
from calibrate.tolerances.escalation import escalate, with_time_limit
from calibrate.tolerances.examples import missing_examples
from calibrate.tolerances.findings import rule_findings
from calibrate.tolerances.freshness import FittedScorers, require_unchanged
from calibrate.tolerances.notices import warn_once
from calibrate.tolerances.storage.evidence import Evidence
from calibrate.tolerances.storage.file import Contents, to_document
from calibrate.tolerances.storage.toml_ import place, to_toml
from calibrate.tolerances.subsets import rule_of_only, rule_without
from calibrate.tolerances.threshold import Pin, Threshold, pin_of
from calibrate.tolerances.verdict import Verdict
from calibrate.user_code import require_storable

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

BATCH_ROWS = 512


class Tolerances(Gating):
    """Get one from ``load_tolerances`` or a fit, or build one in code: ``Tolerances([Check(...)])``."""

    def __init__(
        self,
        checks: Iterable[Check] = (),
        *,
        rule: Rule | None = None,
        thresholds: Mapping[str, Threshold] | None = None,
        evidence: Evidence | Mapping[str, Any] | None = None,
        goldens: Path | None = None,
        path: Path | None = None,
        _may_be_empty: bool = False,
    ) -> None:
        self.rule = rule or Rule()
        self.thresholds = dict(thresholds or {})
        self.checks = named_apart(checks, taken=[*self.rule.names, *self.rule.bounds])
        #: What the fit knew: counts, status and held-out figures.
        self.fitted = evidence if isinstance(evidence, Evidence) else Evidence.from_table(evidence or {})
        #: The golden set that it was fitted on, and the file that it was loaded from.
        self.goldens, self.path = goldens, path
        #: The config file of the fit.
        self.config = path.parent / self.fitted.config if path and self.fitted.config else None
        #: The baseline whose answers serve where the golden set has no approved one.
        self.baseline = path.parent / self.fitted.baseline if path and self.fitted.baseline else None
        #: Whether the file's rule was edited after the fit. The fit's figures are then not in ``evidence``.
        self.edited = False
        self._pins: Sequence[Pin] | None = None
        #: Whether it stands in for the fit of a suite that has none yet.
        self.awaits_fit = _may_be_empty
        self._fresh = self._warned = self._is_part = False
        if not self.rule.metrics and not self.checks and not _may_be_empty:
            raise InputError("there is no rule and no check, so everything would pass. Add a check or fit.")

    @classmethod
    def without_rule(cls, checks: Iterable[Check] = ()) -> "Tolerances":
        """For comparing runs before there are labels. With no check, ``check`` passes no output."""
        return cls(checks, _may_be_empty=True)

    @property
    def judges_outputs(self) -> bool:
        """Whether there is a rule or a required check, so that an output can pass or fail.

        Before a suite's fit, a leak check does not count: that nothing leaks says nothing of an answer.
        """
        checks = (check for check in self.checks if check.forgivable or not self.awaits_fit)
        return bool(self.rule.clauses) or any(check.required for check in checks)

    @property
    def evidence(self) -> dict[str, Any]:
        """The file's ``[evidence]`` table."""
        return self.fitted.to_table()

    @cached_property
    def masking_checks(self) -> tuple[Check, ...]:
        """What to mask by: the checks, and one for each metric of the rule that looks for leaks."""
        return (*self.checks, *leak_checks(rule_metrics(self), ()))

    def check(self, output: str, **fields: Any) -> Verdict:
        """Judge one output. Any row field is a keyword: ``reference``, ``context``, ``input``, ``tags``…"""
        if fields.keys() - FIELDS:
            assertions.reject_misspelt(fields, self._columns())
        return self.check_batch([Row.from_dict({**fields, "output": output})])[0]

    def check_many(self, rows: Iterable[Row | Mapping[str, Any]]) -> Iterator[Verdict]:
        """Judge rows lazily, in batches, in order."""
        stream = as_rows(rows)
        while batch := list(islice(stream, BATCH_ROWS)):
            yield from self.check_batch(batch)

    def check_batch(self, rows: Sequence[Row]) -> list[Verdict]:
        """Judge rows together."""
        verdicts = self.replay(rows)
        notify(self, verdicts)
        return verdicts

    def replay(self, rows: Sequence[Row]) -> list[Verdict]:
        """Judge rows that are not new outputs: a test run neither counts nor records them."""
        self.require_fresh()
        return self.score_and_judge(rows)

    def score_and_judge(self, rows: Sequence[Row]) -> list[Verdict]:
        """Judge rows with today's scorers, whatever has become of them."""
        if not self.needs_approved_answers or all(row.texts("reference") for row in rows):
            return self.judge(rows, score_metrics(first_stage_metrics(self), rows))
        filled = self.approved.filled(rows)
        verdicts = self.judge(filled, score_metrics(first_stage_metrics(self), filled))
        return [self.as_given(verdict, row) for verdict, row in zip(verdicts, rows, strict=True)]

    @property
    def needs_approved_answers(self) -> bool:
        """Whether the rule was fitted with approved answers as the references of rows that had none."""
        return bool(self.fitted.approved_answers)

    def approved_answers(self, row: Row) -> tuple[str, ...]:
        """The golden set's passing outputs for the row's input, less the row's own output."""
        return self.approved.passing(row)

    @cached_property
    def approved(self) -> ApprovedAnswers:
        """The file holds no text, so the answers are read from the golden set and the baseline."""
        if not self.needs_approved_answers and not (self.goldens and self.goldens.exists()):
            return ApprovedAnswers(())
        with place(f"{self.path or 'The rule'} compares outputs with the approved answers of its golden set"):
            rows = golden_rows(self)
            of_calls = any(metric.scorer.compares_calls() for metric in first_stage_metrics(self))
            return ApprovedAnswers(rows, baseline_rows(self.baseline), self.fitted.tags, of_calls=of_calls)

    def as_given(self, verdict: Verdict, row: Row) -> Verdict:
        """The verdict with the caller's row, so that no approved answer is recorded as its reference."""
        if verdict.row.texts("reference"):
            return replace(verdict, row=row)
        lacking = lacking_a_reference(self, row)
        findings = [
            without_reference(found, is_approved=self.approved.is_approved(row))
            if found.passed is None and found.name in lacking
            else found
            for found in verdict.findings
        ]
        return replace(verdict, row=row, findings=tuple(findings))

    def judge(self, rows: Sequence[Row], scores: Mapping[str, Sequence[Score]]) -> list[Verdict]:
        """Judge rows whose tuned metrics are already scored. The second stage's may be among them."""
        fixed = [check.findings(rows) for check in self.checks]
        verdicts = []
        for index, (values, tuned) in enumerate(rule_findings(self.rule, scores, len(rows))):
            checked = [finding for column in fixed if (finding := column[index])]
            values |= {finding.name: finding.value for finding in checked}
            findings = (*tuned, *checked)
            verdicts.append(Verdict(rows[index], values, findings, self.masking_checks, self._is_part))
        if not (stage := self.rule.stage):
            return verdicts
        return escalate(stage, second_stage_metric(self), verdicts, rows, scores.get(stage.metric))

    def changes(self, *, unused: bool = False) -> list[str]:
        """How the scorers behind the verdicts differ from the fit's; with ``unused``, the other scorers."""
        scorers = self._fitted_scorers(unused)
        goldens = partial(golden_rows, self) if self.goldens and self.goldens.exists() else None
        with place(self.path or "tolerances"):
            found = scorers.changes()
            return found + missing_examples(scorers.tuned, self.thresholds.values(), self.checks, goldens)

    @property
    def corrected(self) -> list[str]:
        """Those of ``changes`` that are an upgrade's corrections to built-in scorers. They stop nothing."""
        with place(self.path or "tolerances"):
            return self._fitted_scorers(unused=False).corrections()

    def _fitted_scorers(self, unused: bool) -> FittedScorers:
        tuned = [each for name, each in self.thresholds.items() if (name in self.rule.names) != unused]
        pins = zip(self.checks, self._pins or (), strict=False)
        pinned = [(check, pin) for check, pin in pins if pin and check.required != unused]
        return FittedScorers(tuned, pinned)

    def require_fresh(self) -> None:
        """Raise ``StaleError`` if a function, setting or model has changed since the fit.

        A built-in scorer that an upgrade has corrected only gives one warning.
        """
        if self._fresh:
            return
        if (warning := require_unchanged(self.changes(), self.corrected, self.path)) and not self._warned:
            warn_once(warning, self.path)
        self._fresh = self._warned = True

    def only(self, *metrics: str) -> "Tolerances":
        """These metrics' own thresholds in place of the rule and its second stage. The fixed checks stay."""
        rule = rule_of_only(metrics, self.thresholds)
        is_same = rule.bounds == self.rule.bounds and not self.rule.stage
        return self if not metrics or is_same else self._with_rule(rule)

    def without(self, *metrics: str) -> "Tolerances":
        """The rule less these metrics' bounds, for when another tool applies those itself."""
        rest = self._with_rule(rule_without(metrics, self.rule))
        rest._is_part |= bool(self.rule.clauses)
        return rest

    def part(self, clauses: Sequence[Clause], checks: Sequence[Check]) -> "Tolerances | None":
        """Some of the clauses and checks, with no second stage. ``None`` if there is none of either."""
        if not clauses and not checks:
            return None
        return self._with_rule(Rule(self.rule.kind, tuple(clauses)), checks)

    def _with_rule(self, rule: Rule, checks: Sequence[Check] | None = None) -> "Tolerances":
        twin = Tolerances(
            self.checks if checks is None else checks,
            rule=rule,
            thresholds=self.thresholds,
            evidence=self.fitted.unmeasured(),
            goldens=self.goldens,
            path=self.path,
        )
        twin._is_part, twin.baseline = self._is_part, self.baseline
        twin.edited, twin._pins, twin._warned = self.edited, self._pins, self._warned
        if "approved" in vars(self):
            twin.approved = self.approved
        return twin

    def _columns(self) -> set[str]:
        settings = [t.signature for t in self.thresholds.values()] + [c.to_table() for c in self.checks]
        names = [str(s.get("column") or s.get("scorer", "")) for s in settings] + list(self.thresholds)
        return {name.removeprefix("column:").casefold() for name in names}

    def to_document(self, folder: Path) -> dict[str, Any]:
        """The file's content as plain values, with the golden set's path relative to ``folder``."""
        require_storable(str((self.fitted.options or {}).get("escalate", "")))
        goldens = relative_path(self.goldens, folder) if self.goldens else None
        pins = self._pins
        if pins is None:
            pins = [pin_of(check) if self.thresholds else {} for check in self.checks]
        fitted = replace(self.fitted, config=relative_path(self.config, folder) if self.config else None)
        fitted = replace(fitted, baseline=relative_path(self.baseline, folder) if self.baseline else None)
        return to_document(Contents(self.rule, self.thresholds, self.checks, pins, fitted, goldens))

    def save(self, path: str | Path) -> None:
        """Write a ``tolerances.toml``."""
        write_if_changed(
            Path(path), to_toml(self.to_document(Path(path).parent)), like=[self.goldens, self.config]
        )

    def __getstate__(self) -> dict[str, Any]:
        # A worker may have other scorers installed, so it looks at its own.
        return vars(self) | {"_fresh": False}

    def __repr__(self) -> str:
        return f"Tolerances(rule={str(self.rule)!r}, checks={list(self.checks)})"


def rule_metrics(tolerances: Tolerances) -> list[Metric]:
    """The tuned metrics that a verdict may need: the clauses', then the second stage's."""
    second = [second_stage_metric(tolerances)] if tolerances.rule.stage else []
    return first_stage_metrics(tolerances) + second


def second_stage_metric(tolerances: Tolerances) -> Metric:
    """Of a rule that has a second stage."""
    assert tolerances.rule.stage
    return with_time_limit(tolerances.thresholds[tolerances.rule.stage.metric].metric)


def first_stage_metrics(tolerances: Tolerances) -> list[Metric]:
    """The tuned metrics that are computed for every row."""
    return [tolerances.thresholds[name].metric for name in tolerances.rule.reads]


def lacking_a_reference(tolerances: Tolerances, row: Row) -> frozenset[str]:
    """The names of the clauses and checks that read a reference, and find nothing in its place in the row."""
    metrics = {check.name: [check.metric] for check in tolerances.checks}
    for clause in tolerances.rule.clauses:
        metrics[clause.name] = [tolerances.thresholds[term.metric].metric for term in clause.terms]
    if stage := tolerances.rule.stage:
        metrics[stage.metric] = [tolerances.thresholds[stage.metric].metric]
    return frozenset(
        name for name, used in metrics.items() if any(lacks_reference(each, row) for each in used)
    )


def golden_rows(tolerances: Tolerances, path: str | Path | None = None) -> list[Row]:
    """The fit's own file is read as the fit read it."""
    if path is not None and Path(path).resolve() != tolerances.goldens:
        return read_goldens(path)
    if tolerances.goldens is None:
        raise InputError("the tolerances name no golden set. Give the path of one.")
    reading = tolerances.fitted.reading
    options = {key: reading[key] for key in READING_OPTIONS if key in reading}
    if tolerances.fitted.encoding:
        options.setdefault("encoding", Guess(tolerances.fitted.encoding))
    return read_goldens(tolerances.goldens, **options)
