"""The one comparison behind every verdict."""

from dataclasses import dataclass
from math import inf
from typing import Any, Literal

# higher, lower: that end is good. band: both ends may be bad. either: the labels decide which end.
Direction = Literal["higher", "lower", "band", "either"]


@dataclass(frozen=True, slots=True)
class Bounds:
    """``min <= score <= max``. A missing side accepts everything."""

    min: float | None = None
    max: float | None = None

    def contains(self, score: Any) -> Any:
        """Whether a score passes; for an array of scores, an array of answers."""
        low = -inf if self.min is None else self.min
        high = inf if self.max is None else self.max
        return (low <= score) & (score <= high)

    def margin(self, score: Any) -> Any:
        """How far inside the bounds a score lies, or each of an array; below 0 outside them."""
        above = inf if self.min is None else score - self.min
        below = inf if self.max is None else self.max - score
        if isinstance(score, int | float):
            return min(above, below)
        import numpy as np

        return np.minimum(above, below)

    def divided(self, scale: float) -> "Bounds":
        """The bounds on ``score / scale``."""
        low, high = (None if side is None else side / scale + 0.0 for side in (self.min, self.max))
        return Bounds(low, high) if scale > 0 else Bounds(high, low)

    def to_table(self) -> dict[str, float]:
        """The sides that are set."""
        return {side: value for side, value in (("min", self.min), ("max", self.max)) if value is not None}

    def __str__(self) -> str:
        if self.min is not None and self.max is not None:
            return f"{self.min:.10g} to {self.max:.10g}"
        if self.min is not None:
            return f">= {self.min:.10g}"
        return "any" if self.max is None else f"<= {self.max:.10g}"
