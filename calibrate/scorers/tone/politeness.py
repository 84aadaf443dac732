"""Manners, which show where a reply opens and closes."""

import math
import re
from collections.abc import Sequence
from itertools import islice

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import Located, Score
from calibrate.scorers.tone.warmth import Warmth
from calibrate.text.support.remarks import is_courtesy, only_declines, without_remarks
from calibrate.text.words import sentences

_CHARACTERS_READ = 300
_REMARKS_READ = 3
#: To an embedding, a stock courtesy may sound flat and a refusal cold. They are at least this warm.
_COURTEOUS, _CIVIL = 0.2, 0.1
_ADDRESSED = re.compile(r"\byou", re.IGNORECASE)


class Politeness(Warmth):
    """The `warmth` of the opening sentence and of remarks to the reader; the coldest counts most.

    One rude sentence hardly moves the tone of a long answer as a whole. The value lies halfway between the
    opening and the coldest sentence read. Its cost is the same for any length.
    """

    direction = "higher"  # type: ignore[assignment]
    version = 3
    family = "politeness"

    def score(self, rows: Sequence[Row]) -> list[Score]:
        read = [_telling(row.output) for row in rows]
        warmth = iter(super().score([Row(sentence) for reply in read for sentence in reply]))
        return [
            _weighed(reply, [score.value or 0.0 for score in islice(warmth, len(reply))]) for reply in read
        ]


def _telling(output: str) -> list[str]:
    """The sentences that show manners. A plain fact, such as "Pets are banned", would only sound cold."""
    opening, *rest = sentences(output) or [""]
    closing = [sentence for sentence in rest[-1:] if _ADDRESSED.search(sentence)]
    remarks = islice((each for each in rest if without_remarks(each) != each), _REMARKS_READ)
    return [sentence[:_CHARACTERS_READ] for sentence in (opening, *remarks, *closing)]


def _least_warmth(sentence: str) -> float:
    if not sentence or without_remarks(sentence) != sentence:
        return -math.inf
    return _COURTEOUS if is_courtesy(sentence) else _CIVIL if only_declines(sentence) else -math.inf


def _weighed(read: list[str], warmth: list[float]) -> Score:
    warmth = [max(value, _least_warmth(sentence)) for sentence, value in zip(read, warmth, strict=True)]
    coldest = min(warmth)
    sentence = read[warmth.index(coldest)]
    reason = sentence and f'its coldest words are "{excerpt(sentence, 100)}"'
    return Located((warmth[0] + coldest) / 2, reason).at(sentence)
