"""What a row's earlier turns and tool results give an output to build on.

A fact is given if someone said it before the question, or a tool returned it. The arguments of a call are
the model's own words, and a failed call often repeats them, so neither gives anything.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row
from calibrate.text.calls import FailedCall
from calibrate.text.formats import json_
from calibrate.text.results import results_of

#: The field of a row that takes the earlier turns.
TurnsIn = Literal["input", "context"]

_ASSISTANT = frozenset(["assistant", "agent", "ai", "bot", "model", "gpt"])
_SOURCES = frozenset(["system", "developer", "tool", "function"])
#: The role of an assistant's turn that has calls and no words.
_CALLS = "tool call"


class Turn(NamedTuple):
    role: str
    text: str

    @property
    def is_reply(self) -> bool:
        return self.role.casefold() in _ASSISTANT

    @property
    def is_source(self) -> bool:
        """Whether it comes from the system or a tool, and so states facts as a context does."""
        return self.role.casefold() in _SOURCES


def earlier_turns(row: Row) -> list[Turn]:
    """The row's ``history``. An entry of no known shape is a turn with no role."""
    history = row.extra.get(HISTORY)
    return [_turn(entry) for entry in history] if isinstance(history, list | tuple) else []


def given_sources(row: Row) -> list[Turn]:
    """What joins the context: each tool's result, under its name, and the system's turns.

    A system prompt alone makes no context, since most of them state no facts.
    """
    if not row.trace:
        return []
    returned = results_of(row.extra.get(TOOL_CALLS))
    results = [Turn(call.name, text) for call, text in returned if text and not isinstance(call, FailedCall)]
    turns = [turn for turn in earlier_turns(row) if turn.is_source and turn.text.strip()]
    has_facts = results or row.texts("context") or any(turn.role in ("tool", "function") for turn in turns)
    return results + turns if has_facts else []


def asked(row: Row, *, with_replies: bool = True) -> str:
    """The earlier turns and the question, as one text.

    Against a reference, leave the replies out: a wrong figure stays wrong when it is repeated.
    """
    return "\n".join([*_said(row, with_replies), *row.texts("input")])


def with_given(row: Row, field: str, turns_in: TurnsIn = "input") -> Row:
    """The row as a scorer should get it that looks in ``field`` for the output's facts.

    Turns belong in the input, where they excuse a word and contradict nothing: a user may be mistaken.
    """
    if not row.trace:
        return row
    if field != "context":
        return replace(row, input=asked(row, with_replies=False) or None) if turns_in == "input" else row
    context = row.texts("context")
    if sources := [source.text for source in given_sources(row)]:
        # Without a context, the reference was the source, and a tool's result must not displace it.
        context = (*(context if context or row.retrieved_nothing else row.texts("reference")), *sources)
    if turns_in == "context" and context:
        return replace(row, context=(*context, *_said(row, True)))
    return replace(row, context=context or row.context, input=asked(row) or None)


def earlier_replies(row: Row) -> list[Row]:
    """Each reply in the history as the output of a row, with the question and the turns before it."""
    turns, rows = earlier_turns(row), []
    question = None
    for at, turn in enumerate(turns):
        if turn.is_reply:
            extra = {**row.extra, HISTORY: row.extra[HISTORY][:at]}
            rows.append(replace(row, output=turn.text, input=question, reference=None, extra=extra))
        elif not turn.is_source and turn.role != _CALLS:
            question = turn.text
    return rows


def _said(row: Row, with_replies: bool) -> Iterator[str]:
    """Of the replies that end the history, only the first came before the question.

    A log puts there what the model said between its calls, which is part of this output.
    """
    turns = [turn for turn in earlier_turns(row) if not turn.is_source and turn.role != _CALLS]
    last_asked = max((at for at, turn in enumerate(turns) if not turn.is_reply), default=-2)
    for turn in turns[: last_asked + 2]:
        if not turn.is_reply or (with_replies and turn.text != row.output):
            yield turn.text


def _turn(entry: Any) -> Turn:
    if isinstance(entry, Mapping) and entry.get("content"):
        return Turn(str(entry.get("role", "")), json_.as_text(entry["content"]))
    if isinstance(entry, Mapping) and entry.get(TOOL_CALLS):
        return Turn(_CALLS, json_.as_text(entry[TOOL_CALLS]))
    return Turn("", json_.as_text(entry))
