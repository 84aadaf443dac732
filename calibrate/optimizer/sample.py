"""Labelled scores, as the arrays that the optimizer works on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.learning import Learner, Learnt
from calibrate.optimizer.objective import Objective
from calibrate.stats.bounds import Bounds, Direction
from calibrate.stats.outliers import winsorised
from calibrate.stats.rule import Clause
from calibrate.stats.sweep import Sweep
from calibrate.stats.thresholds import Cut, Loss, Side, band_or_bound, one_bound

#: With fewer inputs than this, folds are by row.
MIN_INPUTS = 5
# What float32 noise in a model's output comes to, in log-odds.
_LOGIT_NOISE = 1e-4


@dataclass(frozen=True)
class ScoreColumn:
    """All that the optimizer knows of a metric."""

    name: str
    direction: Direction = "either"
    #: Values closer than this are ties.
    noise: float = 0.0
    #: The scorer, its family, and the field that it compares the output with. They set its prior share.
    scorer: str = ""
    family: str = ""
    against: str | None = None
    #: Its starting weight in a blend, if one has been fitted.
    start: float | None = None
    #: Whether a blend reads the value as log-odds.
    probability: bool = False
    #: Whether the user has already set how it is read, so that a blend takes it as it is.
    shaped: bool = False
    #: Whether its values say nothing until it has learnt from the labels.
    blank: bool = False
    #: Whether it gives 1 or 0, and no other metric may make up for a 0 that the labels bear out.
    decisive: bool = False
    #: How many words a model reads to score a typical row; 0 for a metric that needs no model.
    cost: float = 0.0

    @property
    def one_sided(self) -> bool:
        """Whether the good end is known before any label is seen."""
        return self.direction in ("higher", "lower")

    def side(self, sweep: Sweep) -> Side:
        """The side on which one bound goes: the scorer's own, else the one that the labels point to."""
        if self.one_sided:
            return "min" if self.direction == "higher" else "max"
        return "min" if sweep.auc() >= 0.5 else "max"

    def own_cut(self, sweep: Sweep, loss: Loss, *, bands: bool = True) -> Cut | None:
        """The exact best threshold, of the shape that suits the metric."""
        if not sweep.passing or not sweep.failing:
            return None
        if bands and self.direction == "band":
            return band_or_bound(sweep, loss)
        return one_bound(sweep, self.side(sweep), loss)


