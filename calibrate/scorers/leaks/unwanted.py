"""Things that should never reach a reader: internal identifiers, addresses and unfilled templates."""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from calibrate.goldens.row import Row
from calibrate.scorers.base import NONE_FOUND, RowScorer, Score
from calibrate.text import patterns
from calibrate.text.formats import markdown
from calibrate.text.invisible import MASK, Span, as_written, visible
from calibrate.text.phrases import quoted

_SLOT = (
    r"(?:name|date|time|address|e-?mail|number|phone|company|title|link|url|amount|signature|position|city"
    r"|customer|client|recipient|sender|product)"
)
_PLACEHOLDERS = (
    r"\{\{[^{}\n]{1,80}\}\}",
    r"\{%[^{}\n]{1,80}%\}",
    r"(?<![\w\\}^_])\$?\{[A-Za-z_][\w.]{1,60}\}",
    r"%\(\w{1,60}\)[sd]",
    r"<<[A-Za-z][\w ]{0,60}>>",
    r"[\[<][A-Z]{2,30}(?:_[A-Z0-9]{1,30}){1,6}[\]>](?!\()",
    rf"(?i:(?<!\w)\[(?:(?:your|insert|enter) [^\[\]\n]{{1,60}}|(?:[a-z']{{1,20}}[ _]){{0,3}}{_SLOT})\])"
    r"(?![(\[])",
    rf"(?i:<(?:(?:your|insert|enter)[ _-][\w -]{{1,60}}|(?:[a-z']{{1,20}}[ _]){{1,3}}{_SLOT})>)",
    r"\[(?:TODO|TBD|PLACEHOLDER)\]",
    r"(?i:\blorem ipsum\b)",
)


@dataclass(frozen=True, kw_only=True)
class _Unwanted(RowScorer):
    ignore: tuple[str, ...] = ()

    version = 2
    reads = "raw"
    direction = "lower"
    default_bounds = NONE_FOUND
    shape: ClassVar[re.Pattern[str]]
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        for pattern in self.ignore:
            patterns.compiled(pattern)

    def score_row(self, row: Row) -> Score:
        output = visible(self.searched(row.output))
        hits = [output[start:end] for start, end in self.unignored(self.shapes(output), output)]
        return Score(len(hits), f"{self.kind}: {quoted(self.shown(hits))}" if hits else "")

    def shown(self, hits: list[str]) -> list[str]:
        return hits

    def shapes(self, text: str) -> list[Span]:
        return [match.span() for match in self.shape.finditer(text)]

    def unignored(self, hits: list[Span], text: str) -> list[Span]:
        for pattern in self.ignore if hits else ():
            spans = [m.span() for m in patterns.compiled(pattern).finditer(text, timeout=patterns.SECONDS)]
            hits = [hit for hit in hits if not _touches(spans, *hit)]
        return hits

    def searched(self, output: str) -> str:
        return output


class Leak(_Unwanted):
    """What it counts is masked wherever the row is shown."""

    def finds_leaks(self) -> bool:
        return True

    def shown(self, hits: list[str]) -> list[str]:
        return [MASK]

    def leak_spans(self, text: str) -> list[Span]:
        seen = visible(text)
        try:
            hits = self.shapes(seen)
        except TimeoutError:
            return [(0, len(text))]
        with suppress(TimeoutError):
            hits = self.unignored(hits, seen)
        return as_written(hits, text)


class Uuids(Leak):
    r"""Number of UUIDs.

    One is not counted where a regular expression in `ignore` matches it or a part of it, as `\{\{.*?\}\}`
    does inside a template's tag.
    """

    shape = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![0-9a-f])", re.IGNORECASE)
    kind = "identifiers that must not be shown"


class Emails(Leak):
    r"""Number of e-mail addresses.

    One is not counted where a regular expression in `ignore` matches it or a part of it, as
    `@example\.com\b` does.
    """

    shape = re.compile(
        r"(?<![\w.%+-])(?!git@)[\w.%+-]++@(?:(?:[^\W_]|-){1,63}+\.){1,8}"
        r"(?!(?:png|jpe?g|gif|svg|webp)\b)(?:[A-Za-z]{2,24}|[^\W\d_]{2,24})"
    )
    kind = "e-mail addresses"

    def shapes(self, text: str) -> list[Span]:
        return super().shapes(text) if "@" in text else []


class Placeholders(_Unwanted):
    """Number of unfilled placeholders, such as `{{name}}`, `{city}` and `[Your Name]`.

    Code is not searched. What a regular expression in `ignore` matches is not counted.
    """

    version = 3
    shape = re.compile("|".join(_PLACEHOLDERS))
    kind = "unfilled placeholders"

    def searched(self, output: str) -> str:
        return markdown.outside_code(output)


def _touches(spans: list[Span], start: int, end: int) -> bool:
    """Whether one of the sorted, disjoint spans overlaps this one."""
    index = bisect_right(spans, start, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] < min(end, spans[index][1])
