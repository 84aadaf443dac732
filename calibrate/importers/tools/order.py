"""Putting messages or spans in the order in which they happened. Many exports have the newest first."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

Item = TypeVar("Item")


def in_order(items: Sequence[Item], times: Sequence[Any]) -> list[Item]:
    """The items sorted by their times, if each has a number or an ISO date. Otherwise as they are."""
    keys = [key for key in map(_number, times) if key is not None]
    if len(keys) < len(items):
        return list(items)
    if keys and keys[0] > keys[-1] and keys == sorted(keys, reverse=True):
        return list(reversed(items))  # Those with equal times are the wrong way round too.
    return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__)]


def _number(time: Any) -> Decimal | None:
    with suppress(InvalidOperation):
        return number if (number := Decimal(str(time))).is_finite() else None
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(time))
        return Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return None
