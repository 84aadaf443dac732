"""Wording that a fit learnt from the golden set, applied from hashed weights."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self
from zlib import crc32

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.row import Row
from calibrate.scorers.base import Learning, RowScorer, Score
from calibrate.scorers.tone.everyday import everyday_words
from calibrate.text.words import fold, words

if TYPE_CHECKING:
    from calibrate.optimizer.wording import Features, WordingModel

#: The opening, where an output greets, apologises or refuses, counts a second time.
_OPENING = 20
_PIECE = re.compile(r"[^\w\s]|\w+(?:'\w+)*")
_WEIGHTS = re.compile(r"(?:\s*+[0-9a-f]{8}:-?\d++(?:\.\d++)?(?:e[+-]?\d\d?)?(?!\S))*+\s*")
_NAMED, _SHORT_WORD = 5, 4


def features_of(text: str) -> dict[int, tuple[str, float]]:
    """By hash, each word, mark and pair of them that the text holds, and its size: less in a longer text."""
    pieces = [part for piece in _PIECE.findall(fold(text)) for part in words(piece) or [piece]]
    found = {}
    for place, tokens in (("any", pieces), ("opening", pieces[:_OPENING])):
        phrases = dict.fromkeys([*tokens, *map(" ".join, pairwise(["", *tokens]))])
        size = 1 / math.sqrt(len(phrases) or 1)
        for phrase in phrases:
            found[crc32(f"{place} {phrase}".encode(errors="replace"))] = phrase.strip(), size
    return found


def learnable(text: str) -> set[int]:
    """The hashes of those features of the text that are made of marks and everyday words alone."""
    safe = everyday_words(text)
    return {key for key, (phrase, _) in features_of(text).items() if safe.issuperset(words(phrase))}


def written(weights: dict[int, float]) -> str:
    """The ``weights`` setting: one line, so that a refit changes one line of the file."""
    return " ".join(f"{key:08x}:{weight:.3g}" for key, weight in sorted(weights.items()))


@dataclass(frozen=True, kw_only=True)
class LearntWording(RowScorer):
    """How much the output is worded like the passing rows and unlike the failing ones. A fit learns it.

    It serves tone, refusals and house style. A fit tries it with the default panel, or when it is named
    with --metric, and keeps it only if it helps. It learns everyday words, and no number or name.
    """

    #: Written by the fit: pairs of a hash and a weight.
    weights: str | None = None
    #: The score of an output that holds none of the learnt words.
    offset: float | None = None

    family = "wording"
    reads = "reply"
    version = 2
    fit_caution = "The rule has learnt these rows' wording, so its errors on them flatter it."

    def __post_init__(self) -> None:
        if not _WEIGHTS.fullmatch(self.weights or ""):
            raise InputError('"weights" is not as a fit wrote it. Fit again.')

    def bound_to(self, rows: Sequence[Row]) -> Self:
        return replace(self, weights=self.weights or "")

    def learns(self) -> Learning | None:
        return None if self.weights else "from scratch"

    def learner(self, rows: Sequence[Row], masked: Sequence[Row]) -> "Features":
        import numpy as np

        from calibrate.optimizer.wording import Features

        found = [features_of(row.output) for row in rows]
        hashes = np.unique([key for features in found for key in features])
        held, sizes, safe = [], [], []
        for features, shown in zip(found, masked, strict=True):
            held.append(np.searchsorted(hashes, list(features)))
            sizes.append(np.array([size for _, size in features.values()]))
            safe.append(np.searchsorted(hashes, sorted(learnable(shown.output) & features.keys())))
        return Features(hashes, held, sizes, safe)

    def frozen(self, learner: "Features", learnt: "WordingModel") -> Self:
        weights, offset = learnt.weights(learner)
        return replace(self, weights=written(weights), offset=round(offset, 4))

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 2

    def score_row(self, row: Row) -> Score:
        if self.weights is None:
            return Score(None, "wording has learnt nothing: it is for `calibrate fit`, not for a fixed check")
        if not self.weights:
            return Score(0.0)
        parts: dict[str, float] = defaultdict(float)
        for key, (phrase, size) in features_of(row.output).items():
            if key in self._table:
                parts[phrase] += self._table[key] * size
        return Score((self.offset or 0.0) + sum(parts.values()), _reason(parts))

    @cached_property
    def _table(self) -> dict[int, float]:
        pairs = (pair.split(":") for pair in (self.weights or "").split())
        return {int(key, 16): float(weight) for key, weight in pairs}


def _reason(parts: dict[str, float]) -> str:
    """The words that counted most against the output; failing that, those that counted for it."""
    ranked = [phrase for phrase in sorted(parts, key=parts.__getitem__) if words(phrase)]
    against = _quoted([phrase for phrase in ranked if parts[phrase] < 0])
    if against:
        return f"worded like the failing rows: {against}"
    found = _quoted(ranked[::-1])
    return f"of the passing rows' wording it has only {found}" if found else "none of the learnt wording"


def _quoted(phrases: list[str]) -> str:
    """The first few, less any that repeats a word. A short word alone says little, and comes last."""
    kept: list[str] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.isascii() and len(phrase) <= _SHORT_WORD):
        if len(kept) < _NAMED and not set(phrase.split()) & set(" ".join(kept).split()):
            kept.append(phrase)
    return ", ".join(f'"{excerpt(phrase, 40)}"' for phrase in kept)
