"""Tone, from TextBlob's lexicon. It needs no corpus download."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice, pairwise

from calibrate.goldens.row import Row
from calibrate.scorers.base import RowScorer, Score
from calibrate.text.clauses import clause_spans
from calibrate.text.lexicon import sentiment_analyser
from calibrate.text.words import fold

# TextBlob takes quadratic time over a run of punctuation.
_LONG_RUN = re.compile(r"([^\w\s]{32})[^\w\s]+")
# It knows few negations, and those only just before the word that they negate.
_NEGATION = re.compile(
    r"n't\b|\b(?:cannot|not(?! only\b| just\b)|never|hardly|barely|scarcely"
    r"|no(?! (?:doubt|problem|wonder|matter)\b)"
    r"|nothing(?! (?:but|short of|less than|beats)\b)|nobody|none|neither|nor|far from|anything but)\b",
    re.IGNORECASE,
)
#: "It could not be better" and "I cannot praise it enough" deny nothing.
_SUPERLATIVE = re.compile(
    r"(?:(?:could|can) ?(?:not|'t|n't)|never|nothing)\b.{0,30}\b(?:better|happier|worse|more \w+|enough)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[a-z]+", re.IGNORECASE)
#: A negation applies to the first word of feeling among so many.
_SCOPE = 8
# It knows emoticons, and no emoji. Those are told apart by the words of their Unicode names.
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
_SAD = re.compile(
    r"ANGRY|ANGER|POUTING|CRYING|FROWN|DISAPPOINTED|WORRIED|WEARY|TIRED|CONFOUNDED|ANGUISHED|FEAR|UNAMUSED"
    r"|NAUSEATED|VOMITING|PENSIVE|PERSEVERING|TRIUMPH|ROLLING EYES|SYMBOLS COVERING"
    r"|BROKEN HEART|THUMBS DOWN|POO\b"
)
_GLAD = re.compile(
    r"SMILING|GRINNING|JOY\b|LAUGHING|HEART|THUMBS UP|PARTY|CLAPPING|CELEBRATION|HUGGING|OK HAND"
)


class Sentiment(RowScorer):
    """Polarity, from -1 (negative) through 0 (neutral) to 1 (positive)."""

    version = 3
    direction = "band"
    family = "sentiment"
    english_only = True

    def score_row(self, row: Row) -> Score:
        return Score(_assess(row.output)[0])


class Subjectivity(Sentiment):
    """From 0 (factual) to 1 (opinion)."""

    family = "subjectivity"

    def score_row(self, row: Row) -> Score:
        return Score(_assess(row.output)[1])


@lru_cache(maxsize=1024)
def _assess(output: str) -> tuple[float, float]:
    text = _EMOJI.sub(_emoticon, fold(output, case_sensitive=True))
    text = _LONG_RUN.sub(r"\1", text)
    if _NEGATION.search(text):
        edges = [0, *(start for start, _ in clause_spans(text, phrases=True)), len(text)]
        text = "".join(_negated(text[start:end]) for start, end in pairwise(edges))
    polarity, subjectivity = sentiment_analyser()(text)
    return polarity, subjectivity


def _negated(phrase: str) -> str:
    """With each negation as a "not" just before the word of feeling that it applies to."""
    first, *denied = _NEGATION.split(phrase)
    if _SUPERLATIVE.search(phrase):
        return " ".join([first, *denied])
    return " ".join([first, *map(_with_not, denied)])


def _with_not(denied: str) -> str:
    lexicon, start = sentiment_analyser(), None
    for word in islice(_WORD.finditer(denied), _SCOPE):
        senses = lexicon.get(word[0].lower(), {})
        start = (word.start() if start is None else start) if senses else None
        # An adverb goes with the word after it, as in "not very good".
        if senses and senses[None][0] and ("RB" not in senses or not word[0].endswith(("ly", "very"))):
            return f"{denied[:start]}not {denied[start:]}"
    return f"not{denied}"


def _emoticon(emoji: re.Match[str]) -> str:
    name = unicodedata.name(emoji[0], "")
    return " :( " if _SAD.search(name) else " :) " if _GLAD.search(name) else " "
