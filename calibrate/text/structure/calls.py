"""Comparing two lists of tool calls: which were made, with what arguments, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from calibrate.text.calls import Call, FailedCall
from calibrate.text.structure.differences import Circumstance, Diff
from calibrate.text.structure.pairing import identity, pair
from calibrate.text.structure.values import Comparer, Place


def compare(got: Any, expected: Any) -> Diff:
    """How an output differs from its reference. Both are JSON values, or both are lists of ``Call``.

    The order of keys never counts, and a null field is the same as an absent one.
    """
    comparer = Comparer()
    if any(isinstance(side, list | tuple) and side and isinstance(side[0], Call) for side in (got, expected)):
        _compare_calls(got, expected, comparer)
    else:
        comparer.values(got, expected, Place())
    return comparer.result()


def _compare_calls(got: Sequence[Call], expected: Sequence[Call], comparer: Comparer) -> None:
    pairs = _paired(got, expected)
    for theirs, call in enumerate(expected):
        ours = pairs.get(theirs, theirs)
        at = Place(call.name, call.name, (ours,), (theirs,))
        if theirs in pairs:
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


def _paired(got: Sequence[Call], expected: Sequence[Call]) -> dict[int, int]:
    """From positions in ``expected`` to positions in ``got``. Calls that failed are paired last."""
    wanted: dict[str, dict[int, Any]] = defaultdict(dict)
    for at, call in enumerate(expected):
        wanted[call.name][at] = call.arguments
    made: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    for at, call in enumerate(got):
        made[call.name, isinstance(call, FailedCall)][at] = call.arguments
    pairs: dict[int, int] = {}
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
