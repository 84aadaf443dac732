"""From scored rows to the rule as it is stored: which search runs, and what its result is made to read."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibrate.display import some
from calibrate.errors import InputError
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.learning import frozen, is_blank
from calibrate.fitting.training.unscored import lacking_scores_note, rows_to_fit
from calibrate.goldens import Row, criteria_of
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.held_out import Estimate
from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause, Kind, Rule, Term

#: A criterion with fewer failing rows gets no clause.
MIN_FAILING = 3
#: The clause for failing rows that miss no criterion with a clause of its own.
OTHER = "other"

Warn = Callable[[str], None]
#: For each criterion, a value for each row: 1 for pass, 0 for fail, and NaN where it is unlabelled.
Labels = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class MetricValues:
    """A metric with its value for each labelled row; NaN where it is unscored."""

    metric: Metric
    values: np.ndarray
    #: What it is assessed by. For a metric that learnt, the values from fits that never saw the row's input.
    unseen: np.ndarray


@dataclass(frozen=True, eq=False)
class FittedRule:
    rule: Rule
    held_out: Estimate
    #: The same, with prioritised rows counted too.
    all_rows: Estimate
    #: The rows that the rule can score, and their held-out margins by position.
    sample: Sample
    margins: dict[int, float]
    #: In the panel's order, each followed by the forms in which the rule reads it.
    metrics: dict[str, MetricValues]
    #: Each criterion's labels, and the held-out errors of those that have a clause.
    labels: Labels = field(default_factory=dict)
    criteria: dict[str, Estimate] = field(default_factory=dict)
    #: A mask of the rows that the search was told to leave out.
    left_out: np.ndarray | None = None
    #: The criteria that were given a clause to fit.
    tuned: tuple[str, ...] = ()
    #: The metric that was offered as a second stage, before it learnt.
    second: Metric | None = None
    #: The kind that was searched for. A search for a blend may end in one metric's own threshold.
    searched: Kind = "blend"


def find_rule(
    rows: Sequence[Row],
    metrics: Sequence[Metric],
    everything: Sample,
    suite: Suite,
    warn: Warn,
    left_out: np.ndarray | None = None,
    second: Metric | None = None,
) -> FittedRule:
    """``second`` is the metric whose scores are in ``everything.second``."""
    objective, labels = suite.aim(), _criterion_labels(rows) if everything.failing else {}
    kind = _kind(metrics, everything, labels, suite, warn)
    tuned = _with_clauses(labels, everything.labels) if kind == "criteria" else {}
    everything = replace(everything, criteria=tuned)
    kept_rows = np.arange(len(rows)) if left_out is None else np.flatnonzero(~left_out)
    given = kept_rows[rows_to_fit(everything.take(kept_rows), objective)]
    fitted = fit_sample(everything.take(given), kind, objective, suite.seed)
    used = np.flatnonzero(everything.scored(fitted.rule.reads))
    sample = everything.take(used)
    if len(lacking := np.setdiff1d(kept_rows, used)):
        warn(lacking_scores_note(everything.take(lacking), fitted.rule))
    idle = [m.name for m in metrics if m.name not in fitted.rule.bounds and not is_blank(m)]
    if suite.rule == kind == "all" and idle:
        warn(f"No bound on {some(idle, 12)} improves on the others, so the rule leaves that out.")

    stage = fitted.rule.stage
    kept = _StoredMetrics(rows, metrics, everything, used, fitted.learnt)
    clauses = [kept.stored(clause, whole_bounds=not stage) for clause in fitted.rule.clauses]
    if not tuned:
        clauses.sort(key=lambda clause: kept.place(clause.terms[0]))
    stored = kept.contents()
    if stage and second and everything.second:
        stored[second.name] = _stage_values(second, everything.second, given)
    rule = Rule(fitted.rule.kind, tuple(clauses), stage)
    return FittedRule(
        rule,
        fitted.held_out,
        fitted.all_rows,
        sample.with_columns(sample.complete_columns()),
        dict(zip(given.tolist(), fitted.margins.tolist(), strict=True)),
        stored,
        {**labels, **tuned},
        fitted.criteria,
        left_out,
        tuple(tuned),
        second,
        kind,
    )


def _stage_values(metric: Metric, sample: Sample, fitted: np.ndarray) -> MetricValues:
    """The second stage's metric as it is stored. ``fitted`` are the positions of the rows of the fit."""
    values = sample.values[:, 0]
    if not sample.learners:
        return MetricValues(metric, values, values)
    unseen = values.copy()
    metric, unseen[fitted] = frozen(metric, sample.take(fitted))
    return MetricValues(metric, unseen, unseen)


def _criterion_labels(rows: Sequence[Row]) -> Labels:
    values = {"pass": 1.0, "fail": 0.0, None: math.nan}
    names = sorted(criteria_of(rows))
    return {name: np.array([values[row.label_for(name)] for row in rows]) for name in names}


