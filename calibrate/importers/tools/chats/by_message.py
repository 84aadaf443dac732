"""Logs with a record for each message, as a database's table or an agent's list of items has them."""

import re
from collections import Counter
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.messages.conversation import exchange
from calibrate.importers.tools.messages.parts import ROLES, SPEAKER_KEYS, Turn, parts_in
from calibrate.importers.tools.messages.read import turns_of
from calibrate.importers.tools.order import in_order
from calibrate.importers.tools.tool import Tool, each, first_of, table

_CONVERSATION = re.compile(r"(conversation|conv|session|thread|chat|dialog|dialogue|ticket)(_?id|_uuid)?")
_TEXTS = ("content", "text", "message", "body", "utterance", "value", "parts")
_ORDERS = (
    "sequence", "seq", "position", "message_index", "turn_index", "turn", "index",
    "timestamp", "created_at", "create_time", "sent_at", "time",
)  # fmt: skip
#: These group the messages of one turn, and not of a conversation.
_OF_A_TURN = ("run_id", "invocation_id", "invocationId")
#: The keys of a message itself, in any dialect. The others are the user's columns.
_OF_A_MESSAGE = (
    *SPEAKER_KEYS, *_TEXTS, *_ORDERS, "id", "name", "status", "tool_calls", "tool_call_id", "call_id",
    "arguments", "output", "summary", "data", "kwargs", "lc", "kind", "instructions", "message_data",
)  # fmt: skip


def _turns(record: Record) -> list[Turn]:
    """A record's message. It may be the record, an object in one column, or columns of any name and case."""
    cells = {plain(key): value for key, value in record.items()}
    speakers = (cells[key] for key in SPEAKER_KEYS if plain(str(cells.get(key))) in ROLES)
    role = cells.get("role") or next(speakers, None)
    inner = table(structured(first_of(cells, "message", "message_data")))
    if "parts" in table(cells.get("content")):
        inner = cells["content"]
    if turns := turns_of(inner):
        return turns
    text = next((cells[key] for key in _TEXTS if key in cells), None)
    if not (role and isinstance(text, str)):
        return turns_of(record)
    return turns_of(cells | {"role": role, "content": parts_in(text)})


def _is_question(record: Record) -> bool:
    """Beside a column that is surely an input or an output, "role: user" is about that row."""
    hints = (aliases.suggests(key) for key, value in record.items() if value and plain(key) not in _TEXTS)
    if any(found and found[0] in ("input", "output") and found[1] <= aliases.USUAL for found in hints):
        return False
    return any(turn.role not in ("assistant", "system", "tool") for turn in _turns(record))


def _are_conversations(head: list[Record]) -> bool:
    """With no id for a conversation, the file is one, unless some column may tell several apart."""
    if not any(turn.role == "assistant" for record in head for turn in _turns(record)):
        return False
    if any(map(_conversation_of, head)):
        return True
    columns: dict[str, Counter[str]] = {}
    for record in head:
        for key, value in _own_columns(record).items():
            if isinstance(value, str | int) and value != "" and key not in _OF_A_TURN:
                columns.setdefault(key, Counter())[str(value)] += 1
    has_labels = any(aliases.field_of(key) == "label" for key in columns)
    may_group = any(len(seen) > 1 and seen.total() == len(head) > len(seen) for seen in columns.values())
    return not may_group and not has_labels and all(_turns(r) or "type" in r for r in head)


def _conversation_of(record: Record) -> str:
    """A session may hold several conversations, so each of the ids counts."""
    ids = [(plain(key), value) for key, value in record.items() if _CONVERSATION.fullmatch(plain(key))]
    return " ".join(f"{key}={value}" for key, value in sorted(ids, key=str) if _is_id(value))


def _is_id(value: Any) -> bool:
    return isinstance(value, str | int | float) and value != ""


def _own_columns(record: Record) -> Record:
    return {key: value for key, value in record.items() if plain(key) not in _OF_A_MESSAGE}


def _conversations(source: RecordSource) -> Records:
    """A message with no id belongs with the one before it."""
    groups: dict[str, tuple[int | str, list[Record]]] = {}
    key = ""
    for place, record in source.records():
        key = _conversation_of(record) or key
        groups.setdefault(key, (place, []))[1].append(record)
    return ((place, {"records": records}) for place, records in groups.values())


def _from_messages(conversation: Record) -> Example:
    """The columns are those of the reply's record, since a label on another message is not about it."""
    records = conversation["records"]
    for name in reversed(_ORDERS):
        records = in_order(records, [{plain(k): v for k, v in r.items()}.get(name) for r in records])
    messages = [(record, _turns(record)) for record in records]
    example = exchange([turn for _, turns in messages for turn in turns])
    replies = [record for record, turns in messages if any(turn.role == "assistant" for turn in turns)]
    last = records[-1] if example.output is None else replies[-1]
    for record, turns in messages:
        labels = (key for key, cell in record.items() if cell not in (None, "", last.get(key)))
        if any(aliases.field_of(key) == "label" for key in labels):
            example.unread.append("labels of earlier messages")
        if not turns and record.get("type") != "reasoning":
            example.unread.append("records that are no message")
    return example.beside(_own_columns(last)).or_no_reply()


TOOL = Tool(
    "a record for each message: each conversation's last question, and its reply",
    _is_question,
    each(_from_messages, _conversations),
    confirms=_are_conversations,
)
