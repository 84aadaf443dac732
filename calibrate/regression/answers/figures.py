"""Whether the figures of an answer have changed places, as in "from 6 pm to 8 am"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from calibrate.text.clauses import clauses
from calibrate.text.quantities import Quantity, agree, quantities_in
from calibrate.text.words import fold, words

#: So many figures of an answer are read, and so many words on each side of one.
_MOST_FIGURES, _WORDS_BESIDE = 30, 6
#: What a word beside a figure weighs, before its distance divides it, and what it does on either side.
_BEFORE, _AFTER, _ANYWHERE = 2.0, 1.0, 0.5


class Place(NamedTuple):
    """A figure, and the weight of each word of its clause, by the side that the word is on."""

    figure: Quantity
    beside: Mapping[tuple[str, str], float]


def places_in(text: str) -> list[Place]:
    figures = [figure for figure in quantities_in(text) if figure.firm]
    starts = [0, *(figure.end for figure in figures)]
    ends = [*(figure.start for figure in figures), len(text)]
    between = [clauses(text[start:end], phrases=True) for start, end in zip(starts, ends, strict=True)]
    return [
        Place(figure, _weights(between[at][-1], between[at + 1][0]))
        for at, figure in enumerate(figures[:_MOST_FIGURES])
    ]


def have_changed_places(new: Sequence[Place], old: Sequence[Place]) -> bool:
    """Whether two figures each stand among the words that another of their kind had.

    A sentence that is reworded takes each figure's words along with it, and so moves none.
    """
    return sum(_has_moved(place, old) for place in new) >= 2


def takes_the_place_of(new: Place, old: Place) -> bool:
    """Whether two figures are of a kind, and follow the same word or come before it."""
    return _are_of_a_kind(new.figure, old.figure) and not _neighbours(new).isdisjoint(_neighbours(old))


def _neighbours(place: Place) -> set[tuple[str, str]]:
    nearest = {"before": _BEFORE, "after": _AFTER}
    return {(side, word) for (side, word), weight in place.beside.items() if weight == nearest.get(side)}


def _has_moved(place: Place, old: Sequence[Place]) -> bool:
    fits: dict[bool, list[float]] = {True: [], False: []}
    for earlier in old:
        if _are_of_a_kind(place.figure, earlier.figure):
            shared = place.beside.keys() & earlier.beside.keys()
            fit = sum(min(place.beside[word], earlier.beside[word]) for word in sorted(shared))
            fits[agree(place.figure, earlier.figure)].append(fit)
    return bool(fits[True]) and max(fits[False], default=0) > max(fits[True])


def _are_of_a_kind(first: Quantity, second: Quantity) -> bool:
    """A price and a delivery time cannot be taken for each other, wherever they stand."""
    ours, theirs = first.amounts[0].unit, second.amounts[0].unit
    return first.kind == second.kind and (ours.is_like(theirs) if ours and theirs else ours == theirs)


def _weights(before: str, after: str) -> dict[tuple[str, str], float]:
    sides = (("before", _BEFORE, words(fold(before))[::-1]), ("after", _AFTER, words(fold(after))))
    weights: dict[tuple[str, str], float] = {}
    for side, weight, nearest_first in sides:
        for distance, word in enumerate(nearest_first[:_WORDS_BESIDE], 1):
            weights.setdefault((side, word), weight / distance)
            weights["anywhere", word] = _ANYWHERE
    return weights
