"""Each metric on its own, the rules that need no fit, and where the chosen rule goes wrong."""

import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from calibrate.fitting.clauses import as_printed, rest_of_rule
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Criterion, Miss, TagErrors
from calibrate.fitting.training.rules import MIN_FAILING, FittedRule, has_enough
from calibrate.fitting.training.samples import column_of
from calibrate.optimizer.held_out import Estimate, estimate
from calibrate.optimizer.objective import OVER_LIMIT, Objective
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric
from calibrate.scorers.custom.column import Column
from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import auc_interval
from calibrate.stats.rule import AS_IT_IS, Clause
from calibrate.stats.sweep import Sweep
from calibrate.stats.thresholds import Loss, Side, one_bound, resampled_range
from calibrate.tolerances import Verdict

CUSTOMARY = Bounds(min=0.8)
_COSINES = ("embedding", "tfidf")
#: A tag needs this many rows of each label before a fit of its own is advised.
_ENOUGH_TO_FIT_APART = 4


def assess_metric(
    metric: Metric,
    scores: np.ndarray,
    labels: np.ndarray,
    objective: Objective,
    seed: int,
    bounds: Bounds | None = None,
) -> MetricResult:
    """A metric with its own best threshold, or with ``bounds`` where the rule has set them."""
    scored = ~np.isnan(scores)
    sweep = Sweep.of(scores[scored], labels[scored], metric.scorer.noise)
    description = (inspect.getdoc(metric.scorer) or "").partition("\n")[0]
    around = metric.shape.around
    if metric.shape != AS_IT_IS:
        shape = "as log-odds" if around is None else f"as its distance from {around:g}"
        description = f"{metric.scorer_name}, {shape}."
    note = ""
    if not sweep.passing or not sweep.failing:
        note = f"no {'failing' if sweep.passing else 'passing'} row was scored"
        if labels.all():
            note = "" if bounds else "not in the rule"
    elif bounds is None:
        cut = column_of(metric).own_cut(sweep, _loss(objective, sweep), bands=around is None)
        if cut is None:
            backwards = sweep.auc() != 0.5 and metric.scorer.direction in ("higher", "lower")
            note = "runs backwards" if backwards else "no separation"
        elif cut.loss >= OVER_LIMIT:
            note = "cannot keep within the limit"
        else:
            bounds = cut.bounds
    result = MetricResult(metric.name, description, scores, labels, bounds, None, None, note=note)
    if sweep.passing and sweep.failing:
        result = replace(result, low_is_good=column_of(metric).side(sweep) == "max")
    return _with_intervals(result, sweep, objective, seed)


def assess_once(
    metric: Metric, scores: np.ndarray, sample: Sample, objective: Objective, seed: int, bounds: Bounds | None
) -> MetricResult:
    """``assess_metric`` with each repeated row counted once towards the threshold and the intervals."""
    rows, _ = sample.distinct()
    result = assess_metric(metric, scores[rows], sample.labels[rows], objective, seed, bounds)
    return replace(result, scores=scores, labels=sample.labels)


def assess_criteria(fitted: FittedRule, seed: int) -> tuple[Criterion, ...]:
    values = {name: each.values for name, each in fitted.metrics.items()}
    clauses = {clause.name: clause for clause in fitted.rule.clauses if clause.name in fitted.criteria}
    criteria = []
    for name, labels in fitted.labels.items():
        known, note = ~np.isnan(labels), ""
        result = printed = scarce = None
        passing, failing = int((labels == 1).sum()), int((labels == 0).sum())
        if clause := clauses.get(name):
            scores = clause.score(values)[known]
            result = assess_blend(scores, labels[known] == 1, clause.bounds, Objective(), seed)
            result = replace(result, name=name, description="The weighted sum that this criterion cuts.")
            printed = as_printed(result, clause)
        elif not has_enough(labels):
            scarce = "failing" if failing < MIN_FAILING else "passing"
            note = f"too few {scarce} rows to fit ({min(passing, failing)}; it takes {MIN_FAILING})"
        else:
            note = "no metric separates its labels" if fitted.criteria else "not fitted apart under this rule"
        held_out = fitted.criteria.get(name)
        criteria.append(Criterion(name, passing, failing, clause, result, printed, held_out, note, scarce))
    return tuple(criteria)


def assess_blend(
    scores: np.ndarray,
    labels: np.ndarray,
    bounds: Bounds,
    objective: Objective,
    seed: int,
    rest: np.ndarray | None = None,
) -> MetricResult:
    scored = ~np.isnan(scores)
    result = MetricResult("blend", "The weighted sum that the rule cuts.", scores, labels, bounds, None, None)
    return _with_intervals(
        replace(result, rest=rest), Sweep.of(scores[scored], labels[scored]), objective, seed
    )


def _with_intervals(result: MetricResult, sweep: Sweep, objective: Objective, seed: int) -> MetricResult:
    if not sweep.passing or not sweep.failing:
        return result
    auc, bounds, rng = sweep.auc(), result.bounds or Bounds(), np.random.default_rng(seed)

    def span(side: Side, cut: float | None, other_side: Bounds) -> tuple[float, float] | None:
        if cut is None:
            return None
        # One edge of a band is resampled with the other held still.
        rows = other_side.contains(result.scores) & ~result.stopped
        inner = Sweep.of(result.scores[rows], result.labels[rows], sweep.noise)
        found = resampled_range(inner, side, _loss(objective, sweep, sweep.passing - inner.passing), rng)
        return found and (min(found[0], cut), max(found[1], cut))

    return replace(
        result,
        auc=auc,
        auc_interval=auc_interval(auc, sweep.passing, sweep.failing),
        min_range=span("min", bounds.min, Bounds(max=bounds.max)),
        max_range=span("max", bounds.max, Bounds(min=bounds.min)),
    )


