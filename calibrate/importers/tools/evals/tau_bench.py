"""Trajectories as τ-bench writes them: a finished conversation, its task, and the reward."""

from dataclasses import replace
from itertools import islice
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.messages.conversation import exchange, has_reply
from calibrate.importers.tools.messages.parts import Call
from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.tool import Tool, each, first_of, has_plain_output, table, tables, without


def is_trajectory(record: Record) -> bool:
    if "task_id" in record and "reward_info" in record:
        return bool(turns_in(record.get("messages")))
    turns = turns_in(structured(first_of(record, "traj", "trajectory")))
    return has_reply(turns) and not has_plain_output(record)


def simulations(document: Any) -> list[Record] | None:
    found = tables(table(document).get("simulations")) or [table(document)]
    return found if any(map(is_trajectory, found)) else None


def from_trajectory(record: Record) -> Example:
    """A last message of the user's is a farewell. An agent ends with a call, such as a transfer."""
    turns = turns_in(structured(first_of(record, "traj", "trajectory", "messages")))
    is_closed = bool(turns) and turns[-1].role == "user" and has_reply(turns)
    example = exchange(turns[:-1] if is_closed else turns)
    while turns and turns[-1].result:
        turns.pop()
        example.output = exchange(turns).output
    actions = tables(table(table(record.get("info")).get("task")).get("actions"))
    expected = [Call(action.get("name"), action.get("kwargs")).record() for action in actions]
    reward = (table(record.get("reward_info")) or record).get("reward")
    rest = without(record, "traj", "trajectory", "messages", "reward")
    example.scores = numbers.among({"reward": reward})
    if is_closed:
        example.unread.append("the user's closing message")
    return example.beside(rest | ({"expected_tools": expected} if expected else {})).or_no_reply()


def _settle(source: RecordSource) -> RecordSource:
    """The task's expected calls are no reference for the reply's text."""
    has_calls = any("expected_tools" in record for _, record in islice(source.records(), 100))
    return replace(source, fixed=source.fixed | ({"reference": []} if has_calls else {}))


TOOL = Tool(
    "trajectories: the last question that got a reply. A reward is a score, not a label",
    is_trajectory,
    each(from_trajectory),
    simulations,
    settle=_settle,
)
