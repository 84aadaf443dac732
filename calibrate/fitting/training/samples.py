"""Rows, metrics and scores as the optimizer's arrays."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibrate.display import count
from calibrate.fitting.training.learning import is_blank, learners_of
from calibrate.fitting.training.rederive import Rederiver
from calibrate.goldens import Row
from calibrate.optimizer.priors import against_approved, with_starts
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.scorers import Metric, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.stats.rule import AS_IT_IS
from calibrate.tolerances import Check
from calibrate.tolerances.approved import ApprovedAnswers


def sample_of(
    written: Sequence[Row],
    metrics: Sequence[Metric],
    scores: Mapping[str, Sequence[Score]],
    checks: Sequence[Check] = (),
    approved: ApprovedAnswers | None = None,
) -> Sample:
    """An unscored value is NaN. Give ``approved`` if the scores are against its answers."""
    rows = approved.filled(written) if approved else written
    values = np.array([[score.value for score in scores[metric.name]] for metric in metrics], dtype=float)
    labels = np.array([row.label == "pass" for row in rows])
    columns = with_starts([column_of(metric) for metric in metrics])
    if approved and mostly_lack_reference(written):
        columns = list(map(against_approved, columns))
    contents = _numbered(_contents(written))
    sample = Sample.of(columns, values.T.copy(), labels, input_groups(rows), contents)
    prioritised = np.array([row.prioritised for row in rows])
    learners = learners_of(metrics, rows, checks)
    rederive = Rederiver(written, metrics, contents, approved, checks)
    sample = rederive.with_costs(sample, contents)
    return replace(
        sample, blocked=_blocked(checks, rows), prioritised=prioritised, learners=learners, rederive=rederive
    )


def mostly_lack_reference(rows: Sequence[Row]) -> bool:
    return 2 * sum(bool(row.texts("reference")) for row in rows) < len(rows)


def column_of(metric: Metric) -> ScoreColumn:
    scorer = metric.scorer
    return ScoreColumn(
        name=metric.name,
        direction=scorer.direction,
        noise=scorer.noise,
        scorer=metric.scorer_name,
        family=scorer.family,
        against=scorer.against or scorer.usual_fields[0] if isinstance(scorer, PairScorer) else None,
        probability=scorer.probability,
        shaped=metric.shape != AS_IT_IS,
        blank=is_blank(metric),
        decisive=scorer.decisive and metric.shape == AS_IT_IS,
    )


def _blocked(checks: Sequence[Check], rows: Sequence[Row]) -> np.ndarray:
    """The rows that a required check rejects."""
    blocked = np.zeros(len(rows), dtype=bool)
    for check in checks:
        if check.required:
            blocked |= [finding is not None and finding.passed is False for finding in check.findings(rows)]
    return blocked


def input_groups(rows: Sequence[Row]) -> np.ndarray:
    """The same number for rows of one input. Without one, a context or reference stands for it."""
    keys = zip(rows, _contents(rows), strict=True)
    return _numbered([row.input_key() or row.texts("reference") or content for row, content in keys])


def first_copies(sample: Sample) -> np.ndarray:
    """The position of the first of each set of equal rows."""
    return np.unique(sample.distinct()[1], return_index=True)[1]


def repeat_notes(sample: Sample) -> list[str]:
    repeats = len(sample.labels) - len(sample.distinct()[0])
    if not repeats:
        return []
    return [
        f"{count(repeats, 'row')} only repeat{'s' * (repeats == 1)} another's texts, scores and label. "
        "A repeat is no new evidence, so the threshold and the intervals count each row once."
    ]


def _contents(rows: Sequence[Row]) -> list[object]:
    """What makes each row itself. Rows of bare scores may well be equal, and are no repeats."""
    seen: Counter[str] = Counter()
    contents: list[object] = []
    for row in rows:
        content = repr((row.content_key(), sorted(row.scores.items())))
        if not row.output and not row.input_key():
            content += str(row.label)
            seen[content] += 1
        contents.append((content, seen[content]))
    return contents


def _numbered(keys: Sequence[object]) -> np.ndarray:
    """Equal keys get equal numbers, in the order of their hashes: as good as random, whatever the file's."""
    hashes = [hashlib.sha256(ascii(key).encode()).hexdigest() for key in keys]
    return np.unique(hashes, return_inverse=True)[1]