def _loss(objective: Objective, sweep: Sweep, lost: int = 0) -> Loss:
    return lambda false_pass, false_fail: objective.loss(
        false_pass, false_fail + lost, sweep.passing, sweep.failing
    )


def ranked(results: Sequence[MetricResult], objective: Objective) -> tuple[MetricResult, ...]:
    def rank(result: MetricResult) -> tuple[float, float]:
        if result.bounds is None or result.auc is None:
            return np.inf, 0.0
        counts = np.array(result.false_pass), np.array(result.false_fail)
        loss = float(objective.loss(*counts, len(result.passing), len(result.failing)))
        return round(loss, 9), -result.auc if result.bounds.max is None else result.auc - 1

    return tuple(sorted(results, key=rank))


def customary(sample: Sample, metrics: Sequence[Metric]) -> dict[str, Estimate]:
    """The errors of a cut at 0.80, by its name, if there is a score that people usually cut there.

    That is a cosine similarity, or the user's one column if it looks like one.
    """
    columns = {column.name: column for column in sample.columns}
    for scorer in _COSINES:
        for metric in metrics:
            is_plain = metric.scorer_name == scorer and metric.shape == AS_IT_IS
            if is_plain and metric.name in columns and columns[metric.name].against != "input":
                return _cut_by_custom(sample, metric.name)
    if len(metrics) == 1 and isinstance(metrics[0].scorer, Column):
        scores = sample.scores[metrics[0].name]
        is_graded = np.abs(scores).max() <= 1 and len(np.unique(scores)) > 2
        if is_graded and Sweep.of(scores, sample.labels).auc() > 0.5:
            return _cut_by_custom(sample, metrics[0].name)
    return {}


def _cut_by_custom(sample: Sample, name: str) -> dict[str, Estimate]:
    return {f"{name} >= 0.80 (customary)": estimate(sample, CUSTOMARY.contains(sample.scores[name]))}


def passing_everything(sample: Sample) -> Estimate:
    return estimate(sample, np.ones(len(sample.labels)))


def misses(verdicts: Sequence[Verdict], margins: Mapping[int, float]) -> tuple[Miss, ...]:
    """``margins`` are held-out, by position. A row stopped by a fixed check alone casts little doubt."""
    found = []
    for index, verdict in enumerate(verdicts):
        if verdict.passed is not None and verdict.passed != (verdict.row.label == "pass"):
            against_label = margins.get(index, 0.0) * (1 if verdict.passed else -1)
            found.append(Miss(verdict, float(0.5 + np.tanh(against_label) / 2)))
    return tuple(sorted(found, key=lambda miss: -miss.doubt))


def tag_errors(
    verdicts: Sequence[Verdict], clause: Clause, scores: np.ndarray, decisive: bool
) -> tuple[TagErrors, ...]:
    """Errors for each tag, worst first. ``scores`` are the first clause's, and ``decisive`` if it leads."""
    members, movable = defaultdict(list), (rest_of_rule(verdicts, clause.name) == 1) & ~np.isnan(scores)
    for index, verdict in enumerate(verdicts):
        for tag in dict.fromkeys(verdict.row.tags if verdict.passed is not None else ()):
            members[tag].append(index)
    found = []
    for tag, rows in members.items():
        labels = np.array([verdicts[index].row.label == "pass" for index in rows])
        passed = np.array([bool(verdicts[index].passed) for index in rows])
        passing, failing = int(labels.sum()), int((~labels).sum())
        false_pass, false_fail = int((passed & ~labels).sum()), int((~passed & labels).sum())
        can_be_fitted = decisive and min(passing, failing) >= _ENOUGH_TO_FIT_APART
        apart = can_be_fitted and _better_apart(clause.bounds, scores[rows], labels, movable[rows])
        found.append(TagErrors(tag, passing, failing, false_pass, false_fail, apart))
    return tuple(sorted(found, key=lambda entry: (-entry.false_pass - entry.false_fail, entry.tag)))


def _better_apart(bounds: Bounds, scores: np.ndarray, labels: np.ndarray, movable: np.ndarray) -> bool:
    """Whether the tag's own threshold would mend two rows or more, and 20 points of balanced accuracy."""
    loss = partial(Objective().loss, passing=int(labels.sum()), failing=int((~labels).sum()))
    labels, scores = labels[movable], scores[movable]
    sweep = Sweep.of(scores, labels)
    best = one_bound(sweep, "min" if bounds.max is None else "max", loss)
    if best is None or len(bounds.to_table()) > 1:
        return False
    shared = bounds.contains(scores)
    mended = (shared != labels).sum() - (best.bounds.contains(scores) != labels).sum()
    return bool(mended >= 2 and loss((shared & ~labels).sum(), (~shared & labels).sum()) - best.loss >= 0.4)
