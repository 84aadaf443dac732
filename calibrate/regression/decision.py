"""The one place that decides whether a run passes."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrate.display import count, excerpt, some
from calibrate.regression.measurements import Measurements

PASSED, FAILED, UNDECIDED = 0, 1, 3
_UNDECIDED_KINDS = ("incomplete", "review")


class Failure(NamedTuple):
    """One reason why a run does not pass."""

    kind: str
    message: str
    ids: tuple[str, ...] = ()


def decide(found: Measurements) -> list[Failure]:
    """Every reason why the new run does not pass. With none, it passes."""
    failures = []
    if found.verdict == "worse":
        failures.append(Failure("regression", "The scores fell by more than chance.", tuple(found.worse)))
    for name, ids in found.newly_broken().items():
        if name not in found.lenient:
            where = f"{count(len(ids), 'input')}: {some(ids)}"
            message = f'The required check "{excerpt(name)}" newly fails on {where}.'
            failures.append(Failure("check", message, tuple(ids)))
    if found.unscored:
        message = f"{count(len(found.unscored), 'new output')} could not be scored: {some(found.unscored)}."
        failures.append(Failure("incomplete", message, tuple(found.unscored)))
    return failures


def status_of(failures: Sequence[Failure]) -> int:
    """A failed run outranks an undecided one."""
    if any(failure.kind not in _UNDECIDED_KINDS for failure in failures):
        return FAILED
    return UNDECIDED if failures else PASSED
