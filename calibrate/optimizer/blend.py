"""The blend: a few metrics, weighted by non-negative ridge regression toward prior shares."""

from dataclasses import replace

import numpy as np

from calibrate.optimizer.model import Gate, Model, Term
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.priors import prior_shares, prior_surprises
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.stats.sweep import Sweep
from calibrate.stats.thresholds import band_or_bound, one_bound, separates, smoothed_minimum

MAX_METRICS = 5
#: The starting weights count as this many rows.
PRIOR_ROWS = 60.0
#: Real scores are far from normal, so the labels' evidence for a story is discounted by this factor.
TEMPER = 0.75
#: A metric with no usual share starts this far below zero, so that chance alone seldom brings it in.
ENTRY_COST = 0.1
#: A metric with less of the blend than this is not worth computing in every test run.
MIN_SHARE = 0.06


def fit_blend(sample: Sample, objective: Objective) -> Model | None:
    rest, loss = sample.open_to(objective)
    terms = _weigh(rest, _candidates(rest))
    if not terms:
        return None
    gate = Gate(terms, Bounds())
    scores = gate.scores(rest.values)
    sweep = Sweep.of(scores, rest.labels, gate.noise(rest.metrics))
    if not len(sweep.below):
        return None
    exact = objective.limit is not None
    cut = one_bound(sweep, "min", loss) if exact else smoothed_minimum(scores, rest.labels, sweep, loss)
    return (replace(gate, bounds=cut.bounds),) if cut else None


def _candidates(sample: Sample) -> list[Term]:
    """A term for each metric that can help, with weight 1 or -1 so that more is better."""
    _, overlap = sample.open_to(Objective())
    lead = sample.values[sample.labels].mean(axis=0) - sample.values[~sample.labels].mean(axis=0)
    terms = []
    for column, metric in enumerate(sample.metrics):
        direction, plain = metric.scorer.direction, metric.scale is None and metric.around is None
        if direction in ("higher", "lower"):
            sign = 1 if direction == "higher" else -1
            helps = sign * lead[column] > metric.scorer.noise
            if helps or separates(sample.sweep(column), "min" if sign > 0 else "max"):
                terms.append(Term(column, sign, logit=plain and metric.scorer.probability))
        elif cut := band_or_bound(sample.sweep(column), overlap):
            low, high = cut.bounds.min, cut.bounds.max
            if direction == "band" and plain and low is not None and high is not None:
                terms.append(Term(column, -1, around=round((low + high) / 2, 12)))
            else:
                terms.append(Term(column, 1 if lead[column] >= 0 else -1))
    return terms


def _weigh(sample: Sample, terms: list[Term]) -> tuple[Term, ...]:
    if not terms:
        return ()
    labels = sample.labels
    balance = np.where(labels, 0.5 / sample.passing, 0.5 / sample.failing)
    features = np.column_stack([term.weight * term.read(sample.values) for term in terms])
    centred = features - balance @ features
    spread = np.hypot.reduce(centred * np.sqrt(balance)[:, None], axis=0, initial=0.0)
    # A similarity that barely moves in this sample must not be blown up to the size of the others.
    bounded = np.array(
        [sample.metrics[term.column].scorer.direction in ("higher", "lower") for term in terms]
    )
    spread = np.hypot(spread, np.where(bounded, 0.05, 1e-150))
    scaled = centred / spread
    gram, signal = (scaled.T * balance) @ scaled, (balance * np.where(labels, 1, -1)) @ scaled
    rows = 4 / (1 / sample.passing + 1 / sample.failing)

    # By how much each passing row leads each failing one. A large set has no need of all its pairs.
    good, bad = (own[:: 1 + len(own) // 40] for own in (scaled[labels], scaled[~labels]))
    leads = (good[:, None] - bad[None, :]).reshape(-1, len(terms))

    kept = np.arange(len(terms))
    while True:
        metrics = [sample.metrics[terms[index].column] for index in kept]
        among = gram[np.ix_(kept, kept)]
        start = _starting_weights(among, signal[kept], leads[:, kept], metrics, rows)
        weights = _ridge(among, signal[kept], start, rows)
        if not weights.any():
            kept, weights = kept[[np.argmax(signal[kept])]], np.ones(1)
        if len(kept) <= MAX_METRICS and weights.min() >= MIN_SHARE * weights.sum():
            break
        kept = kept[weights > 0] if weights.min() == 0 else np.delete(kept, np.argmin(weights))

    raw = weights / spread[kept]
    order = np.argsort(-weights, kind="stable")
    return tuple(
        replace(terms[kept[i]], weight=terms[kept[i]].weight * float(f"{raw[i] / raw.sum():.2g}"))
        for i in order
    )


def _starting_weights(
    gram: np.ndarray, signal: np.ndarray, leads: np.ndarray, metrics: list[Metric], rows: float
) -> np.ndarray:
    """A few stories about the labels, averaged by how well each explains them.

    The likeliest beforehand is the usual shares. The others give one metric half of the blend, or all.
    """
    from scipy.special import ndtri

    shares, surprises, alone = prior_shares(metrics), prior_surprises(metrics), np.eye(len(metrics))
    stories = np.vstack([shares, alone, (alone + shares) / 2])
    belief = np.concatenate(([1 - surprises.sum()], surprises / 2, surprises / 2))
    if not shares.any():
        stories, belief = stories[1:], belief[1:]
    covariance = np.maximum(stories @ signal, 0)
    slope = covariance / ((stories @ gram) * stories).sum(axis=1).clip(1e-12)
    # The variance that a story explains is also read from its AUC, which a skewed score does not spoil.
    wins = np.sign(leads @ stories.T).sum(axis=0).clip(0) / (len(leads) + 1)
    gap = 2**0.5 * ndtri((1 + wins) / 2)
    explained = (slope * covariance + gap**2 / (4 + gap**2)) / 2
    evidence = np.log(belief) - TEMPER * rows / 2 * np.log(np.maximum(1 - explained, 0.02))
    chance = np.exp(evidence - evidence.max())
    return (chance / chance.sum() * np.maximum(slope, 0.3)) @ stories - ENTRY_COST * (shares == 0)


def _ridge(gram: np.ndarray, signal: np.ndarray, start: np.ndarray, rows: float) -> np.ndarray:
    """Non-negative least squares, pulled toward the starting weights."""
    from scipy.optimize import nnls

    penalty = PRIOR_ROWS / rows
    root = np.linalg.cholesky(gram + penalty * np.eye(len(start)))
    return nnls(root.T, np.linalg.solve(root, signal + penalty * start))[0]
