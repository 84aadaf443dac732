"""Where to cut a score when some of the rows were picked for labelling by their scores.

Such rows distort each label's distribution of scores, and so the error rates at any cut. They do not distort
the chance of a pass at a given score. The overlap is least where that chance equals the pass rate.
"""

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.sample import Sample
from calibrate.stats.bounds import Bounds
from calibrate.stats.outliers import winsorised
from calibrate.stats.sweep import Sweep

_STEPS = 12


def logistic_minimum(scores: np.ndarray, sample: Sample, sweep: Sweep, cost_ratio: float) -> Bounds | None:
    """A lower bound from a logistic curve of all the rows, and the pass rate of those drawn at random.

    ``None`` if none is prioritised, too few are not, the scores split the labels cleanly or the curve falls.
    """
    from scipy.special import expit, logit

    random, labels = ~sample.prioritised, sample.labels
    if random.all() or random.sum() < tuning.RANDOM_ROWS or scores[labels].min() > scores[~labels].max():
        return None
    scores = winsorised(scores)
    centre, spread = scores.mean(), scores.std() or 1.0
    design = np.column_stack([np.ones(len(scores)), (scores - centre) / spread])
    weights, ridge = np.zeros(2), tuning.CURVE_RIDGE * np.eye(2)
    for _ in range(_STEPS):  # Newton's method
        chances = expit(design @ weights)
        curvature = (design.T * chances * (1 - chances)) @ design + ridge
        weights += np.linalg.solve(curvature, design.T @ (labels - chances) - ridge @ weights)
    intercept, slope = weights
    if slope <= 0:
        return None
    odds = logit(expit(design[random] @ weights).mean()) + np.log(cost_ratio)
    at = float(centre + spread * (odds - intercept) / slope)
    gap = sweep.nearest_gap(at)
    margin = (sweep.above[gap] - sweep.below[gap]) / 10
    at = float(np.clip(at, sweep.below[gap] + margin, sweep.above[gap] - margin))
    return Bounds(min=sweep.cut(gap, at, slack=0.05))
