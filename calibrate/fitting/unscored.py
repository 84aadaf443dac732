"""The rows that some metrics could not score: what a fit says of them, and which it leaves out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from calibrate.display import count, some
from calibrate.errors import ScorerError
from calibrate.goldens import Row
from calibrate.optimizer.model import can_be_fitted, competing
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Score


def unscored_notes(rows: Sequence[Row], scores: Mapping[str, Sequence[Score]]) -> list[str]:
    """A line for each set of unscored rows, with the metrics that missed them."""
    gaps = defaultdict(list)
    for name, own in scores.items():
        if unscored := [index for index, score in enumerate(own) if score.value is None]:
            gaps[tuple(rows[index].id for index in unscored), own[unscored[0]].reason].append(name)
    return [
        f"{len(ids):,} unscored by {', '.join(names)}: {some(ids)} ({reason})."
        for (ids, reason), names in gaps.items()
    ]


def rows_to_fit(everything: Sample, objective: Objective) -> np.ndarray:
    """The positions of the rows that a metric scored, and of those that count against a guarantee."""
    if not can_be_fitted(competing(everything)):
        raise ScorerError("Too few rows were scored to fit: both labels are needed.")
    scored = ~np.isnan(everything.values).all(axis=1)
    return np.flatnonzero(scored | (everything.labels & _guarantees_good_rows(objective)))


def unscored_remedy(everything: Sample, objective: Objective) -> str:
    """A line on how unscored rows may have kept a guarantee out of reach, or nothing."""
    label = _guarantees_good_rows(objective)
    rows = everything.labels == label
    if not objective.confidence or not (unscored := int((rows & ~competing(everything).scored()).sum())):
        return ""
    share = f"{unscored:,} of {count(int(rows.sum()), 'good row' if label else 'bad row')}"
    effect = "cannot pass, and count as false fails" if label else "are no evidence for a guarantee"
    return f"Unscored rows ({share}) {effect}. Give them a score, or use a metric that scores them.\n"


def _guarantees_good_rows(objective: Objective) -> bool:
    return objective.confidence is not None and objective.max_false_fail is not None
