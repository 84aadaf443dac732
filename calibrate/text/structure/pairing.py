"""Which item of one list stands for which of another."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

#: Past this many candidate pairs, the items that have no equal are paired by position.
_MOST_PAIRS = 250_000


def pair(got: Mapping[int, Any], expected: Mapping[int, Any]) -> dict[int, int]:
    """From positions in ``expected`` to positions in ``got``. Both map a position to its JSON value.

    Equal items pair first, in order; then those that share most. Only the longer side has items left over.
    """
    pairs = pair_equal(got, expected)
    taken = set(pairs.values())
    ours, theirs = [at for at in got if at not in taken], [at for at in expected if at not in pairs]
    if min(len(ours), len(theirs)) == 0 or not 1 < len(ours) * len(theirs) <= _MOST_PAIRS:
        return pairs | dict(zip(theirs, ours, strict=False))
    for other, one in _best_first({at: got[at] for at in ours}, {at: expected[at] for at in theirs}):
        if other not in pairs and one not in taken:
            pairs[other] = one
            taken.add(one)
    left = (at for at in theirs if at not in pairs), (at for at in ours if at not in taken)
    return pairs | dict(zip(*left, strict=False))


def _best_first(got: Mapping[int, Any], expected: Mapping[int, Any]) -> list[tuple[int, int]]:
    """The positions, in ``expected`` and in ``got``, of items that share something. Ties keep the order."""
    ours, theirs = ({at: frozenset(_parts(item)) for at, item in side.items()} for side in (got, expected))
    common = frozenset().union(*ours.values()) & frozenset().union(*theirs.values())
    our_items, their_items = (
        [(rank, at, parts) for rank, (at, parts) in enumerate(side.items()) if not common.isdisjoint(parts)]
        for side in (ours, theirs)
    )
    ranked = sorted(
        (-overlap, abs(our_rank - their_rank), other, one)
        for their_rank, other, their_parts in their_items
        for our_rank, one, our_parts in our_items
        if (overlap := _overlap(our_parts, their_parts))
    )
    return [(other, one) for _, _, other, one in ranked]


def pair_equal(got: Mapping[int, Any], expected: Mapping[int, Any]) -> dict[int, int]:
    """As ``pair``, for equal items alone. Of several copies, it takes those that keep the order."""
    numbers: dict[Hashable, int] = {}
    ours, theirs = (
        {at: numbers.setdefault(identity(item), len(numbers)) for at, item in side.items()}
        for side in (got, expected)
    )
    has_copies = any(len(set(side.values())) < len(side) for side in (ours, theirs))
    pairs = _longest_in_order(ours, theirs) if has_copies and len(ours) * len(theirs) <= _MOST_PAIRS else {}
    taken = set(pairs.values())
    waiting: dict[int, deque[int]] = defaultdict(deque)
    for at, number in ours.items():
        if at not in taken:
            waiting[number].append(at)
    for at, number in theirs.items():
        if at not in pairs and waiting[number]:
            pairs[at] = waiting[number].popleft()
    return pairs


def _longest_in_order(ours: dict[int, int], theirs: dict[int, int]) -> dict[int, int]:
    """The pairs of a longest common subsequence."""
    from rapidfuzz.distance import LCSseq

    our_places, their_places = list(ours), list(theirs)
    blocks = LCSseq.editops(list(theirs.values()), list(ours.values())).as_matching_blocks()
    return {their_places[a + step]: our_places[b + step] for a, b, size in blocks for step in range(size)}


def identity(value: Any) -> Hashable:
    """A key that equal JSON values share: 1 is 1.0 and is not true, and a null field is an absent one."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items() if item is not None)
    if isinstance(value, list):
        return ("list", *map(identity, value))
    return ("bool", value) if isinstance(value, bool) else value


def _parts(value: Any, path: tuple[str, ...] = ()) -> Iterator[Hashable]:
    """Each value with its keys. A text also gives its words, so that a reworded one finds its twin."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _parts(item, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item, path)
    elif isinstance(value, str):
        yield path, value.casefold()
        if not path:
            yield from value.casefold().split()
    elif value is not None:
        yield path, value


def _overlap(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)
