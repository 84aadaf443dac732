"""Refusing a log whose shape is not understood, where a guess would take its plumbing for outputs.

These tests go by shape, and name no tool. None applies once the user has mapped the output.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.aliases import EXACT, USUAL, plain, suggests
from calibrate.goldens.jsonl import Record
from calibrate.goldens.limits import MAX_DEPTH
from calibrate.goldens.row import HISTORY
from calibrate.importers.cells import structured
from calibrate.importers.columns import Column, map_flag, title, value_at
from calibrate.importers.tools.example import DOUBT
from calibrate.importers.tools.messages.parts import ROLES, SPEAKER_KEYS
from calibrate.importers.tools.messages.read import turns_in, turns_of
from calibrate.importers.tools.tool import table, tables
from calibrate.importers.tools.traces.unknown import AMONG_STEPS, are_steps

_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason", "completion_reason")
_STOPS = (
    "stop", "length", "end_turn", "max_tokens", "stop_sequence", "tool_use", "tool_calls", "function_call",
    "content_filter", "safety", "complete", "finish", "eos", "eos_token",
)  # fmt: skip
_TOKEN_COUNTS = (
    "prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "total_tokens", "eval_count",
    "prompt_eval_count", "prompt_token_count", "input_token_count",
    "output_token_count", "candidates_token_count", "total_token_count", "generation_token_count",
)  # fmt: skip
_OF_A_RESPONSE = ("system_fingerprint", "response_metadata", "tool_use_id", "tool_call_id", "generated_text")
_CONTAINERS = ("choices", "candidates", "generations", "usage", "usage_metadata")


def require_understood(sample: Sequence[Record], fields: Mapping[str, Column]) -> None:
    """Refuse a source whose first records are messages or steps, or hold a conversation that went unread."""
    output = fields.get("output")
    if _are_messages(sample, fields):
        raise _refusal(
            "each record is one message or tool result, so a question or a result would become an output.\n"
            'Give each its "role", its "content" and a "conversation_id".',
            output,
        )
    if are_steps(sample):
        raise _refusal(AMONG_STEPS, output)
    if (not output or len(output) > 1) and (key := _unread_conversation(sample)):
        cause = f'"{excerpt(key, 40)}" holds a conversation, in a log whose shape calibrate does not know.'
        raise _refusal(f'{cause}\nRename it "messages" to read its last question and reply.', None)


def require_an_output(record: Record, output: Any, column: Column | None) -> None:
    """Refuse a record that a tool's reader doubts, or whose ``output`` is what an API wrapped a reply in."""
    if record.get(DOUBT):
        raise InputError(str(record[DOUBT]))
    if column and (sign := envelope_sign(output)):
        raise InputError(
            f'"{excerpt(title(column), 40)}" holds an API\'s envelope of an unknown shape: {sign}.\n'
            "Name the reply's own column or key with --map output=COLUMN, or save the reply alone. "
            f"If the whole of it is under test, add {map_flag('output', column)}."
        )


def envelope_sign(output: Any) -> str | None:
    """What shows that a value is an API's response, and no JSON that a model wrote."""
    value = structured(output)
    if not isinstance(value, dict | list):
        return None
    keys = [pair for item in _objects(value) for pair in _keys_of_an_api(item)]
    sign = f'it has "{excerpt(keys[0][1], 40)}"' if keys else None
    if not isinstance(output, str):
        return sign or _wrapping(value)
    # A model may well be asked to write a reason, a message or a count as JSON, so a text needs two signs.
    kinds = [kind for kind, _ in keys]
    if kinds in ([], ["count"]):
        return None
    return sign if len(set(kinds)) > 1 or _is_packed(output, value) else None


def _is_packed(text: str, value: Any) -> bool:
    """Whether a program seems to have made the text: it nests a reply as APIs do, or is Python's repr."""
    for item in _objects(value):
        for key, inner in item.items():
            if plain(key) in _CONTAINERS and (table(inner) or tables(inner)):
                return True
            if isinstance(inner, str) and isinstance(structured(inner), dict):
                return True
    return bool(_wrapping(value)) or text.lstrip("[ \n").startswith("{'")


def _wrapping(value: Any) -> str | None:
    turns = (turn for item in _objects(value) if "role" in item for turn in turns_of(item))
    if any(turn.role in ("assistant", "tool") for turn in turns):
        return "it has messages"
    if any(part.get("type") in ("text", "output_text") and "text" in part for part in tables(value)):
        return "it has a message's parts"
    if {"status_code", "body"} <= set(map(plain, table(value))):
        return "it has a status and a body"
    return "it has an error" if len(value) == 1 and "message" in table(table(value).get("error")) else None


def _objects(value: Any, depth: int = 0) -> Iterator[Record]:
    """Every object inside a value, and inside the JSON that it holds as text."""
    value = structured(value)
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and depth < MAX_DEPTH:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects(item, depth + 1)


def _keys_of_an_api(item: Record) -> Iterator[tuple[str, str]]:
    """Each key that an API would write, after the kind of sign that it is."""
    for key, value in item.items():
        name = plain(key)
        if name in _STOP_KEYS and str(value).lower() in _STOPS:
            yield "stop", key
        elif name in _TOKEN_COUNTS and isinstance(value, int):
            yield "count", key
        elif name in _OF_A_RESPONSE and value:
            yield name, key


def _are_messages(sample: Sequence[Record], fields: Mapping[str, Column]) -> bool:
    asked, output = fields.get("input"), fields.get("output")
    if asked and output and any(value_at(record, asked) and value_at(record, output) for record in sample):
        return False
    # Beside a column that is surely an output, "author: human" is about that output.
    is_sure = output is not None and suggests(output[-1]) in (("output", EXACT), ("output", USUAL))
    speakers = {_role(record) or (None if is_sure else _speaker(record)) for record in sample}
    if output and any(_role(record) == "user" and not value_at(record, output) for record in sample):
        return True
    return "tool" in speakers or {"user", "assistant"} <= speakers


def _role(record: Record) -> str | None:
    turns = turns_of(record) or turns_of(table(record.get("message")))
    return turns[0].role if turns else None


def _speaker(record: Record) -> str | None:
    names = (str(value) for key, value in record.items() if plain(key) in SPEAKER_KEYS)
    role = next(filter(None, (ROLES.get(plain(name)) for name in names)), None)
    # A plain row may be of the type "function" or "tool".
    return None if role == "tool" else role


def _unread_conversation(sample: Sequence[Record]) -> str | None:
    for record in sample:
        for key, value in record.items():
            turns = [] if key == HISTORY else turns_in(structured(value))
            if {"user", "assistant"} <= {turn.role for turn in turns}:
                return key
    return None


def _refusal(cause_and_way_out: str, output: Column | None) -> InputError:
    option = map_flag("output", output or ("COLUMN",))
    return InputError(f"{cause_and_way_out} If every record is an example, add {option}.")
