"""What a sample holds that comes from other rows, worked out again from one fold's training rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.fitting.training.learning import learners_of
from calibrate.goldens import Row
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric, score_metrics
from calibrate.scorers.meaning.embedding import Embedding
from calibrate.scorers.tone.politeness import Politeness
from calibrate.scorers.tone.warmth import Warmth
from calibrate.text.words import count_words
from calibrate.tolerances import Check
from calibrate.tolerances.approved import ApprovedAnswers

_TWO_SENTENCES = 40


class Rederiver:
    """A sample's ``rederive``, for the metrics' costs and for scores against approved answers.

    It knows a row by its number in ``Sample.contents``, which a reordered or smaller sample keeps.
    """

    def __init__(
        self,
        written: Sequence[Row],
        metrics: Sequence[Metric],
        contents: np.ndarray,
        approved: ApprovedAnswers | None,
        checks: Sequence[Check] = (),
    ) -> None:
        self._checks = checks
        rows = approved.filled(written) if approved else written
        self._rows, self._metrics, self._written, self._approved = rows, metrics, written, approved
        self._inputs = [row.input_key() for row in written]
        self._positions = np.unique(contents, return_index=True)[1]
        self._words = {metric.name: words for metric in metrics if (words := _words_read(metric, rows))}
        self._rescored: dict[tuple[int, tuple[str, ...]], dict[str, float | None]] = {}

    def __call__(self, sample: Sample, training: np.ndarray) -> Sample:
        return self.with_costs(self._with_approved(sample, training), sample.contents[training])

    def with_costs(self, sample: Sample, contents: np.ndarray) -> Sample:
        """The sample with each metric's cost on a typical one of these rows."""
        positions = self._positions[contents]
        costs = {name: float(np.median(np.take(words, positions))) for name, words in self._words.items()}
        return replace(sample, columns=[replace(c, cost=costs.get(c.name, 0.0)) for c in sample.columns])

    def _with_approved(self, sample: Sample, training: np.ndarray) -> Sample:
        """Folds by input keep a row with its approved answers. Where a fold splits an input, rescore it."""
        if self._approved is None:
            return sample
        positions = self._positions[sample.contents]
        split = {self._inputs[at] for at in positions[training]} & {
            self._inputs[at] for at in positions[~training]
        }
        if not split:
            return sample
        known = self._approved.without(self._written[at] for at in positions[~training])
        rows = known.filled([self._written[at] for at in positions])
        keys = {
            index: (at, rows[index].texts("reference"))
            for index, at in enumerate(positions.tolist())
            if self._inputs[at] in split and rows[index].reference != self._rows[at].reference
        }
        names = {column.name for column in sample.columns if column.against == "reference"}
        if new := [index for index, key in keys.items() if key not in self._rescored]:
            metrics = [metric for metric in self._metrics if metric.name in names]
            scores = score_metrics(metrics, [rows[index] for index in new])
            for at, index in enumerate(new):
                self._rescored[keys[index]] = {name: scores[name][at].value for name in names}
        values = sample.values.copy()
        for index, key in keys.items():
            new_values = self._rescored[key]
            values[index] = [
                new_values.get(c.name, old) for c, old in zip(sample.columns, values[index], strict=True)
            ]
        # What a metric learns from must not hold a held-out row either, as another's reference.
        relearning = [m for m in self._metrics if m.name in names and m.name in sample.learners]
        return replace(
            sample, values=values, learners={**sample.learners, **learners_of(relearning, rows, self._checks)}
        )


def _words_read(metric: Metric, rows: Sequence[Row]) -> list[int]:
    """The words that an embedding reads for each row. Any other model is there at the user's wish."""
    if isinstance(scorer := metric.scorer, Embedding):
        texts = [(row.output, *scorer.targets(row)) for row in rows]
    elif isinstance(scorer, Warmth):
        texts = [(row.output,) for row in rows]
    else:
        return []
    words = [sum(map(count_words, row_texts)) for row_texts in texts]
    return [min(each, _TWO_SENTENCES) for each in words] if isinstance(scorer, Politeness) else words
