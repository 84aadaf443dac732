"""Which metrics bear on a criterion.

A criterion has a handful of failing rows, among which any of twenty metrics may stand out by chance, and a
rude sentence is also an unsupported one. So metrics compete in groups, each about one aspect of an output,
and a criterion whose name says what it is about starts ahead with that group.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from calibrate.optimizer.sample import ScoreColumn

#: The head starts of a named aspect and of the metric made for it, in AUC, over the root of the failing rows.
_ASPECT_LEAD, _METRIC_LEAD = 0.3, 0.5


class _Aspect(NamedTuple):
    #: What the words of a criterion's name start with, after any "un", "in" or "im".
    stems: str
    #: The scorer that was made for it.
    scorer: str
    holds: Callable[[ScoreColumn], bool]


_ASPECTS = (
    _Aspect(
        "ground|faithful|support|halluc|attribut|fabricat|invent|made",
        "weakest_claim",
        lambda column: column.against == "context",
    ),
    _Aspect("complet|cover|missing|omi[st]|partial", "completeness", lambda c: c.against == "reference"),
    _Aspect("correct|accura|wrong", "final_answer", lambda column: column.against == "reference"),
    _Aspect(
        "polite|rude|tone|friendl|courte|respect|empath|warm|toxic|professional",
        "politeness",
        lambda column: column.family in ("sentiment", "politeness", "subjectivity"),
    ),
    _Aspect("refus|declin|evasi|abstain", "refusal", lambda column: column.family == "refusal"),
    _Aspect("concis|verbos|brief|brevity|length|long|short", "words", lambda c: c.family == "length"),
)
MADE_FOR_AN_ASPECT = frozenset(aspect.scorer for aspect in _ASPECTS)


def groups_for(criterion: str, columns: Sequence[ScoreColumn], failing: int) -> dict[tuple[int, ...], float]:
    """Groups of columns, the whole panel among them, each with a head start that shrinks as labels grow.

    What is learnt from scratch and the user's own metrics could be about anything, and are in every group.
    """
    groups = {tuple(range(len(columns))): 0.0}

    def add(holds: Sequence[bool], lead: float) -> None:
        if any(holds):
            kept = tuple(
                i for i, column in enumerate(columns) if holds[i] or column.blank or not column.family
            )
            groups[kept] = max(groups.get(kept, 0.0), lead / failing**0.5)

    named = [
        each for each in _ASPECTS if re.search(rf"(?<![a-z])(un|in|im)?({each.stems})", criterion.lower())
    ]
    for aspect in named or _ASPECTS:
        add([aspect.holds(column) for column in columns], _ASPECT_LEAD if named else 0.0)
    for aspect in named:
        add([column.scorer == aspect.scorer for column in columns], _METRIC_LEAD)
    return groups