def has_enough(labels: np.ndarray) -> bool:
    return bool(min((labels == 0).sum(), (labels == 1).sum()) >= MIN_FAILING)


def _with_clauses(labels: Labels, passing: np.ndarray) -> Labels:
    tuned = {name: column for name, column in labels.items() if has_enough(column)}
    explained = np.any([column == 0 for column in tuned.values()], axis=0)
    rest = np.where(passing, 1.0, np.where(explained, math.nan, 0.0))
    if not has_enough(rest):
        return tuned
    return tuned | {OTHER: np.fmin(rest, tuned.get(OTHER, rest))}


def _kind(metrics: Sequence[Metric], everything: Sample, labels: Labels, suite: Suite, warn: Warn) -> Kind:
    if not everything.failing:
        return "all"
    possible = any(map(has_enough, labels.values()))
    if suite.rule == "criteria" and not possible:
        raise InputError(
            f"--rule criteria needs a criterion with {MIN_FAILING} passing and {MIN_FAILING} failing rows.\n"
            "Give failing rows a reason with `calibrate label`, or choose another rule."
        )
    if suite.rule == "criteria" and suite.confidence:
        raise InputError("--confidence guarantees one bound, and --rule criteria has several. Drop one flag.")
    if suite.rule == "criteria" or (
        possible and not suite.rule and not suite.confidence and len(metrics) > 1
    ):
        return "criteria"
    if possible:
        warn("The rows have criteria, which only --rule criteria tells apart. This rule reads the label.")
    return "single" if len(metrics) == 1 else suite.rule or "blend"


class _StoredMetrics:
    """The metrics that a fit stores. A clause adds those that are its own, such as one that learnt."""

    def __init__(
        self,
        rows: Sequence[Row],
        metrics: Sequence[Metric],
        all_: Sample,
        used: np.ndarray,
        learnt: Mapping[str, Mapping[str, Learnt]],
    ) -> None:
        self._rows, self._sample, self._used, self._tuned_with = rows, all_, used, learnt
        self._metrics = {m.name: MetricValues(m, all_.scores[m.name], all_.scores[m.name]) for m in metrics}
        self._places = {metric.name: index for index, metric in enumerate(metrics)}

    def stored(self, clause: Clause, *, whole_bounds: bool) -> Clause:
        """The clause with its terms in the panel's order, and with what good rows score on each.

        ``whole_bounds`` rounds a bound on a count. That would move a band, which is measured from it.
        """
        terms = [self._term(term, clause) for term in sorted(clause.terms, key=self.place)]
        bounds, values = clause.bounds, self._metrics[terms[0].name].values
        is_lone = clause.blended and len(terms) == 1 and abs(terms[0].weight) == 1
        if whole_bounds and is_lone and _are_counts(values):
            bounds = Bounds(min=float(math.ceil(bounds.min or 0)))
        return replace(clause, terms=tuple(terms), bounds=bounds)

    def place(self, term: Term) -> int:
        return self._places[term.metric]

    def contents(self) -> dict[str, MetricValues]:
        """A metric that is still blank is left out."""
        names = sorted(self._metrics, key=lambda name: (self._places[name], name))
        return {name: self._metrics[name] for name in names if not is_blank(self._metrics[name].metric)}

    def _term(self, term: Term, clause: Clause) -> Term:
        base, place = self._metrics[term.metric], self.place(term)
        learns = term.metric in self._sample.learners and bool(base.metric.scorer.learns())
        is_own = learns or term.shape.around is not None
        if learns:
            base = self._learnt(base.metric, clause)
        if is_own and self._sample.criteria:
            term = replace(term, metric=f"{term.metric}_{clause.name}")
        metric = replace(base.metric, name=term.metric)
        self._metrics[term.metric] = replace(base, metric=metric)
        if term.name != term.metric:
            shaped = replace(metric, name=term.name, shape=term.shape)
            read = MetricValues(shaped, term.shape.apply(base.values), term.shape.apply(base.unseen))
            self._metrics.setdefault(term.name, read)
        self._places |= {term.metric: place, term.name: place}
        if not clause.blended:
            return term
        good = term.shape.apply(base.unseen)[self._sample.labels]
        return replace(term, typical=float(f"{np.nanmedian(good):.3g}"))

    def _learnt(self, metric: Metric, clause: Clause) -> MetricValues:
        sample, rows = self._sample, self._used
        if sample.criteria:
            sample, known = sample.for_criterion(clause.name)
            rows = rows[known[rows]]
        metric, left_out = frozen(metric, sample.take(rows), self._tuned_with[clause.name].get(metric.name))
        values = np.array([score.value for score in metric.score(self._rows)], dtype=float)
        unseen = values.copy()
        unseen[rows] = left_out
        return MetricValues(metric, values, unseen)


def _are_counts(values: np.ndarray) -> bool:
    """Whole numbers, and more than the two of a flag, between which a chance may lie."""
    known = np.unique(values[~np.isnan(values)])
    return len(known) > 2 and bool((known == known.round()).all())
