"""A second stage: which rows a rule hands over to one more metric, and what score they then need.

The optimizer and a test run both apply it to arrays, through the same lines.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause, Shape

if TYPE_CHECKING:
    import numpy as np

_NEEDED_DECIMALS = 4


class Band(NamedTuple):
    """How far a clause's score may lie from its bound, on each side, and still be near the cut."""

    failing_by: float
    passing_by: float

    @property
    def width(self) -> float:
        return self.failing_by + self.passing_by


@dataclass(frozen=True)
class Stage:
    """The rows near the cut get their verdict from ``metric``, a number from 0 to 1."""

    metric: str
    #: By clause. Empty if every row is escalated.
    bands: Mapping[str, Band]
    #: The score that a row needs at the band's failing edge, and at its passing edge.
    needs: tuple[float, float]
    #: Whether that score is a minimum, or a maximum since low scores are good.
    side: Literal["min", "max"] = "min"
    #: With "logit", the score that is needed moves between the edges in log-odds.
    scale: Literal["logit"] | None = None

    def needed(self, margins: Mapping[str, "np.ndarray"]) -> "np.ndarray":
        """The score that each row needs, from each clause's margins. NaN where it is not escalated."""
        import numpy as np

        # From 0 at the failing edge to 1 at the passing edge. The weakest clause counts.
        positions = np.min([self._positions(name, values) for name, values in margins.items()], axis=0)
        positions = np.where((positions >= 0) & (positions < 1), positions, np.nan)
        first, last = map(Shape(self.scale).apply, self.needs)
        needed = first + positions * (last - first)
        return np.round(1 / (1 + np.exp(-needed)) if self.scale else needed, _NEEDED_DECIMALS)

    def bounds(self, needed: float) -> Bounds:
        """The bounds on the metric for one escalated row."""
        return Bounds(**{self.side: needed})

    def near_scores(self, clause: Clause) -> str:
        """The scores of a clause that are near its cut, in the units of the printed rule."""
        band, low, high = self.bands[clause.name], clause.bounds.min, clause.bounds.max
        spans = [] if low is None else [Bounds(low - band.failing_by, low + band.passing_by)]
        spans += [] if high is None else [Bounds(high - band.passing_by, high + band.failing_by)]
        return " or ".join(str(span.divided(clause.shown_scale)) for span in spans)

    def in_words(self, clauses: Sequence[Clause]) -> str:
        first, last = self.needs
        needs = f"needs {self.bounds(first)}" + (f", easing to {last:g}" if last != first else "")
        if not self.bands:
            return f"but {self.metric} decides every row ({needs})"
        near = " or ".join(f"{clause.name} is {self.near_scores(clause)}" for clause in clauses)
        return f"but where {near}, {self.metric} decides ({needs})"

    def _positions(self, clause: str, margins: "np.ndarray") -> "np.ndarray":
        if not self.bands:
            return margins * 0 + 0.5  # an unscored row stays NaN
        band = self.bands[clause]
        return (margins + band.failing_by) / band.width
