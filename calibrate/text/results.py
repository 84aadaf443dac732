"""What tool calls returned."""

from contextlib import suppress
from typing import Any

from calibrate.text.calls import Call, calls_in, result_of
from calibrate.text.formats import json_


def results_of(calls: Any) -> list[tuple[Call, str]]:
    """Each of a row's calls that can be read, with its result as text, which is empty if it has none."""
    found = []
    with suppress(json_.NotJson):
        calls = json_.parse(calls) if isinstance(calls, str) else calls
    for given in calls if isinstance(calls, list | tuple) else [calls]:
        with suppress(json_.NotJson):
            parsed = calls_in(given)
            result = result_of(given) if len(parsed) == 1 and isinstance(given, dict) else None
            found += [(call, "" if result is None else json_.as_text(result).strip()) for call in parsed]
    return found
