"""JSON Lines, streamed, and JSON documents, read whole."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.formats.source import Record, Records, Source
from calibrate.goldens.formats.text import TextFile
from calibrate.goldens.limits import TOO_DEEP, check_document

# Not strict: a tab typed into a text is harmless.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")


def parse_line(line: str) -> Record | None:
    """The record on one line of JSON Lines, or ``None`` if the line is blank."""
    try:
        value = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        bare = line.strip().strip("\ufeff\x1a")
        if not bare:
            return None
        if line.startswith("\ufeff"):
            return parse_line(bare)
        if bare.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise InputError("git left a merge conflict here.\nResolve it, keeping one line a row.") from None
        raise InputError(
            f"this is not valid JSON ({_cause(error)} at character {error.pos + 1}): {excerpt(bare, 60)}\n"
            "Repair or remove the line. Each line is one object, in double quotes, with no comma after it."
        ) from None
    except (RecursionError, ValueError) as error:
        raise _past_limit(error) from None
    if not isinstance(value, dict):
        raise InputError(
            f"the line holds {excerpt(line, 40)}, which is not an object.\n"
            'Write each row as one, such as {"output": "…", "label": "pass"}.'
        )
    return value


def parse_lines(name: str, lines: Iterable[str]) -> Records:
    for number, line in enumerate(lines, 1):
        try:
            record = parse_line(line)
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        if record is not None:
            yield number, record


def read_lines(file: TextFile) -> Source:
    return Source(
        file.name, lambda: parse_lines(file.name, file.lines()), "line", list(file.notes), may_be_golden=True
    )


def is_lines(file: TextFile, suffix: str) -> bool:
    """Whether a file of JSON has one object a line, whatever it is called."""
    lines = (line.strip() for line in file.head().splitlines() if line.strip())
    first, second = next(lines, "{}"), next(lines, "")
    if suffix in (".jsonl", ".ndjson"):
        return first != "{" and not (first == "[" or first.startswith("[{"))
    return first.startswith("{") and first.endswith("}") and second.startswith("{")


def load(file: TextFile) -> Any:
    """The file's one value, or a list if several follow each other, as jq prints them."""
    check_document(file.name, file.path.stat().st_size)
    try:
        values = list(_values(file.read()))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file.name}, line {error.lineno}: this is not valid JSON ({_cause(error)} at character "
            f"{error.colno}).\nRepair it there, or check that the file is complete."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file.name}: {_past_limit(error)}") from None
    return values[0] if len(values) == 1 else values


def _values(text: str) -> Iterator[Any]:
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = _DECODER.raw_decode(text, space.end())
        yield value


def _cause(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting").lower()


def _past_limit(error: Exception) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(TOO_DEEP)
    return InputError("a number has thousands of digits.\nPut it in double quotes, as text.")
