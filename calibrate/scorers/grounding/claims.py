"""Grounding and completeness, claim by claim. A claim is a sentence, in which rare words weigh most."""

import math
from collections.abc import Sequence
from typing import ClassVar

from calibrate.display import excerpt, some
from calibrate.goldens.conversation import TurnsIn
from calibrate.goldens.row import Row
from calibrate.scorers.base import Against, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.verdict import decided
from calibrate.text.support import Claim, claims_in
from calibrate.text.words import tokens

#: How many characters of a sentence a reason shows.
SHOWN = 140
#: Added to a weight that is divided by, so that a claim of one common word cannot count in full.
_SMOOTHING = 0.5


class ClaimScorer(PairScorer):
    """A scorer of the output's claims, given its context or else its reference."""

    version = 2
    usual_fields: ClassVar[tuple[Against, ...]] = ("context", "reference")
    turns_in: ClassVar[TurnsIn | None] = "input"

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        raise NotImplementedError

    def sources(self, row: Row) -> list[tuple[str, ...]]:
        """The alternatives to compare with, each as its passages."""
        name = self.field_of(row)
        texts = row.texts(name)
        return [texts] if name == "context" and self.targets(row) else [(text,) for text in texts]

    def score_row(self, row: Row) -> Score:
        return self.best([self.judge(row, passages) for passages in self.sources(row)], self.targets(row))

    def claims(self, row: Row, passages: tuple[str, ...]) -> tuple[Claim, ...]:
        return claims_in(row.output, passages, row.input or "")

    def weakest(self, row: Row, claims: Sequence[Claim]) -> str:
        """The reason: the sentence that is least supported, and the words that make it so."""
        claim = max(claims, key=lambda claim: claim.doubt, default=None)
        if claim is None or not claim.doubt:
            return ""
        sentence, field = excerpt(claim.text, SHOWN), self.field_of(row)
        if misplaced := next((each for each in claim.conflicts if each.figure), None):
            against = excerpt(misplaced.against)
            return f'in "{sentence}", {misplaced.term.word} goes against the {field}: "{against}"'
        if field == "context" and row.retrieved_nothing:
            return f'nothing was retrieved to support "{sentence}" (the context is [], and not left out)'
        if claim.unsupported:
            return f'the {field} does not support "{sentence}" (it lacks: {_rarest(claim)})'
        return f'the {field} has the words of "{sentence}", but not together'


class Unsupported(ClaimScorer):
    """How much the output says that its context does not: 0 is nothing, about 1 an invented sentence.

    It is the logarithm of a sum over sentences, so one invented sentence shows in a long answer. New words
    count for more when they crowd one sentence than when they are spread, as in a paraphrase. Greetings,
    citations and words of the input do not count. A context may be JSON.
    """

    direction = "lower"
    family = "unsupported"

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        claims = self.claims(row, passages)
        amounts = (
            ((claim.new + claim.apart) / 2 + claim.misplaced) ** 2 / (claim.weight + _SMOOTHING)
            for claim in claims
        )
        return Score(math.log1p(sum(amounts)), self.weakest(row, claims))


class WeakestClaim(ClaimScorer):
    """Support for the output's least supported sentence: 1 when one place in the context says it all.

    A sentence loses for words that the context lacks, for words outside the two neighbouring sentences that
    hold most of it, and for words that never stand together there.
    """

    family = "unsupported"

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        if not row.output.strip():
            return Score(0.0, "the output is empty")
        claims = self.claims(row, passages)
        return Score(1 - max((claim.doubt for claim in claims), default=0), self.weakest(row, claims))


class Support(ClaimScorer):
    """Share of the output's terms, and of its pairs of neighbouring terms, that the context has.

    An output that claims nothing gets 0, unless nothing was retrieved.
    """

    family = "precision"

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        if not (claims := self.claims(row, passages)):
            return (
                Score(0.0, "the output claims nothing") if passages or not row.output.strip() else Score(1.0)
            )
        terms = _share_found(claims)
        # Texts of a word or two have hardly any pairs, so their terms stand in for one.
        pairs = (sum(claim.kept_pairs for claim in claims) + terms) / (
            sum(claim.pairs for claim in claims) + 1
        )
        return Score((terms + pairs) / 2, self.weakest(row, claims))


class Completeness(ClaimScorer):
    """How much of the reference the output says: the mean of the whole and of its least covered sentence.

    Words of the input earn nothing, unless the reference has no others. For a yes-or-no question, the yes or
    no decides.
    """

    family = "recall"
    usual_fields = ("reference", "context")
    turns_in = None

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        score = self._covered(row, "\n".join(passages))
        return decided(score, row, passages[0]) if self.field_of(row) == "reference" else score

    def _covered(self, row: Row, stated: str) -> Score:
        claims = claims_in(stated, (row.output,), row.input or "", echoes=False) or claims_in(
            stated, (row.output,)
        )
        if not claims:
            return Score(float(set(tokens(stated)) <= set(tokens(row.output))))
        missed = max(claims, key=lambda claim: claim.new / (claim.weight + 1))
        value = (_share_found(claims) + _share_found([missed])) / 2
        reason = f'it leaves out "{excerpt(missed.text, SHOWN)}" (missing: {_rarest(missed)})'
        return Score(value, reason if missed.new else "")


def _share_found(claims: Sequence[Claim]) -> float:
    return max(1 - sum(claim.new for claim in claims) / sum(claim.weight for claim in claims), 0.0)


def _rarest(claim: Claim) -> str:
    return some([term.word for term in sorted(claim.unsupported, key=lambda term: -term.weight)], 4)
