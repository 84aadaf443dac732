"""A bound on one error rate that holds with a stated confidence, for any distribution of scores."""

import math
from dataclasses import replace

import numpy as np

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.optimizer.model import Gate, Model, Term, accepts
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.rules import fit_rule
from calibrate.optimizer.sample import Sample, side_of
from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import auc_interval, errors_allowed, rows_needed
from calibrate.stats.sweep import Sweep
from calibrate.stats.thresholds import Side, cheapest
from calibrate.tolerances.rule import Kind

#: The fewest rows of the bounded label that are set aside to choose metrics and weights.
SHAPING_ROWS = 5
_SURE_OF_DIRECTION = 0.995


def fit_guaranteed(sample: Sample, kind: Kind, objective: Objective, seed: int) -> tuple[Model, Objective]:
    """The rule, and the plain limit on the golden rows' errors that its guarantee comes down to.

    The bound is an order statistic of "witness" rows: independent, randomly chosen, and unseen by
    whatever shaped the score.
    """
    assert objective.limit is not None and objective.confidence is not None
    rate, confidence = objective.limit, objective.confidence
    bounded = sample.labels if objective.max_false_pass is None else ~sample.labels
    witnesses = _one_per_input(sample, bounded, np.random.default_rng(seed))
    model: Model | None
    if kind == "single":
        side, confidence = _side(sample, confidence)
        _require(sample, bounded, len(witnesses), rows_needed(rate, confidence), 0, objective)
        model = (Gate((Term(0),), Bounds(**{side: 0.0})),)
    else:
        needed = rows_needed(rate, confidence)
        _require(sample, bounded, len(witnesses), needed, SHAPING_ROWS, objective)
        witnesses = witnesses[: max(needed, math.ceil(len(witnesses) * 2 / 3))]
        shaping = sample.take(~np.isin(sample.groups, sample.groups[witnesses]))
        model = fit_rule(shaping, kind, Objective(), bands=False)
        if model is None:
            raise InputError(
                f"The {count(len(shaping.labels), 'row')} left to shape the rule show no separation.\n"
                "Label more rows of both kinds on new inputs, or name one --metric."
            )
    allowed = errors_allowed(len(witnesses), rate, confidence)
    bounded_rate = "max_false_fail" if objective.max_false_pass is None else "max_false_pass"
    plain = Objective(**{bounded_rate: allowed / len(witnesses)})  # type: ignore[arg-type]
    return _tighten(sample, model, witnesses, allowed, objective), plain


def _one_per_input(sample: Sample, bounded: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One random row of the bounded label from each input, in an order that no score affects."""
    rows = rng.permutation(np.flatnonzero(bounded & ~sample.prioritised))
    return rng.permutation(rows[np.unique(sample.groups[rows], return_index=True)[1]])


def _side(sample: Sample, confidence: float) -> tuple[Side, float]:
    """Where the labels pick the direction and might be wrong, each direction gets half of the risk."""
    metric, sweep = sample.metrics[0], sample.sweep(0)
    low, high = auc_interval(sweep.auc(), sweep.passing, sweep.failing, _SURE_OF_DIRECTION)
    settled = metric.scorer.direction in ("higher", "lower") or not low <= 0.5 <= high
    return side_of(metric, sweep), confidence if settled else (1 + confidence) / 2


def _require(
    sample: Sample, bounded: np.ndarray, have: int, needed: int, shaping: int, objective: Objective
) -> None:
    if have >= needed + shaping:
        return
    label = "passing" if objective.max_false_pass is None else "failing"
    lines = [
        f"These labels cannot guarantee {objective}. That takes {needed} {label} rows"
        + (f", and {shaping} others to shape the rule" if shaping else "")
        + f"; there are {have}."
    ]
    if have < bounded.sum():
        lines.append("Rows that share an input count once, and rows picked by their scores do not count.")
    lines.append(f"Label {count(needed + shaping - have, f'more {label} row')}, or drop --confidence.")
    if shaping:
        lines.append(
            f"One named --metric needs no shaping: {count(max(needed - have, 0), 'more row')} would do."
        )
    if have:
        provable = 1 - (1 - (objective.confidence or 0)) ** (1 / have)
        lines.append(
            f"At best, {count(have, f'{label} row')} can prove a rate of {math.ceil(provable * 100)}%."
        )
    raise InputError("\n".join(lines))


def _tighten(
    sample: Sample, model: Model, witnesses: np.ndarray, allowed: int, objective: Objective
) -> Model:
    """Move the first gate's bound to the best place at which at most ``allowed`` witnesses are misjudged."""
    gate, others = model[0], tuple(gate.clear_of(sample.values, sample.metrics) for gate in model[1:])
    side: Side = "min" if gate.bounds.max is None else "max"
    scores = gate.scores(sample.values)
    sweep = Sweep.of(scores, sample.labels, gate.noise(sample.metrics))
    open_rows = accepts(others, sample.values) & ~sample.blocked

    def passed(rows: np.ndarray) -> np.ndarray:
        own = np.sort(scores[rows & open_rows])
        under = np.searchsorted(own, sweep.below, side="right")
        return len(own) - under if side == "min" else under

    witnessing = np.isin(np.arange(len(scores)), witnesses)
    false_pass, false_fail = passed(~sample.labels), sample.passing - passed(sample.labels)
    if objective.max_false_pass is None:
        wrong, cost = len(witnesses) - passed(witnessing), false_pass + false_fail / len(scores)
        useful = false_pass < sample.failing
    else:
        wrong, cost = passed(witnessing), false_fail + false_pass / len(scores)
        useful = false_fail < sample.passing
    losses = np.where(useful & (wrong <= allowed), cost, np.inf)
    if not np.isfinite(losses).any():
        label = "passing" if objective.max_false_pass is None else "failing"
        raise InputError(
            f"No useful threshold can guarantee {objective}: the two labels' scores overlap too much.\n"
            f"More {label} rows would let the bound forgive a few errors. Or allow a higher rate."
        )
    return (replace(gate, bounds=cheapest(sweep, side, losses).bounds), *others)
