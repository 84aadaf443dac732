"""A clause for each criterion, with the cuts tuned together.

Each criterion gets a blend of its own. Cut apart, their false fails would add up, so all the cuts then move
by one step, in standard deviations, to where the whole rule does best. One step is all that few labels can
tune; free cuts would also give up a criterion whose failures another clause happens to catch.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from calibrate.optimizer.aspects import groups_for
from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.model import Model
from calibrate.optimizer.objective import OVER_LIMIT, Objective
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.search import fit_rule
from calibrate.stats.bounds import Bounds
from calibrate.stats.outliers import winsorised
from calibrate.stats.rule import Clause, Rule
from calibrate.stats.sweep import Sweep
from calibrate.stats.thresholds import one_bound, smoothed_minimum

#: A row further from its cut, in standard deviations, is plainly right or wrong, and must not blur the step.
_FAR = 1.5
#: From fewer failing rows, a metric that starts blank learns only their own phrases.
_ROWS_TO_LEARN = 8


class _Part(NamedTuple):
    """One criterion's clause, its score for every training row, and how widely those spread."""

    clause: Clause
    scores: np.ndarray
    spread: float
    sweep: Sweep
    learnt: dict[str, Learnt]

    @property
    def margins(self) -> np.ndarray:
        return (self.scores - self.clause.bounds.min) / self.spread

    def moved(self, step: float) -> "_Part":
        lower = self.clause.bounds.min or 0.0
        # Under its lowest good row, a cut would only let more bad ones through.
        lowest = self.sweep.cut(max(int((self.sweep.passing_under == 0).sum()) - 1, 0))
        floor = min(lower, lowest) if self.sweep.passing_under[0] == 0 else -np.inf
        at = max(lower + step * self.spread, floor)
        gap = self.sweep.nearest_gap(at)
        inside = self.sweep.below[gap] < at < self.sweep.above[gap]
        cut = self.sweep.cut(gap, at, slack=0.05) if inside else float(f"{at:.6g}")
        return self._replace(clause=replace(self.clause, bounds=Bounds(min=cut)))


def fit_criteria(sample: Sample, objective: Objective) -> Model | None:
    """A criterion that no metric separates gets no clause."""
    parts = [part for name in sample.criteria if (part := _fit_one(name, sample))]
    if not parts or not (parts := _cut_together(sample, parts, objective)):
        return None
    return Model(
        Rule("criteria", tuple(part.clause for part in parts)),
        {part.clause.name: part.spread for part in parts},
        {part.clause.name: part.learnt for part in parts},
    )


def _cut_together(sample: Sample, parts: list[_Part], objective: Objective) -> list[_Part]:
    rest, loss = sample.unblocked(objective)
    least = np.min([part.margins for part in parts], axis=0)[~sample.blocked]
    if objective.limit is None:
        least = least.clip(-_FAR, _FAR)
    sweep = Sweep.of(least, rest.labels)
    if not rest.passing or not rest.failing or not len(sweep.below):
        return parts
    if objective.limit is None:
        cut = smoothed_minimum(least, rest.labels, sweep, loss)
    elif (exact := one_bound(sweep, "min", loss)) and exact.loss < OVER_LIMIT:
        cut = exact
    else:
        return []
    return [part.moved(cut.bounds.min or 0.0) for part in parts]


def _fit_one(name: str, sample: Sample) -> _Part | None:
    relabelled, known = sample.for_criterion(name)
    # Rejecting a row that fails another criterion is no false fail, so such rows have no say in the cut.
    decisive = known & (sample.labels == relabelled.labels)
    if len(set(relabelled.labels[decisive])) < 2:
        return None
    has_enough = (known & ~relabelled.labels).sum() >= _ROWS_TO_LEARN
    relabelled, learnt = relabelled.learn(known, from_scratch=has_enough)
    if (clause := _best_blend(name, relabelled.take(known))) is None:
        return None
    scores, deciding = clause.score(relabelled.scores), relabelled.take(decisive)
    if len((sweep := deciding.clause_sweep(clause)).below):
        loss = partial(Objective().loss, passing=sweep.passing, failing=sweep.failing)
        cut = smoothed_minimum(scores[decisive], deciding.labels, sweep, loss)
        clause = replace(clause, bounds=cut.bounds)
    spread = float(winsorised(scores[known]).std() or scores[known].std())
    return _Part(
        clause, scores, spread, replace(relabelled, labels=sample.labels).clause_sweep(clause), learnt
    )


def _best_blend(name: str, sample: Sample) -> Clause | None:
    """Of the blends of each group of metrics, the one with the best AUC; of equals, the smallest group's."""
    ranks: dict[Clause, tuple[float, int]] = {}
    for kept, lead in groups_for(name, sample.columns, sample.failing).items():
        if rule := fit_rule(sample.with_columns(kept), "blend", Objective()):
            clause = replace(rule.clauses[0], name=name)
            rank = sample.clause_sweep(clause).auc() + lead, -len(kept)
            ranks[clause] = max(rank, ranks.get(clause, rank))
    return max(ranks, key=ranks.__getitem__, default=None)
