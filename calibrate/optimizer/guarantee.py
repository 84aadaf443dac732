"""A bound on one error rate that holds with a stated confidence, for any distribution of scores.

The bound is an order statistic of "witness" rows: rows of the bounded label that were chosen at random
and had no part in shaping the score. An unscored output cannot pass, so a good one counts as a false fail;
a bad one says nothing of the threshold, and is no witness.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.optimizer.model import fit_model, fit_scored
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import auc_interval, errors_allowed, rows_needed
from calibrate.stats.rule import Kind, Rule
from calibrate.stats.thresholds import Side, cheapest

#: The fewest rows of the bounded label that are set aside to choose metrics and weights.
SHAPING_ROWS = 5
_SURE_OF_DIRECTION = 0.995


@dataclass(frozen=True)
class Guarantee:
    """How a guaranteed rule is fitted, as shares, so that a fold can do the same with fewer rows."""

    kind: Kind
    objective: Objective
    #: The share of the bounded label's inputs that are witnesses, and how many rows those are worth.
    witness_share: float
    witnesses: int
    seed: int

    @classmethod
    def plan(cls, sample: Sample, kind: Kind, objective: Objective, seed: int) -> "Guarantee":
        """Raises ``InputError``, with how many more rows it would take, if the labels are too few."""
        assert objective.limit is not None
        label = _bounded_label(objective)
        shaping = 0 if kind == "single" and not sample.learners else SHAPING_ROWS
        needed = rows_needed(objective.limit, _confidence(sample, kind, objective))
        sizes = np.bincount(sample.groups[_eligible(sample, label)])[_inputs(sample, label, seed)]
        # What the first 1, 2, 3… inputs are worth, if all the rows of one input stood or fell together.
        worth = np.cumsum(sizes) ** 2 // np.cumsum(sizes**2)
        have = int(worth[-1]) if len(worth) else 0
        if have < needed + shaping:
            raise InputError(_shortfall(sample, label, have, needed, shaping, objective))
        taken = 1 + int(np.argmax(worth >= max(needed, have * 2 / 3))) if shaping else len(sizes)
        return cls(kind, objective, taken / len(sizes), int(worth[taken - 1]), seed)

    @property
    def label(self) -> bool:
        return _bounded_label(self.objective)

    def witnessed(self, sample: Sample) -> np.ndarray:
        """A mask of the rows of the witnesses' inputs, from which nothing may be learnt."""
        inputs = _inputs(sample, self.label, self.seed)
        return np.isin(sample.groups, inputs[: round(len(inputs) * self.witness_share)])

    def fit(self, sample: Sample, *, is_fold: bool = False) -> Rule | None:
        """``None`` if no rule that passes some good rows and stops some bad ones keeps to the bound.

        A fold only shows what the bound costs, so with too few witnesses it forgives no error and goes on.
        """
        assert self.objective.limit is not None
        witnessed = self.witnessed(sample)
        if (rule := self._shape(sample, witnessed)) is None:
            return None
        witnesses, scored = witnessed & _eligible(sample, self.label), sample.scored(rule.reads)
        if not (witnesses & scored).any():
            return None
        counted = int((witnesses if self.label else witnesses & scored).sum())
        worth = self.witnesses * counted // int(witnesses.sum())
        allowed = errors_allowed(worth, self.objective.limit, _confidence(sample, self.kind, self.objective))
        errors = (max(allowed, 0) if is_fold else allowed) * counted / max(worth, 1)
        unscored = counted - (witnesses & scored).sum()
        return self._tighten(sample.take(scored), rule, witnesses[scored], errors - unscored)

    def _shape(self, sample: Sample, witnessed: np.ndarray) -> Rule | None:
        """The rule's metrics and weights. Its bound is yet to be set."""
        if self.kind == "single":
            column, scored = sample.columns[0], sample.take(sample.scored())
            if not scored.passing or not scored.failing:
                return None
            return Rule.of_bounds("single", {column.name: Bounds(**{column.side(scored.sweep(column)): 0.0})})
        fit = partial(fit_model, kind=self.kind, objective=Objective(), bands=False)
        model = fit_scored(fit, sample.take(~witnessed))
        return model.rule if model else None

    def _tighten(self, sample: Sample, rule: Rule, witnesses: np.ndarray, errors: float) -> Rule | None:
        """Move the first clause's bound to the best place that misjudges at most ``errors`` witnesses."""
        first, others = rule.clauses[0], tuple(map(sample.cleared, rule.clauses[1:]))
        side: Side = "min" if first.bounds.max is None else "max"
        scores, sweep = first.score(sample.scores), sample.clause_sweep(first)
        open_rows = sample.accepted(others) & ~sample.blocked

        def passed(rows: np.ndarray) -> np.ndarray:
            ordered = np.sort(scores[rows & open_rows])
            under = np.searchsorted(ordered, sweep.below, side="right")
            return len(ordered) - under if side == "min" else under

        false_pass, false_fail = passed(~sample.labels), sample.passing - passed(sample.labels)
        if self.label:
            wrong, cost = witnesses.sum() - passed(witnesses), false_pass + false_fail / len(scores)
            useful = false_pass < sample.failing
        else:
            wrong, cost = passed(witnesses), false_fail + false_pass / len(scores)
            useful = false_fail < sample.passing
        losses = np.where(useful & (wrong <= errors + 1e-9), cost, np.inf)
        if not np.isfinite(losses).any():
            return None
        return Rule(rule.kind, (replace(first, bounds=cheapest(sweep, side, losses).bounds), *others))


