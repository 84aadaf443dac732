"""A source as a list of statements: the sentences of prose, and the fields of JSON."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from calibrate.text import json_
from calibrate.text.stems import stem
from calibrate.text.support.terms import ContentWord, terms_in
from calibrate.text.words import sentences
from calibrate.text.yes_no import flag_of

_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_-]")
_CLOCK = re.compile(r"\b(1[3-9]|2[0-3]|00?):\d")
_LONGEST, _LONGEST_NAME = 800, 200
_PIECE = re.compile(rf"\S.{{0,{_LONGEST // 2}}}(?!\S)|\S{{1,{_LONGEST // 2}}}")


class Statement(NamedTuple):
    text: str
    terms: list[ContentWord]
    #: For a field of JSON that is yes, no or null: the stems that prose would call it by, and which it is.
    called: tuple[str, ...] = ()
    value: bool | None = None
    #: For JSON, the position of its value among all the record's strings, numbers, booleans and nulls.
    field: int | None = None


def statements_in(passage: str) -> Iterator[Statement]:
    if passage.lstrip().startswith(("{", "[")):
        try:
            return _fields(json_.parse(passage))
        except json_.NotJson:
            pass
    return (Statement(sentence, terms_in(sentence)) for sentence in _sentences(passage))


def _sentences(text: str) -> list[str]:
    """Text with no full stops, such as a transcript, is cut into pieces of a long sentence's size."""
    return [
        piece
        for sentence in sentences(text)
        for piece in (_PIECE.findall(sentence) if len(sentence) > _LONGEST else [sentence])
    ]


def _fields(record: Any) -> Iterator[Statement]:
    waiting: list[tuple[str, str, Any]] = [("", "", record)]
    fields = count()
    while waiting:
        parent, name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [
                (name, _WORD_BREAK.sub(" ", key[:_LONGEST_NAME]), own) for key, own in reversed(value.items())
            ]
        elif isinstance(value, list):
            waiting += [(parent, name, item) for item in reversed(value)]
        else:
            field = next(fields)
            yield from (statement._replace(field=field) for statement in _field(parent, name, value))


def _field(parent: str, name: str, value: Any) -> Iterator[Statement]:
    """A field that is false denies its name. A text of several sentences is a statement for each."""
    path, named = f"{parent} {name}".strip(), terms_in(name)
    if value is None:
        yield Statement(f"{path}: null", [], _called(named))
    elif flag_of(str(value)) is False:
        denied = [term._replace(denied=True) for term in named]
        yield Statement(f"{path}: no", [*terms_in(parent), *denied], _called(named), False)
    elif flag_of(str(value)):
        yield Statement(f"{path}: yes", terms_in(path), _called(named), True)
    else:
        first, *rest = _sentences(str(value)) or [""]
        text = f"{path}: {first}" if path else first
        # Prose gives 16:00 as 4 pm.
        hours = [f"{int(hour) % 12 or 12} pm" for hour in _CLOCK.findall(first)]
        yield Statement(text, terms_in(" ".join([text, *hours])))
        yield from (Statement(sentence, terms_in(sentence)) for sentence in rest)


def _called(name: list[ContentWord]) -> tuple[str, ...]:
    """The last word of a name is its noun, and the last two may be written as one: "take out"."""
    joined = "".join(term.word for term in name[-2:])
    return tuple({name[-1].key, stem(joined)}) if name else ()
