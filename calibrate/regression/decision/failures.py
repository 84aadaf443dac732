"""A reason why a run does not pass."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from calibrate.display import count, some

Kind = Literal[
    "regression", "check", "critical", "guard", "retrieval", "floor", "budget", "incomplete", "review"
]


class Failure(NamedTuple):
    """One reason why a run does not pass."""

    kind: Kind
    message: str
    ids: tuple[str, ...] = ()


def failure_on(kind: Kind, opening: str, ids: Sequence[str]) -> Failure:
    """Its message ends with the inputs' number and ids."""
    return Failure(kind, f"{opening} {count(len(ids), 'input')}: {some(ids)}.", tuple(ids))
