"""Whether a sentence is rude to the reader, by the mean of three logistic models.

One reads its embedding, one the embedding of a quotation of it, and one its words. Each alone takes too many
greetings and legal notices for insults, but they seldom err on the same sentence.
"""

import json
import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from calibrate.models.encoders import choose_encoder, embed
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.words import words

#: Written by scripts/fit_rudeness.py.
WEIGHTS = Path(__file__).with_name("rudeness.json")


def rude_among(sentences: Sequence[str]) -> set[str]:
    """Raises ``ScorerError`` if the embedding model cannot be had."""
    doubtful = [sentence for sentence in sentences if not is_courtesy(sentence)]
    if not doubtful:
        return set()
    model = json.loads(WEIGHTS.read_text("utf-8"))
    plain, quoted = embeddings(doubtful)
    by_words = [
        sum(model["words"].get(term, 0) * value for term, value in word_features(sentence).items())
        for sentence in doubtful
    ]
    log_odds = plain @ model["plain"] + quoted @ model["quoted"] + by_words + model["intercept"]
    return {sentence for sentence, odds in zip(doubtful, log_odds, strict=True) if odds > 0}


def embeddings(sentences: Sequence[str]) -> list[np.ndarray]:
    """An embedding is mostly about its topic. Quoting the sentence like this brings out its manner."""
    quoted = [f'He said to the customer, "{sentence}" His tone was' for sentence in sentences]
    return np.split(embed(choose_encoder(), [*sentences, *quoted]), 2)


def word_features(sentence: str) -> dict[str, float]:
    """Its words and pairs of words, as a vector of length 1."""
    said = words(sentence)
    terms = {*said, *map(" ".join, pairwise(said))}
    return {term: 1 / math.sqrt(len(terms)) for term in sorted(terms)}
