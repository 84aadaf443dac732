"""A reply in the pieces that may be boilerplate: sentences, their lead-ins, and a repeat of the question."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from calibrate.text.replies.yes_no import verdicts_in
from calibrate.text.support.terms import is_negator
from calibrate.text.words import FUNCTION_WORDS, sentences, tokens, words

Key = tuple[str, ...]
#: The key of the question, repeated.
ECHO: Key = ("", "the question")

# "Sure, ", "Aria: ", "**Answer:** ", "[bot] " "Hi — " or "Hey 👋 ".
_LEAD_IN = re.compile(
    r"[^\n:,\]—–]{1,60}?(?:[:,\]\u2600-\u27bf\U0001f300-\U0001faff][*_\ufe0f]* +|(?: -| ?[—–])(?!\d) ?)(?=\S)"
)
# A fenced block, a line of JSON or of a table, and an indented line with an operator.
_CODE = re.compile(
    r'```.*?(?:```|\Z)|^[ \t]*(?:[{}|]|\[[{"]|"[^"\n]*" ?:)[^\n]*|^[ \t]+[^\n]* (?:[-+*<>!=]?=|[<>]) [^\n]*',
    re.DOTALL | re.MULTILINE,
)
_AFTER_A_QUESTION = re.compile(r""" ?[?.!:"'”’*_)\]]+(?=[\s<]|$)|(?=[\n<]|$| +[^a-z\s])""")
_CONTENT = re.compile(r"[^\W_]|[{}\[\]`]")
_SPEAKER = re.compile(r"^\w+: ")
_MOST_LEAD_INS = 3
_SHORTEST_QUESTION = 10
_LONGEST_TEMPLATE = 30


class Phrase(NamedTuple):
    text: str
    start: int
    end: int
    #: Its words, folded. Empty for a bare yes or no, which is an answer however often it is given.
    key: Key
    #: For one that quotes words of the question, as "Thanks for asking about refunds" does, its other words.
    template: Key = ()


def phrases_of(reply: str, question: str, *, other: str = "", endings: tuple[str, ...] = ()) -> list[Phrase]:
    """In order. Code, JSON and tables give none.

    A terse answer has no full stop to show where a footer begins. So phrases also part on each side of
    ``other``, which is the same input's other answer, and before any of the known ``endings``.
    """
    echo = _echo(reply, question, other)
    code = [match.span() for match in _CODE.finditer(reply)]
    cuts = {0, len(reply), *(echo or ()), *(edge for span in code for edge in span)}
    cuts.update(at for at in _around(reply, other) if not echo or not echo[0] < at < echo[1])
    found = []
    for start, end in pairwise(sorted(cuts)):
        if (start, end) == echo:
            found.append(Phrase(reply[start:end], start, end, ECHO))
        elif not any(first <= start < last for first, last in code):
            found += [_phrase(reply, *span, question) for span in _spans(reply, start, end, endings)]
    return found


def known_phrases(reply: str, known: Mapping[str, Key]) -> list[Phrase]:
    """Those written just as in ``known``, whose longest come first. Far quicker than ``phrases_of``."""
    found: list[Phrase] = []
    for text in known:
        if text not in reply:
            continue
        start = reply.index(text)
        end = start + len(text)
        is_whole = not reply[start - 1 : start].isalnum() or start == 0
        is_whole = is_whole and (not text[-1].isalnum() or reply[end : end + 1] in ("", "\n"))
        if is_whole and all(end <= each.start or each.end <= start for each in found):
            found.append(Phrase(text, start, end, known[text]))
    return sorted(found, key=lambda each: each.start)


def without(reply: str, phrases: Sequence[Phrase]) -> str:
    """The reply less these phrases, and less the emoji and rules that came with them."""
    kept, at = [], 0
    for phrase in phrases:
        kept.append(reply[at : phrase.start])
        at = phrase.end
        while at < len(reply) and (reply[at] == " " or unicodedata.category(reply[at]) in ("So", "Mn", "Cf")):
            at += 1
    lines = "".join([*kept, reply[at:]]).split("\n")
    worded = [index for index, line in enumerate(lines) if _CONTENT.search(line)]
    return "\n".join(lines[worded[0] : worded[-1] + 1]).strip() if worded else ""


