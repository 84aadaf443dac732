"""The user's own ``Scorer`` class, which is built as a built-in one is, and also pins its source."""

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from calibrate import user_code
from calibrate.errors import InputError
from calibrate.goldens.inherited import guarded
from calibrate.goldens.row import Row
from calibrate.scorers.base import Scorer


def scorer_class(name: str) -> type[Scorer] | None:
    """The scorer that ``module:name`` stands for, or ``None`` if that is a function."""
    found: Any = user_code.load(name) if user_code.is_class(name) else None
    return _with_source(found, name) if found and issubclass(found, Scorer) else None


@cache
def _with_source(user_class: Any, name: str) -> type[Scorer]:
    if any(field.name == "source" for field in fields(user_class)):
        raise InputError(f'{name} has a setting "source", where a fit keeps a hash of its code. Rename it.')

    @dataclass(frozen=True, kw_only=True)
    class Pinned(user_class):
        __doc__ = user_class.__doc__

        source: str | None = None

        def extra_keys(self) -> tuple[str, ...] | None:
            return super().extra_keys() if "extra_keys" in vars(user_class) else None

        def viewed(self, row: Row) -> Row:
            return guarded(super().viewed(row))

        def pinned(self) -> Any:
            return replace(super().pinned(), source=user_code.digest(name))

        def __reduce__(self) -> tuple[Any, ...]:
            return _rebuilt, (name, {field.name: getattr(self, field.name) for field in fields(self)})

    return Pinned


def _rebuilt(name: str, settings: dict[str, Any]) -> Scorer:
    return _with_source(user_code.load(name), name)(**settings)
