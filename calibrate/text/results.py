"""What tool calls returned, and whether they failed."""

import json
import re
from collections.abc import Mapping
from typing import Any

from calibrate.text import json_
from calibrate.text.calls import calls_in

_RESULTS = ("result", "output", "response")
_ERROR = re.compile(r"\s*(?:\w*(?:error|exception)\s*(?:[:(]|\d{3}\b|$)|traceback \()", re.IGNORECASE)


def results_in(calls: Any) -> list[tuple[str, str]]:
    """The tool's name and its result as text, for each of a row's calls that returned something."""
    calls = _decoded(calls)
    found = []
    for call in calls if isinstance(calls, list | tuple) else [calls]:
        if not isinstance(call, dict) or has_failed(call) or (result := _result(call)) is None:
            continue
        try:
            names = [each.name for each in calls_in(call)]
        except json_.NotJson:
            continue
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        found += [(names[0], text)] if len(names) == 1 and text.strip() else []
    return found


def has_failed(call: Mapping[str, Any]) -> bool:
    """Whether the call, or its result, is marked as an error or opens like one."""
    result = _decoded(_result(call))
    if isinstance(result, str) and _ERROR.match(result):
        return True
    return any(
        part.get("error") or part.get("is_error") or part.get("isError") or part.get("status") == "error"
        for part in (call, result)
        if isinstance(part, Mapping)
    )


def _result(call: Mapping[str, Any]) -> Any:
    return next((call[key] for key in _RESULTS if call.get(key) is not None), None)


def _decoded(value: Any) -> Any:
    try:
        return json_.parse(value) if isinstance(value, str) else value
    except json_.NotJson:
        return value
