"""What every dialect's messages are made of, and what a dialect's parser provides."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.tool import decoded, first_of, table, tables

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "prompter"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent", "function_call"), "assistant"),
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython"), "tool"),
}
#: The keys under which a table or a message may have a role.
SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author", "type", "message_type")
#: The role of a framework's message that rejects the reply before it, and asks the model again.
RETRY = "calibrate_retry"
_TEXT_KINDS = (None, "", "text", "input_text", "output_text", "refusal")


@dataclass
class Call:
    name: Any
    arguments: Any = None
    id: Any = None
    result: str | None = None
    failed: bool = False

    def __post_init__(self) -> None:
        self.arguments = decoded(self.arguments) or {}

    def record(self) -> Record:
        """As a row holds it. The id is random, and would make two runs of one conversation differ."""
        record = {"name": self.name, "arguments": self.arguments}
        if self.result is not None:
            record["result"] = self.result
        return record | ({"error": True} if self.failed else {})


class Result(NamedTuple):
    """What a tool gave back. It names its call by ``id``, or else by the tool's ``name``."""

    content: Any
    id: Any = None
    name: Any = None
    failed: bool = False


class Document(NamedTuple):
    """A text that was attached for the model to answer from."""

    text: str


Part = str | Call | Result | Document


class Message(NamedTuple):
    role: str
    #: Text, or a list of parts in any dialect.
    content: Any
    #: Calls listed beside the content. They replace any inside it, which LangChain repeats.
    calls: tuple[Call, ...] = ()
    #: Whether the request says that the reply goes on from this message.
    is_prefix: bool = False
    #: Whether this reply goes on from the request's last message, if that is the assistant's.
    continues: bool = False


@dataclass
class Turn:
    role: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    result: Result | None = None
    documents: list[str] = field(default_factory=list)
    #: The kinds of the parts that hold no text, such as images.
    unread: list[str] = field(default_factory=list, compare=False)
    is_prefix: bool = field(default=False, compare=False)
    continues: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Dialect:
    """A provider's parsers. Each gives ``None`` for what is not in its dialect."""

    #: The messages in one record.
    messages: Callable[[Record], list[Message] | None] = lambda _: None
    #: What one part of a message holds. Reasoning holds nothing.
    parts: Callable[[Record], list[Part] | None] = lambda _: None
    #: The whole response that a stream's chunks add up to.
    stream: Callable[[list[Record]], Record | None] = lambda _: None


def text_part(part: Any) -> str | None:
    """The text of a part that is plain text, which all dialects write much alike."""
    if isinstance(part, dict) and part.get("type") in _TEXT_KINDS and not part.get("thought"):
        part = first_of(part, "text", "content", "refusal")
        part = table(part).get("value", part)
    return part if isinstance(part, str) else None


def parts_in(content: Any) -> Any:
    """The parts that a text holds as JSON, as it does in a cell or an attribute. Else the content itself."""
    parts = tables(structured(content))
    return (
        parts if any(part.get("type") in ("text", "tool_use", "tool_result") for part in parts) else content
    )


def text_of(content: Any) -> str:
    """Of a list of parts, the text alone: no reasoning, image or tool call."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return separator(content).join(text for text in map(text_part, content) if text is not None)


def separator(content: list[Any]) -> str:
    """A reply with citations comes in pieces, cut inside its sentences."""
    is_cited = any(tables(part.get("citations")) or "citationsContent" in part for part in tables(content))
    return "" if is_cited else "\n"


def as_text(value: Any) -> str:
    """A tool's result. The order in which its keys were logged must not tell two conversations apart."""
    if value is None or isinstance(value, str):
        return value or ""
    return text_of(value) or json.dumps(value, ensure_ascii=False, default=str, sort_keys=True)


def latest(records: list[Record]) -> Record:
    """The last value that each key had in a stream's chunks."""
    return {key: value for record in records for key, value in record.items() if value}
