"""The overlap metrics of summarisation and translation papers, on a scale of 0 to 1.

On text with markup, ``raw = true`` gives what rouge-score and sacreBLEU give.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal

from rapidfuzz.distance import LCSseq, Levenshtein

from calibrate.scorers.base import Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text import patterns

#: The product of two lengths above which an alignment would take more than a few seconds.
MAX_CELLS = 10**10

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_OTHER_LETTER = rf"[\p{{L}}--[\p{{Latin}}\p{{Common}}{_UNSPACED}]]"
_ROUGE_TOKEN = rf"(?V1)[a-z0-9]+|{_UNSPACED}|{_OTHER_LETTER}[{_OTHER_LETTER}\p{{M}}]*"


@dataclass(frozen=True, kw_only=True)
class _Rouge(PairScorer):
    mode: Literal["f1", "recall", "precision"] = "f1"

    version = 3
    family = "overlap"
    order: ClassVar[int]

    def compare(self, output: str, target: str) -> Score:
        ours, theirs = (patterns.compiled(_ROUGE_TOKEN).findall(text.lower()) for text in (output, target))
        # rouge-score keeps only a-z and digits. So do we, unless that would drop most of the target.
        if 2 * sum(word.isascii() for word in theirs) > len(theirs):
            ours, theirs = ([word for word in words if word.isascii()] for words in (ours, theirs))
        if not self.order and len(ours) * len(theirs) > MAX_CELLS:
            return _too_long(len(ours), len(theirs), "words")
        shared, said, wanted = self.counts(ours, theirs)
        value = {
            "f1": 2 * shared / max(said + wanted, 1),
            "recall": shared / max(wanted, 1),
            "precision": shared / max(said, 1),
        }[self.mode]
        unit = ("words in order", "words", "word pairs")[self.order]
        return Score(value, f"{shared:,} {unit} shared, of {said:,} in the output and {wanted:,} wanted")

    def counts(self, ours: list[str], theirs: list[str]) -> tuple[int, int, int]:
        """How many units are shared, in the output, and in the target."""
        said, wanted = (
            Counter(zip(*(words[i:] for i in range(self.order)), strict=False)) for words in (ours, theirs)
        )
        return (said & wanted).total(), said.total(), wanted.total()


class Rouge1(_Rouge):
    """ROUGE-1: shared words, as in rouge-score without stemming.

    Where the reference is mostly in a script that rouge-score would drop, its words are kept.
    """

    order = 1


class Rouge2(_Rouge):
    """ROUGE-2: shared pairs of words."""

    order = 2


class RougeL(_Rouge):
    """ROUGE-L: the longest common subsequence of words."""

    order = 0

    def counts(self, ours: list[str], theirs: list[str]) -> tuple[int, int, int]:
        ids = {word: index for index, word in enumerate({*ours, *theirs})}
        return LCSseq.similarity([ids[w] for w in ours], [ids[w] for w in theirs]), len(ours), len(theirs)


@dataclass(frozen=True, kw_only=True)
class Bleu(PairScorer):
    """Sentence BLEU from sacreBLEU, divided by 100.

    `tokenize` names sacreBLEU's tokenizer: by default "13a", or "char" for a reference in a script
    without spaces.
    """

    tokenize: Literal["13a", "intl", "zh", "char"] | None = None

    version = 3
    family = "overlap"

    def compare(self, output: str, target: str) -> Score:
        unspaced = len(patterns.compiled(_UNSPACED).findall(target)) > len(target.split())
        result = _bleu(self.tokenize or ("char" if unspaced else "13a")).sentence_score(output, [target])
        return Score(_share(result.score))


@dataclass(frozen=True, kw_only=True)
class Chrf(PairScorer):
    """chrF from sacreBLEU, divided by 100.

    `word_order = 2` gives chrF++.
    """

    word_order: Literal[0, 1, 2] = 0

    version = 3
    family = "overlap"

    def compare(self, output: str, target: str) -> Score:
        from sacrebleu.metrics import CHRF

        return Score(_share(CHRF(word_order=self.word_order).sentence_score(output, [target]).score))


@dataclass(frozen=True, kw_only=True)
class EditDistance(PairScorer):
    """Levenshtein distance: the characters to insert, delete or replace.

    With `relative = true` it is divided by the longer text's length.
    """

    relative: bool = False

    version = 3
    direction = "lower"
    family = "overlap"

    def compare(self, output: str, target: str) -> Score:
        if len(output) * len(target) > MAX_CELLS and output != target:
            return _too_long(len(output), len(target), "characters")
        distance = Levenshtein.distance(output, target)
        return Score(distance / max(len(output), len(target), 1) if self.relative else distance)


@cache
def _bleu(tokenize: str) -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize=tokenize, effective_order=True)


def _share(percent: float) -> float:
    return round(percent / 100, 14)  # a perfect match comes as 100.00000000000004


def _too_long(ours: int, theirs: int, unit: str) -> Score:
    return Score(None, f"{ours:,} and {theirs:,} {unit} are too many to align; use chrf or rouge2")
