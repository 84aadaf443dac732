"""Phrases and patterns that an output must have, or must not."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Literal

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, RowScorer, Score, View
from calibrate.scorers.pairs import FallbackScorer
from calibrate.settings import require_items
from calibrate.text import patterns
from calibrate.text.invisible import Span, as_written, merged, visible
from calibrate.text.phrases import choice, is_edge, places, plain, quoted, readings
from calibrate.text.replies.answer import content_of

_LETTER = re.compile("[A-Z]")
# A capital on its own, but not the article that opens a sentence, nor the pronoun.
_CHOSEN_LETTER = re.compile(
    r"(?<![\w'’])(?!(?:^|(?<=[.!?] ))A (?!is\b|and\b|or\b)[a-z]|I(?: (?!is\b)[a-z]|['’]))[A-Z](?!\w)",
    re.MULTILINE,
)
_CHARACTER_CODE = re.compile(r"\\[xuUNpP]|\[:ascii:]")


@dataclass(frozen=True, kw_only=True)
class Contains(FallbackScorer):
    """The output has all of the `phrases`, or with none given, the reference.

    With `mode = "any"`, one of the phrases is enough.
    """

    phrases: tuple[str, ...] | None = None
    mode: Literal["all", "any"] = "all"
    whole_words: bool = True
    case_sensitive: bool = False

    version = 4
    reads = "reply"
    default_bounds = YES
    own_setting = "phrases"

    def __post_init__(self) -> None:
        if self.phrases is not None:
            require_items("phrases", self.phrases)

    def score_own(self, output: str) -> Score:
        found, missing = _sorted_out(self, output, self.phrases or ())
        if self.mode == "any":
            return Score(1, f"found {quoted(found)}") if found else Score(0, f"has none of {quoted(missing)}")
        return Score(0, f"missing {quoted(missing)}") if missing else Score(1)

    def compare(self, output: str, target: str) -> Score:
        if self.view() != "raw":
            output, target = content_of(output), content_of(target)
        wanted = target.strip().rstrip(".。") or target
        if _LETTER.fullmatch(wanted):
            found = wanted.upper() in _CHOSEN_LETTER.findall(output) or plain(output).strip("().") == plain(
                wanted
            )
        else:
            found = bool(_sorted_out(self, output, (wanted,))[0])
        return Score(1) if found else Score(0, f"missing {quoted([target])}")


@dataclass(frozen=True, kw_only=True)
class _Phrases(RowScorer):
    phrases: tuple[str, ...]
    whole_words: bool = True
    case_sensitive: bool = False

    version = 4
    reads: ClassVar[View] = "reply"
    default_bounds = YES

    def __post_init__(self) -> None:
        require_items("phrases", self.phrases)

    def _pairs(self, texts: set[str]) -> Iterator[tuple[str, str]]:
        """Each reading of the output, with each phrase."""
        return product(texts, [plain(phrase, self.case_sensitive) for phrase in self.phrases])


class Keywords(_Phrases):
    """Share of the `phrases` that the output has."""

    def score_row(self, row: Row) -> Score:
        found, missing = _sorted_out(self, row.output, self.phrases)
        return Score(len(found) / len(self.phrases), f"missing {quoted(missing)}" if missing else "")


class Banned(_Phrases):
    """The output has none of the `phrases`."""

    reads = "raw"

    def score_row(self, row: Row) -> Score:
        found, _ = _sorted_out(self, row.output, self.phrases)
        return Score(0, f"must not say {quoted(found)}") if found else Score(1)


class StartsWith(_Phrases):
    """The output starts with one of the `phrases`."""

    def score_row(self, row: Row) -> Score:
        for output, phrase in self._pairs(readings(row.output, self.case_sensitive)):
            if output.startswith(phrase) and (not self.whole_words or is_edge(output, len(phrase))):
                return Score(1)
        return Score(0, f'must start with {choice(self.phrases)}, not "{excerpt(row.output.strip(), 40)}"')


class EndsWith(_Phrases):
    """The output ends with one of the `phrases`.

    A full stop or an exclamation mark may follow a phrase that ends in a letter or a digit.
    """

    def score_row(self, row: Row) -> Score:
        for whole, phrase in self._pairs(_readings(self, row.output)):
            output = whole.rstrip(".!。") if phrase[-1:].isalnum() else whole
            if output.endswith(phrase) and (
                not self.whole_words or is_edge(output, len(output) - len(phrase))
            ):
                return Score(1)
        return Score(0, f'must end with {choice(self.phrases)}, not "{excerpt(row.output.rstrip()[-40:])}"')


def _readings(how: Contains | _Phrases, output: str) -> set[str]:
    """A phrase may be markup, such as a heading or a link's address, so the written text is searched too."""
    written = readings(output, how.case_sensitive)
    return written if how.view() == "raw" else written | {plain(content_of(output), how.case_sensitive)}


