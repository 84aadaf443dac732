"""Whether a sentence is rude to the reader, by a logistic model of its default embedding.

A word list would know only the insults that were thought of. To `warmth`, a legal notice is as cold.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from calibrate.models.encoders import choose_encoder, embed
from calibrate.text.support.remarks import is_courtesy

#: Written by scripts/fit_rudeness.py.
WEIGHTS = Path(__file__).with_name("rudeness.json")


def rude_among(sentences: Sequence[str]) -> set[str]:
    """Raises ``ScorerError`` if the embedding model cannot be had."""
    model = json.loads(WEIGHTS.read_text("utf-8"))
    doubtful = [sentence for sentence in sentences if not is_courtesy(sentence)]
    if not doubtful:
        return set()
    log_odds = tone_vectors(doubtful) @ model["weights"] + model["intercept"]
    return {sentence for sentence, own in zip(doubtful, log_odds, strict=True) if own > 0}


def tone_vectors(sentences: Sequence[str]) -> np.ndarray:
    """An embedding is mostly about its topic. Quoting the sentence like this brings out its manner."""
    framed = [f'He said to the customer, "{sentence}" His tone was' for sentence in sentences]
    return embed(choose_encoder(), framed)
