"""Comparing two lists of tool calls: which were made, with what arguments, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from calibrate.text.calls import Call, FailedCall
from calibrate.text.structure.differences import Circumstance, Diff
from calibrate.text.structure.pairing import identity, pair, pair_equal
from calibrate.text.structure.values import Comparer, Place

MAX_CALLS = 1000
MAX_VALUES = 50_000


def compare(got: Any, expected: Any) -> Diff:
    """How an output differs from its reference. Both are JSON values, or both are lists of ``Call``.

    The order of keys never counts, and a null field is the same as an absent one. An output past
    ``MAX_CALLS`` or ``MAX_VALUES`` is not compared, and the result's ``error`` says so.
    """
    are_calls = any(
        isinstance(side, list | tuple) and side and isinstance(side[0], Call) for side in (got, expected)
    )
    if are_calls and len(got) > max(MAX_CALLS, len(expected)):
        return Diff(error=f"there are over {MAX_CALLS:,} tool calls, which is the limit")
    if _is_too_large(got):
        return Diff(error=f"there are over {MAX_VALUES:,} values, which is the limit")
    comparer = Comparer()
    if are_calls:
        _compare_calls(got, expected, comparer)
    else:
        comparer.values(got, expected, Place())
    return comparer.result()


def _is_too_large(value: Any) -> bool:
    level, total = [value], 0
    while level and total <= MAX_VALUES:
        nested = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list | tuple)
        ]
        total += sum(map(len, nested))
        level = [item for items in nested for item in items] if total <= MAX_VALUES else []
    return total > MAX_VALUES


def _compare_calls(got: Sequence[Call], expected: Sequence[Call], comparer: Comparer) -> None:
    pairs = pair_calls(got, expected)
    for theirs, call in enumerate(expected):
        ours = pairs.get(theirs, theirs)
        at = Place(call.name, call.name, (ours,), (theirs,))
        if theirs in pairs:
            if isinstance(got[ours], FailedCall) and not isinstance(call, FailedCall):
                comparer.note("failed call", at, got[ours].arguments, call.arguments)
            else:
                comparer.right.append(call.name)
            comparer.values(got[ours].arguments, call.arguments, at)
        else:
            comparer.note("missing call", at, None, call.arguments)
    taken = set(pairs.values())
    made = {(got[ours].name, identity(got[ours].arguments)) for ours in taken}
    last = {call.name: ours for ours, call in enumerate(got)}
    for ours, call in enumerate(got):
        if ours in taken:
            continue
        circumstance: Circumstance | None = None
        if isinstance(call, FailedCall):
            circumstance = "retried" if last[call.name] > ours else "failed"
        elif (call.name, identity(call.arguments)) in made:
            circumstance = "repeated"
        comparer.note("extra call", Place(call.name, call.name, (ours,)), call.arguments, None, circumstance)
    _note_order(pairs, expected, comparer)


def pair_calls(got: Sequence[Call], expected: Sequence[Call]) -> dict[int, int]:
    """From positions in ``expected`` to positions in ``got``. Calls that failed are paired last."""
    sound = {at: list(call) for at, call in enumerate(got) if not isinstance(call, FailedCall)}
    pairs = pair_equal(sound, dict(enumerate(map(list, expected))))
    taken = set(pairs.values())
    wanted: dict[str, dict[int, Any]] = defaultdict(dict)
    for at, call in enumerate(expected):
        wanted[call.name][at] = call.arguments
    made: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    for at, call in enumerate(got):
        if at not in taken:
            made[call.name, isinstance(call, FailedCall)][at] = call.arguments
    for name, calls in wanted.items():
        for failed in (False, True):
            pairs |= pair(made[name, failed], {at: each for at, each in calls.items() if at not in pairs})
    return pairs


def _note_order(pairs: dict[int, int], expected: Sequence[Call], comparer: Comparer) -> None:
    """One difference for each call that came before one that the reference has ahead of it."""
    latest: dict[str, int] = {}
    for theirs, ours in sorted(pairs.items()):
        name = expected[theirs].name
        if overtaken := tuple(other for other, at in latest.items() if at > ours):
            comparer.note("call order", Place(name, name, (ours,), (theirs,)), None, overtaken)
        latest[name] = max(ours, latest.get(name, ours))
