"""How far a numeric answer is from the right one."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from calibrate.display import excerpt
from calibrate.scorers.base import NONE_FOUND, Absent, PairScorer, Score
from calibrate.scorers.numbers import numbers_in

_SCIENTIFIC = re.compile(r"(?<![\w.])\d++(?:\.\d++)?[eE][-+]?\d{1,2}\b")
# Not a part of a date, such as 1/2/2025.
_FRACTION = re.compile(r"(?<![\w./])(?:(\d{1,9}) )?(\d{1,9})/([1-9]\d{0,8})(?![\w/]|\.\d)")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")


@dataclass(frozen=True, kw_only=True)
class NumberError(PairScorer):
    """Distance of the output's number from the reference's; `max` is the tolerance.

    With `relative = true` it is a share of the reference's, unless that is 0. Of several numbers in a text,
    `pick` takes the "last" or the "first". A fraction, such as 3/4, is one number. An output with no number
    fails a check, and has no score in a fit.
    """

    relative: bool = False
    pick: Literal["last", "first"] = "last"

    direction = "lower"
    family = "numbers"
    default_bounds = NONE_FOUND
    usual_fields = ("reference",)

    def compare(self, output: str, target: str) -> Score:
        got, wanted = self._number(output), self._number(target)
        if wanted is None:
            return Score(None, f"the {self.needs()} has no number")
        if got is None:
            return Absent(None, "the output has no number")
        error = abs(got - wanted) / (abs(wanted) if self.relative and wanted else 1)
        return Score(
            float(error), f"{excerpt(f'{got:f}')} instead of {excerpt(f'{wanted:f}')}" if error else ""
        )

    def _number(self, text: str) -> Decimal | None:
        text = _FRACTION.sub(_divided, _LATEX_FRACTION.sub(r"\1/\2", text))
        text = _SCIENTIFIC.sub(_written_out, text)
        found = [value for value, firm in numbers_in(text) if firm]
        return found[-1 if self.pick == "last" else 0] if found else None


def _written_out(match: re.Match[str]) -> str:
    return f"{Decimal(match[0]):f}"


def _divided(match: re.Match[str]) -> str:
    whole, above, below = match.groups("0")
    return f"{Decimal(whole) + Decimal(above) / Decimal(below):f}"
