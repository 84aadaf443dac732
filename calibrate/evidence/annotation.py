"""A row's reply, read against its context and its references."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from calibrate.evidence.claims import CheckedClaim, Mark, check, claims_of, is_heading
from calibrate.evidence.passages import MOST_CHARACTERS, Citation, Passage, cited, passages
from calibrate.evidence.source import Quote, Source
from calibrate.evidence.words import blanked, without_item_numbers, words_of
from calibrate.goldens import conversation
from calibrate.goldens.row import Row
from calibrate.text.formats.json_ import is_record
from calibrate.text.formats.markdown import blocks
from calibrate.text.replies.answer import reply_of
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.support import Claim
from calibrate.text.words import sentences

#: Only so much of a reply is read, and of all the references together; and only so many references.
_MOST_READ, _MOST_SENTENCES, _MOST_REFERENCES = 12_000, 120, 10
#: Texts of at most this many words are bare answers, in which every word counts.
_BARE_ANSWER = 4


class Link(NamedTuple):
    """A citation in the reply."""

    start: int
    end: int
    #: For each passage that it cites, the closest sentence there; ``None`` if there is no such passage.
    quotes: list[Quote | None]


@dataclass(frozen=True)
class Annotation:
    """Places count characters of the reply, which is the output less its reasoning."""

    reply: str
    #: Where the reply starts in the output; ``None`` if reasoning interrupts it.
    reply_at: int | None
    passages: list[Passage]
    #: Empty without a context.
    claims: list[CheckedClaim] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    #: The reply's marks against the "context" and the closest "reference", if the row has them.
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    #: For each reference, its marks against the reply.
    reference_marks: list[list[Mark]] = field(default_factory=list)
    #: Whether the row is so long that some or all of the reply was not read.
    is_partial: bool = False

    def text(self, quote: Quote) -> str:
        return self.passages[quote.passage].text[quote.start : quote.end]


def annotate(row: Row) -> Annotation:
    reply, references, sources = reply_of(row.output), row.texts("reference"), passages(row)
    at = found if (found := row.output.rfind(reply)) >= 0 else None
    given = conversation.asked(row)[-_MOST_READ:]
    asked = conversation.asked(row, with_replies=False)[-_MOST_READ:]
    unmarked = [list[Mark]() for _ in references]
    if sum(len(source.text) for source in sources) > MOST_CHARACTERS:
        return Annotation(reply, at, sources, reference_marks=unmarked, is_partial=True)
    read = _opening(reply)
    citations = cited(read, sources)
    said = blanked(without_item_numbers(read), [(one.start, one.end) for one in citations])
    claims, links = _against_context(said, citations, sources, given) if sources else ([], [])
    marks = {"context": _joined(said, _marks_of(claims))} if sources else {}
    if not row.texts("context"):
        # Earlier turns and tools' results are not meant to bear out every sentence.
        claims = [claim for claim in claims if claim.evidence or claim.marks]
    first = references[:_MOST_REFERENCES]
    compared = [without_item_numbers(_opening(text, _MOST_READ // len(first))) for text in first]
    # A reply that is compared with many references is read less far, so that the work stays the same.
    against = _opening(said, _MOST_READ // max(len(first) // 2, 1))
    if compared:
        marks["reference"] = min((_lacking(against, text, asked) for text in compared), key=_length)
    theirs = [_lacking(text, against, asked) for text in compared] + unmarked[len(compared) :]
    is_partial = bool(marks) and (
        len(against) < len(reply) or sum(map(len, compared)) < sum(map(len, references))
    )
    return Annotation(reply, at, sources, claims, links, marks, theirs, is_partial)


def _against_context(
    said: str, citations: Sequence[Citation], sources: Sequence[Passage], asked: str
) -> tuple[list[CheckedClaim], list[Link]]:
    source = Source([passage.text for passage in sources], asked)
    # An opening yes or no answers the question. No sentence of a context is expected to hold it.
    said = " " * _verdict(said)[1] + said[_verdict(said)[1] :]
    # Code claims nothing, but an answer that is all JSON does, in a fence or not.
    code = [] if is_record(said) else blocks(said)
    said = blanked(said, [(block.start, block.end) for block in code])
    claims = claims_of(said, source, asked)
    owners = [_owner(citation, claims, said) for citation in citations]
    citations_of = defaultdict(list)
    for owner, citation in zip(owners, citations, strict=True):
        citations_of[owner].append(citation)
    checked = [check(claim, source, asked, citations_of[at]) for at, claim in enumerate(claims)]
    links = []
    for owner, (start, end, places) in zip(owners, citations, strict=True):
        closest = {} if owner is None else checked[owner].cited
        quotes = [None if at is None else closest.get(at, Quote(at, 0, 0)) for at in places]
        links.append(Link(start, end, quotes))
    # A claim takes in the citations that follow its full stop.
    shown = [
        one._replace(end=max([one.end, *(citation.end for citation in citations_of[at])]))
        for at, one in enumerate(checked)
        if one.marks or not is_heading(claims[at].text)
    ]
    return shown, links


def _owner(citation: Citation, claims: Sequence[Claim], said: str) -> int | None:
    """The position of the claim that a citation stands in, closes or opens."""
    before = bisect_right(claims, citation.start, key=lambda claim: claim.start) - 1
    if before >= 0 and not said[claims[before].end : citation.start].strip(" ,.()"):
        return before
    if before + 1 < len(claims) and "\n" not in said[citation.end : claims[before + 1].start]:
        return before + 1
    return None


def _lacking(text: str, other: str, asked: str) -> list[Mark]:
    """Marks on what ``text`` says and the one text ``other`` does not."""
    source = Source([other], asked)
    checked = [check(claim, source, asked, by_word=True) for claim in claims_of(text, source, asked)]
    marks = [mark._replace(quote=None) for mark in _marks_of(checked)]
    ours, theirs = words_of(text), words_of(other)
    (our_verdict, end), (their_verdict, _) = _verdict(text), _verdict(other)
    if {our_verdict, their_verdict} == {True, False}:
        marks += [Mark(word.start, word.end) for word in ours if word.end <= end][-1:]
    elif not marks and len(ours) <= _BARE_ANSWER and not any(word.key[:1].isdigit() for word in ours):
        known = {word.key for word in (*theirs, *words_of(asked))}
        new = [word for word in ours if word.key and word.key not in known and word.start >= end]
        marks = [Mark(word.start, word.end) for word in new]
    return _joined(text, marks)


def _verdict(text: str) -> tuple[bool | None, int]:
    """The yes or no that a text opens with, and where that ends."""
    verdict, rest = split_verdict(text)
    return verdict, len(text) - len(rest)


def _opening(text: str, characters: int = _MOST_READ) -> str:
    """As much as is read, cut at a space so that no figure is halved."""
    if len(text) > characters:
        text = text[:characters].rpartition(" ")[0]
    end = 0
    if len(found := sentences(text)) <= _MOST_SENTENCES:
        return text
    for sentence in found[:_MOST_SENTENCES]:
        end = text.index(sentence, end) + len(sentence)
    return text[:end]


def _marks_of(claims: Iterable[CheckedClaim]) -> list[Mark]:
    return [mark for claim in claims for mark in claim.marks]


def _joined(text: str, marks: list[Mark]) -> list[Mark]:
    """Marks on words that overlap, or have only a space or a hyphen between them, become one."""
    joined: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        last = joined[-1] if joined else None
        gaps = ("",) if mark.is_whole or (last and last.is_whole) else ("", " ", "-")
        if last and text[last.end : mark.start] in gaps:
            joined[-1] = last._replace(end=max(last.end, mark.end))
        else:
            joined.append(mark)
    return joined


def _length(marks: list[Mark]) -> int:
    return sum(mark.end - mark.start for mark in marks)
