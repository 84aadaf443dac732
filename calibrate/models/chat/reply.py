"""A chat model's reply, whichever provider it is from."""

from collections.abc import Sequence
from typing import NamedTuple


class Token(NamedTuple):
    text: str
    #: The likeliest tokens at its place, itself included, each with its log-probability.
    alternatives: Sequence[tuple[str, float]]


class ChatReply(NamedTuple):
    text: str
    #: Why it ended, in the provider's words.
    stop: str | None
    #: How many tokens of the prompt the server read, and how many it wrote; 0 if it does not say.
    tokens_read: int
    tokens_written: int
    #: Empty unless log-probabilities were asked for, and given.
    tokens: Sequence[Token] = ()
