"""A source as a list of statements: the sentences of prose, the rows of tables, and fields."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from calibrate.text.formats import json_
from calibrate.text.replies.yes_no import flag_of, split_verdict
from calibrate.text.stems import stem
from calibrate.text.support.records import LONGEST_VALUE, Field, Record, json_records, spaced, text_records
from calibrate.text.support.terms import ContentWord, terms_in
from calibrate.text.words import sentences

_CLOCK = re.compile(r"\b(1[3-9]|2[0-3]|00?):\d")
_LONGEST = 800
_PIECE = re.compile(rf"\S.{{0,{_LONGEST // 2}}}(?!\S)|\S{{1,{_LONGEST // 2}}}")


class Statement(NamedTuple):
    text: str
    terms: list[ContentWord]
    #: For a field of JSON that is yes, no or null: the stems that prose would call it by, and which it is.
    called: tuple[str, ...] = ()
    value: bool | None = None
    #: For JSON, the position of its value among all the record's strings, numbers, booleans and nulls.
    field: int | None = None
    #: Whether its figures are in a record, and are read there.
    is_field: bool = False


def read_passage(passage: str) -> tuple[list[Statement], list[Record]]:
    """Its statements, in order, and its records."""
    if passage.lstrip().startswith(("{", "[")):
        try:
            value = json_.parse(passage)
            return list(_fields(value)), list(json_records(value))
        except json_.NotJson:
            pass
    lines, records = text_records(passage)
    statements, done = [], 0
    for start, end, fields in lines:
        # A field may hold a paragraph, which is read as prose.
        if end - start > _LONGEST or (len(fields) == 1 and len(fields[0].value.split()) > LONGEST_VALUE):
            continue
        terms = [term for field in fields for term in _terms(field)]
        statements += [
            *_prose(passage[done:start]),
            Statement(passage[start:end].strip(), terms, is_field=True),
        ]
        done = end
    return statements + _prose(passage[done:]), records


def _prose(text: str) -> list[Statement]:
    found = [Statement(sentence, terms_in(sentence)) for sentence in _sentences(text)]
    return [statement for statement in found if statement.text.strip("|-: ")]


def _terms(field: Field) -> list[ContentWord]:
    """A value of no denies the field's name."""
    if (flag := flag_of(field.value)) is None:
        return terms_in(field.name) + terms_in(field.value)
    told = [] if split_verdict(field.value)[0] is not None else terms_in(field.value)
    return [term._replace(denied=not flag) for term in terms_in(field.name)] + told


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
            waiting += [(name, spaced(key), child) for key, child in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(parent, name, item) for item in reversed(value)]
        else:
            field, is_short = next(fields), len(str(value).split()) <= LONGEST_VALUE
            yield from (
                statement._replace(field=field, is_field=is_short)
                for statement in _field(parent, name, value)
            )


def _field(parent: str, name: str, value: Any) -> Iterator[Statement]:
    """A field that is false denies its name. A text of several sentences is a statement for each."""
    path, named = f"{parent} {name}".strip(), terms_in(name)
    told = value if isinstance(value, str) and split_verdict(value)[0] is None else ""
    if value is None:
        yield Statement(f"{path}: null", [], _called(named))
    elif (flag := flag_of(str(value))) is False:
        denied = [term._replace(denied=True) for term in named]
        yield Statement(f"{path}: no", [*terms_in(parent), *denied, *terms_in(told)], _called(named), False)
    elif flag:
        yield Statement(f"{path}: yes", terms_in(f"{path} {told}"), _called(named), True)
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
