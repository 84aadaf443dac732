"""What the reader finds."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from calibrate.text.quantities.units import SHARE, Unit

#: What identifies a date, a time or a version, such as ``("date", 4, 9)``.
Code = tuple[str | int, ...]


class Amount(NamedTuple):
    """One reading of a number."""

    #: With its sign and scale: "-1.2 million" is -1200000.
    value: Decimal
    #: The worth of its last digit, which is 100000 there. An exact fraction has 0.
    step: Decimal
    unit: Unit | None = None
    #: The unit under the line, in a rate.
    per: Unit | None = None

    def times(self, factor: Decimal | int) -> Self:
        return self._replace(value=self.value * factor, step=self.step * abs(Decimal(factor)))


class Quantity(NamedTuple):
    """``text`` stands from ``start`` to ``end``. A date's year is a quantity of its own."""

    text: str
    start: int
    end: int
    #: The likeliest reading first. "5m" is metres, minutes or millions.
    amounts: tuple[Amount, ...]
    kind: Literal["amount", "date", "time", "version"] = "amount"
    #: The readings of a date, a time or a version. "4:45" is in the morning or the afternoon.
    codes: tuple[Code, ...] = ()
    #: False for one that can match a number and claims none: "first", "a week", "Step 2".
    firm: bool = True
    #: After "about", or the like.
    rough: bool = False
    #: Written with a scale, such as "million".
    scaled: bool = False
    #: That scale, which the other end of a range may share.
    scale: int = 1

    @property
    def value(self) -> Decimal:
        """An amount's likeliest value; the day, the hour, or the start of a version."""
        return self.amounts[0].value

    def in_scales(self, scales: Sequence[int]) -> Self:
        """With the readings that a question or a table's heading adds by saying "in millions"."""
        if not scales or self.scaled or self.kind in ("date", "time"):
            return self
        scalable = [amount for amount in self.amounts if not amount.unit or amount.unit.kind != SHARE]
        return self._replace(amounts=(*self.amounts, *(a.times(scale) for a in scalable for scale in scales)))
