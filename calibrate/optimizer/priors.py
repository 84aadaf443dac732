"""What a blend believes before it has seen a label.

Twenty-five labels cannot find a dozen weights from nothing, so they only move these.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from calibrate.scorers import Metric

# A right answer holds what its reference holds. A grounded one holds nothing that its context lacks.
_FAMILIES = {
    # family: (against a reference, against a context)
    "recall": (3.0, 0.7),
    "precision": (0.7, 3.0),
    "meaning": (1.5, 1.0),
    "containment": (1.3, 1.3),
    "overlap": (0.3, 0.3),
    "numbers": (1.5, 1.0),
    "negation": (0.5, 0.5),
    "refusal": (0.5, 0.5),
    "entailment": (2.5, 3.0),
    "contradiction": (1.5, 2.0),
}
# A judge or the user's own function is there because the user expects much of it.
_OTHER_FAMILY = 3.0
_SURPRISE, _PARAPHRASE = 0.2, 12.0
_WITHIN_FAMILY = {"key_recall": 2.0, "key_precision": 1.5, "word_recall": 0.3, "word_precision": 0.3}


def prior_shares(metrics: Sequence[Metric]) -> np.ndarray:
    """Each metric's share of the blend. A family has one vote however many members it has.

    A metric whose good direction the labels must reveal, such as length, has no share.
    """
    families: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for index, metric in enumerate(metrics):
        if metric.scorer.direction in ("higher", "lower"):
            families[metric.scorer.family or metric.name, getattr(metric.scorer, "against", None)].append(
                index
            )
    shares = np.zeros(len(metrics))
    for (family, against), members in families.items():
        vote = _FAMILIES[family][against == "context"] if family in _FAMILIES else _OTHER_FAMILY
        parts = [_WITHIN_FAMILY.get(metrics[index].scorer_name, 1.0) for index in members]
        for index, part in zip(members, parts, strict=True):
            shares[index] = vote * part / sum(parts)
    return shares / (shares.sum() or 1.0)


def prior_surprises(metrics: Sequence[Metric]) -> np.ndarray:
    """For each metric, the chance that it matters far more than its share.

    An embedding is the likeliest to: where right answers are paraphrases, no count of words will do.
    """
    odds = np.array([_PARAPHRASE if metric.scorer.family == "meaning" else 1.0 for metric in metrics])
    return _SURPRISE * odds / odds.sum()
