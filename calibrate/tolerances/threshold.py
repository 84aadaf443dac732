"""A metric's own tuned bounds, with the signature of the scorer that they were tuned on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.scorers import Metric, Scorer, registry
from calibrate.stats.bounds import Bounds
from calibrate.tolerances.check import Check
from calibrate.tolerances.storage import format_1
from calibrate.tolerances.storage.evidence import seal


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
        return cls(metric.name, signature, bounds, _seal_of(signature, type(metric.scorer)))

    @cached_property
    def metric(self) -> Metric:
        return Metric.build(self.name, {k: v for k, v in self.signature.items() if k != "version"})

    def changes(self) -> list[str]:
        """How today's scorer differs from the fitted one, corrections aside. Each voids the bounds."""
        current = self._version()
        fitted = self.signature.get("version", current)
        if fitted != current and not self.corrections():
            return [version_changed(self.name, fitted, current)]
        scorer = registry.resolve(self._scorer_name())[0]
        if self.seal not in (None, _seal_of(self.signature, scorer), format_1.scorer_seal(self.signature)):
            return [f"the settings of {self.name} were edited after the fit"]
        now = self.metric.scorer.pinned().settings()
        return [
            setting_changed(self.name, key, self.signature[key], value)
            for key, value in now.items()
            if self.seal and self.signature.get(key, value) != value
        ]

    def corrections(self) -> list[str]:
        """The correction that an upgrade has made to the scorer since the fit, if any."""
        return _corrections(self.name, self._scorer_name(), self.signature.get("version"), self._version())

    def file_format(self) -> int:
        """The lowest format of a tolerances file that can hold it."""
        return registry.resolve(self._scorer_name())[0].file_format(self.signature)

    def _scorer_name(self) -> str:
        return self.signature.get("scorer", self.name)

    def _version(self) -> int:
        return registry.resolve(self._scorer_name())[0].version

    def __getstate__(self) -> dict[str, Any]:
        # Another process builds its own scorer, and so notices if that one differs.
        return {key: value for key, value in vars(self).items() if key != "metric"}


def _seal_of(signature: Mapping[str, Any], scorer: type[Scorer]) -> str:
    """A setting that may be edited counts as its default, and not at all if that is unset."""
    usual = {name: getattr(scorer, name) for name in (*scorer.neutral_settings, *scorer.editable_settings)}
    return seal({name: value for name, value in {**signature, **usual}.items() if value is not None})


def _corrections(name: str, scorer_name: str, fitted: Any, current: int) -> list[str]:
    """A built-in scorer keeps its meaning and scale from version to version. Nobody vouches for another's."""
    scorer = registry.resolve(scorer_name)[0]
    built_in = f"{scorer.__module__}:{scorer.__name__}" in registry.BUILT_IN.values()
    corrected = built_in and isinstance(fitted, int) and 1 <= fitted < current
    return [version_changed(name, fitted, current)] if corrected else []


def version_changed(name: str, fitted: Any, current: int) -> str:
    return f"{name} was fitted with version {fitted} of its scorer, and this is version {current}"


def setting_changed(name: str, key: str, fitted: Any, current: Any) -> str:
    return f"the {key} of {name} was {fitted} at the fit, and is now {current}"


Pin = Mapping[str, Any]


def pin_of(check: Check) -> Pin:
    """The scorer's version, and whatever identifies its model or code beyond the user's settings."""
    scorer = check.metric.scorer
    given = scorer.settings()
    found = {key: value for key, value in scorer.pinned().settings().items() if given.get(key) != value}
    return {"version": scorer.version, **found}


def pin_changes(check: Check, pin: Pin) -> list[str]:
    """How today's scorer differs from the pinned one, corrections aside."""
    scorer, name = check.metric.scorer, f"the check {check.name}"
    if pin.get("version", scorer.version) != scorer.version and not pin_corrections(check, pin):
        return [version_changed(name, pin["version"], scorer.version)]
    now = scorer.pinned().settings() if pin.keys() - {"version"} else {}
    return [setting_changed(name, key, pin[key], new) for key, new in now.items() if pin.get(key, new) != new]


def pin_corrections(check: Check, pin: Pin) -> list[str]:
    metric = check.metric
    return _corrections(
        f"the check {check.name}", metric.scorer_name, pin.get("version"), metric.scorer.version
    )
