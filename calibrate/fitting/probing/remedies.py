"""The fixed check that would close a blind spot, priced as it will apply: by fitting again with it.

A check takes the rows that it stops out of the fit, and the rule may loosen by more than the check gains.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibrate.errors import InputError
from calibrate.fitting.probing.alterations import Alteration
from calibrate.fitting.result import Remedy
from calibrate.fitting.suite import Suite, named_check
from calibrate.fitting.training.rules import FittedRule, find_rule
from calibrate.goldens import Row
from calibrate.optimizer.held_out import NoRule
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric
from calibrate.scorers.base import Scorer
from calibrate.scorers.custom.column import Column
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.structure.reading import has_calls_for_reference
from calibrate.stats.rule import Rule
from calibrate.tolerances import Check, Threshold, Tolerances, Verdict
from calibrate.tolerances.tolerances import rule_metrics

# A bound lies beyond the good rows' worst score, strays apart, by this share of that score.
_MARGIN, _STRAYS = 0.2, 0.02
#: A check is worth a new fit if the share of missed rows that it stops exceeds that of good rows by this.
_LEAST_PROMISE = 0.2


def can_be_probed(tolerances: Tolerances) -> bool:
    """A stored column would not follow the altered text. A judge or the user's code may cost money."""
    return not any(each.scorer.costly or isinstance(each.scorer, Column) for each in rule_metrics(tolerances))


def for_probing(tolerances: Tolerances) -> Tolerances:
    checks = [check for check in tolerances.checks if check.required and not check.metric.scorer.costly]
    return Tolerances(checks, rule=tolerances.rule, thresholds=tolerances.thresholds)


@dataclass(eq=False)
class Remedies:
    """A fit, with all that is needed to do it again."""

    suite: Suite
    metrics: Sequence[Metric]
    sample: Sample
    fitted: FittedRule
    tolerances: Tolerances
    #: On the labelled rows, in the sample's order.
    verdicts: Sequence[Verdict]
    #: Each fit, by the rows that its checks stop. Most checks stop none, and so need no new fit.
    _fits: dict[bytes, FittedRule | None] = field(default_factory=dict)
    _stops: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rows = [verdict.row for verdict in self.verdicts]
        self._passed = np.array([bool(verdict.passed) for verdict in self.verdicts])
        self._fits[self.sample.blocked.tobytes()] = self.fitted

    def best(self, alteration: Alteration, altered: Sequence[Row], missed: Sequence[Row]) -> Remedy | None:
        """The most promising check, if it stops a larger share of the missed rows than it adds errors."""
        good, promise, chosen = self._passed & self.sample.labels, _LEAST_PROMISE, None
        for check in self._checks(alteration):
            caught = _stopped(check, missed).mean()
            if caught > promise and (net_gain := caught - self._stopped_rows(check)[good].mean()) > promise:
                promise, chosen = net_gain, check
        remedy = self._priced(chosen, altered, len(missed)) if chosen else None
        return remedy if remedy and remedy.caught / len(missed) > max(self._added_errors(remedy), 0) else None

    def _stopped_rows(self, check: Check) -> np.ndarray:
        if check.name not in self._stops:
            self._stops[check.name] = _stopped(check, self._rows)
        return self._stops[check.name]

    def _added_errors(self, remedy: Remedy) -> float:
        changes = (remedy.false_pass_rate, remedy.false_fail_rate)
        return sum(after - before for before, after in filter(None, changes))

    def _checks(self, alteration: Alteration) -> Iterator[Check]:
        for name in alteration.checks:
            if self._suits(name, (check := named_check(name)).metric.scorer):
                yield check
        good = [row for row in self._rows if row.label == "pass"]
        for name in alteration.bounded:
            metric = named_check(name, min=0).metric
            if self._suits(name, metric.scorer):
                values = [score.value for score in metric.score(good) if score.value is not None]
                if values and metric.scorer.direction == "lower":
                    yield named_check(name, max=-_floor(-np.array(values)) + 0.0)
                elif values:
                    yield named_check(name, min=_floor(np.array(values)))

    def _suits(self, name: str, scorer: Scorer) -> bool:
        """Whether the rows have what it reads, and it needs no model that the fit has not run."""
        try:
            scorer.bound_to(self._rows)
        except InputError:
            return False
        if isinstance(scorer, PairScorer) and any(
            scorer.field_of(row) == "reference" and has_calls_for_reference(row) for row in self._rows
        ):
            return False
        return type(scorer).prefetch is Scorer.prefetch or any(metric.name == name for metric in self.metrics)

    def _priced(self, check: Check, altered: Sequence[Row], missed: int) -> Remedy | None:
        blocked = self.sample.blocked | self._stopped_rows(check)
        if (fitted := self._fit(blocked)) is None:
            return None
        thresholds = {name: Threshold.of(each.metric, None) for name, each in fitted.metrics.items()}
        refitted = Tolerances([*self.suite.checks, check], rule=fitted.rule, thresholds=thresholds)
        if not can_be_probed(refitted):
            return None
        values = {name: each.values for name, each in fitted.metrics.items()}
        passed, labels = _passed(fitted.rule, values) & ~blocked, self.sample.labels
        before, after = self.fitted.held_out, fitted.held_out
        if np.isnan([before.balanced_accuracy, after.balanced_accuracy]).any():
            before, after = self.fitted.all_rows, fitted.all_rows  # they still show which way the errors move
        return Remedy(
            check,
            caught=missed - sum(bool(verdict.passed) for verdict in for_probing(refitted).replay(altered)),
            new_false_fails=int(self._passed[labels].sum() - passed[labels].sum()),
            fewer_false_passes=int(self._passed[~labels].sum() - passed[~labels].sum()),
            false_pass_rate=(before.false_pass_rate, after.false_pass_rate) if self.sample.failing else None,
            false_fail_rate=(before.false_fail_rate, after.false_fail_rate),
        )

    def _fit(self, blocked: np.ndarray) -> FittedRule | None:
        if (key := blocked.tobytes()) not in self._fits:
            sample = replace(self.sample, blocked=blocked)
            try:
                self._fits[key] = find_rule(
                    self._rows,
                    self.metrics,
                    sample,
                    self.suite,
                    lambda _: None,
                    self.fitted.left_out,
                    self.fitted.second,
                )
            except NoRule:
                self._fits[key] = None
        return self._fits[key]


def _passed(rule: Rule, values: Mapping[str, np.ndarray]) -> np.ndarray:
    scores = {clause: clause.score(values) for clause in rule.clauses}
    passed = np.all([clause.bounds.contains(score) for clause, score in scores.items()], axis=0)
    if not (stage := rule.stage):
        return np.asarray(passed)
    needed = stage.needed({clause.name: clause.bounds.margin(score) for clause, score in scores.items()})
    return np.where(np.isnan(needed), passed, stage.bounds(0.0).contains(values[stage.metric] - needed))


def _stopped(check: Check, rows: Sequence[Row]) -> np.ndarray:
    return np.array([finding is not None and finding.passed is False for finding in check.findings(rows)])


def _floor(good: np.ndarray) -> float:
    lowest = float(np.quantile(good, _STRAYS, method="lower"))
    bound = lowest - _MARGIN * abs(lowest)
    return math.floor(bound) if bound > 1 else math.floor(bound * 100) / 100
