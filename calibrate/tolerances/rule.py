"""How tuned metrics combine into a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from calibrate.display import number
from calibrate.scorers.base import Score
from calibrate.stats.bounds import Bounds
from calibrate.tolerances.verdict import Finding

# single: one named metric. checks: fixed checks alone, with nothing tuned.
Kind = Literal["blend", "best", "single", "all", "checks"]

BLEND = "blend"


def weighted_sum(weights: Mapping[str, float], values: Mapping[str, Any]) -> Any:
    """A blend's score, for numbers or arrays, added in one order so that both agree to the last bit."""
    total = 0.0
    for name, weight in weights.items():
        total = total + weight * values[name]
    return total


@dataclass(frozen=True)
class Rule:
    """Bounds that must all hold. A blend has one, named ``blend``, on its weighted sum."""

    kind: Kind = "checks"
    bounds: Mapping[str, Bounds] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    #: Each blended metric's median over the passing rows. It only serves to explain a failure.
    typical: Mapping[str, float] = field(default_factory=dict)

    @property
    def metrics(self) -> list[str]:
        """The metrics that a test run computes."""
        return list(self.weights if self.kind == "blend" else self.bounds)

    def findings(self, scores: Mapping[str, Score]) -> list[Finding]:
        """Hold one row's scores against the rule."""
        if self.kind == "blend":
            return [self._blended(scores)]
        return [Finding(name, scores[name].value, b, scores[name].reason) for name, b in self.bounds.items()]

    def __str__(self) -> str:
        if self.kind != "blend":
            return " and ".join(f"{name} {bounds}" for name, bounds in self.bounds.items()) or "fixed checks"
        terms = " ".join(f"{'-' if w < 0 else '+'} {abs(w):g} × {name}" for name, w in self.weights.items())
        return f"{terms.removeprefix('+ ')} {self.bounds[BLEND]}"

    def _blended(self, scores: Mapping[str, Score]) -> Finding:
        bounds = self.bounds[BLEND]
        values: dict[str, float] = {}
        for name in self.weights:
            value, reason = scores[name]
            if value is None:
                return Finding(BLEND, None, bounds, f"{name} has no score ({reason})")
            values[name] = value
        total = weighted_sum(self.weights, values)
        return Finding(BLEND, total, bounds, "" if bounds.contains(total) else self._culprits(values, scores))

    def _culprits(self, values: Mapping[str, float], scores: Mapping[str, Score]) -> str:
        losses = {name: self.weights[name] * (usual - values[name]) for name, usual in self.typical.items()}
        worst = sorted((name for name in losses if losses[name] > 0), key=lambda name: -losses[name])
        notes = [
            f"{name} {number(values[name])} (good outputs have about {number(self.typical[name])}"
            + (f"; {scores[name].reason})" if scores[name].reason else ")")
            for name in worst[:3]
            if losses[name] >= losses[worst[0]] / 4
        ]
        return f"pulled down by {', '.join(notes)}" if notes else ""
