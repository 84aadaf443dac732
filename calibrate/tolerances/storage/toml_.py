"""The TOML text of tolerances and config files, with errors that name the file and the key."""

import datetime
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from calibrate.encoding import unicode_text
from calibrate.errors import InputError, nearest
from calibrate.slips import slip_in
from calibrate.stamps import stamped

MAX_BYTES = 5_000_000

Table = dict[str, Any]

_HEAD = "# Written by calibrate. An output passes when it meets [rule] and every required check.\n"
_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def place(where: str | Path) -> Iterator[None]:
    """Put ``where`` before the message of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except OverflowError:
        raise InputError(f"{where}: a number is too large. Mend it.") from None


def read_toml(path: Path) -> Table:
    """Parse a tolerances or config file, as any editor saves it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for settings. Check the path.")
    text = unicode_text(data, path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = "Mend that line, or check the path."
        if "\n<<<<<<< " in f"\n{text}":
            advice = "It holds a merge conflict. Keep one side whole, or fit again."
        elif slip := slip_in(text, "TOML"):
            raise slip.at(path) from None
        raise InputError(f"{path} is not valid TOML: {error}.\n{advice}") from None


def reject_unknown(table: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(
                f'there is no key "{key}".{nearest(key, known)} The keys are {", ".join(known)}.'
            )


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
