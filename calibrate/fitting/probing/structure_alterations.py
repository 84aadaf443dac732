"""Ways to spoil a good row's tool calls, JSON or SQL. Each gives ``None`` for a row that it does not suit.

Only a part that the reference has too is changed, so an extra look-up or a request id is left alone.
"""

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.scorers.structure.fields import Fields
from calibrate.scorers.structure.outputs import is_prose
from calibrate.scorers.structure.reading import as_record, calls_of, form_of
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import Steps

_COMPARISON = re.compile(r"(?<=[\w)' ])(?:[<>]=?|=)(?= *['\d])")
_REVERSED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "<>"}
_LAST_CONDITION = re.compile(
    r"\s(?:and|where)\s+[\w.]+ *(?:[<>!]?=|[<>]) *(?:'[^']*'|[\d.]+)(?=\s*(?:$|[;)`]|group|order|limit))",
    re.IGNORECASE,
)


def change_value(row: Row, good: Sequence[Row]) -> Row | None:
    """Each row has another of its values changed, so that a few rows try every field."""
    value, right = _structure(row)
    if not right:
        return None
    *parents, last = right[good.index(row) % len(right)]
    holder = json_.select(value, tuple(parents))
    holder[last] = _other(holder[last])
    return _with(row, value)


def drop_part(row: Row, good: Sequence[Row]) -> Row | None:
    """Without a whole call, or a whole field or item of the JSON."""
    value, right = _structure(row)
    if not right:
        return None
    del value[right[good.index(row) % len(right)][0]]
    return _with(row, value)


def repeat_call(row: Row, _: Sequence[Row]) -> Row | None:
    """The last of the expected calls, which is the likeliest to act, is made twice."""
    calls, right = _structure(row)
    return _with(row, [*calls, calls[right[-1][0]]]) if right and form_of(row) == "calls" else None


def reverse_comparison(row: Row, _: Sequence[Row]) -> str | None:
    is_sql = form_of(row) == "sql"
    return _COMPARISON.sub(lambda match: _REVERSED[match[0]], row.output, count=1) if is_sql else None


def drop_condition(row: Row, _: Sequence[Row]) -> str | None:
    return _LAST_CONDITION.sub("", row.output, count=1) if form_of(row) == "sql" else None


def _structure(row: Row) -> tuple[Any, list[Steps]]:
    """A copy of the row's calls or JSON, and the steps to each value in a field that it has right."""
    form = form_of(row)
    diff = Fields(form=form).diff(row) if form in ("calls", "json") else None
    if diff is None or diff.error:
        return None, []
    right = {*diff.right} - {each.field for each in diff.differences if each.kind == "wrong value"}
    if form == "json":
        value = deepcopy(json_.parse(row.output, extract=True))
        return value, [steps for steps, field in _leaves(value, (), "") if steps and field in right]
    calls = [deepcopy(as_record(call)) for call in calls_of(row)]
    extra = {each.got_path for each in diff.differences if each.kind == "extra call"}
    leaves = (_leaves(call["arguments"], (at, "arguments"), call["name"]) for at, call in enumerate(calls))
    return calls, [
        steps for each in leaves for steps, field in each if field in right and steps[:1] not in extra
    ]


def _leaves(value: Any, steps: Steps, field: str) -> Iterator[tuple[Steps, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*steps, key), f"{field}.{key}" if field else key)
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from _leaves(item, (*steps, at), f"{field}[]")
    elif value is not None:
        yield steps, field


def _other(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if not isinstance(value, str):
        return value + 7
    changed = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 7) % 10), value[:1000])
    if changed != value:
        return changed
    return "Someone else asked about the loyalty programme." if is_prose(value) else "Northfield"


def _with(row: Row, value: Any) -> Row:
    if row.extra.get(TOOL_CALLS) and form_of(row) == "calls":
        return replace(row, extra={**row.extra, TOOL_CALLS: value})
    return replace(row, output=json.dumps(value, ensure_ascii=False))
