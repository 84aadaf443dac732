"""The change in people's pass rate between two runs, from the scores and a few labels.

A Bayesian logistic model gives each output a chance that a person passes it, from its margin to the rule's
bounds, its run, and their product. The run's own terms let the labels say that a new model's scores mean
something else. The posterior is Laplace's approximation.
"""

from typing import NamedTuple

import numpy as np

#: A margin counts for at most this many times the median size.
LARGEST_MARGIN = 2.5
#: Normal priors on the log-odds: the intercept, the margin's slope, the run, and margin times run.
_PRIOR_MEANS = np.array([0.4, 1.1, 0.0, 0.0])
_PRIOR_DEVIATIONS = np.array([1.0, 0.6, 1.3, 0.5])
_NEWTON_STEPS, _CONVERGED = 50, 1e-9


class Outputs(NamedTuple):
    """The outputs that differ between two runs. Each array has one value for each output."""

    #: From ``scaled_margins``.
    margins: np.ndarray
    #: What its passing adds to the change in pass rate: above zero in the new run, and below in the old.
    weights: np.ndarray


class Posterior(NamedTuple):
    """The change in pass rate, new less old, over these very inputs."""

    mean: float
    deviation: float
    #: For each output, by how much its label is expected to lower the variance of the change.
    gains: np.ndarray


def scaled_margins(margins: np.ndarray) -> np.ndarray:
    """Each row's weakest margin in median sizes, from a column for each clause. 0 where none is known."""
    weakest = np.full(len(margins), np.nan)
    for column in margins.T:
        sizes = np.abs(column[np.isfinite(column) & (column != 0)])
        scaled = column / np.median(sizes) if len(sizes) else column
        if not (column > 0).any():  # the bound is the best score there is
            scaled = np.where(column == 0, 1.0, scaled)
        weakest = np.fmin(weakest, scaled)
    return np.nan_to_num(weakest).clip(-LARGEST_MARGIN, LARGEST_MARGIN)


def posterior(outputs: Outputs, labels: np.ndarray) -> Posterior:
    """``labels`` are 1 for pass, 0 for fail and NaN for none. A labelled output counts as its label."""
    run = np.sign(outputs.weights) / 2
    features = np.column_stack([np.ones(len(run)), outputs.margins, run, outputs.margins * run])
    known = ~np.isnan(labels)
    coefficients, covariance = _fit(features[known], labels[known])

    spreads = np.einsum("ij,jk,ik->i", features, covariance, features)
    # MacKay's approximation of the mean chance, which is nearer a half than the chance at the mode.
    chances = _logistic(features @ coefficients / np.sqrt(1 + np.pi * spreads / 8))
    chances[known] = labels[known]
    variances = chances * (1 - chances)
    gradient = (outputs.weights * variances) @ features
    variance = gradient @ covariance @ gradient + outputs.weights**2 @ variances

    # A label tells of its own output, and of the others through the coefficients.
    with_change = outputs.weights + features @ covariance @ gradient
    gains = variances * with_change**2 / (1 + variances * spreads)
    return Posterior(float(outputs.weights @ chances), float(np.sqrt(variance)), gains)


def _fit(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The posterior's mode and covariance, by Newton's method."""
    precisions = 1 / _PRIOR_DEVIATIONS**2
    coefficients = _PRIOR_MEANS.copy()
    for _ in range(_NEWTON_STEPS):
        chances = _logistic(features @ coefficients)
        gradient = (labels - chances) @ features - precisions * (coefficients - _PRIOR_MEANS)
        covariance = np.linalg.inv((features.T * chances * (1 - chances)) @ features + np.diag(precisions))
        step = covariance @ gradient
        # A full step can overshoot when many labels contradict the prior.
        coefficients += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < _CONVERGED:
            break
    return coefficients, covariance


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
