"""The eval sets of Google's Agent Development Kit. They hold questions and the answers that are expected."""

from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.messages import calls_in, text_of
from calibrate.importers.tools.tool import Tool, first_of, table, tables

_NO_OUTPUTS = (
    "this is an ADK eval set, which holds expected answers and no outputs.\n"
    "Run your agent on it with `calibrate collect`."
)


def cases(document: Any) -> list[Record] | None:
    found = tables(first_of(table(document), "eval_cases", "evalCases"))
    return found if any(map(is_case, found)) else None


def is_case(record: Record) -> bool:
    return any(first_of(turn, "user_content", "userContent") for turn in tables(record.get("conversation")))


def _each_turn(source: RecordSource) -> Records:
    """A turn is an example, whose history is the questions and expected answers before it."""
    for place, case in source.records():
        name, turns = first_of(case, "eval_id", "evalId"), tables(case.get("conversation"))
        state = table(first_of(case, "session_input", "sessionInput")).get("state")
        history: list[Record] = []
        for number, turn in enumerate(turns, 1):
            asked = _text(turn, "user_content", "userContent")
            expected = _text(turn, "final_response", "finalResponse")
            steps = table(first_of(turn, "intermediate_data", "intermediateData"))
            record = {
                "id": f"{name}-{number}" if name and len(turns) > 1 else name,
                "reference": expected,
                HISTORY: list(history),
                "expected_tools": calls_in(first_of(steps, "tool_uses", "toolUses")),
                "state": state,
            }
            yield place, {"input": asked} | {key: value for key, value in record.items() if value}
            said = (("user", asked), ("assistant", expected))
            history += [{"role": role, "content": text} for role, text in said if text]


def _text(turn: Record, *keys: str) -> str:
    return text_of(table(first_of(turn, *keys)).get("parts"))


TOOL = Tool(
    "an ADK eval set. Each final_response is a reference",
    is_case,
    dict,
    cases,
    gather=_each_turn,
    settle=lambda source: replace(source, fixed={"output": []}, no_outputs=_NO_OUTPUTS),
    is_log=False,
)
