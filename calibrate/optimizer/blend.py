"""The blend: a few metrics, weighted by non-negative ridge regression toward a prior.

Its steps are standardise, prior (in ``priors``), solve, prune and cut. ``tuning`` has the constants.
"""

from dataclasses import dataclass, replace

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.prioritised import logistic_minimum
from calibrate.optimizer.priors import Moments, starting_weights
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.stats.bounds import Bounds
from calibrate.stats.outliers import winsorised
from calibrate.stats.rule import BLEND, Clause, Shape, Term
from calibrate.stats.thresholds import Loss, band_or_bound, one_bound, separates, smoothed_minimum


@dataclass(frozen=True)
class _Candidate:
    """A metric that can help, as a term whose weight of 1 or -1 makes more of it better."""

    column: ScoreColumn
    term: Term


def fit_blend(sample: Sample, objective: Objective) -> Clause | None:
    rest, loss = sample.unblocked(objective)
    if not (candidates := _candidates(rest)):
        return None
    blend = _with_cut(rest, _weigh(rest, candidates), objective, loss)
    return _unless_beaten(rest, blend, candidates, loss) if blend else None


def _with_cut(sample: Sample, terms: tuple[Term, ...], objective: Objective, loss: Loss) -> Clause | None:
    clause = Clause(BLEND, terms, Bounds(), blended=True)
    sweep = sample.clause_sweep(clause)
    if not len(sweep.below):
        return None
    if objective.limit is not None:
        cut = one_bound(sweep, "min", loss)
        return cut and replace(clause, bounds=cut.bounds)
    scores, bounds = clause.score(sample.scores), None
    if objective.goal == "overlap":
        bounds = logistic_minimum(scores, sample, sweep, objective.cost_ratio or 1.0)
    return replace(clause, bounds=bounds or smoothed_minimum(scores, sample.labels, sweep, loss).bounds)


def _unless_beaten(sample: Sample, blend: Clause, candidates: list[_Candidate], loss: Loss) -> Clause:
    """The blend, or one of its own metrics alone if that does better than luck would explain."""
    labels, balance = sample.labels, _balance(sample.labels)

    def outcome(clause: Clause) -> tuple[float, np.ndarray]:
        wrong = sample.accepted([clause]) != labels
        return float(loss((wrong & ~labels).sum(), (wrong & labels).sum())), wrong

    best, (least, missed) = blend, outcome(blend)
    if missed.sum() < tuning.BEATEN_BY**2:
        return blend  # mending every miss could still be luck
    for term in blend.terms:
        alone = replace(blend, terms=(replace(term, weight=float(np.sign(term.weight))),))
        if cut := one_bound(sample.clause_sweep(alone), "min", loss):
            alone = replace(alone, bounds=cut.bounds)
            alone_loss, wrong = outcome(alone)
            gains = balance * (missed.astype(float) - wrong)
            if alone_loss < least and gains.sum() > tuning.BEATEN_BY * np.linalg.norm(gains):
                best, least = alone, alone_loss
    return best


def _candidates(sample: Sample) -> list[_Candidate]:
    _, overlap = sample.unblocked(Objective())
    values = winsorised(sample.values)
    leads = values[sample.labels].mean(axis=0) - values[~sample.labels].mean(axis=0)
    found = []
    for column, lead in zip(sample.columns, leads, strict=True):
        if column.one_sided:
            sign = 1 if column.direction == "higher" else -1
            if sign * lead > column.noise or separates(sample.sweep(column), "min" if sign > 0 else "max"):
                shape = Shape("logit" if column.probability and not column.shaped else None)
                found.append(_Candidate(column, Term(column.name, sign, shape)))
        elif cut := band_or_bound(sample.sweep(column), overlap):
            low, high = cut.bounds.min, cut.bounds.max
            if column.direction == "band" and not column.shaped and low is not None and high is not None:
                term = Term(column.name, -1, Shape(around=round((low + high) / 2, 12)))
            else:
                term = Term(column.name, 1 if lead >= 0 else -1)
            # The table's weight has the sign of the usual good end, and speaks only for that end.
            if column.start is not None:
                column = replace(column, start=0.0 if term.shape.suffix else column.start * term.weight)
            found.append(_Candidate(column, term))
    return found


