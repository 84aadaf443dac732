"""How long the output is: in words, characters, sentences, lines, list items and tokens."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

from calibrate.errors import ScorerError
from calibrate.goldens.row import Row
from calibrate.models import hub
from calibrate.scorers.base import RowScorer, Score, row_languages
from calibrate.scorers.pairs import PairScorer
from calibrate.text.formats import markdown
from calibrate.text.words import count_words, sentences

_ITEM = re.compile(
    r"([ \t]*+)(?:(?P<bulleted>[-*+•‣◦–])[ \t]"
    r"|(?:#{1,6} )?(?:\*\*)?\(?(?P<numbered>\d{1,4})(?:[.)](?:\*\*)?[ \t]|、))\s*\S"
)
_RULE = re.compile(r"[-*\s]+")
_TOKENIZER_FILE = "tokenizer.json"


class _Length(RowScorer):
    version = 3
    direction = "band"
    family = "length"


class Words(_Length):
    """Number of words; in scripts without spaces, of characters."""

    def score_row(self, row: Row) -> Score:
        return Score(count_words(row.output))


class Characters(_Length):
    """Number of characters, markup included."""

    reads = "reply"

    def score_row(self, row: Row) -> Score:
        return Score(len(row.output))


class Sentences(_Length):
    """Number of sentences."""

    def score_row(self, row: Row) -> Score:
        return Score(len(sentences(row.output, row_languages(row))))


class Lines(_Length):
    """Number of lines that are not blank."""

    reads = "reply"

    def score_row(self, row: Row) -> Score:
        return Score(sum(bool(line.strip()) for line in row.output.splitlines()))


@dataclass(frozen=True, kw_only=True)
class ListItems(_Length):
    """Number of items in bulleted or numbered lists.

    A numbered heading is an item. Nested items, lines in code fences, and the bullets of a numbered list that
    has some between its items, are not counted.
    """

    style: Literal["bulleted", "numbered"] | None = None

    reads = "reply"

    def score_row(self, row: Row) -> Score:
        lines = markdown.prose(row.output).expandtabs(4).splitlines()
        items = [item for line in lines if (item := _ITEM.match(line)) and not _RULE.fullmatch(line)]
        margin = min((len(item[1]) for item in items), default=0)
        outer = [item for item in items if len(item[1]) < margin + 2]
        numbered = [(at, int(item["numbered"])) for at, item in enumerate(outer) if item["numbered"]]
        # Models often leave the bullets under a numbered item unindented.
        has_details = any(b > a + 1 and second == first + 1 for (a, first), (b, second) in pairwise(numbered))
        style = self.style or ("numbered" if has_details else None)
        return Score(sum(bool(style is None or item[style]) for item in outer))


class LengthRatio(PairScorer):
    """The output's words divided by the reference's."""

    version = 3
    direction = "band"
    family = "length"

    def score_row(self, row: Row) -> Score:
        length = count_words(row.output)
        ratios = [length / max(count_words(target), 1) for target in self.targets(row)]
        if not ratios:
            return self.best([], [])
        return Score(max(ratios, key=lambda ratio: min(ratio, 1 / ratio) if ratio else 0))


@dataclass(frozen=True, kw_only=True)
class Tokens(_Length):
    """Number of tokens, by the named `tokenizer`.

    Name a Hugging Face model, such as `openai-community/gpt2`, or a folder with a `tokenizer.json`.
    Only that file is downloaded. Special tokens are not added.
    """

    tokenizer: str
    revision: str | None = None

    version = 1
    reads = "raw"

    def pinned(self) -> Self:
        local = Path(self.tokenizer).is_dir()
        return replace(self, revision=hub.revision_of(self.tokenizer, None) if local else self._folder().name)

    def prefetch(self) -> None:
        self._folder()

    def score_row(self, row: Row) -> Score:
        text = row.output.encode(errors="replace").decode()
        tokenizer = _tokenizer(self.tokenizer, self.revision)
        return Score(len(tokenizer.encode(text, add_special_tokens=False)))

    def _folder(self) -> Path:
        return hub.model_folder(self.tokenizer, self.revision, [_TOKENIZER_FILE])


@cache
def _tokenizer(name: str, revision: str | None) -> Any:
    from tokenizers import Tokenizer

    file = hub.model_folder(name, revision, [_TOKENIZER_FILE]) / _TOKENIZER_FILE
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:
        raise ScorerError(f"{file} could not be loaded: {error}.\nName another tokenizer.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
