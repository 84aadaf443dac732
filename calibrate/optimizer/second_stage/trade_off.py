"""Held-out accuracy against the share of rows that go to a second stage."""

from typing import NamedTuple

import numpy as np

from calibrate.optimizer.held_out import counted_rows, estimate, splits
from calibrate.optimizer.model import Fit
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.second_stage.two_stages import Scale, decide_in_stages, second_scores

#: The half-widths, in standard deviations, at which accuracy is plotted.
_PLOTTED_WIDTHS = (0.1, 0.2, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, np.inf)


class Point(NamedTuple):
    """What one width of band gives on held-out rows."""

    share: float
    balanced_accuracy: float


def accuracy_by_share(sample: Sample, fit: Fit, seed: int) -> tuple[Point, ...]:
    """From the rule alone to the stage on every row, with a band of fixed width in between."""
    sample = sample.take(sample.distinct()[0])
    # The sums of passes and of escalations, and the counts of verdicts: a line for each width.
    passes, escalations, counts = np.zeros((3, 1 + len(_PLOTTED_WIDTHS), len(sample.labels)))
    for held in splits(sample, seed):
        passed, escalated = _at_each_width(*sample.split(held), fit)
        passes[:, held] += np.nan_to_num(passed)
        escalations[:, held] += escalated & ~np.isnan(passed)
        counts[:, held] += ~np.isnan(passed)
    rows = np.asarray(counts.all(axis=0))
    if len(set(sample.labels[rows])) < 2:
        return ()
    passes, escalations = (total[:, rows] / counts[:, rows] for total in (passes, escalations))
    sample = sample.take(rows)
    counted, is_open = counted_rows(sample), ~sample.blocked
    return tuple(
        Point(float((asked * is_open)[counted].mean()), estimate(sample, passed * is_open).balanced_accuracy)
        for passed, asked in zip(passes, escalations, strict=True)
    )


def _at_each_width(training: Sample, test: Sample, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """The test rows' verdicts, and whether they were escalated. A fold with no rule has no verdict."""
    assert test.second
    shape = 1 + len(_PLOTTED_WIDTHS), len(test.labels)
    passed, escalated = np.full(shape, np.nan), np.zeros(shape, dtype=bool)
    second, learnt = second_scores(training)
    second = second.take(second.scored())
    if len(set(second.labels)) < 2 or (model := fit(training)) is None:
        return passed, escalated
    scale, clauses = Scale.of(second), model.predict(test)
    scores = test.second.scored_by(learnt).values[:, 0]
    passed[0] = model.decide(test, clauses).passed
    for index, width in enumerate(_PLOTTED_WIDTHS, 1):
        decided, escalated[index] = decide_in_stages(model, scale.stage(model, width), clauses, scores)
        passed[index] = decided.passed
    return passed, escalated
