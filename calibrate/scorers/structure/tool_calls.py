"""The tool calls of an agent, in the shapes that the common APIs give them."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError, nearest
from calibrate.goldens.row import TOOL_CALLS, Row
from calibrate.scorers.base import YES, PairScorer, Score, YesNo
from calibrate.scorers.structure.json_ import difference, leaves, same
from calibrate.settings import checked
from calibrate.text import json_
from calibrate.text.calls import Call, calls_in, calls_written
from calibrate.text.json_ import NotJson
from calibrate.text.json_schema import Schema, storable
from calibrate.text.phrases import quoted


@dataclass(frozen=True, kw_only=True)
class ToolCalls(YesNo):
    """Each tool call names one of the `tools`, with arguments that meet its schema.

    `tools` maps names to JSON Schemas, or is the list that you send to OpenAI or Anthropic. The tools in
    `expect` must be called, in any order; without it, at least one must. The calls are read from the
    row's `tool_calls`, or else from every call block of the output.
    """

    tools: dict[str, Any] | tuple[dict[str, Any], ...] | str
    expect: tuple[str, ...] | None = None

    version = 3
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

    The reference is JSON text with the right calls. A missing call and an extra one both count against
    the output. With `arguments = false`, only the names are compared.
    """

    arguments: bool = True

    version = 2
    reads = "reply"
    default_bounds = YES
    usual_fields = ("reference",)

    def extra_keys(self) -> tuple[str, ...]:
        return (TOOL_CALLS,)

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self._against(row, target) for target in targets], targets)

    def _against(self, row: Row, target: str) -> Score:
        try:
            wanted = calls_written(target)
        except NotJson as error:
            return Score(None, f"in the {self.needs()}, {error}")
        if not wanted and json_.parse_all(target) != [[]]:
            return Score(None, f'the {self.needs()} has no tool call; write "[]" if none is right')
        try:
            extra = calls_of(row)
        except NotJson as error:
            return Score(0, str(error))
        total, missing = max(len(wanted), len(extra)), []
        for call in wanted:
            twin = next((i for i, other in enumerate(extra) if not self._differences(other, call)), None)
            if twin is None:
                missing.append(call)
            else:
                del extra[twin]
        if not missing and not extra:
            return Score(1)
        return Score((len(wanted) - len(missing)) / total, self._explained(missing, extra))

    def _differences(self, got: Call, wanted: Call) -> list[str]:
        if got.name != wanted.name:
            return ["name"]
        if not self.arguments:
            return []
        ours, theirs = dict(leaves(got.arguments)), dict(leaves(wanted.arguments))
        wrong = [p for p in theirs | ours if not (p in ours and p in theirs and same(ours[p], theirs[p]))]
        return [difference(path, ours, theirs) for path in wrong if path or len(wrong) == 1]

    def _explained(self, missing: list[Call], extra: list[Call]) -> str:
        notes = []
        for call in missing:
            near = next((other for other in extra if other.name == call.name), None)
            if near:
                extra.remove(near)
                notes.append(f"in {excerpt(call.name)}, {', '.join(self._differences(near, call)[:3])}")
            else:
                notes.append(f"a call of {excerpt(call.name)} is missing")
        notes += [f"a call of {excerpt(call.name)} is not expected" for call in extra]
        return "; ".join(notes[:5])


def calls_of(row: Row) -> list[Call]:
    """The calls that a row made. An output in prose made none."""
    given = row.extra.get(TOOL_CALLS)
    if given is not None and given != "":
        text = given if isinstance(given, str) else json.dumps(given, default=lambda item: item.model_dump())
        return calls_in(json_.parse(text))
    return calls_written(row.output)


def _definition(tool: dict[str, Any]) -> tuple[str, Any]:
    tool = tool["function"] if isinstance(tool.get("function"), dict) else tool
    if not isinstance(tool.get("name"), str):
        raise InputError('each item of "tools" needs a "name".')
    return tool["name"], tool.get("parameters") or tool.get("input_schema") or tool.get("inputSchema") or {}
