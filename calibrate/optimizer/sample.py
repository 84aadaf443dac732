"""Labelled scores, as the arrays that the optimizer works on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.wording import Features, WordingModel
from calibrate.stats.bounds import Bounds, Direction
from calibrate.stats.outliers import tamed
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
    #: Whether its values are learnt from the labels, by ``Sample.learn_wording``.
    learnt: bool = False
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
    #: What the learnt column is learnt from.
    wording: Features | None = None
    #: For each criterion that is to get a clause: 1 for pass, 0 for fail, and NaN where a row is unlabelled.
    criteria: Mapping[str, np.ndarray] = field(default_factory=dict)
    #: Where a value or a column was worked out from other rows, this does so again from a mask of them.
    rederive: Callable[["Sample", np.ndarray], "Sample"] | None = None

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
            None if self.wording is None else self.wording.take(rows),
            {name: labels[rows] for name, labels in self.criteria.items()},
            self.rederive,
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
        keys = np.vstack([np.nan_to_num(self.values.T), self.blocked, self.labels, self.contents])
        # Of equal rows, one that was chosen at random comes first, and stands for all.
        order = np.lexsort((self.prioritised, *keys))
        first = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
        places = np.empty_like(order)
        places[order] = np.cumsum(first) - 1
        return order[first], places

    def learn_wording(self, training: np.ndarray | None = None) -> tuple["Sample", WordingModel | None]:
        """A model of the rows in the mask, by default all, and the sample with its out-of-fold scores.

        Where the rows are too few, or wording does no better than chance, there is no model and all score 0.
        """
        if self.wording is None:
            return self, None
        training = np.ones(len(self.labels), dtype=bool) if training is None else training
        if model := WordingModel.fit(self.wording, self.labels, self.groups, training):
            scores = model.out_of_fold(self.wording)
            if Sweep.of(scores[training], self.labels[training]).lead() >= tuning.WORDING_MIN_LEAD:
                return self._with_learnt(scores), model
        return self.with_wording(None), None

    def with_wording(self, model: WordingModel | None) -> "Sample":
        """The same rows, with wording scored by a model of other rows."""
        if self.wording is None:
            return self
        return self._with_learnt(model.predict(self.wording) if model else np.zeros(len(self.labels)))

    def _with_learnt(self, scores: np.ndarray) -> "Sample":
        learnt = [column.learnt for column in self.columns]
        return replace(self, values=np.where(learnt, scores[:, None], self.values), wording=None)

    def with_columns(self, kept: Sequence[int]) -> "Sample":
        return replace(self, columns=[self.columns[i] for i in kept], values=self.values[:, list(kept)])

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
        return float(tamed(clause.score(self.scores)).std()) or 1.0

    def cleared(self, clause: Clause) -> Clause:
        """A clause fitted on some of these rows, with each bound moved to the middle of a gap among all."""
        sweep = self.clause_sweep(clause)
        sides = {side: sweep.cut(sweep.nearest_gap(at)) for side, at in clause.bounds.to_table().items()}
        return replace(clause, bounds=Bounds(**sides))
