"""JSON or tool calls as indented lines, with marks where they differ from another's."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from calibrate.display import count, excerpt, printable
from calibrate.text.calls import Call, FailedCall
from calibrate.text.formats.json_ import Steps

Style = Literal["plain", "key", "tool", "aside", "differs", "excused"]
#: The style of each part that differs, by the steps to it.
Marks = Mapping[Steps, Style]

#: A list or an object stands on one line if it is no longer than this.
_SHORT = 56
_LONGEST_VALUE, _LONGEST_RESULT = 2000, 80
_MOST_LINES = 300


class Line(NamedTuple):
    depth: int
    pieces: list[tuple[Style, str]]

    @property
    def is_marked(self) -> bool:
        return any(style in ("differs", "excused") for style, _ in self.pieces)


def json_outline(value: Any, marks: Marks) -> list[Line]:
    """One line for each field at the top, and for each inside it that is too long to share a line."""
    if not isinstance(value, dict | list) or not value:
        return [Line(0, list(_inline(value, (), marks, None)))]
    return _shortened(list(_children(value, (), marks, None, 0)))


def calls_outline(calls: Sequence[Call], marks: Marks, results: Sequence[str] = ()) -> list[Line]:
    """Each call's tool, then its arguments, then the start of its result, if there is one for each call."""
    lines = []
    for at, call in enumerate(calls):
        name = (marks.get((at,), "tool"), excerpt(call.name))
        if isinstance(call.arguments, dict) and len(call.arguments) > 1:
            lines += [Line(0, [name]), *_children(call.arguments, (at,), marks, None, 1)]
        else:
            first, *rest = _arguments(call.arguments, at, marks)
            lines += [Line(0, [name, ("plain", " "), *first.pieces]), *rest]
        result = results[at] if len(results) == len(calls) else ""
        if result or isinstance(call, FailedCall):
            lead = "failed" + ": " * bool(result) if isinstance(call, FailedCall) else "→ "
            lines.append(Line(1, [("aside", lead + excerpt(result, _LONGEST_RESULT))]))
    return _shortened(lines) or [Line(0, [("aside", "no call")])]


def _arguments(arguments: Any, at: int, marks: Marks) -> list[Line]:
    """Of a call with at most one argument, which shares the tool's line."""
    if isinstance(arguments, dict):
        return list(_children(arguments, (at,), marks, None, 0)) or [Line(0, [])]
    return list(_lines("", arguments, (at,), marks, None, 0))


def _children(value: Any, path: Steps, marks: Marks, mark: Style | None, depth: int) -> Iterator[Line]:
    for step, item in _items(value):
        label = f"{excerpt(step)}: " if isinstance(step, str) else "- "
        yield from _lines(label, item, (*path, step), marks, mark, depth)


def _lines(
    label: str, value: Any, path: Steps, marks: Marks, mark: Style | None, depth: int
) -> Iterator[Line]:
    """``mark`` is that of a part which holds this one."""
    if not isinstance(value, dict | list) or (len(value) < _SHORT and len(_written(value)) <= _SHORT):
        yield Line(depth, [("key", label), *_inline(value, path, marks, mark)])
        return
    mark = marks.get(path, mark)
    yield Line(depth, [(mark or "key", label.rstrip())])
    yield from _children(value, path, marks, mark, depth + 1)


def _inline(value: Any, path: Steps, marks: Marks, mark: Style | None) -> Iterator[tuple[Style, str]]:
    mark = marks.get(path, mark)
    if not isinstance(value, dict | list):
        text = _written(value)
        yield mark or "plain", printable(text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…")
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    yield mark or "key", opening
    for at, (step, item) in enumerate(_items(value)):
        if label := ", " * bool(at) + (f"{excerpt(step)}: " if isinstance(step, str) else ""):
            yield mark or "key", label
        yield from _inline(item, (*path, step), marks, mark)
    yield mark or "key", closing


def _items(value: Any) -> Iterator[tuple[str | int, Any]]:
    return iter(value.items()) if isinstance(value, dict) else enumerate(value)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _shortened(lines: list[Line]) -> list[Line]:
    """Of too many lines, the marked ones and then the first are kept. Each gap says how long it is."""
    if len(lines) <= _MOST_LINES:
        return lines
    kept = sorted(sorted(range(len(lines)), key=lambda at: not lines[at].is_marked)[:_MOST_LINES])
    shown, done = [], 0
    for at in [*kept, len(lines)]:
        shown += [Line(0, [("aside", f"… {count(at - done, 'more line')}")])] if at > done else []
        shown += lines[at : at + 1]
        done = at + 1
    return shown
