"""A metric's own tuned bounds, with the signature of the scorer that they were tuned on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.files import checksum
from calibrate.scorers import Metric, table
from calibrate.stats.bounds import Bounds


@dataclass(frozen=True)
class Threshold:
    name: str
    #: The scorer's name, version and settings, as they were at the fit.
    signature: Mapping[str, Any]
    #: ``None`` when the metric did not separate the labels.
    bounds: Bounds | None
    #: A hash of the signature, which shows a setting edited after the fit.
    seal: str | None = None

    @classmethod
    def of(cls, metric: Metric, bounds: Bounds | None) -> "Threshold":
        signature = metric.signature()
        return cls(metric.name, signature, bounds, _seal(signature))

    @cached_property
    def metric(self) -> Metric:
        return Metric.build(self.name, {k: v for k, v in self.signature.items() if k != "version"})

    def changes(self) -> list[str]:
        """How today's scorer differs from the one that was fitted. Empty when the threshold holds."""
        current = table.resolve(self.signature.get("scorer", self.name))[0].version
        fitted = self.signature.get("version", current)
        if fitted != current:
            return [
                f"{self.name} was fitted with version {fitted} of its scorer, and this is version {current}"
            ]
        if self.seal not in (None, _seal(self.signature)):
            return [f"the settings of {self.name} were edited after the fit"]
        now = self.metric.scorer.pinned().settings()
        return [
            f"the {key} of {self.name} was {self.signature[key]} at the fit, and is now {value}"
            for key, value in now.items()
            if self.seal and self.signature.get(key, value) != value
        ]


def _seal(signature: Mapping[str, Any]) -> str:
    return checksum(json.dumps(signature, sort_keys=True, default=str))[:8]
