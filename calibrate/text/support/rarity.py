"""How rare a stem is in English."""

import math
from collections import Counter
from functools import cache

from calibrate.text.lexicon import word_list
from calibrate.text.stems import english_stems

#: A word that is this frequent in the list, as "the" and "of" are, tells nothing.
_COMMONEST = 20_000


def rarity(key: str) -> float:
    """From 0 for the commonest stems to 1 for one that the list lacks."""
    return max(0.0, 1 - math.log1p(_frequencies()[key]) / math.log(_COMMONEST))


@cache
def _frequencies() -> Counter[str]:
    entries, found = word_list("en-spelling.txt"), Counter[str]()
    for key, (_, times) in zip(english_stems(word for word, _ in entries), entries, strict=True):
        found[key] += int(times)
    return found
