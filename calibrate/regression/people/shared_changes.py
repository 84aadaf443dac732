"""Inputs whose outputs differ only by the same boilerplate. That is one change, so a few labels settle it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import ComparedInput, RunRow

#: A person must pass the boilerplate beside so many answers, since it may be true of some and not of others.
#: The shortest review of other changes reads about as many new outputs.
_PASSES = 5


class SharedChanges:
    """Groups of inputs that gained or lost the same sentences.

    An input that is critical, or that a score or guard finds worse, is in no group.
    """

    def __init__(self, inputs: Sequence[ComparedInput]) -> None:
        groups = defaultdict(list)
        for each in filter(_differs_only_by_boilerplate, inputs):
            groups[each.old[0].boilerplate, each.new[0].boilerplate].append(each)
        # The first inputs of a suite are no fair sample of it.
        self._groups: list[list[ComparedInput]] = [
            random.Random(0).sample(group, len(group)) for group in groups.values() if len(group) > _PASSES
        ]

    def settled(self, labels: Labels) -> list[ComparedInput]:
        """The inputs that count as unchanged, since their boilerplate was passed and never failed."""
        return [
            each
            for group in self._groups
            if _passes(group, labels) >= _PASSES and not _is_suspect(group, labels)
            for each in group
        ]

    def to_read(self, labels: Labels) -> Iterator[RunRow]:
        """The new outputs on which a pass would help to settle a group."""
        for group in self._groups:
            if _passes(group, labels) < _PASSES and not _is_suspect(group, labels):
                yield from (each.new[0] for each in group)


def _differs_only_by_boilerplate(each: ComparedInput) -> bool:
    old, new = each.old[0], each.new[0]
    if old.boilerplate == new.boilerplate or old.less_boilerplate != new.less_boilerplate:
        return False
    has_one_output = all(len({row.content for row in rows}) == 1 for rows in (each.old, each.new))
    is_no_worse = each.direction >= 0 and set(new.faults) <= set(old.faults)
    return has_one_output and is_no_worse and not each.is_critical


def _passes(group: Sequence[ComparedInput], labels: Labels) -> int:
    return sum(labels.of(each.new[0]) == "pass" for each in group)


def _is_suspect(group: Sequence[ComparedInput], labels: Labels) -> bool:
    """Whether an output was failed, unless its answer was failed in the old run too."""
    return any(labels.of(each.new[0]) == "fail" and labels.of(each.old[0]) != "fail" for each in group)
