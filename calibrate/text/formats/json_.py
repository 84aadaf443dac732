"""Reading JSON from an output, strictly, and finding one's way in it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, cast

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.text.formats import markdown
from calibrate.text.replies.reasoning import reply_of

MAX_DEPTH = 100

Steps = tuple[str | int, ...]

_START = re.compile(r"""\{\s*(?:["'}]|\w{1,80}\s*:)|\[\s*(?:["'{\[\]\d-]|(?:true|false|null)\b)""")
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\]]')
_NUMBERED = re.compile(r"\[\s*[\d-]")
_CITATION = re.compile(r"\[\d+\]")
_STEP = re.compile(r"""\.([^.\[\]]+)|\[(-?\d{1,9}|\*)\]|\["([^"]*)"\]|\['([^']*)'\]""")
_EVERY = "\0every"


class Unreadable(ValueError):
    """Says what is wrong with a text, in words for a reason."""


class NotJson(Unreadable):
    """The text is not JSON."""


def parse(text: str, extract: bool = False) -> Any:
    """The value of a JSON text. With ``extract``, it may stand in a code fence or in prose."""
    text = reply_of(text) if extract else text
    try:
        return _loads(text)
    except NotJson:
        fenced = markdown.bodies(text, "json")
        if not extract:
            if fenced or text.lstrip().startswith("```"):
                raise NotJson(f"not valid JSON: {markdown.FENCED}") from None
            raise
    # The longest stands for the answer, even when broken: a sound piece of it must not pass for the whole.
    candidates = fenced or list(_spans(text))
    if not candidates:
        raise NotJson("there is no JSON object or array")
    return _loads(max(candidates, key=len))


def parse_all(text: str) -> list[Any]:
    """Each JSON object or array in a text, be it in a fence, between tags or in prose."""
    return [_loads(span) for span in _spans(text)]


def is_unfinished(text: str) -> bool:
    """Whether the text opens a JSON object or array, and ends before that does."""
    return bool(_START.match(text.lstrip())) and not _span_at(text.lstrip(), 0)[1]


def is_record(text: str) -> bool:
    """Whether the reply is an object or an array, bare or in a fence."""
    reply = reply_of(text).strip()
    try:
        return isinstance(parse(reply, extract=reply.startswith("```")), dict | list)
    except NotJson:
        return False


def parse_path(path: str) -> Steps:
    """The steps of a path such as ``$.items[0].name``, ``items[*].name`` or ``["a.b"]``."""
    rest = path[1:] if path == "$" or path.startswith(("$.", "$[")) else path
    rest = rest if rest[:1] in ("", ".", "[") else f".{rest}"
    steps: list[str | int] = []
    at = 0
    while match := _STEP.match(rest, at):
        key, index, *quoted = match.groups()
        if "*" in (key, index):
            steps.append(_EVERY)
        else:
            steps.append(int(index) if index else key or quoted[0] or quoted[1] or "")
        at = match.end()
    if at < len(rest) or not path:
        raise InputError(
            f'"{excerpt(path)}" is not a JSON path. Write it like items[0].name or items[*].name.'
        )
    return tuple(steps)


def select(value: Any, steps: Steps) -> Any:
    """The value at a path; ``*`` gives a list. Raises ``LookupError`` when there is none."""
    for position, step in enumerate(steps):
        if step == _EVERY and isinstance(value, list | dict):
            items = value.values() if isinstance(value, dict) else value
            return [select(item, steps[position + 1 :]) for item in items]
        if isinstance(value, list) and isinstance(step, str) and step.isdecimal():
            step = int(step)
        if type(value) is not (list if isinstance(step, int) else dict):
            raise LookupError(step)
        value = cast(Any, value)[step]
    return value


def text_at(text: str, path: str) -> str:
    """What a path names in a JSON text: a string as it is, anything else as JSON."""
    try:
        value = select(parse(text, extract=True), parse_path(path))
    except LookupError:
        raise NotJson(f"the JSON has nothing at {excerpt(path)}") from None
    return as_text(value)


def as_text(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def show_path(steps: Sequence[str | int]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return excerpt(path.removeprefix(".")) or "the top level"


def show(value: Any) -> str:
    return excerpt(json.dumps(value, ensure_ascii=False), 60)


def _loads(text: str) -> Any:
    if not text.strip():
        raise NotJson("not valid JSON: it is empty")
    try:
        value = json.loads(text, parse_constant=_no_constant, parse_int=_integer)
    except json.JSONDecodeError as error:
        near = excerpt(text[error.pos :], 30)
        where = f'line {error.lineno}, column {error.colno}, near "{near}"' if near else "the end"
        raise NotJson(f"not valid JSON: {error.msg.removesuffix(' at')} at {where}") from None
    except RecursionError:
        raise NotJson(f"the JSON is nested over {MAX_DEPTH} deep") from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, list | dict)]
        if not nested:
            return value
        level = [item for items in nested for item in items]
    raise NotJson(f"the JSON is nested over {MAX_DEPTH} deep")


def _no_constant(name: str) -> NoReturn:
    raise NotJson(f"not valid JSON: {name} is not a JSON value")


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 4000 else float(digits)  # Python refuses longer integers


def _spans(text: str) -> Iterator[str]:
    """The outermost bracketed stretches that set out to be JSON."""
    at = 0
    while start := _START.search(text, at):
        span, _ = _span_at(text, start.start())
        at = start.start() + len(span)
        if not _NUMBERED.match(span) or _is_number_list(span):
            yield span


def _span_at(text: str, start: int) -> tuple[str, bool]:
    """From an opening bracket to its match, or to the end, and whether it had a match."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return text[start : token.end()], True
    return text[start:], False


def _is_number_list(span: str) -> bool:
    """As opposed to a citation, such as ``[1]`` or ``[2024 report]``."""
    try:
        _loads(span)
    except NotJson:
        return False
    return not _CITATION.fullmatch(span)
