"""How long the output is."""

from dataclasses import dataclass

from calibrate.goldens.row import Row
from calibrate.scorers import text
from calibrate.scorers.base import PairScorer, RowScorer, Score


@dataclass(frozen=True, kw_only=True)
class _Length(RowScorer):
    direction = "band"
    family = "length"


class Words(_Length):
    """Number of words; in scripts without spaces, of characters."""

    def score_row(self, row: Row) -> Score:
        return Score(text.count_words(row.output))


class Characters(_Length):
    """Number of characters."""

    def score_row(self, row: Row) -> Score:
        return Score(len(row.output))


class Sentences(_Length):
    """Number of sentences."""

    def score_row(self, row: Row) -> Score:
        return Score(len(text.sentences(row.output)))


class LengthRatio(PairScorer):
    """The output's words divided by the reference's."""

    direction = "band"
    family = "length"

    def score_row(self, row: Row) -> Score:
        length = text.count_words(row.output)
        ratios = [length / max(text.count_words(target), 1) for target in self.targets(row)]
        if not ratios:
            return self.best([], [])
        return Score(max(ratios, key=lambda ratio: min(ratio, 1 / ratio) if ratio else 0))
