"""A row's context as named passages, and which of them each citation in the output points to."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from calibrate.goldens.conversation import given_sources
from calibrate.goldens.row import Row
from calibrate.text.formats import json_, markdown
from calibrate.text.replies import citations

#: A longer row is shown as it is, with no evidence and no marks: finding them would keep the reader waiting.
MOST_CHARACTERS = 250_000
_HEADING = re.compile(
    r"^[ \t]*(?:\[([^\[\]\n]{1,40})\]|(?:passage|source|doc|document) ?(\d{1,3}) ?:)", re.I | re.M
)
_BLANK_LINES = re.compile(r"\n\s+\n")
_IN_WORDS = re.compile(r"\b(?:passage|source|document) (\d{1,3})\b", re.I)
_NUMBERED = re.compile(r"[a-z]+[-_ ]?(\d+)")


class Passage(NamedTuple):
    name: str
    text: str


class Citation(NamedTuple):
    start: int
    end: int
    #: The position of each passage that is cited; ``None`` for one that the context does not have.
    passages: list[int | None]


def passages(row: Row) -> list[Passage]:
    """Named by ``retrieved_ids``, else by the marker that opens each, else by number from 1.

    Each tool's result follows, under the tool's name. A passage of JSON is laid out with one value to a line.
    """
    return _retrieved(row) + [Passage(name, laid_out(text.strip())) for name, text in given_sources(row)]


def _retrieved(row: Row) -> list[Passage]:
    texts = [_BLANK_LINES.sub("\n\n", text.strip()) for text in row.texts("context")]
    if len(texts) == 1:
        starts = [match.start() for match in _HEADING.finditer(texts[0]) if _name(match)]
        edges = zip([0, *starts], [*starts, None], strict=True)
        texts = [piece for start, end in edges if (piece := texts[0][start:end].strip())]
    texts = [laid_out(text) for text in texts]
    listed = row.extra.get("retrieved_ids")
    if isinstance(listed, list) and len(listed) == len(texts):
        return [Passage(str(name), text) for name, text in zip(listed, texts, strict=True)]
    names = [_name(_HEADING.match(text)) for text in texts]
    if not any(names):
        names = [str(number) for number in range(1, len(texts) + 1)]
    return [Passage(name, text) for name, text in zip(names, texts, strict=True)]


def cited(text: str, sources: Sequence[Passage]) -> list[Citation]:
    """The citations outside code. Without passages there is nothing to cite."""
    if not sources:
        return []
    places = {citations.short_name(source.name).casefold(): at for at, source in enumerate(sources)}

    def place(name: str) -> int | None:
        key = name.casefold()
        return places.get(key if key in places else _NUMBERED.sub(r"\1", key))

    found = [Citation(*match.span(), [*map(place, names)]) for match, names in citations.markers(text)]
    taken = {at for block in markdown.blocks(text) for at in range(block.start, block.end)}
    found = [one for one in found if one.start not in taken]
    taken |= {at for one in found for at in range(one.start, one.end)}
    found += [
        Citation(*match.span(), [place(match[1])])
        for match in _IN_WORDS.finditer(text)
        if match.start() not in taken
    ]
    return sorted(found, key=lambda one: one.start)


def laid_out(text: str) -> str:
    """JSON with one value to a line. Other text stays as it is."""
    if not text.lstrip().startswith(("{", "[")) or len(text) > MOST_CHARACTERS:
        return text
    try:
        record = json_.parse(text)
    except json_.NotJson:
        return text
    indented = json.dumps(record, indent=2, ensure_ascii=False)
    return indented if len(indented) <= MOST_CHARACTERS else json.dumps(record, indent=0, ensure_ascii=False)


def _name(heading: re.Match[str] | None) -> str:
    if not heading:
        return ""
    return heading[2] or next((names[0] for _, names in citations.markers(heading[0])), "")
