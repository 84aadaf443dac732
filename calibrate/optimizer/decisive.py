"""A blend in which one pass-or-fail metric, such as ``fields``, cannot be outvoted.

In a plain blend, a polite reply could make up for a wrong argument. Here other metrics can only reject more.
"""

from dataclasses import replace

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.blend import fit_blend
from calibrate.optimizer.objective import OVER_LIMIT, Objective
from calibrate.optimizer.sample import Sample
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import BLEND, Clause, Term

_CUT = 0.5


def fit_decisive(sample: Sample, objective: Objective) -> Clause | None:
    """``None`` if no metric is decisive, or the labels do not bear it out. A plain blend then serves."""
    column = next((column for column in sample.columns if column.decisive), None)
    if column is None:
        return None
    passed = sample.scores[column.name] > _CUT
    if np.mean(~passed[sample.labels]) > tuning.DECISIVE_FALSE_FAILS:
        return None
    # Of several criteria, it belongs only to those whose failures it explains.
    if sample.criteria and np.mean(~passed[~sample.labels]) < _CUT:
        return None
    alone = Clause(BLEND, (Term(column.name, 1.0),), Bounds(min=_CUT), blended=True)
    rest, loss = sample.unblocked(objective)
    accepted = rest.accepted([alone])
    is_within_limit = loss((accepted & ~rest.labels).sum(), (~accepted & rest.labels).sum()) < OVER_LIMIT
    others = sample.with_columns([at for at, each in enumerate(sample.columns) if each is not column])
    others = replace(others, blocked=sample.blocked | ~passed)
    if _can_reject_more(others, must=not is_within_limit) and (blend := fit_blend(others, objective)):
        return _behind(column.name, blend, sample)
    stops_some = (~passed & ~sample.labels).any()
    return alone if is_within_limit and stops_some else None


def lone_decisive(blend: Clause, sample: Sample) -> Clause | None:
    """A blend of a decisive metric alone, as that metric's own threshold, which is plainer to read."""
    alone = (
        column.name for column in sample.columns if column.decisive and blend.weights == {column.name: 1}
    )
    return next((Clause.on(name, blend.bounds) for name in alone), None)


def _can_reject_more(sample: Sample, *, must: bool) -> bool:
    """Whether some metric tells apart the rows that are left, by more than the luck of a whole panel."""
    rest, _ = sample.unblocked(Objective())
    if not rest.columns or not rest.passing or not rest.failing:
        return False
    if must or rest.failing == sample.failing:
        return True
    return any(abs(rest.sweep(column).lead()) >= tuning.DECISIVE_RIVAL_LEAD for column in rest.columns)


def _behind(name: str, blend: Clause, sample: Sample) -> Clause:
    """The blend plus the decisive metric, at a weight that the blend cannot make up for."""
    cut = blend.bounds.min or 0.0
    lead = max(float(blend.score(sample.scores).max()) - cut, sample.spread(blend))
    weight = float(f"{tuning.DECISIVE_WEIGHT * lead:.1g}")
    return replace(
        blend, terms=(Term(name, weight), *blend.terms), bounds=Bounds(min=round(cut + weight, 12))
    )
