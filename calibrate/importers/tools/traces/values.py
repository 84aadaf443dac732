"""The question, the reply and the passages among a traced function's arguments and results."""

from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import as_text
from calibrate.importers.tools.tool import first_of, table, without

_PASSAGES = ("documents", "source_documents", "source_nodes", "docs", "context", "contexts", "passages")
#: These name a reply only where nothing else could be it.
_VAGUE = ("result", "text", "output_text", "content", "final_output")


def arguments(value: Any) -> Any:
    """A function's arguments by name, or its only one, where a decorator logged ``args`` and ``kwargs``."""
    if table(value).keys() != {"args", "kwargs"} or not isinstance(value["args"], list):
        return value
    if len(value["args"]) == 1 and not value["kwargs"]:
        return value["args"][0]
    return value if value["args"] else value["kwargs"]


def question_in(value: Any) -> tuple[Any, Record]:
    """The question, and the other arguments. It is all of them, unless one is alone or is named as it."""
    value = arguments(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0], {}
    given = table(value)
    if given.keys() == {"args", "kwargs"} and isinstance(given["args"], list):
        texts = [argument for argument in given["args"] if isinstance(argument, str)]
        if len(given["args"]) == len(texts) == 1:
            return texts[0], table(given["kwargs"])
    keys = _named(given, "input") or [key for key in given if key in ("message", "prompts")]
    if len(given) == 1 and all(isinstance(only, str) for only in given.values()):
        keys = list(given)
    if len(keys) != 1:
        return value, {}
    question, inner = question_in(given[keys[0]])
    return question, without(given, keys[0]) | inner


def reply_keys(result: Record, asked: Any, last_said: str | None) -> list[str]:
    """The keys of a function's result that may hold its reply. With none, all of it is the output."""
    named = _named(result, "output")
    said = [key for key, value in result.items() if last_said and value == last_said]
    if len(named) == 1 or said:
        return named if len(named) == 1 else said[:1]
    others = [key for key in result if key not in _PASSAGES and (not asked or result[key] != asked)]
    # A result that repeats the question or holds passages is a chain's state, and no structured output.
    is_state = len(others) < len(result)
    return named or (others if is_state or (len(others) == 1 and others[0] in _VAGUE) else [])


def passages_among(values: Record) -> tuple[list[str], Record]:
    """The passages that a function took or returned beside a text, and its other values."""
    key = next((key for key in _PASSAGES if isinstance(values.get(key), str | list) and values[key]), None)
    return (passages(values[key]), without(values, key)) if key else ([], values)


def passages(found: Any) -> list[str]:
    """The text of each document that a retriever found."""
    inner = first_of(table(found), *_PASSAGES, "output", "results", "nodes")
    if inner is not None:
        return passages(inner)
    if isinstance(found, list):
        return [text for document in found for text in passages(document)]
    document = table(first_of(table(found), "kwargs", "document", "node")) or table(found)
    text = first_of(document, "page_content", "content", "document.content", "text")
    return [as_text(text or found)] if found and isinstance(found, str | dict) else []


def _named(values: Record, field: str) -> list[str]:
    """The keys that are most surely named as the field."""
    found = {key: aliases.suggests(key) for key, value in values.items() if value is not None}
    ranks = {key: hint[1] for key, hint in found.items() if hint and hint[0] == field}
    best = min([*ranks.values(), aliases.USUAL])
    return [key for key, rank in ranks.items() if rank == best]
