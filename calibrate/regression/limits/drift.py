"""How a run stands against the last reviewed one, which several accepted baselines may lie between."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from calibrate.regression.limits.budgets import Spending

#: ``fell`` and ``changed`` are beyond chance; only a person can say that the second is for the worse.
#: ``settled`` is by a review against that run, which found this one no worse.
Outcome = Literal["within", "fell", "changed", "settled"]


class Drifted(NamedTuple):
    """An answer in the last reviewed run, and now. Leaks are masked."""

    input: str
    old: str | None
    new: str


class Drift(NamedTuple):
    #: The baselines that were accepted since, if the history has them.
    steps: int = 0
    #: ``None`` where nothing was measured, and there are only problems to tell of.
    outcome: Outcome | None = None
    #: The pass rates then and now, by today's rule, on the inputs that both have.
    pass_rates: tuple[float, float] | None = None
    #: In the chance of passing.
    change: float | None = None
    #: The inputs that got worse, or that changed.
    ids: tuple[str, ...] = ()
    #: The ``ratio`` budgets that the run is over, against that run.
    over_budget: Sequence[Spending] = ()
    #: What is wrong with the history's files, in sentences.
    problems: Sequence[str] = ()
    #: Of a drift beyond chance, those that moved most, unless texts are to be left out.
    examples: Sequence[Drifted] = ()

    @property
    def is_beyond_chance(self) -> bool:
        return self.outcome in ("fell", "changed")

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "over_budget": [each.to_dict() for each in self.over_budget],
            "examples": [each._asdict() for each in self.examples],
        }
