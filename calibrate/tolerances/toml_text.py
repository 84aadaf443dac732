"""A document as TOML text that is certain to read back the same."""

import datetime
import re
import tomllib
from typing import Any

from calibrate.errors import InputError
from calibrate.files import stamped

_HEAD = "# Written by calibrate. An output passes when it meets [rule] and every required check.\n"
_SURROGATE = re.compile("[\ud800-\udfff]")


def to_toml(document: dict[str, Any]) -> str:
    import tomlkit

    document = _storable(document, ())
    text = stamped(f"{_HEAD}{tomlkit.dumps(document)}\n")
    try:
        intact = tomllib.loads(text) == document
    except ValueError:
        intact = False
    if not intact:
        raise InputError("a setting would not read back as it was given, so nothing was saved. Simplify it.")
    return text


def _storable(value: Any, keys: tuple[str, ...]) -> Any:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        # TOML has no null. Leaving out a figure or a whole setting means the same; part of a schema does not.
        optional = keys[:1] == ("evidence",) or keys == ("checks",)
        kept = {key: item for key, item in value.items() if not (optional and (item is None or item != item))}
        return {_storable(key, keys): _storable(item, (*keys, key)) for key, item in kept.items()}
    if isinstance(value, list):
        return [_storable(item, keys) for item in value]
    if isinstance(value, str) and not _SURROGATE.search(value):
        return value
    if isinstance(value, int | float | datetime.date | datetime.time) and value == value:
        return value
    raise InputError(
        f"{'.'.join(keys)} holds {value!a:.60}, which a tolerances file cannot store.\n"
        "Use text, numbers, lists and tables, and name a function as module:function."
    )