def _bounded_label(objective: Objective) -> bool:
    """The label whose errors are bounded: true for pass."""
    return objective.max_false_pass is None


def _confidence(sample: Sample, kind: Kind, objective: Objective) -> float:
    """Where the witnesses also choose a metric's good end, each end gets half of the risk."""
    assert objective.confidence is not None
    if kind == "single" and not _direction_is_known(sample.take(sample.scored())):
        return (1 + objective.confidence) / 2
    return objective.confidence


def _eligible(sample: Sample, label: bool) -> np.ndarray:
    return (sample.labels == label) & ~sample.prioritised


def _inputs(sample: Sample, label: bool, seed: int) -> np.ndarray:
    """The inputs that could be witnesses, in an order that no score affects."""
    return np.random.default_rng(seed).permutation(np.unique(sample.groups[_eligible(sample, label)]))


def _direction_is_known(sample: Sample) -> bool:
    sweep = sample.sweep(sample.columns[0])
    low, high = auc_interval(sweep.auc(), sweep.passing, sweep.failing, _SURE_OF_DIRECTION)
    return sample.columns[0].one_sided or not low <= 0.5 <= high


def _shortfall(
    sample: Sample, label: bool, have: int, needed: int, shaping: int, objective: Objective
) -> str:
    rows, labelled = f"{'passing' if label else 'failing'} row", int((sample.labels == label).sum())
    lines = [
        f"These labels cannot guarantee {objective}. That takes {count(needed, rows)}"
        + (f", and {shaping} others to shape the rule" if shaping else "")
        + f"; there are {labelled}."
    ]
    if have < labelled:
        lines.append(
            f"They count as {have}: rows that share an input are not independent, "
            "and rows picked by their scores are left out."
        )
    lines.append(
        f"Label {count(needed + shaping - have, f'more {rows}')} on new inputs, or drop --confidence."
    )
    if shaping and not sample.learners:
        rest = f"{count(needed - have, 'more row')} would do" if have < needed else "these would do"
        lines.append(f"One named --metric needs no shaping: {rest}.")
    if have:
        provable = 1 - (1 - (objective.confidence or 0)) ** (1 / have)
        lines.append(f"At best, these labels can prove a rate of {math.ceil(provable * 100)}%.")
    return "\n".join(lines)
