"""The pass-rate gate, as ``check``, the assertions and the pytest plugin all apply it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from calibrate.display import exact_percent, percent
from calibrate.errors import InputError

# 7 of 100 reach 0.07, though 0.07 × 100 is a hair over 7.
_ROUNDING = 1e-9


@dataclass(slots=True)
class PassCount:
    """Unscored rows count against the rate, so a scorer's failure never raises it."""

    passed: int = 0
    failed: int = 0
    unscored: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[bool | None]) -> "PassCount":
        listed = list(outcomes)
        return cls(listed.count(True), listed.count(False), listed.count(None))

    def add(self, passed: bool | None) -> None:
        if passed:
            self.passed += 1
        elif passed is None:
            self.unscored += 1
        else:
            self.failed += 1

    @property
    def rows(self) -> int:
        return self.passed + self.failed + self.unscored

    @property
    def share(self) -> float:
        return self.passed / self.rows

    def needed(self, rate: float) -> int:
        """The fewest passes that reach ``rate``."""
        return math.ceil(self.rows * rate - _ROUNDING)

    def reaches(self, rate: float) -> bool | None:
        """``None`` when the rate is missed only for want of scores."""
        if self.passed >= self.needed(rate):
            return True
        return None if self.passed + self.unscored >= self.needed(rate) else False

    def against(self, rate: float) -> str:
        return (
            f"{self.passed:,} of {self.rows:,} passed ({percent(self.share, apart_from=rate)}); "
            f"a pass rate of {exact_percent(rate)} needs {self.needed(rate):,}"
        )


def checked_rate(rate: Any, name: str = "min_pass_rate") -> float:
    if isinstance(rate, bool) or not isinstance(rate, int | float) or not 0 <= rate <= 1:
        shown = f"{rate:g}" if isinstance(rate, float) else repr(rate)
        raise InputError(f"{name} is {shown}. Give a share from 0 to 1: 0.9 means 90%.")
    return rate
