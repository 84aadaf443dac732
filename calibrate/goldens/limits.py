"""How large a row or a file may be. The limits lie far above real use, and stop a wrong file early."""

from pathlib import Path
from typing import Any

from calibrate.errors import InputError

MAX_FIELD_CHARACTERS = 5_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_DEPTH = 64
#: At most, in any of Unicode's encodings.
BYTES_A_CHARACTER = 4
#: For the formats that are read whole (JSON, YAML, xlsx, Inspect), after unpacking.
MAX_DOCUMENT_BYTES = 256 * 2**20

TOO_DEEP = f"the data is nested more than {MAX_DEPTH} levels deep, which is the limit.\nFlatten it."
TOO_LONG = (
    f"the line is longer than {MAX_LINE_CHARACTERS:,} characters, which is the limit.\n"
    "Check that this is the right file, with one row a line."
)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is longer than {MAX_FIELD_CHARACTERS:,} characters, which is the limit for one field.\n"
        "Shorten it, or leave the row out."
    )


def check_value(name: str, value: Any, depth: int = 1) -> None:
    """Refuse a field that is too long or too deeply nested."""
    if isinstance(value, str):
        if len(value) > MAX_FIELD_CHARACTERS:
            raise too_large(f'"{name}"')
    elif isinstance(value, (dict, list, tuple)):
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        for item in value.values() if isinstance(value, dict) else value:
            check_value(name, item, depth + 1)


def check_lines(path: Path) -> None:
    """Refuse a file with a line far past the limit, before any of it is held in memory."""
    most = BYTES_A_CHARACTER * MAX_LINE_CHARACTERS
    if path.stat().st_size <= most:
        return
    number, length = 1, 0
    with path.open("rb") as file:
        while piece := file.readline(1 << 20):
            length += len(piece)
            if length > most:
                raise InputError(TOO_LONG, file=path, place=f"line {number}")
            if piece.endswith(b"\n"):
                number, length = number + 1, 0


def check_document(name: str, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_DOCUMENT_BYTES >> 20} MB, which is the limit for this format.\n"
            "Save it as JSON Lines or CSV, which may be of any size."
        )
