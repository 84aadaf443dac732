"""What a reader does not see: characters such as the zero-width space, and stretches that are masked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

#: The start and end of a stretch of text.
Span = tuple[int, int]
#: Stands for what must not be shown.
MASK = "[masked]"
#: In a stored row, the mask of a credential has a few digits of its hash.
HASHED_MASK = re.compile(r"\[masked [0-9a-f]{3,8}\]")

# Unicode's Default_Ignorable_Code_Point, which `re` has no name for. ASCII text never has it compiled.
_INVISIBLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def visible(text: str) -> str:
    """The text as a reader sees it."""
    return text if text.isascii() else re.sub(_INVISIBLE, "", text)


def as_written(spans: Iterable[Span], text: str) -> list[Span]:
    """Where spans of ``visible(text)`` lie in ``text``."""
    if text.isascii():
        return list(spans)
    gaps = [match.start() - before for before, match in enumerate(re.finditer(_INVISIBLE, text))]
    return [(start + bisect_right(gaps, start), end + bisect_left(gaps, end)) for start, end in spans]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap joined and the empty ones left out."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


def hidden(text: str, spans: Iterable[Span], mask: Callable[[str], str] = lambda _: MASK) -> str:
    """The text with a mask in place of each span."""
    parts, at = [], 0
    for start, end in merged(spans):
        parts += [text[at:start], mask(text[start:end])]
        at = end
    return "".join([*parts, text[at:]])
