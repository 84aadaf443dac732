"""Tone, as a direction among sentence embeddings."""

from collections.abc import Sequence

from calibrate.goldens.row import Row
from calibrate.models.encoders import choose_encoder, embed
from calibrate.scorers.base import Score, Scorer
from calibrate.scorers.meaning.embedding import Embedding

# Pairs that differ in attitude and little else. Their mean difference is the axis.
_OPPOSITES = (
    ("Thank you, I am happy to help.", "Go away, that is not my problem."),
    ("This is great, I love it.", "This is awful, I hate it."),
    ("It works very well.", "It does not work at all."),
    ("That is a good and kind thing to do.", "That is a stupid and rude thing to do."),
    ("Excellent, I recommend it.", "Terrible, avoid it."),
    ("I appreciate it, well done.", "I am annoyed, what a mess."),
)


class Warmth(Scorer):
    """How friendly and positive the output sounds: below 0 is cold or hostile, above 0 warm."""

    version = 3
    direction = "band"
    family = "sentiment"
    noise = Embedding.noise
    english_only = True

    def prefetch(self) -> None:
        Embedding().prefetch()

    def score(self, rows: Sequence[Row]) -> list[Score]:
        poles = [text for pair in _OPPOSITES for text in pair]
        vectors = embed(choose_encoder(), poles + [row.output for row in rows])
        axis = (vectors[0 : len(poles) : 2] - vectors[1 : len(poles) : 2]).sum(axis=0)
        values = (vectors[len(poles) :] * axis).sum(axis=1) / (axis * axis).sum() ** 0.5
        return [
            Score(float(value) if row.output.strip() else 0.0)
            for row, value in zip(rows, values, strict=True)
        ]
