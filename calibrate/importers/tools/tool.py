"""What calibrate must know of a tool to read its files, and ways into JSON of any shape."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.goldens.limits import TOO_DEEP
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.example import Example, Examples

#: Gives a file's examples with their places: lazily, or as a list if it has to read the file whole.
Read = Callable[[RecordSource], Iterable[tuple[int | str, Example]]]


@dataclass(frozen=True)
class Tool:
    #: Completes the note "Read as …".
    what: str
    #: Whether one of a file's first records shows that the file is this tool's.
    wrote: Callable[[Record], bool]
    read: Read
    #: The records inside a whole JSON document of this tool's, or ``None`` for any other document.
    unwrap: Callable[[Any], list[Record] | None] = lambda _: None
    #: Says what else the format settles, such as the only column that can be its label.
    settle: Callable[[RecordSource], RecordSource] = lambda source: source
    #: Whether the first records together bear out what one of them suggests.
    confirms: Callable[[list[Record]], bool] = lambda _: True
    is_log: bool = True


def each(
    convert: Callable[[Record], Example],
    gather: Callable[[RecordSource], Records] = lambda source: source.records(),
) -> Read:
    """Reads an example from each record. ``gather`` first joins or splits the records, where they need it."""

    def read(source: RecordSource) -> Examples:
        for place, record in gather(source):
            with errors_at(source, place):
                example = convert(record)
            example.logged = record
            yield place, example

    return read


def alone(wrote: Callable[[Record], bool]) -> Callable[[Any], list[Record] | None]:
    """The ``unwrap`` of a tool whose JSON document is a single record."""
    return lambda document: [document] if wrote(table(document)) else None


@contextmanager
def errors_at(source: RecordSource, place: int | str) -> Iterator[None]:
    """Adds the file and the place to an error."""
    try:
        yield
    except InputError as error:
        raise error.at(source.name, source.where(place)) from None
    except RecursionError:
        raise InputError(TOO_DEEP, file=source.name, place=source.where(place)) from None


def table(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first_of(record: Record, *keys: str) -> Any:
    """The value of the first of these keys that has one, in snake case or in camel case."""
    for key in keys:
        if (value := record.get(key)) is not None or (value := record.get(camel_case(key))) is not None:
            return value
    return None


@cache
def camel_case(key: str) -> str:
    return re.sub(r"(?<=.)_([a-z])", lambda match: match[1].upper(), key)


def has_plain_output(record: Record, sureness: int = aliases.WEAK) -> bool:
    """Whether a text stands under a name for an output, which makes the record a table's row."""
    hints = (aliases.suggests(key) for key, value in record.items() if isinstance(value, str))
    return any(hint and hint[0] == "output" and hint[1] <= sureness for hint in hints)


def without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def truth(value: Any) -> bool | None:
    """A flag as JSON or a cell has it, or ``None`` if it is not set."""
    return {"true": True, "false": False, "1": True, "0": False}.get(str(value).strip().lower())


def decoded(value: Any) -> Any:
    """The object, list or string that a text holds as JSON. Anything else stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
