"""A row's texts for the terminal, with marks, and with each claim's evidence on a line under it."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from calibrate.display import excerpt, printable
from calibrate.evidence import Annotation, CheckedClaim, Mark
from calibrate.evidence.excerpts import Piece, quoted, split_at
from calibrate.evidence.structure import annotate_beside, side_by_side
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import tool_calls, turns
from calibrate.labelling.structure_text import structure_parts

# Underlined as well as coloured, for those who cannot tell the colours apart.
_IN_OUTPUT, _WHOLE_CLAIM, _IN_SOURCE = "underline bold yellow", "underline", "underline cyan"
#: The lines that each text but the output keeps, besides its title, before evidence takes any.
_KEPT_LINES = 2
_WHOLE_QUOTE = 400


def row_parts(row: Row, console: Console, lines: int | None) -> list[tuple[str, Text]]:
    """Each text with its title. Evidence is added while the output fits ``lines``; with ``None``, all is."""
    structure = side_by_side(row)
    found, (earlier, question) = annotate_beside(row, structure), turns(row)
    several = len(found.passages) > 1
    numbered = (f"[{name}] {text}" if several and text[0] != "[" else text for name, text in found.passages)
    before = {
        "Context": "\n".join(numbered),
        "Earlier turns": "\n".join(f"{turn.role}: {turn.text}" for turn in earlier),
        "Input": question,
        "Tool calls": ""
        if structure and structure.form == "calls" and structure.output
        else "\n".join(tool_calls(row)),
    }
    parts = [(title, Text(printable(text))) for title, text in before.items() if text.strip()]
    if (references := row.texts("reference")) and not (structure and structure.is_whole_reference):
        bullet = "• " * (len(references) > 1)
        marked = zip(references, found.reference_marks, strict=True)
        texts = [Text(bullet) + _styled(split_at(text, _spans(marks)), _IN_SOURCE) for text, marks in marked]
        parts.append(("Reference" + " (any of these)" * bool(bullet), Text("\n").join(texts)))
    width = max(console.width - 2, 10)
    # With no reference, JSON is better read with the context's evidence under each claim.
    if structure and (structure.differences is not None or structure.form == "calls" or not found.claims):
        parts += structure_parts(structure, console, width)
        if structure.is_whole_output:
            return parts
    kept = sum(1 + min(len(text[: 2 * width].wrap(console, width)), _KEPT_LINES) for _, text in parts)
    room = None if lines is None else lines - 1 - kept
    return [*parts, (_title(row, found), _fitting_output(row, found, console, room))]


def _title(row: Row, found: Annotation) -> str:
    if not row.output.strip():
        return "Output (empty)"
    if found.is_partial:
        return "Output · too long to be marked in full"
    return f"Output · underlined: not in the {next(iter(found.marks))}" if found.marks else "Output"


def _fitting_output(row: Row, found: Annotation, console: Console, room: int | None) -> Text:
    """With the evidence of as many claims as there is room for, the marked and the doubtful first."""
    if room is None:
        return _output(row, found, found.claims, _WHOLE_QUOTE)
    width = max(console.width - 2, 10)
    ranked = sorted(found.claims, key=lambda claim: (not claim.marks, -claim.doubt))
    if len(row.output) <= width * room:
        for amount in range(min(len(ranked), room), 0, -1):
            text = _output(row, found, ranked[:amount], width)
            if len(text.wrap(console, width)) <= room:
                return text
    # What conflicts with the context is worth more than the end of the output, which a key brings.
    return _output(row, found, [claim for claim in ranked if claim.marks][:2], width)


def _output(row: Row, found: Annotation, claims: Sequence[CheckedClaim], width: int) -> Text:
    whole, at = (found.reply, 0) if found.reply_at is None else (row.output, found.reply_at)
    marks = next(iter(found.marks.values()), [])
    text, done = Text(), 0
    for claim in [*sorted(claims, key=lambda claim: claim.end), None]:
        end = len(whole) if claim is None else at + claim.end
        if done:
            rest = whole[done:end]
            done += len(rest) - len(rest.lstrip(" ").removeprefix("\n"))
            text.append("\n" * (done < end))
        for mark in (mark for mark in marks if done <= at + mark.start < end):
            text.append(printable(whole[done : at + mark.start]))
            done = at + mark.end
            text.append(
                printable(whole[at + mark.start : done]), _WHOLE_CLAIM if mark.is_whole else _IN_OUTPUT
            )
        text.append(printable(whole[done:end]))
        done = max(done, end)
        if claim:
            text += _evidence(found, claim, width)
    return text


def _evidence(found: Annotation, claim: CheckedClaim, width: int) -> Text:
    if not claim.evidence:
        return Text.assemble(("\n  ↳ no sentence of the context is close", "italic dim"))
    text = Text()
    for quote in claim.evidence:
        name = found.passages[quote.passage].name
        lead = "  ↳ " + (f"[{excerpt(name, 20)}] " if name and len(found.passages) > 1 else "")
        text.append(f"\n{lead}", "cyan")
        text += _styled(quoted(found, claim, quote, max(width - len(lead), 20)), _IN_SOURCE, "cyan")
    return text


def _spans(marks: Iterable[Mark]) -> list[tuple[int, int]]:
    return [(mark.start, mark.end) for mark in marks]


def _styled(pieces: Iterable[Piece], marked: str, plain: str = "") -> Text:
    return Text.assemble(*((printable(piece), marked if is_marked else plain) for piece, is_marked in pieces))
