"""Texts as pieces to show: split at their marks, and a long sentence cut to the part that matters."""

import re
from collections.abc import Iterable

from calibrate.evidence.annotation import Annotation
from calibrate.evidence.claims import CheckedClaim
from calibrate.evidence.source import Quote
from calibrate.evidence.words import Span, words_of

#: A piece of text, and whether it is marked.
Piece = tuple[str, bool]

_SPACES = re.compile(r"\s+")


def split_at(text: str, spans: Iterable[Span]) -> list[Piece]:
    """The whole text. The spans are in order; of two that overlap, the later is cut short."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
        done = max(done, end)
    return [piece for piece in [*pieces, (text[done:], False)] if piece[0]]


def quoted(annotation: Annotation, claim: CheckedClaim, quote: Quote, limit: int) -> list[Piece]:
    """A claim's evidence on one line, with its differences marked, in at most ``limit`` characters."""
    text = annotation.text(quote)
    differences = [(start - quote.start, end - quote.start) for start, end in quote.differences]
    start, end = 0, len(text)
    if len(text) > limit:
        start, end = _window(text, annotation.reply[claim.start : claim.end], differences, limit - 2)
    inside = [(max(first - start, 0), last - start) for first, last in differences if last > start]
    pieces = [
        ("…" * (start > 0), False),
        *split_at(text[start:end], inside),
        ("…" * (end < len(text)), False),
    ]
    return [(_SPACES.sub(" ", piece), is_marked) for piece, is_marked in pieces if piece]


def _window(text: str, claim: str, differences: list[Span], limit: int) -> Span:
    """The run of whole words that holds the differences, and most of the claim's terms."""
    words, wanted = words_of(text), {word.key for word in words_of(claim) if word.key}
    shared = [word for word in words if word.key in wanted]

    def worth(start: int) -> tuple[int, int]:
        return (
            sum(start <= first and last <= start + limit for first, last in differences),
            len({word.key for word in shared if start <= word.start and word.end <= start + limit}),
        )

    starts = [0, *(word.start for word in words)]
    worths = {start: worth(start) for start in starts}
    most = max(worths.values())
    best = [start for start, value in worths.items() if value == most]
    # The middle one of equals leaves some words on both sides, but no room is left empty at the end.
    latest = next((start for start in starts if start >= len(text) - limit), starts[-1])
    start = min(best[len(best) // 2] if best[0] else 0, max(latest, best[0]))
    if start + limit >= len(text):
        return start, len(text)
    ends = (word.end for word in words if start < word.end <= start + limit)
    return start, max(ends, default=start + limit)