def _weigh(sample: Sample, candidates: list[_Candidate]) -> tuple[Term, ...]:
    """The terms that stay, heaviest first, with rounded weights in the metrics' own units."""
    columns = [candidate.column for candidate in candidates]
    features = np.column_stack([each.term.weight * each.term.read(sample.scores) for each in candidates])
    scaled, spreads = standardised(features, sample.labels, columns)
    kept, weights = _prune(_moments(scaled, sample.labels), columns)
    raw = weights / spreads[kept]
    terms = []
    for index in np.argsort(-weights, kind="stable"):
        term = candidates[kept[index]].term
        share = float(f"{raw[index] / raw.sum():.{tuning.WEIGHT_DIGITS}g}")
        terms.append(replace(term, weight=term.weight * share))
    return tuple(terms)


def standardised(
    features: np.ndarray, labels: np.ndarray, columns: list[ScoreColumn]
) -> tuple[np.ndarray, np.ndarray]:
    """The metrics on one scale, with both labels weighing alike, and the spread that each was divided by."""
    features, balance = winsorised(features), _balance(labels)
    centred = features - balance @ features
    spreads = np.hypot.reduce(centred * np.sqrt(balance)[:, None], axis=0, initial=0.0)
    floors = [tuning.MIN_SPREAD if column.one_sided else tuning.TINY_SPREAD for column in columns]
    spreads = np.hypot(spreads, floors)
    return centred / spreads, spreads


def _balance(labels: np.ndarray) -> np.ndarray:
    return np.where(labels, 0.5 / labels.sum(), 0.5 / (~labels).sum())


def _moments(scaled: np.ndarray, labels: np.ndarray) -> Moments:
    balance = _balance(labels)
    good, bad = (side[:: 1 + len(side) // tuning.PAIRED_ROWS] for side in (scaled[labels], scaled[~labels]))
    return Moments(
        gram=(scaled.T * balance) @ scaled,
        signal=(balance * np.where(labels, 1, -1)) @ scaled,
        leads=(good[:, None] - bad[None, :]).reshape(-1, scaled.shape[1]),
        rows=1 / float(balance @ balance),
    )


def _solve(moments: Moments, start: np.ndarray) -> np.ndarray:
    """Non-negative least squares, pulled toward the starting weights."""
    penalty = tuning.PRIOR_ROWS / moments.rows
    return _least(moments.gram + penalty * np.eye(len(start)), moments.signal + penalty * start)


def _least(square: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """The non-negative ``w`` for which ``w @ square @ w / 2 - linear @ w`` is least."""
    from scipy.optimize import nnls

    root = np.linalg.cholesky(square)
    return nnls(root.T, np.linalg.solve(root, linear))[0]


def _prune(moments: Moments, columns: list[ScoreColumn]) -> tuple[np.ndarray, np.ndarray]:
    """Solve, then drop the metrics that the others can best stand in for, until all earn their cost."""
    full = _solve(moments, starting_weights(moments, columns))
    if not full.any():
        return np.argmax(moments.signal, keepdims=True), np.ones(1)
    square = moments.gram + tuning.STAND_IN_RIDGE * np.eye(len(full))
    prices = np.array([_price(column) for column in columns]) * (full @ square @ full)
    kept = np.flatnonzero(full)
    while True:
        weights = _least(square[np.ix_(kept, kept)], square[kept] @ full)
        if not weights.any():
            return np.argmax(full, keepdims=True), np.ones(1)
        kept, weights = kept[weights > 0], weights[weights > 0]
        # What the blend would lose of its variance without each, the others taking its place.
        worth = weights**2 / np.diag(np.linalg.inv(square[np.ix_(kept, kept)])) / prices[kept]
        if len(kept) == 1 or (len(kept) <= tuning.MAX_METRICS and worth.min() >= 1):
            return kept, weights
        kept = np.delete(kept, np.argmin(worth))


def _price(column: ScoreColumn) -> float:
    """The share of a blend that only this metric must supply, to be worth its cost."""
    if column.blank:
        return tuning.BLANK_PRICE
    if not column.cost:
        return tuning.PRICE
    return min(tuning.MODEL_PRICE + tuning.PRICE_PER_WORD * column.cost, tuning.MAX_PRICE)
