"""The turns inside a request or a response; and the turns as a row's fields."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY, TOOL_CALLS
from calibrate.importers.tools.messages import ROLES, Turn, text_of, turns_of
from calibrate.importers.tools.tool import first_of, table, tables

SYSTEM_KEYS = ("system", "instructions", "systemInstruction")
#: Keys under which a request or a response holds its messages, or the next envelope.
_ENVELOPES = ("messages", "contents", "body", "message", "output", "input", "inputBodyJson", "outputBodyJson")
#: Of these lists of alternative replies, the first counts.
_CHOICES = ("choices", "candidates", "generations")


def turns_in(value: Any) -> list[Turn]:
    """The turns of a message, a list of messages, or a request or response. Of anything else, none."""
    if isinstance(value, list):
        items = tables(value)
        if any("finish_reason" in item for item in items) and all(i.get("role") != "user" for i in items):
            return _first_choice(value)
        if len(value) == 1 and isinstance(value[0], list):
            return turns_in(value[0])
        return [turn for item in items for turn in turns_of(item)] or _streamed(value)
    if not isinstance(value, dict):
        return []
    if turns := turns_of(value):
        return turns
    for key in _CHOICES:
        if isinstance(value.get(key), list) and (turns := _first_choice(value[key])):
            return turns
    for key in _ENVELOPES:
        if turns := turns_in(value.get(key)):
            return system_turns(value) + turns
    return []


def system_turns(request: Record) -> list[Turn]:
    """The system prompt, where a request has it beside its messages."""
    prompt = first_of(request, *SYSTEM_KEYS)
    text = text_of(table(prompt).get("parts", prompt))
    return [Turn("system", text)] if text else []


def exchange(turns: list[Turn]) -> Record:
    """The last question, its reply if it got one, the turns before it, and every tool call."""
    turns = _with_calls_joined(turns)
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=-1)
    _check_speakers(turns[asked + 1 :])
    replies = [turn for turn in turns[asked + 1 :] if turn.role == "assistant"]
    said = [turn for turn in replies[:-1] if turn.text]
    earlier = turns[: max(asked, 0)] + [turn for turn in turns[asked + 1 :] if turn.role == "system"] + said
    record: Record = {"input": turns[asked].text} if asked >= 0 else {}
    if replies:
        calls = [call for _, call in replies[-1].calls]
        record["output"] = replies[-1].text or ({TOOL_CALLS: calls} if calls else "")
    beside = {
        "context": [text for turn in turns for text in turn.documents],
        HISTORY: as_history(earlier),
        TOOL_CALLS: _calls_with_results(turns),
    }
    return record | {key: value for key, value in beside.items() if value}


def as_history(turns: list[Turn]) -> list[Record]:
    return [{"role": turn.role, "content": turn.text} for turn in turns if turn.text]


def _with_calls_joined(turns: list[Turn]) -> list[Turn]:
    """The Responses API lists each call of one reply as an item of its own."""
    joined: list[Turn] = []
    for turn in turns:
        if turn.calls and not turn.text and joined and joined[-1].role == turn.role:
            joined[-1] = replace(joined[-1], calls=joined[-1].calls + turn.calls)
        else:
            joined.append(turn)
    return joined


def _check_speakers(since_the_question: list[Turn]) -> None:
    """An unknown speaker may have asked the real question. After a call, it is a tool."""
    for before, turn in pairwise([Turn("user"), *since_the_question]):
        if turn.role not in ROLES.values() and not before.calls:
            raise InputError(
                f'a message is from "{excerpt(turn.role, 40)}", so the question is unclear.\n'
                "Give it the role user, assistant, system or tool."
            )


def _first_choice(choices: list[Any]) -> list[Turn]:
    first = choices[0] if choices else None
    if isinstance(first, list):
        return _first_choice(first)
    choice = table(first)
    if turns := turns_of(choice):
        return turns
    if reply := table(first_of(choice, "message", "content")):
        is_named = first_of(reply, "role", "type")
        return (turns_of(reply) if is_named else []) or turns_of({**reply, "role": "assistant"})
    return [Turn("assistant", choice["text"])] if isinstance(choice.get("text"), str) else []


def _streamed(chunks: list[Any]) -> list[Turn]:
    """The text of a reply that was logged as the chunks of its stream."""
    choices = [choice for chunk in tables(chunks) for choice in tables(chunk.get("choices"))]
    deltas = [table(choice.get("delta")) for choice in choices if not choice.get("index")]
    text = "".join(text_of(delta.get("content")) for delta in deltas)
    return [Turn("assistant", text)] if text else []


def _calls_with_results(turns: list[Turn]) -> list[Record]:
    """Ids are left out: they are random, and would make two runs of one conversation differ."""
    calls: list[Record] = []
    waiting: list[tuple[Any, Record]] = []
    for turn in turns:
        made = [(key, dict(call)) for key, call in turn.calls]
        calls += [call for _, call in made]
        waiting += made
        if turn.role == "tool" and waiting:
            at = next((at for at, (key, _) in enumerate(waiting) if key == turn.answers), 0)
            waiting.pop(at)[1]["result"] = turn.text
    return calls