@dataclass(frozen=True, eq=False)
class Sample:
    columns: Sequence[ScoreColumn]
    #: A row for each example and a column for each metric.
    values: np.ndarray
    #: True for pass.
    labels: np.ndarray
    #: Rows with one number share an input.
    groups: np.ndarray
    #: Rows that a required fixed check rejects, whatever the tuned metrics say.
    blocked: np.ndarray
    #: Rows that were picked for labelling by their scores.
    prioritised: np.ndarray
    #: Rows with one number have the same content. The numbers do not depend on the rows' order.
    contents: np.ndarray
    #: By column, for the metrics that have yet to learn from the labels.
    learners: Mapping[str, Learner] = field(default_factory=dict)
    #: For each criterion that is to get a clause: 1 for pass, 0 for fail, and NaN where a row is unlabelled.
    criteria: Mapping[str, np.ndarray] = field(default_factory=dict)
    #: Where a value or a column was worked out from other rows, this does so again from a mask of them.
    rederive: Callable[["Sample", np.ndarray], "Sample"] | None = None
    #: The same rows with one column: the metric that may decide those near the cut.
    second: "Sample | None" = None

    @classmethod
    def of(
        cls,
        columns: Sequence[ScoreColumn],
        values: np.ndarray,
        labels: np.ndarray,
        groups: np.ndarray | None = None,
        contents: np.ndarray | None = None,
    ) -> "Sample":
        """A sample with no row blocked or prioritised."""
        if contents is None:
            contents = np.arange(len(labels))
        if groups is None or len(np.unique(groups)) < MIN_INPUTS:
            groups = contents
        none = np.zeros(len(labels), dtype=bool)
        return cls(columns, values, labels, groups, none, none, contents)

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(
            self.columns,
            self.values[rows],
            self.labels[rows],
            self.groups[rows],
            self.blocked[rows],
            self.prioritised[rows],
            self.contents[rows],
            {name: learner.take(rows) for name, learner in self.learners.items()},
            {name: labels[rows] for name, labels in self.criteria.items()},
            self.rederive,
            self.second and self.second.take(rows),
        )

    def split(self, held: np.ndarray) -> tuple["Sample", "Sample"]:
        """The training rows and the test rows, the mask ``held``. Nothing in the first is from the second."""
        sample = self.rederive(self, ~held) if self.rederive else self
        return sample.take(~held), sample.take(held)

    def for_criterion(self, name: str) -> tuple["Sample", np.ndarray]:
        """The sample with one criterion's labels, and a mask of the rows that have one."""
        return replace(self, labels=self.criteria[name] == 1), ~np.isnan(self.criteria[name])

    def scored(self, metrics: Iterable[str] | None = None) -> np.ndarray:
        """A mask of the rows that have a value for each of these metrics, by default for all."""
        gaps = np.isnan([self.scores[name] for name in metrics or self.scores])
        return np.asarray(~gaps.any(axis=0))

    def complete_columns(self) -> list[int]:
        """The positions of the metrics that scored every row."""
        return np.flatnonzero(~np.isnan(self.values).any(axis=0)).tolist()

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """One of each repeated row, in an order set by content alone, and every row's place among those."""
        values = np.hstack([self.second.values, self.values]) if self.second else self.values
        keys = np.vstack([np.nan_to_num(values.T), self.blocked, self.labels, self.contents])
        # Of equal rows, one that was chosen at random comes first, and stands for all.
        order = np.lexsort((self.prioritised, *keys))
        first = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
        places = np.empty_like(order)
        places[order] = np.cumsum(first) - 1
        return order[first], places

    def learn(
        self, training: np.ndarray | None = None, *, from_scratch: bool = True
    ) -> tuple["Sample", dict[str, Learnt]]:
        """The sample with out-of-fold scores, and what each metric learnt from the mask, by default all.

        A blank metric stays blank unless it beats chance, and always without ``from_scratch``.
        A decisive metric has no weight or cut to tune, so it gets the scores that the stored rule will give.
        """
        training = np.ones(len(self.labels), dtype=bool) if training is None else training
        models, scores = {}, {}
        for column in self.columns:
            learner = self.learners.get(column.name)
            if learner is None or (column.blank and not from_scratch):
                continue
            if (model := learner.fit(self.labels, self.groups, training)) is None:
                continue
            values = model.predict(learner) if column.decisive else model.out_of_fold(learner)
            if not column.blank or _beats_chance(values[training], self.labels[training]):
                models[column.name], scores[column.name] = model, values
        return self._with_learnt(scores), models

    def scored_by(self, models: Mapping[str, Learnt]) -> "Sample":
        """The same rows, scored by what was learnt from other rows."""
        return self._with_learnt({name: model.predict(self.learners[name]) for name, model in models.items()})

    def _with_learnt(self, scores: Mapping[str, np.ndarray]) -> "Sample":
        if not self.learners:
            return self
        values = np.column_stack([scores.get(name, unlearnt) for name, unlearnt in self.scores.items()])
        return replace(self, values=values, learners={})

    def with_columns(self, kept: Sequence[int]) -> "Sample":
        columns = [self.columns[index] for index in kept]
        learners = {c.name: self.learners[c.name] for c in columns if c.name in self.learners}
        return replace(self, columns=columns, values=self.values[:, list(kept)], learners=learners)

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """Each column's values, by name."""
        return {column.name: self.values[:, index] for index, column in enumerate(self.columns)}

    @cached_property
    def passing(self) -> int:
        return int(self.labels.sum())

    @property
    def failing(self) -> int:
        return len(self.labels) - self.passing

    def unblocked(self, objective: Objective) -> tuple["Sample", Loss]:
        """The rows left for a threshold to decide, and a loss that also counts the blocked ones."""
        lost = int((self.blocked & self.labels).sum())
        rest = self.take(~self.blocked) if self.blocked.any() else self

        def loss(false_pass: np.ndarray, false_fail: np.ndarray) -> np.ndarray:
            return objective.loss(false_pass, false_fail + lost, self.passing, self.failing)

        return rest, loss

    def sweep(self, column: ScoreColumn) -> Sweep:
        return Sweep.of(self.scores[column.name], self.labels, column.noise)

    def clause_sweep(self, clause: Clause) -> Sweep:
        noise = {column.name: column.noise for column in self.columns}
        total = sum(
            abs(t.weight) * (_LOGIT_NOISE if t.shape.scale else noise[t.metric]) for t in clause.terms
        )
        return Sweep.of(clause.score(self.scores), self.labels, total)

    def accepted(self, clauses: Sequence[Clause]) -> np.ndarray:
        """The rows for which all the clauses hold."""
        passed = np.ones(len(self.labels), dtype=bool)
        for clause in clauses:
            passed &= clause.bounds.contains(clause.score(self.scores))
        return passed

    def spread(self, clause: Clause) -> float:
        return float(winsorised(clause.score(self.scores)).std()) or 1.0

    def cleared(self, clause: Clause) -> Clause:
        """A clause fitted on some of these rows, with each bound moved to the middle of a gap among all."""
        sweep = self.clause_sweep(clause)
        sides = {side: sweep.cut(sweep.nearest_gap(at)) for side, at in clause.bounds.to_table().items()}
        return replace(clause, bounds=Bounds(**sides))


def _beats_chance(scores: np.ndarray, labels: np.ndarray) -> bool:
    return Sweep.of(scores, labels).lead() >= tuning.BLANK_MIN_LEAD
