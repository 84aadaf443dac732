"""Two texts with the words that differ marked, however long the texts are."""

import re

from markupsafe import Markup
from rapidfuzz.distance import Levenshtein

from calibrate.display import count, printable

_TOKEN = re.compile(r"\s*(?:\w{1,40}|\S)|\s+")
#: Of a long stretch that the texts share, and of one that differs, this much is shown at each end.
_SHARED_EDGE, _DIFFERENT_EDGE = 200, 700
_MOST_DIFFERENCES = 150
#: Past this many tokens a side, all between the first difference and the last counts as one.
_MOST_TOKENS = 50_000
#: Fewer shared characters than this between two differences would only break up the marks.
_SHORTEST_SHARED = 5


def marked_differences(before: str, after: str) -> tuple[Markup, Markup]:
    stretches = _stretches(_TOKEN.findall(before), _TOKEN.findall(after))
    shown, rest = stretches[: 2 * _MOST_DIFFERENCES], stretches[2 * _MOST_DIFFERENCES :]
    more = sum(old != new for old, new in rest)
    ending = _gap(f"the rest, with {count(more, 'more difference')}") if rest else Markup()

    def side(index: int) -> Markup:
        parts = [_stretch(pair[index], differs=pair[0] != pair[1]) for pair in shown]
        return Markup().join(parts) + ending or Markup("(empty)")

    return side(0), side(1)


def with_middle_cut(text: str, edge: int = _DIFFERENT_EDGE) -> Markup:
    """Both ends of a long text, since a prompt may have its question at either."""
    hidden = len(text) - 2 * edge
    if hidden < edge / 2:
        return Markup.escape(printable(text))
    return Markup().join([printable(text[:edge]), _gap(count(hidden, "character")), printable(text[-edge:])])


def _stretches(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """The two texts, cut into stretches that are equal and stretches that are not, in turn."""
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    first, second = old[start : len(old) - end], new[start : len(new) - end]
    middle = [(first, second)]
    if max(len(first), len(second)) <= _MOST_TOKENS:
        blocks = Levenshtein.opcodes(first, second)
        middle = [(first[b.src_start : b.src_end], second[b.dest_start : b.dest_end]) for b in blocks]
    pairs = [("".join(a), "".join(b)) for a, b in middle]
    merged: list[tuple[str, str]] = []
    for a, b in pairs:
        joins = merged and merged[-1][0] != merged[-1][1] and (a != b or len(a) < _SHORTEST_SHARED)
        merged += [(merged[-1][0] + a, merged.pop()[1] + b)] if joins else [(a, b)]
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    return [(head, head), *merged, (tail, tail)]


def _shared(first: list[str], second: list[str]) -> int:
    """How many items two lists start with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _stretch(text: str, *, differs: bool) -> Markup:
    if not differs:
        return with_middle_cut(text, _SHARED_EDGE)
    words = text.lstrip() or text
    space = text.removesuffix(words)
    return Markup("{}<mark>{}</mark>").format(printable(space), with_middle_cut(words)) if text else Markup()


def _gap(what: str) -> Markup:
    return Markup('<span class="gap">… {} …</span>').format(what)
