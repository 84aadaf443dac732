"""Two quantities agree when they are the same amount, or one is the other properly rounded."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from operator import itemgetter

from calibrate.text.quantities.quantity import Amount, Code, Quantity
from calibrate.text.quantities.units import CLOCK_HOUR, MONEY, SHARE

# The share by which rounding may move an amount. Without a limit, 2 cups would do for 1.5.
ROUNDING = Decimal("0.1")
_ROUGH_ROUNDING = Decimal("0.2")
# From one unit to another it is less, or a week would do for 6.5 days.
_CONVERTED_ROUNDING = Decimal("0.05")
# What dividing leaves over.
_NOISE = Decimal("1e-20")

_value = itemgetter(0)


def agree(a: Quantity, b: Quantity, rounding: Decimal = ROUNDING) -> bool:
    """A quantity with no unit agrees with the same figure in any. "May 2027" agrees with "9 May 2027"."""
    return _confirms(a, b, rounding) or _confirms(b, a, rounding)


def distance(got: Quantity, wanted: Quantity, scales: Sequence[int] = ()) -> Decimal:
    """By the closest reading, in ``wanted``'s unit. Units that cannot be compared are left aside."""
    if wanted.kind == got.kind == "time":
        return min(abs(Decimal(a[1]) - Decimal(b[1])) for a in got.codes for b in wanted.codes) / 3600
    aim = wanted.amounts[0]
    values = [value for amount in got.amounts for value, _ in _in_units_of(amount, aim)] or [got.value]
    if got.scaled != wanted.scaled:
        values += [value / scale if got.scaled else value * scale for value in values for scale in scales]
    return min(abs(value - aim.value) for value in values)


class Stated:
    """The quantities of a source, so that ``claim in stated`` need not try them all.

    It is ``agree``, but that a claim may not add to a date or a version: "May" does not confirm "9 May".
    """

    def __init__(self, quantities: Iterable[Quantity], scales: Sequence[int] = ()) -> None:
        self._scales = scales
        self._quantities = list(quantities)
        #: Most claims repeat their source, and need no search.
        self._exact = {key for q in self._quantities for key in (_implied(q) if q.codes else q.amounts)}

    def __contains__(self, claim: Quantity) -> bool:
        if not self._exact.isdisjoint(claim.codes or claim.amounts):
            return True
        claim = claim.in_scales(self._scales)
        return any(_confirms(source, claim, ROUNDING) for source in self._near(claim))

    @cached_property
    def _alike(self) -> list[tuple[Amount, list[tuple[Decimal, Quantity]]]]:
        """The readings that differ in value alone: one of them, and all in order."""
        alike = defaultdict(list)
        for q in (quantity.in_scales(self._scales) for quantity in self._quantities):
            for value, step, unit, per in q.amounts:
                alike[Amount(Decimal(0), step, unit, per), q.kind, q.rough, q.scaled].append((value, q))
        return [(form, sorted(entries, key=_value)) for (form, *_), entries in alike.items()]

    def _near(self, claim: Quantity) -> Iterator[Quantity]:
        """If any of a form agrees, the next above or below does."""
        for form, entries in self._alike:
            for amount in claim.amounts:
                for value, step in _in_units_of(amount, form):
                    tolerance = max(step, form.step) / 2 + abs(value) * _NOISE
                    above = bisect_left(entries, value, key=_value)
                    neighbours = entries[max(above - 1, 0) : above + 1]
                    yield from (source for other, source in neighbours if abs(other - value) <= tolerance)


def _confirms(source: Quantity, claim: Quantity, rounding: Decimal) -> bool:
    if source.codes and claim.codes:
        return not set(_implied(source)).isdisjoint(claim.codes)
    if source.codes or claim.codes:
        coded, plain = (source, claim) if source.codes else (claim, source)
        if plain.amounts[0].unit in (None, CLOCK_HOUR if coded.kind == "time" else None) and not plain.scaled:
            return any(_same_figure(a, b) for a in coded.amounts for b in plain.amounts)
        if coded.kind != "version":  # what looked like one in "Margin 12.47" was not
            return False
    if rounding == ROUNDING and (source.rough or claim.rough):
        rounding = _ROUGH_ROUNDING
    return any(_same_amount(a, b, rounding) for a in source.amounts for b in claim.amounts)


def _implied(quantity: Quantity) -> Iterator[Code]:
    """Its codes, and their less exact forms: a day's month, or 2.4 of 2.4.1."""
    for code in quantity.codes:
        shortest = {"date": 2, "version": 3}.get(quantity.kind, len(code))
        yield from (code[:length] for length in range(min(shortest, len(code)), len(code) + 1))


def _same_figure(a: Amount, b: Amount) -> bool:
    return a.value == b.value and (a.step == b.step or a.value == a.value.to_integral_value())


def _same_amount(a: Amount, b: Amount, rounding: Decimal) -> bool:
    if a.unit and b.unit and a.unit.size != b.unit.size:
        rounding = min(rounding, _CONVERTED_ROUNDING) if rounding != _ROUGH_ROUNDING else rounding
    for value, step in _in_units_of(a, b):
        gap, size = abs(value - b.value), max(abs(value), abs(b.value))
        if gap <= size * _NOISE:
            return True
        coarse, fine = (value, b.value) if step > b.step else (b.value, value)
        half = max(step, b.step) / 2
        if step != b.step and -half <= abs(fine) - abs(coarse) < half and gap < size * rounding:
            return True
    return False


def _in_units_of(amount: Amount, other: Amount) -> Iterator[tuple[Decimal, Decimal]]:
    """The values and steps that an amount may have in another's units."""
    value, step, ours, theirs = amount.value, amount.step, amount.unit, other.unit
    if amount.per and other.per and amount.per != other.per:
        if not amount.per.is_like(other.per):
            return
        ratio = other.per.size / amount.per.size
        value, step = value * ratio, step * ratio
    if ours and theirs:
        if ours.is_like(theirs):
            ratio = ours.size / theirs.size
            yield (value - ours.zero) * ratio + theirs.zero, step * ratio
        return
    yield value, step
    # A bare 0.35 is also 35%, or 35 cents.
    if (unit := ours or theirs) and unit.kind in (SHARE, MONEY):
        ratio = unit.size if ours else 1 / unit.size
        yield value * ratio, step * ratio
