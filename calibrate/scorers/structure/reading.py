"""The calls, the JSON or the SQL of a row's output and references."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from calibrate.goldens.row import EXPECTED_CALLS, TOOL_CALLS, Row
from calibrate.text.calls import Call, FailedCall, are_calls, calls_in, calls_written
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import NotJson

Form = Literal["json", "calls", "sql"]

_SQL = re.compile(
    r"\s*(?:```\w*\s*)?(?:--.*\n\s*)*+\(?(?:select\s(?s:.{1,5000}?)\sfrom\s+\S|with\s+(?:recursive\s+)?\w+\s+as\s*\("
    r"|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s|(?:create|alter|drop)\s+(?:table|view|index)\s)",
    re.IGNORECASE,
)


def calls_of(row: Row) -> list[Call]:
    """The calls that a row made. An output in prose made none."""
    given = _as_text(row.extra.get(TOOL_CALLS))
    return calls_in(json_.parse(given)) if given else calls_written(row.output)


def every_call(row: Row) -> list[Call]:
    """As ``calls_of``, but a call of no known shape raises ``NotJson``, and so cannot go unseen."""
    value = json_.parse(_as_text(row.extra.get(TOOL_CALLS)) or "[]")
    for at, item in enumerate(value if isinstance(value, list) else [value], 1):
        is_other_block = isinstance(item, dict) and not item.keys().isdisjoint(("role", "type"))
        if item and not is_other_block and not calls_in(item):
            raise NotJson(f'item {at} of "{TOOL_CALLS}" is not a call; give it a "name" and "arguments"')
    return calls_of(row)


def as_record(call: Call) -> dict[str, Any]:
    """The call as JSON that reads back as it, whether it failed or not."""
    return call._asdict() | ({"error": True} if isinstance(call, FailedCall) else {})


def calls_as_reference(row: Row) -> str:
    """The calls that a row made, less those that failed, as JSON. Broken calls stay as they are."""
    try:
        calls = [call._asdict() for call in calls_of(row) if not isinstance(call, FailedCall)]
    except NotJson:
        return _as_text(row.extra.get(TOOL_CALLS)) or row.output
    return json.dumps(calls, ensure_ascii=False, sort_keys=True)


def expected_calls(row: Row) -> str | None:
    """As JSON, the right calls that a row has in a field of their own, as DeepEval's and Ragas's do."""
    return next(filter(None, (_as_text(row.extra.get(name)) for name in EXPECTED_CALLS)), None)


def call_references(row: Row, references: Sequence[str]) -> tuple[str, ...]:
    """Alternative texts with the right calls. A list of single calls is one reference that has them all."""
    if given := expected_calls(row):
        return (given,)
    with suppress(NotJson):
        items = [json_.parse(text) for text in references] if len(references) > 1 else []
        if items and all(isinstance(item, dict) and len(calls_in(item)) == 1 for item in items):
            return (f"[{', '.join(references)}]",)
    return tuple(references)


def wanted_calls(reference: str) -> list[Call]:
    """The calls of a reference. Raises ``NotJson`` if it is broken, or is prose."""
    calls = calls_written(reference)
    if not calls and json_.parse_all(reference) != [[]]:
        raise NotJson('there is no tool call; write "[]" if none is right')
    return calls


def json_references(row: Row, references: Sequence[str]) -> tuple[str, ...]:
    """Alternative texts with the right JSON. Where the output is a list, a list of items is one reference."""
    if (
        not isinstance(row.reference, tuple)
        or not references
        or not isinstance(got := _value(row.output), list)
    ):
        return tuple(references)
    are_texts = any(isinstance(item, str) for item in got)
    items = [_value(text) for text in references]
    if all(isinstance(item, list) for item in items) and not any(isinstance(item, list) for item in got):
        return tuple(references)
    pairs = zip(references, items, strict=True)
    whole = [text if are_texts and not isinstance(item, dict | list) else item for text, item in pairs]
    lists = [text for text, item in zip(references, items, strict=True) if isinstance(item, list)]
    return (json.dumps(whole, ensure_ascii=False), *lists)


def form_of(row: Row) -> Form | None:
    """What the row's reference is written in, if it is not prose."""
    references = row.texts("reference")
    if expected_calls(row) or any(map(are_calls, references)):
        return "calls"
    if not references:
        return None
    first = references[0]
    if row.extra.get(TOOL_CALLS) is not None and not json_.is_record(row.output):
        with suppress(NotJson):
            if json_.is_record(first):
                wanted_calls(first)
                return "calls"
    if first.strip() == "[]" and (are_calls(row.output) or not json_.is_record(row.output)):
        return "calls"
    if json_.is_record(first) or (isinstance(row.reference, tuple) and isinstance(_value(row.output), list)):
        return "json"
    return "sql" if opens_as_sql(first) else None


def has_calls_for_reference(row: Row) -> bool:
    """Whether the row's ``reference`` is tool calls, which a reply in prose cannot be compared with."""
    references = row.texts("reference")
    return form_of(row) == "calls" and all(are_calls(text) or json_.is_record(text) for text in references)


def opens_as_sql(text: str) -> bool:
    """The sentence "Select a plan from the menu." does not count."""
    return bool(_SQL.match(text)) and ("```" in text or not re.search(r"\w[.!?]$", text.rstrip()[-2:]))


def _value(text: str) -> Any:
    """The JSON value of a text, bare or in a code fence, or else the text."""
    try:
        return json_.parse(text, extract=text.lstrip().startswith("```"))
    except NotJson:
        return text


def _as_text(given: Any) -> str:
    if given is None or isinstance(given, str):
        return given or ""
    return json.dumps(given, default=lambda item: item.model_dump())
