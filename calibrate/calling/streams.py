"""The pieces of a streamed reply, joined into what the whole reply would have been."""

from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.read import whole_response


class Pieces(list[Any]):
    """All that a stream yielded. A plain list that a function returns is JSON, and is not joined."""


def joined(pieces: list[Any]) -> str | Record:
    """Text from pieces of text, or a provider's reply from its chunks, given as dicts."""
    pieces = [piece for piece in pieces if piece is not None]
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(isinstance(piece, bytes) for piece in pieces):
        return b"".join(pieces).decode(errors="replace")
    if all(isinstance(piece, dict) for piece in pieces) and (reply := whole_response(pieces)):
        return reply
    raise InputError("it streamed pieces that are neither text nor a provider's chunks. Yield text")
