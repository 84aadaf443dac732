"""Fitting a rule of each kind to a sample. A new kind is a function in ``_SEARCHES``."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from calibrate.optimizer.blend import fit_blend
from calibrate.optimizer.decisive import fit_decisive, lone_decisive
from calibrate.optimizer.objective import OVER_LIMIT, Objective
from calibrate.optimizer.sample import Sample
from calibrate.stats.rule import Clause, Kind, Rule
from calibrate.stats.thresholds import cheapest, errors

Clauses = tuple[Clause, ...]

_TIE = 1e-9
#: How many of the best single thresholds a joint search starts from.
_STARTS = 3
#: In a panel of up to this many metrics, each was chosen on purpose, and gets a bound under "all".
_GUARDED_METRICS = 5


def fit_rule(sample: Sample, kind: Kind, objective: Objective, *, bands: bool = True) -> Rule | None:
    """The rule, or ``None`` if no metric separates the labels within the objective's limit."""
    if not sample.passing or not sample.failing:
        return None
    rest, _ = sample.unblocked(objective)
    tuned_on, aim = sample, objective
    if not rest.passing or not rest.failing:
        # The fixed checks leave one label only. A threshold can gain nothing, so it is set to cost nothing.
        tuned_on, aim = replace(sample, blocked=np.zeros_like(sample.blocked)), Objective(max_false_fail=0.0)
    clauses = _SEARCHES[kind](tuned_on, aim, bands)
    if not clauses or _loss(tuned_on, clauses, aim) >= OVER_LIMIT:
        return None
    if tuned_on.blocked.any():
        clauses = tuple(map(sample.cleared, clauses))
    if kind == "blend" and not sample.criteria and (alone := lone_decisive(clauses[0], sample)):
        kind, clauses = "best", (alone,)
    return Rule(kind, clauses) if _loss(sample, clauses, objective) < OVER_LIMIT else None


def _loss(sample: Sample, clauses: Clauses, objective: Objective) -> float:
    passed = sample.accepted(clauses) & ~sample.blocked
    false_pass, false_fail = (passed & ~sample.labels).sum(), (~passed & sample.labels).sum()
    return float(objective.loss(false_pass, false_fail, sample.passing, sample.failing))


def _ranked_clauses(sample: Sample, objective: Objective, bands: bool) -> Clauses:
    """Each metric's own threshold: least loss first, then the AUC furthest from chance."""
    rest, loss = sample.unblocked(objective)
    ranks = {}
    for column in rest.columns:
        sweep = rest.sweep(column)
        if cut := column.own_cut(sweep, loss, bands=bands):
            auc = sweep.auc() if cut.bounds.max is None else 1 - sweep.auc()
            ranks[Clause.on(column.name, cut.bounds)] = round(cut.loss, 9), -auc
    return tuple(sorted(ranks, key=ranks.__getitem__))


def _fit_blend(sample: Sample, objective: Objective, bands: bool) -> Clauses:
    clause = fit_decisive(sample, objective) or fit_blend(sample, objective)
    return (clause,) if clause else ()


def _fit_best(sample: Sample, objective: Objective, bands: bool) -> Clauses:
    return _ranked_clauses(sample, objective, bands)[:1]


def _fit_all(sample: Sample, objective: Objective, bands: bool) -> Clauses:
    """Bounds tuned together: each in turn is refitted on the rows that the others let through."""
    starts = [(clause,) for clause in _ranked_clauses(sample, objective, bands)[:_STARTS]]
    # Another start: the bounds that reject no good row leave most room for the others.
    lenient = _ranked_clauses(sample, Objective(max_false_fail=0.0), bands)
    tuned = [_descend(sample, start, objective, bands) for start in [*starts, lenient] if start]
    best = min(
        tuned, key=lambda option: (round(_loss(sample, option, objective), 9), len(option)), default=()
    )
    return _with_guards(sample, best) if best and len(sample.columns) <= _GUARDED_METRICS else best


def _descend(sample: Sample, clauses: Clauses, objective: Objective, bands: bool) -> Clauses:
    current, improved = _loss(sample, clauses, objective), True
    while improved:
        improved = False
        for column in sample.columns:
            others = tuple(clause for clause in clauses if clause.name != column.name)
            if others and others != clauses:
                without = _loss(sample, others, objective)
                if without <= current + _TIE:
                    clauses, current, improved = others, without, True
            narrowed = replace(sample, blocked=sample.blocked | ~sample.accepted(others))
            rest, loss = narrowed.unblocked(objective)
            cut = column.own_cut(rest.sweep(column), loss, bands=bands)
            if cut and cut.loss < current - _TIE:
                refitted = (*others, sample.cleared(Clause.on(column.name, cut.bounds)))
                if (new := _loss(sample, refitted, objective)) < current - _TIE:
                    clauses, current, improved = refitted, new, True
    return clauses


def _with_guards(sample: Sample, clauses: Clauses) -> Clauses:
    """Give each metric that the others made needless a loose bound, one that rejects no good row."""
    used = {clause.name for clause in clauses}
    for column in sample.columns:
        sweep = sample.sweep(column)
        side = column.side(sweep)
        harmless = errors(sweep, side)[1] == 0
        if column.name not in used and harmless.any():
            bounds = cheapest(sweep, side, np.where(harmless, 0, 1)).bounds
            clauses = (*clauses, Clause.on(column.name, bounds))
    return clauses


_SEARCHES: dict[Kind, Callable[[Sample, Objective, bool], Clauses]] = {
    "blend": _fit_blend,
    "best": _fit_best,
    "single": _fit_best,
    "all": _fit_all,
}
