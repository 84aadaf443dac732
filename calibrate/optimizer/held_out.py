"""How a rule does on rows that it has not seen: the whole fit, redone in every fold.

Every kind of rule is validated here. A fit is handed its training rows alone, so it cannot see another.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from calibrate.errors import InputError
from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.model import Fit
from calibrate.optimizer.sample import Sample
from calibrate.stats.folds import assign_folds, effective_count
from calibrate.stats.intervals import Interval, clopper_pearson, mean_of_two
from calibrate.stats.rule import Rule

Status = Literal["usable", "promising", "unproven"]
FOLDS = 5
MAX_REPEATS = 10
#: A fold that finds no rule tosses a coin for each row, which flatters neither error rate.
_COIN = 0.5
#: Beside prioritised rows, fewer others than this leave a label's error rate unmeasured.
MIN_RANDOM_ROWS = 3


@dataclass(frozen=True)
class Estimate:
    """A rule's errors on rows that it was not fitted on, with 95% intervals."""

    balanced_accuracy: float
    interval: Interval
    false_pass_rate: float
    false_pass_interval: Interval
    false_fail_rate: float
    false_fail_interval: Interval
    #: The numbers of labels, discounted where rows share an input.
    effective_pass: float
    effective_fail: float
    status: Status


def splits(sample: Sample, seed: int) -> Iterator[np.ndarray]:
    """The rows to hold out, fold after fold. Every row is held out equally often."""
    rng = np.random.default_rng(seed)
    # Repeats average out the luck of the split, of which a large set has little.
    for _ in range(min(MAX_REPEATS, max(2, 1000 // len(sample.labels)))):
        folds = assign_folds(sample.labels, sample.groups, FOLDS, rng)
        yield from (folds == fold for fold in np.unique(folds))


class Outcomes(NamedTuple):
    """Arrays with a value for each row, which is NaN where the row is unscored."""

    #: The share of the fits that passed the row, and their mean margin in standard deviations.
    passed: np.ndarray
    margins: np.ndarray
    #: ``passed`` for each criterion's clause alone, with a line for each of ``Sample.criteria``.
    criteria: np.ndarray


def fit_and_predict(sample: Sample, fit: Fit, held: np.ndarray) -> Outcomes:
    """Fit on the rows outside the mask ``held``, and judge those inside it."""
    training, test = sample.split(held)
    shape = len(sample.criteria), len(test.labels)
    if (model := fit(training)) is None:
        return Outcomes(np.full(shape[1], _COIN), np.zeros(shape[1]), np.full(shape, _COIN))
    clauses = model.predict(test)
    passed, margins = model.decide(test, clauses)
    # A criterion that got no clause stops nothing.
    criteria = [clauses[name].passed if name in clauses else np.ones(shape[1]) for name in sample.criteria]
    return Outcomes(passed, margins, np.reshape(criteria, shape))


def cross_validate(sample: Sample, fit: Fit, seed: int) -> Outcomes:
    """Each row's mean outcome over the fits that never saw its input and could score it."""
    totals, counts = np.zeros((2, 2 + len(sample.criteria), len(sample.labels)))
    for held in splits(sample, seed):
        outcomes = np.vstack(fit_and_predict(sample, fit, held))
        totals[:, held] += np.nan_to_num(outcomes)
        counts[:, held] += ~np.isnan(outcomes)
    means = np.where(counts, totals / counts.clip(1), _COIN)
    return Outcomes(np.where(sample.blocked, 0.0, means[0]), np.where(counts[1], means[1], 0.0), means[2:])


def estimate(sample: Sample, passed: np.ndarray) -> Estimate:
    """Error rates with intervals, from how often each row was passed. A repeated row counts once.

    Prioritised rows are no sample of new outputs, and are left out of every figure. They can still show that
    a rule is promising: picking rows by their scores cannot make a useless score predict their labels.
    """
    found = _estimate_of(sample, passed, counted_rows(sample))
    if found.status != "unproven" or not sample.prioritised.any():
        return found
    beats_chance = _estimate_of(sample, passed, sample.distinct()[0]).status != "unproven"
    return replace(found, status="promising") if beats_chance else found


def counted_rows(sample: Sample) -> np.ndarray:
    """The positions of the rows that held-out figures rest on."""
    rows, _ = sample.distinct()
    counted = ~sample.prioritised[rows]
    for of_label in (sample.labels[rows], ~sample.labels[rows]):
        if (of_label & counted).sum() < min(MIN_RANDOM_ROWS, of_label.sum()):
            counted &= ~of_label
    return rows[counted]


def _estimate_of(sample: Sample, passed: np.ndarray, rows: np.ndarray) -> Estimate:
    """From the rows at these positions. A label with none leaves NaN figures, and the status unproven."""
    labels, groups, passed = sample.labels[rows], sample.groups[rows], passed[rows]
    passing, failing = effective_count(groups[labels]), effective_count(groups[~labels])
    false_fail = float(1 - passed[labels].mean()) if passing else math.nan
    false_pass = float(passed[~labels].mean()) if failing else math.nan
    if not passing or not failing:
        unknown = math.nan, math.nan
        passes = clopper_pearson(false_pass * failing, failing) if failing else unknown
        fails = clopper_pearson(false_fail * passing, passing) if passing else unknown
        return Estimate(
            math.nan, unknown, false_pass, passes, false_fail, fails, passing, failing, "unproven"
        )

    def intervals(confidence: float) -> tuple[Interval, Interval, Interval]:
        passes = clopper_pearson(false_pass * failing, failing, confidence)
        fails = clopper_pearson(false_fail * passing, passing, confidence)
        low, high = mean_of_two(false_pass, passes, false_fail, fails)
        return passes, fails, (1 - high, 1 - low)

    passes, fails, accuracy = intervals(0.95)
    status: Status = "usable"
    if accuracy[0] <= 0.5:
        # The lower end of a two-sided 80% interval is the one-sided 90% bound.
        status = "promising" if intervals(0.8)[2][0] > 0.5 else "unproven"
    balanced = 1 - (false_pass + false_fail) / 2
    return Estimate(balanced, accuracy, false_pass, passes, false_fail, fails, passing, failing, status)


def _widened(held_out: Estimate, hopeful: Estimate) -> Estimate:
    """The estimate with the good end of each interval as far out as ``hopeful`` has it.

    A learnt table mends the very rows that the folds missed, so its errors lie between theirs and those on
    its training rows, as in Efron's .632 estimate. The bad ends, and so the status, stay as they are.
    """
    passes, fails = held_out.false_pass_interval, held_out.false_fail_interval
    return replace(
        held_out,
        interval=(held_out.interval[0], max(held_out.interval[1], hopeful.interval[1])),
        false_pass_interval=(min(passes[0], hopeful.false_pass_interval[0]), passes[1]),
        false_fail_interval=(min(fails[0], hopeful.false_fail_interval[0]), fails[1]),
    )


class NoRule(InputError):
    """No threshold does better than chance, or none keeps within the objective's limit."""


@dataclass(frozen=True, eq=False)
class Fitted:
    rule: Rule
    held_out: Estimate
    #: The same with prioritised rows counted too: for comparing fits, and no forecast for new outputs.
    all_rows: Estimate
    #: For each row, how far inside the bounds the fits that never saw it put it.
    margins: np.ndarray
    #: The errors of each criterion's clause, on the rows labelled for that criterion.
    criteria: dict[str, Estimate]
    #: By clause and metric, what was learnt on the way to the rule.
    learnt: Mapping[str, Mapping[str, Learnt]] = field(default_factory=dict)


def fit_and_validate(sample: Sample, fit: Fit, seed: int, *, fold_fit: Fit | None = None) -> Fitted:
    """The rule of all the rows, and its errors on those that it can score. Order and repeats do not count.

    ``fold_fit`` replaces a ``fit`` that needs more rows than a fold has.
    """
    rows, places = sample.distinct()
    sample = sample.take(rows)
    if (model := fit(sample)) is None:
        raise NoRule("no threshold separates the labels.")
    outcomes, scored = cross_validate(sample, fold_fit or fit, seed), sample.scored(model.rule.reads)
    if model.rule.stage and sample.second and not sample.second.scored().all():
        scored &= ~np.isnan(model.decide(sample, model.predict(sample)).passed) | sample.blocked
    criteria = {}
    for name, passed in zip(sample.criteria, outcomes.criteria, strict=True):
        if name in model.rule.bounds:
            labelled, known = sample.for_criterion(name)
            criteria[name] = estimate(labelled.take(known & scored), passed[known & scored])
    whole = estimate(sample.take(scored), outcomes.passed[scored])
    if any(c.decisive and c.name in sample.learners and c.name in model.rule.reads for c in sample.columns):
        trained = np.min([each.passed for each in model.predict(sample).values()], axis=0) * ~sample.blocked
        whole = _widened(whole, estimate(sample.take(scored), ((outcomes.passed + trained) / 2)[scored]))
    all_rows = _estimate_of(sample, outcomes.passed, np.flatnonzero(scored))
    return Fitted(model.rule, whole, all_rows, outcomes.margins[places], criteria, model.learnt)