def _sorted_out(
    how: Contains | _Phrases, output: str, phrases: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """The phrases that the output has, and those that it lacks."""
    every = _readings(how, output)

    def is_found(phrase: str) -> bool:
        wanted = plain(phrase, how.case_sensitive)
        if not wanted:  # the phrase is an invisible character
            return phrase in output
        # A citation's or a list's number is not the number that is asked for.
        is_number = wanted.isdecimal() and how.view() != "raw"
        texts = {plain(content_of(output), how.case_sensitive)} if is_number else every
        return any(True for text in texts for _ in places(text, wanted, how.whole_words))

    found = list(filter(is_found, phrases))
    return found, [phrase for phrase in phrases if phrase not in found]


@dataclass(frozen=True, kw_only=True)
class Regex(RowScorer):
    """The regular expression `pattern` matches.

    `mode` is "search" (anywhere), "full" (the whole output) or "absent" (nowhere). Flags go in the
    pattern, as in `(?i)`. A search that takes over `timeout` seconds leaves the row unscored.
    Invisible characters, such as a zero-width space, neither hide a match nor spoil one, and a pattern that
    names them finds them.
    """

    pattern: str
    mode: Literal["search", "full", "absent"] = "search"
    timeout: float = patterns.SECONDS

    version = 2
    reads = "raw"
    default_bounds = YES

    def __post_init__(self) -> None:
        patterns.compiled(self.pattern)
        if not 0 < self.timeout <= 60:
            raise InputError(f'"timeout" must be above 0 and at most 60 seconds, not {self.timeout}.')

    def score_row(self, row: Row) -> Score:
        pattern, shown = patterns.compiled(self.pattern), excerpt(self.pattern, 200)
        find = pattern.fullmatch if self.mode == "full" else pattern.search
        try:
            matches = (find(text, timeout=self.timeout) for text in self._readings(row.output))
            match = next(filter(None, matches), None)
        except TimeoutError:
            return Score(None, f"the pattern {shown} ran for over {self.timeout:g} s; simplify it")
        if self.mode == "absent":
            return Score(0, f"must not have {quoted([match[0]])}") if match else Score(1)
        if match:
            return Score(1, f"matched {quoted([match[0]])}")
        return Score(0, f"{'the whole output' if self.mode == 'full' else 'some part'} must match {shown}")

    def finds_leaks(self) -> bool:
        return self.mode == "absent"

    def leak_spans(self, text: str) -> list[Span]:
        spans: list[Span] = []
        try:
            for reading in self._readings(text):
                found = [
                    m.span() for m in patterns.compiled(self.pattern).finditer(reading, timeout=self.timeout)
                ]
                spans += found if reading == text else as_written(found, text)
        except TimeoutError:
            return [(0, len(text))]
        return _whole_tokens(merged(spans), text)

    def _readings(self, text: str) -> list[str]:
        """The text as it is seen, as it is written, or both."""
        seen = visible(text)
        if seen == text or self.mode == "absent":
            return list(dict.fromkeys([seen, text]))
        names_characters = visible(self.pattern) != self.pattern or _CHARACTER_CODE.search(self.pattern)
        return [text if names_characters else seen]


def _whole_tokens(spans: list[Span], text: str) -> list[Span]:
    """A pattern may name only a part of a key. A match of punctuation alone is no part of one."""
    if not spans:
        return spans
    seen = re.finditer(r"(?:[\w+/~@%-]|\.(?=[\w-]))++(?:=++(?!\w))?", visible(text), re.ASCII)
    tokens = as_written((match.span() for match in seen), text)

    def token_at(place: int) -> Span:
        index = bisect_right(tokens, place, key=lambda token: token[1])
        return tokens[index] if index < len(tokens) and tokens[index][0] <= place else (place, place)

    def widened(start: int, end: int) -> Span:
        if not any(map(str.isalnum, text[start:end])):
            return start, end
        return token_at(start)[0], end if text[end - 1].isspace() else token_at(end)[1]

    return merged(widened(*span) for span in spans)
