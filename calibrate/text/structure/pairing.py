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
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, item in got.items():
        waiting[identity(item)].append(at)
    pairs = {at: same.popleft() for at, item in expected.items() if (same := waiting.get(identity(item)))}
    taken = set(pairs.values())
    ours, theirs = [at for at in got if at not in taken], [at for at in expected if at not in pairs]
    if min(len(ours), len(theirs)) == 0 or not 1 < len(ours) * len(theirs) <= _MOST_PAIRS:
        return pairs | dict(zip(theirs, ours, strict=False))
    our_parts = {at: frozenset(_parts(got[at])) for at in ours}
    their_parts = {at: frozenset(_parts(expected[at])) for at in theirs}
    ranked = sorted(
        (-_overlap(our_parts[one], their_parts[other]), abs(our_rank - their_rank), other, one)
        for their_rank, other in enumerate(theirs)
        for our_rank, one in enumerate(ours)
    )
    for _, _, other, one in ranked:
        if other not in pairs and one not in taken:
            pairs[other] = one
            taken.add(one)
    return pairs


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
