"""Any Hugging Face text classifier as a scorer: tone, toxicity, formality."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, Self

from calibrate.display import Progress, some
from calibrate.errors import InputError, nearest
from calibrate.goldens.row import Row
from calibrate.models import cache
from calibrate.models.classifiers import choose_classifier
from calibrate.scorers.base import Score, Scorer

_STORED = struct.Struct("d")


@dataclass(frozen=True, kw_only=True)
class LabelChance(Scorer):
    """The probability of `label`, by the Hugging Face text classifier `model`.

    It needs the `models` extra. A long output is read in chunks, and `chunks` says whether their "max",
    "mean" or "min" counts: "max" finds one toxic passage, and "min" one that is not polite.
    """

    model: str
    label: str
    revision: str | None = None
    chunks: Literal["max", "mean", "min"] = "max"

    version = 3
    direction = "either"
    noise = 1e-5
    probability = True

    def pinned(self) -> Self:
        return replace(self, revision=choose_classifier(self.model, self.revision).revision)

    def prefetch(self) -> None:
        choose_classifier(self.model, self.revision).prefetch()

    def score(self, rows: Sequence[Row]) -> list[Score]:
        classifier = choose_classifier(self.model, self.revision)
        progress = Progress(f"Classifying with {self.model}")

        def compute(texts: list[str]) -> list[bytes]:
            index = self._index_in(classifier.labels())
            found = classifier.classify(texts, progress)
            return [_STORED.pack(self._combined([chances[index] for chances in chunks])) for chunks in found]

        namespace = ["classifier", self.version, self.pinned().settings()]
        stored = cache.through(namespace, [row.output for row in rows], compute, step=256)
        return [Score(_STORED.unpack(value)[0], f'the probability of "{self.label}"') for value in stored]

    def _combined(self, chances: list[float]) -> float:
        return {"max": max(chances), "mean": fmean(chances), "min": min(chances)}[self.chunks]

    def _index_in(self, labels: list[str]) -> int:
        folded = [label.lower() for label in labels]
        if self.label.lower() not in folded:
            raise InputError(
                f'{self.model} has no label "{self.label}".{nearest(self.label, folded)} '
                f"Its labels are {some(labels, 30)}."
            )
        return folded.index(self.label.lower())
