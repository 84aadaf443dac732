"""How a rule does on rows that it has not seen: the whole fit, redone in every fold."""

from collections.abc import Callable

import numpy as np

from calibrate.optimizer.model import Model, accepts
from calibrate.optimizer.result import Estimate, Status
from calibrate.optimizer.sample import Sample
from calibrate.stats.folds import assign_folds, effective_count
from calibrate.stats.intervals import Interval, clopper_pearson, mean_of_two

FOLDS = 5
MAX_REPEATS = 10


def cross_validate(
    sample: Sample, fit: Callable[[Sample], Model | None], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, how often fits that never saw it passed it, and by what mean margin."""
    rng, size = np.random.default_rng(seed), len(sample.labels)
    # Repeats average out the luck of the split, of which a large set has little.
    repeats = min(MAX_REPEATS, max(2, 1000 // size))
    passed, margins = np.zeros(size), np.zeros(size)
    for _ in range(repeats):
        folds = assign_folds(sample.labels, sample.groups, FOLDS, rng)
        for fold in np.unique(folds):
            held = folds == fold
            if model := fit(sample.take(~held)):
                passed[held] += accepts(model, sample.values[held])
                margins[held] += np.min([gate.margins(sample.values)[held] for gate in model], axis=0)
            else:
                passed[held] += 0.5  # with no rule, a coin
    return np.where(sample.blocked, 0.0, passed / repeats), margins / repeats


def estimate(sample: Sample, passed: np.ndarray) -> Estimate:
    """Error rates with intervals, from how often each row was passed."""
    labels = sample.labels
    false_pass, false_fail = float(passed[~labels].mean()), float(1 - passed[labels].mean())
    passing, failing = effective_count(sample.groups[labels]), effective_count(sample.groups[~labels])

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
