"""Learnt wording, on its way into the optimizer and out of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.goldens import Row
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.wording import Features, WordingModel
from calibrate.scorers import Metric
from calibrate.scorers.tone.learnt import LearntWording, features_of, learnable, written
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked_row


def is_to_learn(metric: Metric) -> bool:
    return isinstance(metric.scorer, LearntWording) and not metric.scorer.weights


def wording_features(metric: Metric, rows: Sequence[Row], checks: Sequence[Check] = ()) -> Features:
    """What a leak check among ``checks`` catches is not learnable."""
    from scipy.sparse import csr_array

    found = [features_of(metric.scorer.viewed(row).output) for row in rows]
    hashes, columns = np.unique([key for own in found for key in own], return_inverse=True)
    sizes = [size for own in found for _, size in own.values()]
    starts = np.cumsum([0, *map(len, found)])
    safe = [learnable(metric.scorer.viewed(masked_row(row, checks)).output) for row in rows]
    flags = [key in keys for own, keys in zip(found, safe, strict=True) for key in own]
    shape = len(rows), len(hashes)
    matrix, mask = (
        csr_array((values, columns, starts), shape, float, copy=True) for values in (sizes, flags)
    )
    return Features(matrix, hashes, mask)


def learnt(metric: Metric, sample: Sample) -> tuple[Metric, np.ndarray]:
    """The metric with the weights learnt from the sample's labels, and each row's score without its input.

    The weights know the golden rows by heart, so only those scores show how the metric does on new outputs.
    """
    rows, places = sample.distinct()
    sample, everyone = sample.take(rows), np.ones(len(rows), dtype=bool)
    assert sample.wording and isinstance(metric.scorer, LearntWording)
    model = WordingModel.fit(sample.wording, sample.labels, sample.groups, everyone)
    assert model
    weights, offset = model.weights()
    table = dict(zip(sample.wording.hashes[model.vocabulary].tolist(), weights.tolist(), strict=True))
    scorer = replace(metric.scorer, weights=written(table), offset=round(offset, 4))
    return replace(metric, scorer=scorer), model.out_of_fold(sample.wording)[places]
