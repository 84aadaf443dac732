"""What a tool's reader makes of one call, conversation, trace or test case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.bookkeeping import NO_OUTPUT
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY, TOOL_CALLS
from calibrate.importers.cells import structured

#: Why a record has no output.
FAILED, NO_REPLY = "the call failed, so there is no output", "the record has no reply"
NO_ROOT = "nothing shows which step holds the trace's answer"
INNER_STEP = "another record has the reply"
#: Keys of a record that carry an example's ``doubt`` and ``unread`` to the reader. No row keeps them.
DOUBT, UNREAD = "calibrate_doubt", "calibrate_unread"


@dataclass
class Example:
    """The fields that the format settles go to the row as they are. Only ``columns`` are guessed."""

    input: Any = None
    output: Any = None
    reference: Any = None
    #: An empty tuple says that a retriever found nothing. An empty list says nothing.
    context: Any = None
    id: Any = None
    note: str | None = None
    history: list[Record] = field(default_factory=list)
    tool_calls: list[Record] = field(default_factory=list)
    scores: Mapping[str, float] = field(default_factory=dict)
    #: Why the call gave no output.
    no_output: str | None = None
    #: Why the output may be something else, and the way out. It is refused unless the user maps it.
    doubt: str | None = None
    #: The kinds of content that a row cannot hold, such as images. A note names them.
    unread: list[str] = field(default_factory=list)
    #: What the user named, such as a label or a prompt's variables. These are read as a table's are.
    columns: Record = field(default_factory=dict)
    #: The record as it was logged, in which ``--map`` may name any key.
    logged: Record = field(default_factory=dict)

    def beside(self, columns: Record) -> "Example":
        """The example with these columns. A column of contexts outranks the passages found elsewhere."""
        has_context = any(value and aliases.field_of(key) == "context" for key, value in columns.items())
        return replace(self, columns=columns, context=None if has_context else self.context)

    def or_no_reply(self) -> "Example":
        """The example, which says so if it has no output."""
        return replace(self, no_output=NO_REPLY) if self.output is None else self

    def fields(self) -> Record:
        """What the format settles, under a row's names."""
        texts = {"id": self.id, "input": self.input, "output": self.output, "reference": self.reference}
        others = {
            "context": self.context,
            "note": self.note,
            "scores": self.scores,
            HISTORY: self.history,
            TOOL_CALLS: self.tool_calls,
            NO_OUTPUT: self.no_output,
            DOUBT: self.doubt,
            UNREAD: self.unread,
        }
        given = {name: value for name, value in texts.items() if value is not None}
        if self.context == ():
            given["context"] = []
        return given | {name: value for name, value in others.items() if value}

    def record(self, mapping: Mapping[str, str] | None = None) -> Record:
        """The fields and the columns, with each logged value that ``mapping`` names for a field."""
        record = self.columns | self.fields()
        if self.no_output:
            record.pop("output", None)
        for target, name in (mapping or {}).items():
            if name and _at(record, name) is None and (value := _at(self.logged, name)) is not None:
                record.pop(target, None)
                record[name] = value
        return record


#: Each example with its place in the file.
Examples = Iterator[tuple[int | str, Example]]


def _at(value: Any, path: str) -> Any:
    """The value under a dotted path, whose keys may have dots themselves and may lead into JSON text."""
    value = structured(value)
    for key, inner in value.items() if isinstance(value, dict) else ():
        if key == path:
            return inner
        if path.startswith(f"{key}.") and (found := _at(inner, path[len(key) + 1 :])) is not None:
            return found
    return None
