"""The tool calls of an agent, in the shapes that the common APIs give them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError, nearest
from calibrate.goldens.row import EXPECTED_CALLS, TOOL_CALLS, Row
from calibrate.scorers.base import YES, Score, YesNo
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.structure.reading import call_references, calls_of, wanted_calls
from calibrate.settings import checked
from calibrate.text.calls import Call
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import NotJson
from calibrate.text.json_schema import Schema, storable
from calibrate.text.phrases import quoted
from calibrate.text.structure import Diff, compare, summary
from calibrate.text.structure.calls import pair_calls


@dataclass(frozen=True, kw_only=True)
class ToolCalls(YesNo):
    """Each tool call names one of the `tools`, with arguments that meet its schema.

    `tools` maps names to JSON Schemas, or is the list that you send to OpenAI or Anthropic. The tools in
    `expect` must be called, in any order; without it, at least one must. The calls are read from the
    row's `tool_calls`, or else from every call block of the output.
    """

    tools: dict[str, Any] | tuple[dict[str, Any], ...] | str
    expect: tuple[str, ...] | None = None

    version = 4
    reads = "reply"

    def __post_init__(self) -> None:
        if not self._schemas:
            raise InputError('"tools" is empty. Give each tool\'s name and the schema of its arguments.')
        for name in self.expect or ():
            if name not in self._schemas:
                raise InputError(
                    f'"expect" names "{name}", which is not in "tools".{nearest(name, self._schemas)}'
                )

    @cached_property
    def _schemas(self) -> dict[str, Schema]:
        try:
            tools = json_.parse(self.tools) if isinstance(self.tools, str) else self.tools
        except NotJson as error:
            raise InputError(f'"tools" must be a table, a list or JSON text ({error}).') from None
        if not isinstance(tools, dict):
            tools = dict(map(_definition, checked("tools", tools, tuple[dict[str, Any], ...])))
        return {name: Schema(schema, needs_a_rule=False) for name, schema in tools.items()}

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        return settings | {"tools": storable(settings["tools"])}

    def needs(self) -> str:
        return "tool_calls, if present"

    def extra_keys(self) -> tuple[str, ...]:
        return (TOOL_CALLS,)

    def fault(self, row: Row) -> str | None:
        try:
            calls = calls_of(row)
        except NotJson as error:
            return str(error)
        faults = []
        for name, arguments in calls:
            if name not in self._schemas:
                faults.append(f'there is no tool "{excerpt(name)}", only {quoted(list(self._schemas), 20)}')
            elif fault := self._schemas[name].faults(arguments):
                faults.append(f"in the arguments of {name}, {fault}")
        missing = Counter(self.expect or ()) - Counter(call.name for call in calls)
        faults += [f"a call of {name} is missing" for name in missing]
        if not calls and self.expect is None:
            faults.append("there is no tool call")
        return "; ".join(faults[:5]) or None


@dataclass(frozen=True, kw_only=True)
class ToolMatch(PairScorer):
    """Share of the tool calls that equal the reference's, in any order.

    The reference is JSON with the right calls. A missing call and an extra one both count against the
    output. With `arguments = false`, only the names are compared. To check the order, or to excuse some
    differences, use `fields`.
    """

    arguments: bool = True

    version = 3
    reads = "reply"
    default_bounds = YES
    usual_fields = ("reference",)

    def extra_keys(self) -> tuple[str, ...]:
        return (TOOL_CALLS, *EXPECTED_CALLS)

    def compares_calls(self) -> bool:
        return True

    def targets(self, row: Row) -> tuple[str, ...]:
        return call_references(row, super().targets(row))

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self._against(row, target) for target in targets], targets)

    def _against(self, row: Row, target: str) -> Score:
        try:
            wanted = self._compared(wanted_calls(target))
        except NotJson as error:
            return Score(None, f"in the {self.needs()}, {error}")
        try:
            made = self._compared(calls_of(row))
        except NotJson as error:
            return Score(0, str(error))
        diff = compare(made, wanted)
        faults = tuple(each for each in diff.differences if each.kind != "call order")
        if diff.error or not faults:
            return Score(float(not diff.error), diff.error)
        pairs = pair_calls(made, wanted).items()
        equal = sum(compare(made[ours].arguments, wanted[theirs].arguments).passed for theirs, ours in pairs)
        return Score(equal / max(len(wanted), len(made)), summary(Diff(faults)))

    def _compared(self, calls: list[Call]) -> list[Call]:
        return [Call(name, arguments if self.arguments else {}) for name, arguments in calls]


def _definition(tool: dict[str, Any]) -> tuple[str, Any]:
    tool = tool["function"] if isinstance(tool.get("function"), dict) else tool
    if not isinstance(tool.get("name"), str):
        raise InputError('each item of "tools" needs a "name".')
    return tool["name"], tool.get("parameters") or tool.get("input_schema") or tool.get("inputSchema") or {}
