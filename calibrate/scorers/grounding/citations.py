"""Whether the output cites its sources, and only those that it was given."""

import re
from dataclasses import dataclass
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, RowScorer, Score
from calibrate.text import patterns
from calibrate.text.formats import markdown
from calibrate.text.phrases import plain, quoted
from calibrate.text.replies.citations import MARKER, markers, short_name

_LEADING_MARKER = re.compile(rf"^[ \t]*{MARKER.pattern}", re.MULTILINE)
_NUMBERED = re.compile(r"(?:source|doc|document|passage)[_-]?(\d+)")


@dataclass(frozen=True, kw_only=True)
class Citations(RowScorer):
    """Number of citations, such as `[1]`, `[2, 3]` or `[doc-7]`.

    For another style, give a `pattern`; its first group, if it has one, is the identifier.
    """

    pattern: str | None = None

    version = 3
    skips_invisible = True
    reads = "reply"
    default_bounds = YES

    def __post_init__(self) -> None:
        if self.pattern is not None:
            patterns.compiled(self.pattern)

    def score_row(self, row: Row) -> Score:
        cited = self.cited(row.output)
        wanted = f"that matches {self.pattern}" if self.pattern else "such as [1]"
        return Score(len(cited), f"cites {quoted(cited)}" if cited else f"there is no citation {wanted}")

    def cited(self, text: str, marker: re.Pattern[str] = MARKER) -> list[str]:
        if self.pattern is None:
            return [name for _, names in markers(markdown.outside_code(text), marker) for name in names]
        matches = patterns.compiled(self.pattern).finditer(text, timeout=patterns.SECONDS)
        return [name for match in matches if (name := match[1 if match.groups() else 0])]


@dataclass(frozen=True, kw_only=True)
class CitedIds(Citations):
    """Share of the cited identifiers that are among those retrieved.

    Those retrieved are listed in the row's `field`. Without it, they are the markers that open the
    context's lines, or failing those, its passages' numbers from 1. An output that cites nothing gets 1:
    pair this with `citations`.
    """

    field: str = "retrieved_ids"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.field.strip():
            raise InputError('"field" is blank. Name the field that lists the retrieved identifiers.')

    def needs(self) -> str:
        return "retrieved_ids or context"

    def extra_keys(self) -> tuple[str, ...]:
        return (self.field,)

    def score_row(self, row: Row) -> Score:
        retrieved = self._retrieved(row)
        if retrieved is None:
            return Score(None, f"the row has no {self.field} or context")
        # "Doc 1" is cited as "1", and the passage numbered 2 may be cited as "doc2".
        known = {plain(name) for given in retrieved for name in (given, short_name(given))}
        cited = {plain(name): name for name in self.cited(row.output)}
        unknown = [name for key, name in cited.items() if not {key, _NUMBERED.sub(r"\1", key)} & known]
        if not unknown:
            return Score(1)
        reason = f"cites {quoted(unknown)}, but the sources are {quoted(retrieved, 20) or 'none'}"
        return Score(1 - len(unknown) / len(cited), reason)

    def _retrieved(self, row: Row) -> list[str] | None:
        listed: Any = row.extra.get(self.field)
        if isinstance(listed, str):  # a spreadsheet's cell
            return [name for part in re.split(r"[,;|\n]", listed) if (name := part.strip(" []\"'"))]
        if listed is not None:
            return [str(name) for name in (listed if isinstance(listed, list | tuple | set) else [listed])]
        passages = row.texts("context")
        marked = self.cited("\n".join(passages), _LEADING_MARKER)
        return marked or [str(number) for number in range(1, len(passages) + 1)] or None
