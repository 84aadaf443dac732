"""A span's attributes are flat, so a list of messages is spelled out as ``messages.0.role`` and so on."""

from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.tool import table


def attribute(attributes: Record, *names: str) -> Any:
    """The first of these attributes that is set. Phoenix may nest one inside a shorter name."""
    for name in names:
        if (value := attributes.get(name)) is not None:
            return value
        for at in (at for at, letter in enumerate(name) if letter == "."):
            inner = table(structured(attributes.get(name[:at])))
            if inner and (value := attribute(inner, name[at + 1 :])) is not None:
                return value
    return None


def listed(attributes: Record, name: str) -> Any:
    """The list under a name, whether it is spelled out, JSON text, or objects with dotted keys."""
    flat = {key.removeprefix(f"{name}."): v for key, v in attributes.items() if key.startswith(f"{name}.")}
    return _nested(flat or structured(attribute(attributes, name)))


def _nested(value: Any) -> Any:
    if isinstance(value, list):
        return [_nested(item) for item in value]
    if not isinstance(value, dict):
        return value
    groups: Record = {}
    for key, item in value.items():
        head, _, rest = key.partition(".")
        groups[head] = table(groups.get(head)) | {rest: item} if rest else item
    if groups and all(key.isascii() and key.isdigit() and len(key) < 10 for key in groups):
        return [_nested(groups[key]) for key in sorted(groups, key=int)]
    # A call's arguments and a tool's result are the user's, and their keys stay as they are.
    return {key: item if key in ("arguments", "content") else _nested(item) for key, item in groups.items()}
