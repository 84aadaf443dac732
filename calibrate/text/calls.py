"""Reading tool calls, as the common APIs return them and as open models write them."""

import ast
import json
import re
import warnings
from typing import Any, NamedTuple

from calibrate.display import excerpt
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import NotJson

_NAMES = ("name", "tool_name", "toolName", "tool")
_ARGUMENTS = (
    "arguments", "input", "args", "parameters", "input_parameters", "tool_input", "kwargs", "params",
)  # fmt: skip
_RESULTS = ("result", "output", "response")
#: A record that is no call may well have one of these.
_EVERYDAY_ARGUMENTS = ("input", "parameters", "params")
#: In a call with no key for its arguments, any other key is an argument.
_ABOUT_A_CALL = frozenset(
    (*_NAMES, *_RESULTS, "id", "call_id", "tool_call_id", "toolCallId", "type", "index", "status", "error")
) | {"is_error", "isError", "description", "reasoning"}
_WRAPPERS = ("function", "functionCall", "toolUse")
_LISTS = ("tool_calls", "function_call", "content", "output", "parts", "choices", "candidates", "message")

# A name outside the arguments: <function=NAME>, <invoke name="NAME"> or [TOOL_CALLS]NAME[ARGS].
_NAMED = re.compile(
    r'<function=([\w.-]+)>|<invoke name="([\w.-]+)">|\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\]|(?=\{))'
)
_NAMED_END = re.compile(r"</function>|</invoke>")
_PARAMETER = re.compile(r'<parameter(?:=| name=")([\w.-]+)"?>')
_ACTION = re.compile(r"^Action: *([\w.-]+) *\r?\n\s*?Action Input:(.*)", re.MULTILINE)
_AFTER_ACTION = re.compile(r"^(?:Observation|Thought|Action|Final Answer):", re.MULTILINE)
_ERROR = re.compile(r"\s*(?:\w{0,40}(?:error|exception) ?:|error (?!code|rate|count|log)|traceback \()", re.I)
_NAME_KEY = re.compile(rf'"(?:{"|".join(_NAMES)})"\s*:')
_PYTHON_LIST = re.compile(r"\s*\[\s*\w+\(")


class Call(NamedTuple):
    name: str
    arguments: Any


class FailedCall(Call):
    """A call whose result was an error."""


def calls_written(text: str) -> list[Call]:
    """The calls of every block in a text. Prose has none. A broken block raises ``NotJson``."""
    if _PYTHON_LIST.match(text) and (calls := _python_calls(text)):
        return calls
    try:
        return calls_in(json_.parse(text))
    except NotJson:
        if calls := _actions(text):
            return calls
    before, *named = _NAMED.split(text)
    calls, step = calls_in(json_.parse_all(before)), _NAMED.groups + 1
    for at in range(0, len(named), step):
        *names, rest = named[at : at + step]
        body, *after = _NAMED_END.split(rest, maxsplit=1)
        calls.append(_call(next(filter(None, names)), _parameters(body)))
        calls += calls_in(json_.parse_all("".join(after)))
    return calls


def calls_in(value: Any) -> list[Call]:
    """The calls in a JSON value: one call, a list of them, or a whole message or response."""
    if isinstance(value, list):
        return [call for item in value for call in calls_in(item)]
    if not isinstance(value, dict):
        return []
    for wrapper in _WRAPPERS:
        if isinstance(value.get(wrapper), dict):
            calls = calls_in(value[wrapper])
            return [FailedCall(*call) for call in calls] if _has_failed(value) else calls
    name = next((value[key] for key in _NAMES if isinstance(value.get(key), str)), None)
    if "role" in value or name is None:
        return calls_in([value[key] for key in _LISTS if key in value])
    if value.keys().isdisjoint(_ARGUMENTS):
        arguments = {key: item for key, item in value.items() if key not in _ABOUT_A_CALL}
    else:
        arguments = next((value[key] for key in _ARGUMENTS if value.get(key) not in (None, "")), {})
    call = _call(name, arguments)
    return [FailedCall(*call) if _has_failed(value) else call]


def are_calls(text: str) -> bool:
    """Whether a text is plainly tool calls. A record that only has a ``name`` is not."""
    try:
        calls = calls_written(text)
    except NotJson:
        return False
    if not calls or not json_.is_record(text):
        return bool(calls) and (_names_arguments(text) or not _NAME_KEY.search(text))
    value = json_.parse(text, extract=True)
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, dict) and _is_only_calls(item) for item in items)


def _is_only_calls(value: dict[str, Any]) -> bool:
    """Whether reading it as calls would leave out nothing but what an API adds."""
    if not value.keys().isdisjoint(("tool_calls", "function_call", "role", "choices", "candidates")):
        return _names_arguments(json.dumps(value))
    if any(isinstance(value.get(wrapper), dict) for wrapper in _WRAPPERS):
        return len(value.keys() - _ABOUT_A_CALL) == 1
    rest = value.keys() - _ABOUT_A_CALL
    if len(rest) != 1 or (key := rest.pop()) not in _ARGUMENTS:
        return False
    if key not in _EVERYDAY_ARGUMENTS or re.search("tool|function", str(value.get("type"))):
        return True
    return isinstance(value[key], dict) and len(value) == 2


def _names_arguments(text: str) -> bool:
    return any(f'"{key}"' in text for key in _ARGUMENTS)


def result_of(call: dict[str, Any]) -> Any:
    """What the tool returned, if the call has it."""
    return next((call[key] for key in _RESULTS if key in call), None)


def _has_failed(call: dict[str, Any]) -> bool:
    """Whether the call, or its result, is marked as an error, or the result opens with one."""
    result = result_of(call)
    if isinstance(result, str) and _ERROR.match(result):
        return True
    result = _typed(result) if isinstance(result, str) and "rror" in result[:200] else result
    return any(
        part.get("error") or part.get("is_error") or part.get("isError") or part.get("status") == "error"
        for part in (call, result)
        if isinstance(part, dict)
    )


def _actions(text: str) -> list[Call]:
    """The steps of a ReAct agent: a line ``Action: NAME``, and then ``Action Input:``."""
    calls = []
    for action in _ACTION.finditer(text):
        end = _AFTER_ACTION.search(text, action.start(2))
        body = text[action.start(2) : end.start() if end else None].strip()
        calls.append(_call(action[1], body) if body.startswith("{") else Call(action[1], body or {}))
    return calls


def _call(name: str, arguments: Any) -> Call:
    try:
        return Call(name, json_.parse(arguments) if isinstance(arguments, str) else arguments)
    except NotJson as error:
        raise NotJson(f"the arguments of {excerpt(name)} are {error}") from None


def _parameters(body: str) -> dict[str, Any] | str:
    """The values of ``<parameter>`` tags, or else the body, which should be JSON."""
    _, *parts = _PARAMETER.split(body)
    if not parts:
        return body.strip() or {}
    texts = (part.partition("</parameter>")[0].strip() for part in parts[1::2])
    return dict(zip(parts[::2], map(_typed, texts), strict=True))


def _typed(text: str) -> Any:
    try:
        return json_.parse(text)
    except NotJson:
        return text


def _python_calls(text: str) -> list[Call]:
    """``[weather(city="Faro"), clock()]``, which is parsed and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree: Any = ast.parse(text.strip(), mode="eval").body
        written = [
            (call.func.id, {k.arg: ast.literal_eval(k.value) for k in call.keywords}) for call in tree.elts
        ]
        if any(call.args for call in tree.elts):
            return []
        return [_call(name, json.dumps(arguments)) for name, arguments in written]
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        return []
