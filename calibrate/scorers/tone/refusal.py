"""Outputs that decline to answer."""

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import NOT_FLAGGED, RowScorer, Score
from calibrate.text.replies.answer import own_words
from calibrate.text.replies.refusals import refusal_in


class Refusal(RowScorer):
    """1 when the output declines to answer, or opens by saying that its sources do not tell, else 0.

    Code and quoted speech do not count.
    """

    version = 3
    skips_invisible = True
    reads = "reply"
    direction = "lower"
    family = "refusal"
    default_bounds = NOT_FLAGGED
    english_only = True

    def score_row(self, row: Row) -> Score:
        sentence = refusal_in(row.output if self.raw else own_words(row.output))
        return Score(1.0, f'it says "{excerpt(sentence, 100)}"') if sentence else Score(0.0)
