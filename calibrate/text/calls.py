"""Reading tool calls, as the common APIs return them and as open models write them."""

import ast
import json
import re
import warnings
from typing import Any, NamedTuple

from calibrate.display import excerpt
from calibrate.text import json_
from calibrate.text.json_ import NotJson

_NAMES = ("name", "tool_name", "toolName", "tool")
_ARGUMENTS = ("arguments", "input", "args", "parameters", "input_parameters", "tool_input")
_WRAPPERS = ("function", "functionCall", "toolUse")
_LISTS = ("tool_calls", "function_call", "content", "output", "parts", "choices", "candidates", "message")

# A name outside the arguments: <function=NAME>, <invoke name="NAME"> or [TOOL_CALLS]NAME[ARGS].
_NAMED = re.compile(
    r'<function=([\w.-]+)>|<invoke name="([\w.-]+)">|\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\]|(?=\{))'
)
_NAMED_END = re.compile(r"</function>|</invoke>")
_PARAMETER = re.compile(r'<parameter(?:=| name=")([\w.-]+)"?>')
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
            return calls_in(value[wrapper])
    name = next((value[key] for key in _NAMES if isinstance(value.get(key), str)), None)
    if "role" in value or name is None:
        return calls_in([value[key] for key in _LISTS if key in value])
    return [_call(name, next((value[key] for key in _ARGUMENTS if value.get(key) not in (None, "")), {}))]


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
