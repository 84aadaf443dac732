"""Hiding what leak checks catch. Mask a text before cutting it: a check may not know half a key."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from calibrate.goldens.row import Row
from calibrate.text.invisible import HASHED_MASK, MASK, Span, as_written, hidden, visible

if TYPE_CHECKING:
    from calibrate.tolerances.check import Check

#: In a scorer's reason, this many characters in a row from a caught string count as a quotation of it.
_FRAGMENT = 6
#: How many of a row's catches are also looked for letter by letter, where a pattern alone would miss them.
_MOST_LITERALS = 200
_TEXT_FIELDS = ("output", "input", "reference", "context", "note", "labelled_by", "tags", "extra")


def masked(text: str, checks: Iterable["Check"]) -> str:
    """The text with ``[masked]`` in place of whatever the leak checks among ``checks`` catch in it."""
    return _masked(text, [check for check in checks if check.is_leak], ())


def masked_row(row: Row, checks: Iterable["Check"]) -> Row:
    """The row with every text masked, those in its own fields included, by the checks that apply to it.

    Its id stays, even a UUID, unless the output leaked it.
    """
    leak_checks = _leak_checks(row, checks)
    if not leak_checks:
        return row
    caught = _caught(row, leak_checks)[:_MOST_LITERALS]
    texts = {name: _masked_value(getattr(row, name), leak_checks, caught) for name in _TEXT_FIELDS}
    return replace(row, id=_masked(row.id, (), caught), **texts)


def masked_name(name: str, row: Row, checks: Iterable["Check"]) -> str:
    """An id, a tag or a test's name, masked only where it holds what the row's output leaked."""
    leak_checks = _leak_checks(row, checks)
    return _masked(name, (), _caught(row, leak_checks)[:_MOST_LITERALS]) if leak_checks else name


def masked_reasons(reasons: Sequence[str], row: Row, checks: Iterable["Check"]) -> Sequence[str]:
    """Scorers' reasons about a row, masked. A reason may quote a part of a key, or change its case."""
    leak_checks = _leak_checks(row, checks) if any(reasons) else []
    if not leak_checks:
        return reasons
    others = [text for name in ("input", "reference", "context") for text in row.texts(name)]
    found = [visible(text[start:end]) for text in others for start, end in _spans(text, leak_checks)]
    caught = [_lower(text) for text in (*_caught(row, leak_checks), *found)]
    if not caught:
        return reasons
    fragments = {text[at : at + _FRAGMENT] for text in caught for at in range(len(text) - _FRAGMENT + 1)}
    # A reason may list the groups of a card or phone number one by one.
    groups = [group for text in caught for group in re.findall(r"\d{3,}", text)]
    short = list(dict.fromkeys(text for text in caught + groups if len(text) < _FRAGMENT))[:_MOST_LITERALS]

    def quotations(reason: str) -> list[Span]:
        seen = _lower(visible(reason))
        spans = [(at, at + _FRAGMENT) for at in range(len(seen)) if seen[at : at + _FRAGMENT] in fragments]
        return as_written([*spans, *_places(seen, short)], reason)

    return [MASK.join(hidden(part, quotations(part)) for part in text.split(MASK)) for text in reasons]


def _leak_checks(row: Row, checks: Iterable["Check"]) -> list["Check"]:
    return [check for check in checks if check.is_leak and check.applies_to(row)]


def _caught(row: Row, checks: Sequence["Check"]) -> list[str]:
    return [text for check in checks for text in check.caught(row) if _tells_something(text)]


def _spans(text: str, checks: Sequence["Check"]) -> list[Span]:
    found = (span for check in checks for span in check.metric.scorer.leak_spans(text))
    return [(start, end) for start, end in found if _tells_something(text[start:end])]


def _tells_something(text: str) -> bool:
    """A forbidden comma or dash is no secret, and the reader needs to see it. Nor is a hashed mask."""
    return any(map(str.isalnum, text)) and not HASHED_MASK.fullmatch(text)


def _places(text: str, literals: Iterable[str]) -> list[Span]:
    """Where the literals stand in the text. A short one counts only as a word of its own."""
    spans = []
    for literal in literals:
        if literal in text:
            edge = r"\b" if len(literal) < _FRAGMENT and literal.isascii() and literal.isalnum() else ""
            spans += [match.span() for match in re.finditer(edge + re.escape(literal) + edge, text)]
    return spans


def _masked(text: str, checks: Sequence["Check"], caught: Sequence[str]) -> str:
    literal = as_written(_places(visible(text), caught), text) if caught else []
    return hidden(text, [*_spans(text, checks), *literal])


def _masked_value(value: Any, checks: Sequence["Check"], caught: Sequence[str]) -> Any:
    if isinstance(value, str):
        return _masked(value, checks, caught)
    if isinstance(value, Mapping):
        return {_masked_value(k, checks, caught): _masked_value(v, checks, caught) for k, v in value.items()}
    if isinstance(value, list | tuple):
        items = [_masked_value(item, checks, caught) for item in value]
        return items if isinstance(value, list) else tuple(items)
    # A card number may be stored as a number.
    return MASK if type(value) is int and str(value) in caught else value


def _lower(text: str) -> str:
    """Lower case with every character in its place, which only a dotted capital I would not keep."""
    return text.replace("İ", "i").lower()
