"""Argilla's records, nested or flattened. People's responses are votes; suggestions are a model's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.chats.calls import from_chat, is_chat
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.labelling.annotations import Annotation, columns_of, is_free_text, settle
from calibrate.importers.tools.tool import Tool, each, table, tables, without

_UNSENT = ("draft", "discarded")


def is_record(record: Record) -> bool:
    is_nested = isinstance(record.get("fields"), dict) and "responses" in record
    return is_nested or any(key.endswith(".responses.users") for key in record)


def from_record(record: Record) -> Example:
    answers, notes = [], []
    for question, user, value, status in _responses(record):
        if status in _UNSENT or value in (None, "", []):
            continue
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = ", ".join(value)
        if isinstance(value, str) and is_free_text(question, [value]):
            notes.append(value)
        elif isinstance(value, (str, int, float)):
            answers.append(Annotation(question, str(user), value))
    answer_keys = [key for key in record if ".responses" in key or ".suggestion" in key]
    data = without(record, *answer_keys, "fields", "responses", "suggestions", "vectors") | table(
        record.get("fields")
    )
    example = from_chat(data) if is_chat(data) else Example(columns=data)
    return replace(example, columns=example.columns | columns_of(answers, notes))


def _responses(record: Record) -> Iterator[tuple[str, Any, Any, Any]]:
    for question, responses in table(record.get("responses")).items():
        for response in tables(responses):
            yield question, response.get("user_id"), response.get("value"), response.get("status")
    # The server's own form has a response for each user.
    for response in tables(record.get("responses")):
        for question, answer in table(response.get("values")).items():
            yield question, response.get("user_id"), table(answer).get("value"), response.get("status")
    for key in record:
        if key.endswith(".responses"):
            values, users, statuses = (_listed(record.get(key + end)) for end in ("", ".users", ".status"))
            for user, value, status in zip(users, values, statuses or [None] * len(users), strict=False):
                yield key.removesuffix(".responses"), user, value, status


def _settle(source: RecordSource) -> RecordSource:
    if not any(_may_hold_drafts(record) for _, record in (source.raw or source).records()):
        return settle(source)
    return replace(
        settle(source),
        no_labels="this Argilla export does not say which responses were submitted, so some may be drafts or "
        "discarded.\nExport it again with records.to_list(flatten=True), or read no labels with --map votes=",
    )


def _may_hold_drafts(record: Record) -> bool:
    """A response with no status was surely submitted only if it alone completed its record."""
    responses = list(_responses(record))
    is_sure = record.get("status") == "completed" and len({str(user) for _, user, _, _ in responses}) == 1
    return not is_sure and any(status is None for *_, status in responses)


def _listed(cell: Any) -> list[Any]:
    return items if isinstance(items := structured(cell), list) else []


TOOL = Tool(
    "an Argilla export. Responses are votes; suggestions are left out",
    is_record,
    each(from_record),
    settle=_settle,
    is_log=False,
)
