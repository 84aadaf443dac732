"""Similarity of meaning, from sentence embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from calibrate.goldens.row import Row
from calibrate.models.encoders import DEFAULT_NAMES, Backend, Encoder, check_choice, choose_encoder, embed
from calibrate.scorers.base import Score
from calibrate.scorers.pairs import PairScorer


@dataclass(frozen=True, kw_only=True)
class Embedding(PairScorer):
    """Cosine of sentence embeddings: close in meaning, though blind to a wrong number or a "not".

    `model` is a hub name, a folder, or `module:attribute` for your own object with `encode`; in Python it may
    be that object. A fit stores a loaded SentenceTransformer by its name; any other passed object works only
    in that process. Changes to an object's weights go unseen.

    `prefix` goes before each text, for a model that wants one, as e5 wants "query: ".
    """

    #: The default is all-MiniLM-L6-v2.
    model: str | None = None
    revision: str | None = None
    #: ONNX Runtime runs the default model; sentence-transformers runs any.
    backend: Backend | None = None
    prefix: str | None = None

    version = 3
    family = "meaning"
    noise = 1e-5

    def __post_init__(self) -> None:
        check_choice(self.model, self.backend, self.prefix)

    @property
    def english_only(self) -> bool:  # type: ignore[override]
        return self.model in DEFAULT_NAMES

    def bound_to(self, rows: Sequence[Row]) -> Self:
        from calibrate.models.encoders.own import storable

        return super().bound_to(rows)._naming(storable(self._encoder()))

    def pinned(self) -> Self:
        return self._naming(self._encoder())

    def prefetch(self) -> None:
        self._encoder().prefetch()

    def score(self, rows: Sequence[Row]) -> list[Score]:
        pairs = [(row.output, self.targets(row)) for row in rows]
        wanted = (
            text for output, targets in pairs if targets and output.strip() for text in (output, *targets)
        )
        texts = list(dict.fromkeys(wanted))
        vectors = dict(zip(texts, embed(self._encoder(), texts), strict=True))

        def cosine(output: str, target: str) -> Score:
            if not output.strip():
                return Score(-1.0, "the output is empty")
            if output == target:
                return Score(1.0)
            return Score(min(float((vectors[output] * vectors[target]).sum()), 1.0))

        return [
            self.best([cosine(output, target) for target in targets], targets) for output, targets in pairs
        ]

    def _naming(self, encoder: Encoder) -> Self:
        return replace(self, model=encoder.model, revision=encoder.revision, backend=encoder.backend)

    def _encoder(self) -> Encoder:
        return choose_encoder(self.model, self.revision, self.backend, self.prefix)
