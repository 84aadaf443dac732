"""One line of a golden set, which is JSON Lines."""

import json
import re
from collections.abc import Mapping
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.limits import MAX_LINE_CHARACTERS, TOO_DEEP
from calibrate.slips import slip_in

# Not strict: a tab typed into a text is harmless.
DECODER = json.JSONDecoder(strict=False)
# Line breaks to some tools, and halves of a character, which UTF-8 cannot hold.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")

Record = dict[str, Any]


def parse_line(line: str) -> Record | None:
    """The record on one line of JSON Lines, or ``None`` if the line is blank."""
    try:
        value = DECODER.decode(line)
    except json.JSONDecodeError as error:
        bare = line.strip().strip("\ufeff\x1a")
        if not bare:
            return None
        if line.startswith("\ufeff"):
            return parse_line(bare)
        if bare.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise InputError("git left a merge conflict here.\nResolve it, keeping one line a row.") from None
        if slip := slip_in(bare, "JSON"):
            raise InputError(slip.cause) from None
        from calibrate.goldens.credentials import safe_excerpt

        raise InputError(
            f"this is not valid JSON ({cause_of(error)} at character {error.pos + 1}): "
            f"{safe_excerpt(bare, 60)}\n"
            "Repair or remove the line. Each line is one object, in double quotes, with no comma after it."
        ) from None
    except (RecursionError, ValueError) as error:
        raise past_limit(error) from None
    if not isinstance(value, dict):
        from calibrate.goldens.credentials import safe_excerpt

        raise InputError(
            f"the line holds {safe_excerpt(line, 40)}, which is not an object.\n"
            'Write each row as one, such as {"output": "…", "label": "pass"}.'
        )
    return value


def cause_of(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting").lower()


def past_limit(error: Exception) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(TOO_DEEP)
    return InputError("a number has thousands of digits.\nPut it in double quotes, as text.")


def as_json(values: Mapping[str, Any]) -> Record:
    """``values`` as any JSON reader can take them: NaN becomes null, and an infinity or a date text."""
    text = json.dumps(dict(values), default=str)
    record: Record = json.loads(text, parse_constant=lambda name: None if name == "NaN" else name)
    return record


def encode_line(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    text = _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    if len(text) >= MAX_LINE_CHARACTERS - 1:
        raise InputError(f"a row is longer than {MAX_LINE_CHARACTERS:,} characters, the limit.\nShorten it.")
    return text.encode()
