"""What a judge's calls cost, from the tokens that its server counted."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from calibrate.models import cache
from calibrate.scorers.custom.judge_calls import Answer, Prompt

#: Only a fit asks, so a long run need not remember every call.
_MOST_CALLS = 20_000
#: The tokens read and written, by a hash of the model and the prompt.
_TOKENS: dict[bytes, tuple[int, int]] = {}


class CallCost(NamedTuple):
    """The means of one call."""

    tokens_read: float
    tokens_written: float
    #: In the currency of the setting ``price``; ``None`` without it.
    cost: float | None


def note_tokens(model: str | None, answers: Mapping[Prompt, Answer]) -> None:
    if len(_TOKENS) > _MOST_CALLS:
        _TOKENS.clear()
    for asked, answer in answers.items():
        if answer.tokens_read:
            _TOKENS[cache.key(model, asked)] = answer.tokens_read, answer.tokens_written


def mean_cost(model: str | None, prompts: Iterable[Prompt], price: Sequence[float] | None) -> CallCost | None:
    """``None`` if no token was counted for any of the prompts. ``price`` is for a million tokens."""
    counts = [found for asked in prompts if (found := _TOKENS.get(cache.key(model, asked)))]
    if not counts:
        return None
    read, written = map(fmean, zip(*counts, strict=True))
    return CallCost(read, written, (read * price[0] + written * price[-1]) / 1e6 if price else None)
