"""Whether one text follows from another, or contradicts it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.models.classifiers import Classifier, choose_classifier, infer, require_contradiction
from calibrate.scorers.base import Located, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Shape
from calibrate.text.support import claims_in
from calibrate.text.words import sentences, words

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
DEFAULT_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"

# In characters, so that a question, a passage and a claim fit the model's 512 tokens together.
_PASSAGE, _CLAIM, _QUESTION = 900, 300, 200
_SHORT_SOURCE = 400
# How many sentences, and how many passages, are read for each claim.
_PREMISES = 2
#: The chances of entailment and contradiction for a claim that needs no reading, since it is a copy.
_COPIED = (0.995, 0.001)
_SHOWN = 140

# A claim, and the (premise, hypothesis) pairs that might support it.
Pairs = tuple[str, list[tuple[str, str]]]


@dataclass(frozen=True, kw_only=True)
class Entailment(PairScorer):
    """Chance that the output says what the reference says; for a context, that the context supports it."""

    #: A natural-language-inference model: a hub name or a local folder.
    model: str = DEFAULT_MODEL
    revision: str | None = None
    #: Whether a contradiction counts too: the value is then halfway, in log-odds, to the chance of none.
    contrast: bool | None = None

    version = 3
    family = "entailment"
    noise = 1e-4
    probability = True
    default_bounds = Bounds(min=0.5)
    turns_in = "context"

    @property
    def english_only(self) -> bool:  # type: ignore[override]
        return self.model == DEFAULT_MODEL

    def pinned(self) -> Self:
        return replace(self, revision=self._classifier().revision)

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 3 if "contrast" in settings else 1

    def prefetch(self) -> None:
        self._classifier().prefetch()

    def score(self, rows: Sequence[Row]) -> list[Score]:
        plans = [
            [self._declined(row) or self._claims(row, target) for target in self.targets(row)] for row in rows
        ]
        if self.contrast:
            require_contradiction(self._classifier())
        pairs = list(
            {pair: None for plan in plans for claims in plan for _, tests in claims for pair in tests}
        )
        chances = dict(zip(pairs, infer(self._classifier(), pairs), strict=True))

        def weigh(claims: list[Pairs]) -> Score:
            return self._combine(
                [(claim, *_reading([chances[pair] for pair in tests])) for claim, tests in claims]
            )

        return [
            self.best([weigh(claims) for claims in plan], self.targets(row))
            for row, plan in zip(rows, plans, strict=True)
        ]

    def _declined(self, row: Row) -> list[Pairs]:
        """With nothing retrieved, an output that claims nothing needs no support."""
        is_empty = row.retrieved_nothing and self.field_of(row) == "context"
        return [(row.output, [])] if is_empty and row.output.strip() and not claims_in(row.output, ()) else []

    def _classifier(self) -> Classifier:
        usual = DEFAULT_REVISION if self.model == DEFAULT_MODEL else None
        return choose_classifier(self.model, self.revision or usual)

    def _combine(self, claims: list[tuple[str, float, float]]) -> Score:
        if not claims:
            return Score(0.0, "the output is empty")
        weakest, support, _ = min(claims, key=lambda claim: claim[1])
        # Halfway, in log-odds, between the mean claim and the weakest: one invented sentence must show.
        odds = [math.log(max(claim[1], 1e-12) / max(1 - claim[1], 1e-12)) for claim in claims]
        chance = 1 / (1 + math.exp(-(sum(odds) / len(odds) + min(odds)) / 2))
        if self.contrast:
            chance = contrasted(chance, max(claim[2] for claim in claims))
        if support >= 0.5:
            return Score(chance)
        return Located(chance, f'no support for "{excerpt(weakest, _SHOWN)}"').at(weakest)

    def _claims(self, row: Row, target: str) -> list[Pairs]:
        if not row.output.strip():
            return []
        if self.field_of(row) == "reference":
            lead, source, stated = lead_of(row), row.output, target
        else:
            lead, source, stated = "", target, row.output
        passages = pack(source, _PASSAGE)
        # The model misses one fact among many, so a long source also offers its nearest single sentences.
        lines = _pieces(source) if len(source) > _SHORT_SOURCE else []
        # A short text is read whole, which keeps its pronouns clear. A long one goes sentence by sentence.
        claims = [stated.strip()] if len(pack(stated, _CLAIM)) == 1 else _pieces(stated)
        premises = [nearest(lines, claim) + nearest(passages, claim) for claim in claims]
        return [
            (claim, [(lead + premise, lead + claim) for premise in sources])
            for claim, sources in zip(claims, premises, strict=True)
        ]


class Contradiction(Entailment):
    """Chance that some sentence contradicts the reference or the context."""

    direction = "lower"
    family = "contradiction"
    default_bounds = Bounds(max=0.5)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        require_contradiction(self._classifier())
        return super().score(rows)

    def _combine(self, claims: list[tuple[str, float, float]]) -> Score:
        worst, _, chance = max(claims, key=lambda claim: claim[2], default=("", 0.0, 0.0))
        if chance < 0.5:
            return Score(chance)
        return Located(chance, f'a contradiction over "{excerpt(worst, _SHOWN)}"').at(worst)


def contrasted(entailed: float, contradicted: float) -> float:
    """One chance from two: the mean of the log-odds of entailment and of no contradiction."""
    log_odds = Shape("logit").apply
    return 1 / (1 + math.exp((log_odds(contradicted) - log_odds(entailed)) / 2))


def lead_of(row: Row) -> str:
    """A bare answer such as "Lisbon" states nothing until its question stands before it."""
    asked = " ".join(row.texts("input")).strip()[-_QUESTION:]
    return asked and asked + (" " if asked[-1] in ".?!:。？" else "? ")


def pack(value: str, limit: int) -> list[str]:
    """The text in pieces of at most ``limit`` characters, cut between sentences where it can be."""
    # Scripts outside ASCII take about three times as many tokens for each character.
    limit = max(limit * len(value) // max(len(value.encode(errors="replace")), 1), 1)
    if len(value) <= limit:
        return [value.strip()]
    pieces = [""]
    for sentence in sentences(value):
        for start in range(0, len(sentence), limit):
            part = sentence[start : start + limit]
            if pieces[-1] and len(pieces[-1]) + len(part) >= limit:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part}".lstrip()
    return list(dict.fromkeys(pieces))


def _pieces(value: str) -> list[str]:
    """Sentences, with any that is too long for the model cut up."""
    return [piece for sentence in sentences(value) for piece in pack(sentence, _CLAIM)]


def nearest(premises: list[str], claim: str) -> list[str]:
    """Those that share most words with the claim. Reading them all would be quadratic in long texts."""
    wanted = _vocabulary(claim)
    return sorted(premises, key=lambda premise: -len(wanted & _vocabulary(premise)))[:_PREMISES]


@lru_cache(maxsize=4096)
def _vocabulary(value: str) -> frozenset[str]:
    return frozenset(words(value))


def _reading(chances: list[tuple[float, float]]) -> tuple[float, float]:
    """Support from the best premise. Without any, contradiction by the nearest: a stray one misleads."""
    support, against = max(chances, default=_COPIED)
    return support, against if support >= 0.5 else chances[0][1]
