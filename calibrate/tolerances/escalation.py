"""The second stage in a test run: the rows near the cut get their verdict from one more metric."""

import math
from collections.abc import Sequence
from dataclasses import replace

from calibrate.display import excerpt
from calibrate.errors import CalibrateError
from calibrate.goldens import Row
from calibrate.scorers import Metric, Score
from calibrate.scorers.custom.function import Function
from calibrate.stats.stage import Stage
from calibrate.tolerances.verdict import Finding, Verdict

#: How long the user's function may take for a row, unless its settings say.
TIMEOUT_SECONDS = 60


def with_time_limit(metric: Metric) -> Metric:
    """The metric as a second stage runs it. A function that hangs must leave its row undecided."""
    if isinstance(metric.scorer, Function) and metric.scorer.timeout is None:
        return replace(metric, scorer=replace(metric.scorer, timeout=TIMEOUT_SECONDS))
    return metric


def near_the_cut(stage: Stage, verdicts: Sequence[Verdict]) -> dict[int, float]:
    """The score needed, by the place of each first-stage verdict in the band that no required check fails."""
    needed = enumerate(_needed(stage, verdicts))
    return {at: score for at, score in needed if not math.isnan(score) and _is_open(verdicts[at])}


def escalate(
    stage: Stage,
    metric: Metric,
    verdicts: Sequence[Verdict],
    rows: Sequence[Row],
    known: Sequence[Score] | None = None,
) -> list[Verdict]:
    """The verdicts of both stages, from the first's. The metric reads ``rows``, one for each verdict.

    It is called only for those near the cut that no required check fails, and not at all with ``known``.
    """
    near = near_the_cut(stage, verdicts)
    scores = [known[at] for at in near] if known else _scores(metric, [rows[at] for at in near])
    decided = [replace(verdict, stage=1) for verdict in verdicts]
    for at, score in zip(near, scores, strict=True):
        verdict, (value, reason), bounds = verdicts[at], score, stage.bounds(near[at])
        finding = Finding(stage.metric, value, bounds, reason, sentence=score.sentence, second_stage=True)
        decided[at] = replace(
            verdict,
            scores={**verdict.scores, stage.metric: value},
            findings=(finding, *(found for found in verdict.findings if found.fixed)),
            stage=2,
            deferred=tuple(replace(found, detail="") for found in verdict.findings if not found.fixed),
        )
    return decided


def in_range(score: Score, noise: float) -> Score:
    """The score if it is from 0 to 1, give or take ``noise``. Any other number is no score."""
    if score.value is None or 0 <= score.value <= 1:
        return score
    if -noise <= score.value <= 1 + noise:
        return Score(float(round(score.value)), score.reason)
    return Score(None, f"it gave {score.value:g}, and a second stage must give a number from 0 to 1")


def _needed(stage: Stage, verdicts: Sequence[Verdict]) -> list[float]:
    import numpy as np

    if not verdicts:
        return []
    margins: dict[str, list[float]] = {}
    for found in (found for verdict in verdicts for found in verdict.findings if not found.fixed):
        margin = math.nan if found.value is None else found.bounds.margin(found.value)
        margins.setdefault(found.name, []).append(margin)
    return stage.needed({name: np.array(values) for name, values in margins.items()}).tolist()


def _is_open(verdict: Verdict) -> bool:
    return not any(found.fixed and found.required and found.passed is False for found in verdict.findings)


def _scores(metric: Metric, rows: Sequence[Row]) -> list[Score]:
    """A stage that cannot run leaves its own rows undecided, and the clear ones keep their verdicts."""
    try:
        return [in_range(score, metric.scorer.noise) for score in metric.score(rows)] if rows else []
    except CalibrateError as error:
        return [Score(None, excerpt(str(error), 400))] * len(rows)
