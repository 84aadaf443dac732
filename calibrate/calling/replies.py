"""What the user's function returned, as the fields of a row."""

from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from calibrate.calling.streams import Pieces, joined
from calibrate.errors import InputError
from calibrate.goldens.aliases import plain
from calibrate.goldens.bookkeeping import LABEL_FIELDS, NO_OUTPUT
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY, LABELS, TOOL_CALLS
from calibrate.importers.gaps import with_failed_call_marked
from calibrate.importers.shapes import envelope_sign
from calibrate.importers.tools.example import FAILED
from calibrate.importers.tools.messages.conversation import exchange
from calibrate.importers.tools.messages.openai import listed_calls
from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.tool import first_of, table, tables

LATENCY = "latency"

_CONTEXTS = ("contexts", "retrieved_contexts", "retrieval_context")
_STOP_REASONS = ("finish_reason", "stop_reason", "done_reason")
_TOKEN_COUNTS = (
    ("total_tokens",),
    ("total_token_count",),
    ("input_tokens", "output_tokens"),
    ("prompt_tokens", "completion_tokens"),
    ("prompt_eval_count", "eval_count"),
)


def reply_fields(value: Any, seconds: float) -> Record:
    """``output``, ``latency`` and whatever else the value gives. With no output, an ``InputError``."""
    fields = _row_fields(value) if _is_row(value) else _output_fields(value)
    if fields.get(LATENCY) is None and LATENCY not in table(fields.get("scores")):
        fields[LATENCY] = round(seconds, 6)
    return fields


def _is_row(value: Any) -> bool:
    """The replies of OpenAI's Responses API and of Bedrock have an "output" too, which holds messages."""
    if not isinstance(value, Mapping) or "output" not in value:
        return False
    is_a_reply = value.get("object") == "response" or "stopReason" in value
    return not is_a_reply


def _row_fields(row: Mapping[str, Any]) -> Record:
    # What a function says of its own output is no person's label, and it does not choose its input.
    given = {
        f"original_{key}" if key in (*LABEL_FIELDS, LABELS, "input", HISTORY) else key: _data(value)
        for key, value in row.items()
        if key != "output"
    }
    if "context" not in given and (passages := first_of(given, *_CONTEXTS)) is not None:
        given["context"] = passages
    output = row["output"]
    if output is None and given.get(TOOL_CALLS):
        output = {TOOL_CALLS: [call.record() for call in listed_calls(given[TOOL_CALLS])]}
    if (
        isinstance(output, str | None)
        and with_failed_call_marked(given | {"output": output}).get(NO_OUTPUT) == FAILED
    ):
        raise InputError(f"it returned an error and no output: {given.get('error', '')}".removesuffix(": "))
    return _output_fields(output) | given


def _output_fields(value: Any) -> Record:
    data = joined(_data(value)) if isinstance(value, Pieces) else _data(value)
    if data is None:
        raise InputError('it returned None. Return text, or "" for no answer')
    if not isinstance(data, str | dict | list | int | float):
        raise InputError(f"it returned {type(value).__name__}, not text")
    if isinstance(data, str):
        return {"output": data}
    sign = envelope_sign(data)
    is_message = isinstance(value, Pieces) or "response_metadata" in table(data)
    if not sign and not is_message and table(data).get("object") != "response":
        return {"output": data}
    reply = exchange(turns_in(data))
    if reply.output is None:
        raise InputError(
            f"it returned an API's envelope ({sign or 'it has no reply'}). Return the reply's text"
        )
    calls = {TOOL_CALLS: reply.tool_calls} if reply.tool_calls else {}
    return {"output": reply.output} | calls | _about(table(data))


def _about(reply: Record) -> Record:
    """The model, the tokens and the reason for stopping, wherever a provider's reply has them."""
    top = _plain_keys(reply)
    choices = tables(first_of(top, "choices", "candidates"))[:1]
    parts = [top.get(key) for key in ("response_metadata", "usage", "usage_metadata")]
    known = top | {key: value for part in (*choices, *parts) for key, value in _plain_keys(part).items()}
    counts = next((keys for keys in _TOKEN_COUNTS if all(type(known.get(k)) is int for k in keys)), None)
    found = {
        "model": first_of(known, "model", "model_name", "model_version"),
        "finish_reason": first_of(known, *_STOP_REASONS)
        or table(top.get("incomplete_details")).get("reason"),
        "tokens": counts and sum(known[key] for key in counts),
    }
    return {key: value for key, value in found.items() if isinstance(value, str | int)}


def _plain_keys(value: Any) -> Record:
    return {plain(str(key)): item for key, item in table(value).items() if item is not None}


def _data(value: Any) -> Any:
    """A copy, with pydantic objects, dates and numbers as plain data. The function may change its own."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: _data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_data(item) for item in value]
    if isinstance(value, date | time | Decimal | UUID):  # as pydantic writes them
        return value.isoformat() if isinstance(value, date | time) else str(value)
    return value.tolist() if hasattr(value, "tolist") else value
