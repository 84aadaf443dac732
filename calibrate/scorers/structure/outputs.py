"""Whether an output is calls, JSON or SQL, told from the output alone; and an output as a reference."""

import json
from collections.abc import Iterator
from typing import Any

from calibrate.goldens.row import TOOL_CALLS, Row
from calibrate.scorers.structure.reading import Form, as_record, calls_as_reference, calls_of, opens_as_sql
from calibrate.text.calls import Call, are_calls
from calibrate.text.formats import json_
from calibrate.text.words import count_words

#: A string is prose if it has more words than this.
_LONGEST_VALUE_WORDS = 3


def form_of_reply(reply: str) -> Form | None:
    """What the whole reply is written in. Prose round a call or a code fence makes it prose."""
    if reply.lstrip().startswith(("{", "[", "`", "<")):
        if json_.is_record(reply):
            return "calls" if are_calls(reply) else "json"
        if reply.rstrip().endswith(("}", "]", ">")) and are_calls(reply):
            return "calls"
    return "sql" if opens_as_sql(reply) and _is_only_sql(reply.strip()) else None


def _is_only_sql(reply: str) -> bool:
    """A query may have prose after its fence, and a terse instruction may open with "Select"."""
    if reply.startswith("```"):
        return reply.endswith("```")
    return not reply[:2].istitle() or reply.endswith(";")


def calls_made(row: Row) -> list[Call]:
    """The row's calls, or none if they cannot be read. A record with a ``name`` is no call."""
    try:
        return calls_of(row) if row.extra.get(TOOL_CALLS) or are_calls(row.output) else []
    except (json_.NotJson, AttributeError):  # the second is an object that is not JSON
        return []


def as_references(row: Row) -> tuple[str, ...]:
    """The calls that the row made, less those that failed, and then with them. JSON or SQL stays as it is."""
    calls = calls_made(row)
    if not calls and form_of_reply(row.output):
        return (row.output,)
    every = json.dumps(list(map(as_record, calls)), ensure_ascii=False, sort_keys=True)
    return tuple(dict.fromkeys([calls_as_reference(row) if calls else every, every]))


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and count_words(value) > _LONGEST_VALUE_WORDS


def values_in(value: Any) -> Iterator[Any]:
    """Each string, number and flag of a JSON value."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from values_in(item)
    elif value is not None:
        yield value
