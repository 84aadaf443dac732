"""JSON Lines, streamed, and JSON documents, read whole."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from calibrate.encoding import Guess
from calibrate.errors import InputError
from calibrate.files import missing
from calibrate.goldens.jsonl import DECODER, cause_of, parse_line, past_limit
from calibrate.goldens.limits import check_document
from calibrate.goldens.row import Row
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.formats.text import TextFile
from calibrate.slips import slip_in

_SPACE = re.compile(r"[\s\ufeff]*")


def read_lines(file: TextFile) -> RecordSource:
    def records() -> Records:
        for number, line in enumerate(file.lines(), 1):
            try:
                record = parse_line(line)
            except InputError as error:
                raise error.at(file.name, f"line {number}") from None
            if record is not None:
                yield number, record

    return RecordSource(file.name, records, "line", list(file.notes), may_be_golden=True)


def stored_rows(path: Path) -> Iterator[Row]:
    """Each line as a row, with its fields taken at their word."""
    try:
        source = read_lines(file := TextFile(path, str(path)))
    except FileNotFoundError:
        raise missing(path) from None
    except OSError as error:
        raise InputError(
            f"{path} could not be read: {error.strerror or error}.\nCheck the path and its permissions."
        ) from None
    if isinstance(file.encoding, Guess):
        logging.getLogger("calibrate").warning(
            "%s is no longer UTF-8, and was read as %s. Restore it, or save it as UTF-8.", path, file.encoding
        )
    for place, record in source.records():
        try:
            yield Row.from_dict(record)
        except InputError as error:
            raise error.at(source.name, source.where(place)) from None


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
        if slip := slip_in(error.doc, "JSON", up_to=error.lineno):
            raise slip.at(file.name) from None
        raise InputError(
            f"this is not valid JSON ({cause_of(error)} at character {error.colno}).\n"
            "Repair it there, or check that the file is complete.",
            file=file.name,
            place=f"line {error.lineno}",
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise past_limit(error).at(file.name) from None
    return values[0] if len(values) == 1 else values


def _values(text: str) -> Iterator[Any]:
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = DECODER.raw_decode(text, space.end())
        yield value
