"""Whether the names in the output come from its sources."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from calibrate.goldens.conversation import with_given
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text.formats import markdown
from calibrate.text.lexicon import parts_of_speech
from calibrate.text.phrases import quoted
from calibrate.text.replies.citations import without_citations
from calibrate.text.spelling import without_accents
from calibrate.text.words import fold, sentences

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_CLITIC = re.compile(r"['’](?:s|m|d|ll|re|ve)$|n['’]t$", re.IGNORECASE)
_INITIALS = re.compile(r"\b(?:[A-Z]\.){2,}")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\.? ")
_POINTER = re.compile(r"\b(?:Source|Document|Doc|Passage|Step)(?= #?\d)")
_BREAK = re.compile(r"""[:;"“(|]|\s[-–—]\s""")
# The last two are what is left of "can't" and "won't".
_NEVER = frozenset(["i", "ok", "am", "pm", "the", "yep", "yup", "nope", "ca", "wo"])


class Names(PairScorer):
    """Share of the output's names that are found in the reference, the context or the input.

    A name is a capitalised word. At the start of a sentence, in a heading or in capitals, an everyday
    English word is not taken for one. With `against`, only that field and the input are searched.
    """

    reads = "reply"
    version = 3
    turns_in = "input"
    skips_invisible = True
    family = "names"
    default_bounds = YES
    english_only = True

    def with_given(self, row: Row) -> Row:
        return with_given(row, self.against or "context")

    def score_row(self, row: Row) -> Score:
        sources = [self.against] if self.against else ["reference", "context"]
        if not (texts := [value for name in sources for value in row.texts(name)]) and not self.targets(row):
            return self.best([], [])
        names = list({_key(name): name for name in names_in(without_citations(row.output))}.values())
        unknown = unknown_names(names, [*texts, *row.texts("input")])
        where = " or ".join(name for name in sources if row.texts(name)) or "context"
        return Score(
            1 - len(unknown) / max(len(names), 1),
            f"names not in the {where}: {quoted(unknown)}" if unknown else "",
        )


def unknown_names(names: Iterable[str], sources: Sequence[str]) -> list[str]:
    """Those that no source has, in any case, each once."""
    distinct = {_key(name): name for name in names}
    known = set().union(*map(_vocabulary, sources)) if distinct else set()
    return [name for key, name in distinct.items() if key not in known and key.removesuffix("s") not in known]


def names_in(value: str) -> Iterator[str]:
    """The words that are written as names."""
    prose = _joined_initials(markdown.prose(unicodedata.normalize("NFC", value)))
    prose = _POINTER.sub("the", _TITLE.sub("the ", prose))
    for clause in (part for sentence in sentences(prose) for part in _BREAK.split(sentence)):
        words = [_CLITIC.sub("", word) for word in _WORD.findall(clause)]
        heading = (
            len(words) > 1
            and not any(word.islower() and len(word) > 3 for word in words)
            and _is_marked(clause)
        )
        for position, word in enumerate(words):
            if len(word) < 2 or word.islower() or word.lower() == word.upper() or word.lower() in _NEVER:
                continue
            if not ((position == 0 or heading or word.isupper()) and word.lower() in _everyday_words()):
                yield word


def _is_marked(clause: str) -> bool:
    return clause.lstrip("0123456789.-) ").startswith(("#", "**"))


def _joined_initials(value: str) -> str:
    return _INITIALS.sub(lambda match: match[0].replace(".", ""), value)


@lru_cache(maxsize=256)  # rows share passages
def _vocabulary(value: str) -> frozenset[str]:
    words = _WORD.findall(_joined_initials(unicodedata.normalize("NFC", value)))
    return frozenset(_key(word if word.isalpha() else _CLITIC.sub("", word)) for word in set(words))


def _key(word: str) -> str:
    """A word without case or accents."""
    return word.lower() if word.isascii() else without_accents(fold(word))


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(word.lower() for word, tag in parts_of_speech().items() if not tag.startswith("NNP"))
