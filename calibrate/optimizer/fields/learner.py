"""The learner of the ``fields`` metric, which follows ``optimizer.learning``."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from calibrate.optimizer.fields.examples import Catalogue, Example, union
from calibrate.optimizer.fields.selection import learn_table
from calibrate.text.structure import Diff
from calibrate.text.structure.allowances import Allowance

_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class FieldLearner:
    examples: Sequence[Example]
    catalogue: Catalogue

    @classmethod
    def of(
        cls,
        diffs: Sequence[Sequence[Diff]],
        masked: Sequence[Sequence[Diff]],
        inputs: Sequence[Hashable],
        *,
        is_sql: bool,
    ) -> Self:
        """For each row: its diff from each reference, the same once leaks are masked, and its input."""
        catalogue = Catalogue(masked, inputs, is_sql=is_sql)
        return cls([catalogue.example(each) for each in diffs], catalogue)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, examples=[self.examples[at] for at in np.arange(len(self.examples))[rows]])

    def fit(self, labels: np.ndarray, groups: np.ndarray, training: np.ndarray) -> "LearntTable":
        return LearntTable(self, labels, groups, training)


@dataclass(frozen=True, eq=False)
class LearntTable:
    """The tolerances that the rows in the mask ``training`` show."""

    learner: FieldLearner
    labels: np.ndarray
    groups: np.ndarray
    training: np.ndarray

    @cached_property
    def allowances(self) -> list[Allowance]:
        passing, failing = (
            self.learner.take(self.training & side).examples for side in (self.labels, ~self.labels)
        )
        return learn_table(passing, failing, self.learner.catalogue)

    def predict(self, rows: FieldLearner) -> np.ndarray:
        excused = union(map(rows.catalogue.excused_by, self.allowances))
        return np.array(
            [row.passes(excused) if row.is_scored else np.nan for row in rows.examples], dtype=float
        )

    def out_of_fold(self, rows: FieldLearner) -> np.ndarray:
        scores = self.predict(rows)
        folds = np.unique(self.groups, return_inverse=True)[1] % _INNER_FOLDS
        for held in (self.training & (folds == fold) for fold in np.unique(folds[self.training])):
            scores[held] = replace(self, training=self.training & ~held).predict(rows.take(held))
        return scores
