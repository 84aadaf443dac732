"""A row's texts for a card of the report: the part that matters, with the rest folded away."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from calibrate.display import count, printable
from calibrate.evidence import Annotation, CheckedClaim, annotate
from calibrate.evidence.excerpts import quoted, split_at
from calibrate.evidence.structure import SideBySide
from calibrate.evidence.words import Span
from calibrate.goldens.row import Row
from calibrate.report.blame import Blame

#: A longer text shows only the stretch round its mark.
SHOWN_CHARACTERS = 500
_BETWEEN_PASSAGES, _BETWEEN_REFERENCES = "\n\n", "\nor: "
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")
_SPACE = re.compile(r"\s")
_LONGEST_WORD = 30


class Piece(NamedTuple):
    #: A gap is a stretch that is folded away. A detail is a figure or a name at fault, inside a mark.
    kind: Literal["plain", "mark", "detail", "gap"]
    text: str
    #: What stands in a gap's place.
    sign: str = ""


def row_texts(
    row: Row, blame: Blame | None = None, limit: int = SHOWN_CHARACTERS
) -> list[tuple[str, list[Piece]]]:
    """The row's fields as a reader meets them, each with its heading.

    The blamed sentence is marked, and its evidence follows the output. With none, a long row is folded round
    its least supported claim.
    """
    references, context = row.texts("reference"), row.texts("context")
    texts = {
        "Input": row.input or "",
        "Context": _BETWEEN_PASSAGES.join(context),
        "Reference": _BETWEEN_REFERENCES.join(references),
        "Output": row.output or "(empty)",
        "Evidence": "",
        "Note": row.note or "",
    }
    # A conversation ends in the question that was answered.
    places: dict[str, Span] = {"Input": (len(texts["Input"]),) * 2}
    details: list[Span] = []
    evidence: list[Piece] = []
    if blame and blame.field == "reference":
        places["Reference"] = _shifted(blame.span, references[: blame.reference], _BETWEEN_REFERENCES)
    elif blame:
        places["Output"] = blame.span
    is_long = limit >= SHOWN_CHARACTERS and limit < max(len(texts["Output"]), len(texts["Context"]))
    if context and ("Output" in places or (is_long and not blame)):
        found = annotate(replace(row, reference=None))
        at, passages = found.reply_at or 0, [passage.text for passage in found.passages]
        if found.reply_at is not None and (claim := _claim_at(found, blame)):
            places.setdefault("Output", (at + claim.start,) * 2)
            details = [(at + mark.start, at + mark.end) for mark in claim.marks if not mark.is_whole]
            evidence = _evidence(found, claim) if blame else []
            for quote in claim.evidence[:1]:
                texts["Context"] = _BETWEEN_PASSAGES.join(passages)
                span = quote.start, quote.end if blame else quote.start
                places["Context"] = _shifted(span, passages[: quote.passage], _BETWEEN_PASSAGES)
    fields = {
        name: _pieces(text, places.get(name), limit, details if name == "Output" else ())
        for name, text in texts.items()
    }
    return [(name, pieces) for name, pieces in (fields | {"Evidence": evidence}).items() if pieces]


def differences(structure: SideBySide | None, limit: int) -> list[tuple[str, list[Piece]]]:
    """For a card with no room for calls and fields: how they differ from the reference's, if they do."""
    listed = [text + " (excused)" * excused for text, excused in (structure and structure.differences) or ()]
    return [("Differences", _pieces("\n".join(listed), None, limit, ()))] if listed else []


def _claim_at(found: Annotation, blame: Blame | None) -> CheckedClaim | None:
    if blame is None:
        return max(found.claims, key=lambda claim: claim.doubt, default=None)
    start, end = (place - (found.reply_at or 0) for place in blame.span)
    return next((claim for claim in found.claims if claim.start < end and start < claim.end), None)


def _evidence(found: Annotation, claim: CheckedClaim) -> list[Piece]:
    pieces: list[Piece] = []
    for quote in claim.evidence:
        pieces.append(Piece("plain", "\n" * bool(pieces)))
        for text, differs in quoted(found, claim, quote, SHOWN_CHARACTERS):
            pieces.append(Piece("detail" if differs else "plain", printable(text)))
    return pieces[1:] or [Piece("plain", "No sentence of the context is close to the marked one.")]


def _shifted(span: Span, earlier: Sequence[str], between: str) -> Span:
    offset = sum(len(text) + len(between) for text in earlier)
    return offset + span[0], offset + span[1]


def _pieces(text: str, mark: Span | None, limit: int, details: Sequence[Span]) -> list[Piece]:
    start, end = mark or (0, 0)
    end = min(end, start + limit)
    inside = sorted((first - start, last - start) for first, last in details if first >= start)
    margin = (limit - (end - start)) // 2
    first = max(min(start - margin, len(text) - limit), 0)
    last = first + limit
    # A gap begins at a space, and is never shorter than its sign would be.
    first = 0 if first < _LONGEST_WORD else min(_next_space(text, first), start)
    last = len(text) if len(text) - last < 2 * _LONGEST_WORD else _next_space(text, max(last, end))
    pieces = [
        _gap(text[:first], "earlier"),
        Piece("plain", text[first:start]),
        *(
            Piece("detail" if is_detail else "mark", part)
            for part, is_detail in split_at(text[start:end], inside)
        ),
        Piece("plain", text[end:last]),
        _gap(text[last:], "more"),
    ]
    return [
        each._replace(text=_BLANK_LINES.sub("\n\n", printable(each.text))) for each in pieces if each.text
    ]


def _next_space(text: str, place: int) -> int:
    found = _SPACE.search(text, place, place + _LONGEST_WORD)
    return found.end() if found else place


def _gap(text: str, where: str) -> Piece:
    return Piece("gap", text, f"… {count(len(text), f'{where} character')}")
