"""Checking users' settings against the type annotations of a dataclass."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from calibrate.errors import InputError, nearest

T = TypeVar("T")

_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "a table"}


def build(cls: type[T], settings: Mapping[str, Any], also: Sequence[str] = ()) -> T:
    """An instance of a dataclass, or an error that names the wrong setting. ``also`` are listed too."""
    for key in {"api_key", "base_url"} & settings.keys():
        raise InputError(
            f'"{key}" cannot be a setting. Keys and addresses come from the environment alone: '
            f"set OPENAI_{key.upper()} or ANTHROPIC_{key.upper()}."
        )
    known = {field.name: field for field in fields(cls) if field.init}  # type: ignore[arg-type]
    for key in settings:
        if key not in known:
            listed = f"Its settings are {', '.join([*known, *also])}." if known else "It takes no settings."
            raise InputError(f'there is no setting "{key}".{nearest(key, [*known, *also])} {listed}')
    for name, field in known.items():
        if name not in settings and field.default is MISSING and field.default_factory is MISSING:
            raise InputError(f'the setting "{name}" is missing. Give it {describe_type(field.type)}.')
    return cls(**{key: checked(key, value, known[key].type) for key, value in settings.items()})


def checked(key: str, value: Any, annotation: Any) -> Any:
    """``value`` as the annotation wants it: lists become tuples, and a lone item a tuple of one."""
    try:
        return _convert(value, annotation)
    except TypeError:
        raise InputError(f'"{key}" must be {describe_type(annotation)}, not {value!r:.60}.') from None


def require_items(key: str, items: Sequence[str]) -> None:
    """Refuse a list that would match nothing, or everything."""
    if not items or not all(item.strip() for item in items):
        raise InputError(f'"{key}" needs at least one item, and none may be blank.')


def _convert(value: Any, annotation: Any) -> Any:
    origin, options = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        for option in options:
            try:
                return _convert(value, option)
            except TypeError:
                continue
    elif origin is tuple:
        if isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_convert(item, options[0]) for item in items)
    elif origin is Literal:
        if (choice := value.strip().lower() if isinstance(value, str) else value) in options:
            return choice
    elif annotation in (int, float):
        if isinstance(value, int | annotation) and not isinstance(value, bool) and math.isfinite(value):
            return value if type(value) is int else annotation(value)
    elif annotation is Any or isinstance(value, origin or annotation):
        return value
    raise TypeError


def describe_type(annotation: Any) -> str:
    origin, options = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return " or ".join(describe_type(option) for option in options if option is not NoneType)
    if origin is Literal:
        return "one of " + ", ".join(json.dumps(option) for option in options)
    if origin is tuple:
        return "a list of texts" if options[0] is str else f"a list, each item {describe_type(options[0])}"
    return _WORDS.get(origin or annotation, "a value of the right kind")


def plain(value: Any) -> Any:
    """``value`` in the types that TOML, JSON and YAML share."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
