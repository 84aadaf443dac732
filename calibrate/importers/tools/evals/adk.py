"""Google's Agent Development Kit: eval sets, which hold what is expected, and the results of running one."""

from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.example import Example, Examples
from calibrate.importers.tools.messages.conversation import as_history, exchange
from calibrate.importers.tools.messages.parts import Turn
from calibrate.importers.tools.messages.read import turns_of
from calibrate.importers.tools.tool import Tool, decoded, errors_at, first_of, table, tables

_PER_INVOCATION = "eval_metric_result_per_invocation"
_NO_OUTPUTS = (
    "this is an ADK eval set, which holds expected answers and no outputs.\n"
    "Run your agent on it with `calibrate collect`."
)


def cases(document: Any) -> list[Record] | None:
    found = tables(first_of(table(document), "eval_cases"))
    return found if any(map(is_case, found)) else None


def is_case(record: Record) -> bool:
    return any(first_of(turn, "user_content") for turn in tables(record.get("conversation")))


def results(document: Any) -> list[Record] | None:
    """Some versions save a result as one JSON string."""
    return tables(first_of(table(decoded(document)), "eval_case_results")) or None


def is_result(record: Record) -> bool:
    return first_of(record, _PER_INVOCATION, "eval_case_results") is not None


def _expected(source: RecordSource) -> Examples:
    for place, case in source.records():
        state = table(first_of(case, "session_input")).get("state") or None
        with errors_at(source, place):
            examples = _invocations(case, tables(case.get("conversation")))
        for each in examples:
            columns = {"expected_tools": each.tool_calls or None, "state": state}
            yield place, replace(each, output=None, reference=each.output, tool_calls=[], columns=columns)


def _actual(source: RecordSource) -> Examples:
    for place, record in source.records():
        for case in results(record) or [record]:
            with errors_at(source, place):
                examples = _of_a_result(case)
            yield from ((place, example) for example in examples)


def _of_a_result(case: Record) -> list[Example]:
    """A case's overall scores are about its only turn, if it has just one."""
    turns = tables(first_of(case, _PER_INVOCATION))
    overall = tables(first_of(case, "overall_eval_metric_results")) if len(turns) == 1 else []
    examples = _invocations(case, [table(first_of(turn, "actual_invocation")) for turn in turns])
    wanted = _invocations(case, [table(first_of(turn, "expected_invocation")) for turn in turns])
    for turn, example, expected in zip(turns, examples, wanted, strict=True):
        metrics = overall + tables(first_of(turn, "eval_metric_results"))
        example.scores = numbers.among({str(first_of(m, "metric_name")): m.get("score") for m in metrics})
        example.reference = expected.output
        example.columns = {"expected_tools": expected.tool_calls or None}
    return [example.or_no_reply() for example in examples or [Example(id=first_of(case, "eval_id"))]]


def _invocations(case: Record, invocations: list[Record]) -> list[Example]:
    """Each is an example, whose history is the questions and the final responses before it."""
    name, earlier, examples = first_of(case, "eval_id"), list[Turn](), []
    for number, invocation in enumerate(invocations, 1):
        asked = _said("user", table(first_of(invocation, "user_content")).get("parts"))
        reply = _said("model", table(first_of(invocation, "final_response")).get("parts"))
        example = replace(
            exchange(asked + _steps(table(first_of(invocation, "intermediate_data"))) + reply),
            id=f"{name}-{number}" if name and len(invocations) > 1 else name,
            output=exchange(reply).output or None,
            history=as_history(earlier),
        )
        examples.append(example)
        earlier += asked + reply
    return examples


def _steps(data: Record) -> list[Turn]:
    """The calls and their results, which are listed apart or as events."""
    parts = [{"function_call": use} for use in tables(first_of(data, "tool_uses"))]
    parts += [{"function_response": result} for result in tables(first_of(data, "tool_responses"))]
    for event in tables(first_of(data, "invocation_events")):
        parts += tables(table(event.get("content")).get("parts"))
    return _said("model", parts)


def _said(role: str, parts: Any) -> list[Turn]:
    return turns_of({"role": role, "parts": parts}) if parts else []


EVAL_SET = Tool(
    "an ADK eval set. Each final_response is a reference",
    is_case,
    _expected,
    cases,
    settle=lambda source: replace(source, fixed=source.fixed | {"output": []}, no_outputs=_NO_OUTPUTS),
    is_log=False,
)
RESULTS = Tool("ADK eval results. Its metrics are scores, not labels", is_result, _actual, results)
