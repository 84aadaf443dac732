"""The rule: named clauses that must all hold, each bounds on a weighted sum of metrics.

The optimizer applies it to arrays and a test run to single numbers, through the same lines.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from calibrate.stats.bounds import Bounds

if TYPE_CHECKING:
    from calibrate.stats.stage import Stage

# single: one named metric. checks: fixed checks alone, with nothing tuned.
# criteria: a blend for each criterion, under its name.
Kind = Literal["blend", "best", "single", "all", "criteria", "checks"]

BLEND = "blend"
#: A probability is held this far from 0 and 1, so that its log-odds stay finite.
LOGIT_LIMIT = 1e-4


@dataclass(frozen=True)
class Shape:
    """How a metric is read: as it is, as log-odds, or as its distance from a good value."""

    scale: Literal["logit"] | None = None
    around: float | None = None

    def apply(self, value: Any) -> Any:
        """``value`` is a number or an array."""
        if self.scale == "logit":
            value = _log_odds(value)
        return value if self.around is None else abs(value - self.around)

    @property
    def suffix(self) -> str:
        return ("_logit" if self.scale else "") + ("" if self.around is None else "_distance")


AS_IT_IS = Shape()


@dataclass(frozen=True)
class Term:
    """One metric's part in a clause."""

    metric: str
    weight: float = 1.0
    shape: Shape = AS_IT_IS
    #: Its median over the passing rows. It only serves to explain a failure.
    typical: float | None = None

    @property
    def name(self) -> str:
        """What the shaped value is called in verdicts and files."""
        return self.metric + self.shape.suffix

    def read(self, values: Mapping[str, Any]) -> Any:
        """The shaped, unweighted value."""
        return self.shape.apply(values[self.metric])


@dataclass(frozen=True)
class Clause:
    name: str
    terms: tuple[Term, ...]
    bounds: Bounds
    #: False for one metric's own threshold, which is a single term of weight 1.
    blended: bool = False

    @classmethod
    def on(cls, metric: str, bounds: Bounds) -> "Clause":
        """One metric's own threshold."""
        return cls(metric, (Term(metric),), bounds)

    @property
    def weights(self) -> dict[str, float]:
        return {term.name: term.weight for term in self.terms}

    @property
    def typical(self) -> dict[str, float]:
        return {term.name: term.typical for term in self.terms if term.typical is not None}

    def score(self, values: Mapping[str, Any]) -> Any:
        """The weighted sum, from the metrics' own values."""
        return self.weigh({term.name: term.read(values) for term in self.terms})

    def weigh(self, shaped: Mapping[str, Any]) -> Any:
        """The sum of shaped values, in one order so that numbers and arrays agree to the last bit."""
        total = 0.0
        for term in self.terms:
            total = total + term.weight * shaped[term.name]
        return total

    @property
    def typical_score(self) -> float | None:
        """The score of an output whose every metric is typical of the passing rows."""
        parts = [term.weight * term.typical for term in self.terms if term.typical is not None]
        return sum(parts) if len(parts) == len(self.terms) else None

    @property
    def shown_scale(self) -> float:
        """Dividing by it gives a lone metric its own units, and a sum of costs an upper bound."""
        if len(self.terms) == 1:
            return self.terms[0].weight or 1
        return -1 if all(term.weight < 0 for term in self.terms) else 1

    @property
    def shown_weights(self) -> dict[str, float]:
        return {name: weight / self.shown_scale for name, weight in self.weights.items()}

    def __str__(self) -> str:
        if not self.blended:
            return f"{self.name} {self.bounds}"
        terms, scale = self.terms, self.shown_scale
        bounds = self.bounds.divided(scale)
        if len(terms) == 1:
            return f"{terms[0].name} {bounds}"
        weights = sorted(((t.weight / scale, t.name) for t in terms), key=lambda pair: pair[0] < 0)
        parts = [f"{'-' if weight < 0 else '+'} {abs(weight):g} × {name}" for weight, name in weights]
        return f"{' '.join(parts).removeprefix('+ ')} {bounds}"


@dataclass(frozen=True)
class Rule:
    kind: Kind = "checks"
    clauses: tuple[Clause, ...] = ()
    #: What decides the rows near the cut, in place of the clauses.
    stage: "Stage | None" = None

    @classmethod
    def of_bounds(cls, kind: Kind, bounds: Mapping[str, Bounds]) -> "Rule":
        """A clause for each metric's own threshold."""
        return cls(kind, tuple(Clause.on(metric, sides) for metric, sides in bounds.items()))

    @property
    def terms(self) -> list[Term]:
        return [term for clause in self.clauses for term in clause.terms]

    @property
    def reads(self) -> list[str]:
        """The metrics that a test run computes for every row."""
        return list(dict.fromkeys(term.metric for term in self.terms))

    @property
    def metrics(self) -> list[str]:
        """The names of the values in a verdict's scores."""
        return list(dict.fromkeys(term.name for term in self.terms))

    @property
    def names(self) -> set[str]:
        """Every metric that a verdict may rest on, shaped or not, in either stage."""
        return {*self.reads, *self.metrics, *([self.stage.metric] if self.stage else [])}

    @property
    def bounds(self) -> dict[str, Bounds]:
        return {clause.name: clause.bounds for clause in self.clauses}

    @property
    def weights(self) -> dict[str, float]:
        """Those of a single blend. Each criterion has its own, in its clause."""
        return self.clauses[0].weights if self.kind == "blend" else {}

    def __str__(self) -> str:
        return self.clauses_text + (f"; {self.stage.in_words(self.clauses)}" if self.stage else "")

    @property
    def clauses_text(self) -> str:
        """The rule in words, less its second stage."""
        if self.kind == "criteria":
            return "; ".join(f"{clause.name}: {clause}" for clause in self.clauses)
        return " and ".join(map(str, self.clauses)) or "fixed checks"


def _log_odds(chance: Any) -> Any:
    if isinstance(chance, int | float):
        held = min(max(chance, LOGIT_LIMIT), 1 - LOGIT_LIMIT)
        return math.log(held / (1 - held))
    import numpy as np

    held = np.clip(chance, LOGIT_LIMIT, 1 - LOGIT_LIMIT)
    return np.log(held / (1 - held))
