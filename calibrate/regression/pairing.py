"""The rows of two runs, paired by input."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from calibrate.errors import InputError
from calibrate.regression.rows import ScoredRow

#: An input that both runs ask of this many contexts is an instruction, and each context is an input.
INSTRUCTION_CONTEXTS = 5


class Pair(NamedTuple):
    """One input's samples in each run. Either side may have none."""

    old: list[ScoredRow]
    new: list[ScoredRow]


def paired(old: Sequence[ScoredRow], new: Sequence[ScoredRow]) -> list[Pair]:
    """A pair for each input. An output that has not changed keeps the judgement that it had."""
    by_input: dict[object, Pair] = defaultdict(lambda: Pair([], []))
    for side, answers in ((1, new), (0, old)):
        for answer in answers:
            by_input[(answer.content,) if answer.asked is None else answer.asked][side].append(answer)
    pairs = [part for pair in by_input.values() for part in _by_context(pair)]
    for pair in pairs:
        if not pair.old and pair.new[0].asked is None:
            raise InputError(
                f"row {pair.new[0].position + 1:,} of the new run has nothing to be paired by.\n"
                "Give the rows of both runs an input, a context or an id."
            )
        before = {answer.content: answer for answer in pair.old}
        for index, answer in enumerate(pair.new):
            if answer.content in before:
                was = before[answer.content]
                pair.new[index] = was._replace(id=answer.id, tags=answer.tags, position=answer.position)
    return pairs


def _by_context(pair: Pair) -> list[Pair]:
    if len(pair.old) < INSTRUCTION_CONTEXTS:
        return [pair]
    if len({a.context for a in pair.old} & {a.context for a in pair.new}) < INSTRUCTION_CONTEXTS:
        return [pair]
    parts: dict[int, Pair] = defaultdict(lambda: Pair([], []))
    for side in (1, 0):
        for answer in pair[side]:
            parts[answer.context][side].append(answer)
    return list(parts.values())
