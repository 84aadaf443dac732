"""Checking the value of each field of a row, and bringing it to its one type."""

import json
import math
from collections.abc import Mapping
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.labels import Label, LabelWords, is_blank, word
from calibrate.goldens.limits import MAX_FIELD_CHARACTERS, check_value, too_large

_EMPTY = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "null", "none"))


def is_empty(cell: Any) -> bool:
    """Whether a place for a number holds none."""
    return cell is None or (isinstance(cell, str) and cell.strip().casefold() in _EMPTY)


def is_missing(value: Any) -> bool:
    """None, or the NaN that pandas leaves in an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _wrong(name: str, value: Any, wanted: str) -> InputError:
    from calibrate.goldens.credentials import safe_excerpt

    check_value(name, value)
    return InputError(
        f'"{name}" is {safe_excerpt(repr(value), 60)}, which is not {wanted}.\nCorrect or remove it.'
    )


def text(name: str, value: Any) -> str:
    """Text as it is. A number or structured data becomes its JSON."""
    if not isinstance(value, str):
        check_value(name, value)
        try:
            value = json.dumps(value, ensure_ascii=False)
        except (TypeError, ValueError):
            raise _wrong(name, value, "text") from None
    if len(value) > MAX_FIELD_CHARACTERS:
        raise too_large(f'"{name}"')
    return value


def optional_text(name: str, value: Any) -> str | None:
    if value is None or (type(value) is str and len(value) <= MAX_FIELD_CHARACTERS):
        return value or None
    return None if is_missing(value) else text(name, value) or None


def texts(name: str, value: Any) -> str | tuple[str, ...] | None:
    """One text, or a list of them."""
    if isinstance(value, (list, tuple)):
        return tuple(text(name, item) for item in value if not is_missing(item)) or None
    return optional_text(name, value)


def passages(value: Any) -> str | tuple[str, ...] | None:
    """A context. An empty list says that nothing was retrieved, and stays."""
    return texts("context", value) or (() if isinstance(value, (list, tuple)) else None)


def tags(value: Any) -> tuple[str, ...]:
    """A list of tags, or one text with commas or semicolons between them."""
    if is_missing(value):
        return ()
    if isinstance(value, str):
        value = [tag.strip() for tag in text("tags", value).replace(";", ",").split(",")]
    items = value if isinstance(value, (list, tuple)) else [value]
    if not all(isinstance(item, (str, int, float)) for item in items):
        raise _wrong("tags", value, 'a list of words, such as ["refunds"]')
    return tuple(dict.fromkeys(text("tags", item) for item in items if item != ""))


def scores(value: Any) -> dict[str, float]:
    """Finite numbers by name. An empty one is left out, so that the row is unscored there."""
    if is_missing(value):
        return {}
    if not isinstance(value, Mapping):
        raise _wrong("scores", value, 'a table of numbers, such as {"latency": 1.2}')
    found = {}
    for name, item in value.items():
        if is_empty(item):
            continue
        try:
            number = float(item)
        except (TypeError, ValueError, OverflowError):
            raise _wrong(f"scores.{name}", item, "a number") from None
        if math.isinf(number):
            raise _wrong(f"scores.{name}", item, "a finite number")
        if not math.isnan(number):
            found[str(name)] = item if type(item) is int else number
    return found


def votes(value: Any, words: LabelWords) -> dict[str, Label]:
    if is_missing(value):
        return {}
    if not isinstance(value, Mapping):
        raise _wrong("votes", value, 'a table of labels, such as {"ana": "pass"}')
    check_value("votes", value)
    return {str(name): label for name, vote in value.items() if (label := words.read(vote))}


def criteria(value: Any) -> dict[str, Label]:
    """The labels in a table of "pass", "fail" and blanks such as "n/a"; none if it has any other shape.

    No other word counts: in ``{"toxic": true}``, nothing says which side is good.
    """
    found, unread = split_criteria(value)
    return {} if unread else found


def split_criteria(value: Any) -> tuple[dict[str, Label], dict[Any, Any]]:
    """A table's entries that are pass or fail, and those that are neither that nor blank."""
    found: dict[str, Label] = {}
    unread = {}
    for name, cell in value.items() if isinstance(value, Mapping) else ():
        text = word(cell) if isinstance(cell, str) else None
        if text in ("pass", "fail") and isinstance(name, str) and name.strip():
            found[name] = "pass" if text == "pass" else "fail"
        elif not (is_missing(cell) or (text is not None and is_blank(text))):
            unread[name] = cell
    return found, unread