def times_in(reply: str, text: str) -> int:
    """How often the text stands in the reply, other than as part of a word or of a number."""
    return len(re.findall(rf"(?<!\w)(?<!\d[.,]){re.escape(text)}(?![.,]?\w)", reply))


@lru_cache(maxsize=256)
def content_words(text: str) -> frozenset[str]:
    return frozenset(words(text)) - FUNCTION_WORDS


def _around(reply: str, other: str) -> list[int]:
    """Where ``other`` starts and ends in the reply, unless words that run on may change its meaning."""
    before, found, after = reply.partition(other) if other else ("", "", "")
    if not found:
        return []
    cuts = []
    runs_on = before[-2:-1].isalnum()
    lead_in = words(before[-40:])
    governs = runs_on and (lead_in[-1:] == ["that"] or any(map(is_negator, lead_in)))
    if before.endswith(" ") and not governs:
        cuts.append(len(before))
    if after.startswith(" ") and (not after[1:2].islower() or not any(map(is_negator, words(after[:40])))):
        cuts.append(len(reply) - len(after))
    return cuts


def _spans(reply: str, start: int, end: int, endings: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    for sentence in sentences(reply[start:end]):
        start = reply.index(sentence, start)
        stop = start + len(sentence)
        for _ in range(_MOST_LEAD_INS):
            if not (lead_in := _LEAD_IN.match(reply, start, stop)):
                break
            yield start, lead_in.end()
            start = lead_in.end()
        if reply.endswith(endings, start + 1, stop):
            ending = max(len(text) for text in endings if reply.endswith(text, start + 1, stop))
            yield start, stop - ending
            start = stop - ending
        yield start, stop
        start = stop


def _phrase(reply: str, start: int, end: int, question: str) -> Phrase:
    text = reply[start:end].strip()
    key = tuple(tokens(text))
    if len(key) <= 2 and (verdicts_in(" ".join(key)) or key[:1] in (("not",), ("none",))):
        return Phrase(text, start, end, ())
    asked = content_words(question)
    if len(key) > _LONGEST_TEMPLATE or asked.isdisjoint(key):
        return Phrase(text, start, end, key)
    quoted = set(words(question))
    rest = [word for word in key if word not in quoted and word not in FUNCTION_WORDS]
    return Phrase(text, start, end, key, ("", *rest) if len(rest) > 1 else ())


def _echo(reply: str, question: str, other: str) -> tuple[int, int] | None:
    """Where the reply repeats the input, or the last turn or the last question in it."""
    lower = reply.replace("İ", "i").lower()
    for asked in _wordings(question):
        start = lower.find(asked)
        # A few letters may stand anywhere. They are a repeat only where they were added to the other answer.
        is_added = bool(other) and other in reply and asked not in other.lower()
        if start < 0 or (len(asked) < _SHORTEST_QUESTION and not is_added):
            continue
        opening, end = len(reply[:start].rstrip("\"'“‘*_")), start + len(asked)
        if closing := _AFTER_A_QUESTION.match(reply, end):
            return opening, closing.end()
        if other and reply.startswith(f" {other}", end):
            return opening, end
    return None


@lru_cache(maxsize=16)
def _wordings(question: str) -> list[str]:
    whole = question.replace("\r\n", "\n").strip()
    last_line = whole.rpartition("\n")[2]
    last_question = sentences(last_line)[-1:] if last_line.endswith("?") else []
    texts = dict.fromkeys([whole, last_line, _SPEAKER.sub("", last_line), *last_question])
    bare = [text.replace("İ", "i").lower().rstrip("?.! ") for text in texts]
    return list(filter(None, bare))
