"""Finding one text inside another, allowing for small differences."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz

from calibrate.scorers.base import Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text.nearest import TermIndex
from calibrate.text.words import tokens

# In characters. The search is cubic in the needle's length, so a long needle is looked for piece by piece.
_PIECE = 256
#: How far a piece may lie from its own place, in texts of one length.
_DRIFT = 8 * _PIECE
#: Where a piece could lie in a longer stretch than this, an index picks the places to try.
_LONGEST_SCAN = 32 * _PIECE
_BLOCK = 2 * _PIECE
_BLOCKS_TRIED = 6


class Fuzzy(PairScorer):
    """How well the shorter text fits somewhere inside the longer one."""

    version = 3
    family = "containment"

    def compare(self, output: str, target: str) -> Score:
        sides = (" ".join(tokens(value)) for value in (output, target))
        needle, haystack = (f" {side} " for side in sorted(sides, key=len))
        if not needle.strip():
            return Score(0.0)
        total = sum(len(piece) * _fit(piece, places) for piece, places in _searches(needle, haystack))
        # The two spaces make whole words match best, and earn no credit themselves.
        return Score(max(total / 100 - 2, 0) / (len(needle) - 2))


def _searches(needle: str, haystack: str) -> Iterator[tuple[str, list[str]]]:
    """Each piece of the needle, with the stretches of the haystack in which to look for it."""
    starts, slack = range(0, len(needle), _PIECE), len(haystack) - len(needle)
    if slack <= _LONGEST_SCAN or len(needle) <= _PIECE:
        for start in starts:
            end = start + _PIECE
            yield needle[start:end], [haystack[max(start - _DRIFT, 0) : end + slack + _DRIFT]]
        return
    blocks = [haystack[start : start + _BLOCK + _PIECE] for start in range(0, len(haystack), _BLOCK)]
    index = TermIndex(map(_terms, blocks))
    for start in starts:
        piece = needle[start : start + _PIECE]
        yield piece, [blocks[number] for number in index.nearest(_terms(piece), _BLOCKS_TRIED) or [0]]


def _terms(text: str) -> list[str | tuple[str, str]]:
    words = text.split()
    return [*words, *pairwise(words)]


def _fit(piece: str, places: list[str]) -> float:
    if any(piece in place for place in places):
        return 100
    # A last block may be shorter than the piece, and would then be looked for in it.
    return max(fuzz.partial_ratio(piece, place.ljust(len(piece))) for place in places)
