"""Quantities that stand side by side and share something: "$2-3 million", "1 hour 30 minutes"."""

import re
from decimal import Decimal

from calibrate.text.quantities.measures import LABEL, LOOK_BACK
from calibrate.text.quantities.quantity import Amount, Quantity
from calibrate.text.quantities.units import (
    MONEY,
)

_LABELS = re.compile(rf"\b(?i:{LABEL})s (?:\d\d?(?:[-–]|,? and |, | & ))+\Z")

_RANGE = re.compile(r" ?[-–—~〜～到至] ?| (?:to|or|and) ")
_FOREIGN_RANGE = re.compile(r" (?:bis|[aà]|al|hasta|até|tot|till?|до|do|ile) |から")
_FOREIGN_AND = re.compile(r" (?:und|y|et?|en|och|og|i|и|ve|dan) | و ?|零|と")
_YEARS = re.compile(r"[12]\d{3}-\d\d")
_COMPOUND = re.compile(r",? ?(?:and )?")


def joined(text: str, first: Quantity, second: Quantity, is_foreign: bool) -> tuple[Quantity, Quantity]:
    """Neighbours, with what each takes from the other."""
    if (
        first.kind != "amount"
        or second.kind != "amount"
        or not 0 <= second.start - first.end <= len(" out of ")
    ):
        return first, second
    between, a, b = text[first.end : second.start], first.amounts[0], second.amounts[0]
    if not first.firm and _LABELS.search(text, max(second.start - 2 * LOOK_BACK, 0), second.start):
        return first, second._replace(firm=False)
    if b.value and (between == " out of " or (between == " in " and a.value < b.value and not b.unit)):
        return _with_reading(Amount(a.value / b.value, Decimal(0)), first, second)
    if (
        a.unit
        and b.unit
        and (a.unit.kind == b.unit.kind or (is_foreign and a.unit.is_like(b.unit)))
        and a.unit.size > b.unit.size
        and (_COMPOUND.fullmatch(between) or (is_foreign and _FOREIGN_AND.fullmatch(between)))
    ):
        total = a.value * a.unit.size / b.unit.size + b.value  # "1 hour 30 minutes"
        return _with_reading(b._replace(value=total), first, second)
    if (
        not (_RANGE.fullmatch(between) or (is_foreign and _FOREIGN_RANGE.fullmatch(between)))
        or not first.firm
    ):
        return first, second
    if between == " and " and not text.endswith(("between ", "Between "), 0, first.start):
        return first, second
    return _range(first, second)


def _with_reading(amount: Amount, *both: Quantity) -> tuple[Quantity, Quantity]:
    first, second = (quantity._replace(amounts=(*quantity.amounts, amount)) for quantity in both)
    return first, second


def _range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """The ends of "$2-3 million" share a currency and a scale, and those of "2019-20" a century."""
    a, b = low.amounts[0], high.amounts[0]
    if _YEARS.fullmatch(f"{low.text}-{high.text}") and b.value > a.value % 100:
        return low, high._replace(amounts=(a._replace(value=a.value // 100 * 100 + b.value), b))
    if (high.scaled or high.scale > 1) and not low.scaled and a.value * high.scale <= b.value:
        low = low._replace(amounts=tuple(amount.times(high.scale) for amount in low.amounts), scaled=True)
    if b.unit and not a.unit:
        low = _in_unit_of(low, b)
    elif a.unit and not b.unit and a.unit.kind.startswith(MONEY) and a.value < b.value:
        high = _in_unit_of(high, a._replace(per=b.per))
    return low, high


def _in_unit_of(quantity: Quantity, other: Amount) -> Quantity:
    return quantity._replace(
        amounts=tuple(a._replace(unit=other.unit, per=other.per) for a in quantity.amounts)
    )
