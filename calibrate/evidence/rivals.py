"""Telling a figure or a name that the source bears out from one that it only has on another subject."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from calibrate.evidence.source import Source
from calibrate.evidence.words import Span
from calibrate.text.support.terms import Weights

#: A sentence may leave its subject to the one beside it, whose terms then count this much.
_NEIGHBOUR_CREDIT = 0.6


class Difference(NamedTuple):
    """A part of a claim, and where the source says otherwise: a sentence, and a part of that."""

    span: Span
    sentence: int | None = None
    theirs: Span | None = None


class Detail(NamedTuple):
    """A figure or a name in a claim."""

    span: Span
    #: Its own terms, and the claim's others.
    terms: Weights
    around: Weights
    #: Whether a sentence of the source has it, and what a sentence has that could stand in its place.
    is_in: Callable[[int], bool]
    rivals_in: Callable[[int], list[Span]]


def rival_of(detail: Detail, source: Source, evidence: Sequence[int], share: float) -> Difference | None:
    """A sentence that has something else in the detail's place, and is closer than any that has the detail.

    It must hold ``share`` of the terms around the detail.
    """
    held, index = partial(source.held, detail.around), source.index
    near = dict.fromkeys([*evidence, *index.candidates(detail.around)])
    enough = share * sum(detail.around.values())
    close = [at for at in near if held(at) >= enough > 0 and not detail.is_in(at) and detail.rivals_in(at)]
    if not close:
        return None
    best = max(close, key=held)
    others = {*index.candidates(detail.around | detail.terms), *index.candidates(detail.terms)}
    for at in filter(detail.is_in, {*near, *others}):
        borrowed = held(*(other for other in source.with_neighbours(at) if other != best)) - held(at)
        if held(at) + _NEIGHBOUR_CREDIT * borrowed >= _NEIGHBOUR_CREDIT * held(best):
            return None
    return Difference(detail.span, best, detail.rivals_in(best)[0])
