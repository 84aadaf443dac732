"""What the last fit was told, beyond its config, and so what a refit keeps.

It is a three-way merge. The last fit stored what its config said, so whatever differs from that came from a
flag or an edit. That is kept, unless the config has since changed its mind on the same point.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from calibrate.display import shell_line
from calibrate.fitting.refit import reading_flags, suite_of
from calibrate.fitting.suite import AIMS, Suite, as_flags, check_seal
from calibrate.settings import plain
from calibrate.tolerances import Check, Tolerances

#: These only make sense together, so a config that changes one has spoken of them all.
_AIM_KEYS = (*AIMS, "confidence")


@dataclass(frozen=True)
class Options:
    """What a fit is told by flags or keywords."""

    #: The keys of a ``Suite``; ``None`` is not given.
    keys: Mapping[str, Any] = field(default_factory=dict)
    checks: Sequence[Any] = ()
    #: The keywords of ``read_goldens``.
    reading: Mapping[str, Any] = field(default_factory=dict)
    #: The keys of a ``Suite`` that were given in full, even if empty. The last fit adds nothing to them.
    replaced: Collection[str] = ()

    def over(self, suite: Suite, reading: Mapping[str, Any]) -> tuple[Suite, dict[str, Any]]:
        merged = {**reading, **self.reading}
        if "map" in reading and "map" in self.reading:
            merged["map"] = reading["map"] | self.reading["map"]
        return suite.overridden(self.checks, **self.keys), merged

    def __str__(self) -> str:
        """As flags, or by name where no flag can say it."""
        words = [as_flags({key: value}, ()) or [f"[{key}]"] for key, value in self.keys.items()]
        words += [as_flags({}, [check]) or [f"[the check {check.name}]"] for check in self.checks]
        return shell_line([word for flag in words for word in flag] + reading_flags(self.reading))


def kept_options(old: Tolerances, config: Suite, given: Options) -> Options:
    """The options of ``old`` that neither today's ``config`` nor the ``given`` ones speak of."""
    told, now = suite_of(old), (config if config.origin else config.with_origin(None)).configured() or {}
    then = old.fitted.configured if config.origin else {}
    if then is None:
        then = _assumed_config(old, told, config)
    settled = {key for key, value in given.keys.items() if value is not None} | {*given.replaced}
    if settled & set(AIMS):
        # A new limit is as sure as the old one was, and any other aim has nothing to be sure of.
        settled |= {*AIMS} if settled & {"max_false_pass", "max_false_fail"} else {*_AIM_KEYS}
    stored, keys = told.stored(), {}
    for key, value in stored.items():
        group: tuple[str, ...] = _AIM_KEYS if key in _AIM_KEYS else (key,)
        if key == "panel" and not then:
            group = ("panel", "metrics")  # a first config's [metrics] tables are a panel too
        if key not in settled and value != then.get(key) and all(then.get(k) == now.get(k) for k in group):
            keys[key] = value
    newer = [check for check in config.checks if check_seal(check) not in then.get("checks", ())]
    newer += given.checks
    checks = [
        check
        for check in (() if "checks" in settled else told.checks)
        if check_seal(check) not in then.get("checks", ()) and not any(_replaces(n, check) for n in newer)
    ]
    return Options(keys, checks, _kept_reading(old, then, now, given))


def _assumed_config(old: Tolerances, told: Suite, config: Suite) -> dict[str, Any]:
    """For a fit that stored no config: it had none, or had today's under flags, or was all config."""
    is_project = config.origin is not None and config.origin.config is None
    if old.fitted.flags:
        return config.configured() or {}
    if old.config or is_project:
        return told.with_origin(None, old.fitted.reading if is_project else {}).configured() or {}
    return {}


def _kept_reading(
    old: Tolerances, then: Mapping[str, Any], now: Mapping[str, Any], given: Options
) -> dict[str, Any]:
    before, after = then.get("reading", {}), now.get("reading", {})
    return {
        key: value
        for key, value in plain(old.fitted.reading).items()
        if value != before.get(key) == after.get(key) and (key == "map" or key not in given.reading)
    }


def _replaces(new: Check, old: Check) -> bool:
    """Whether it is the same check with other numbers, as ``words,max=100`` is beside ``words,max=80``."""

    def identity(check: Check) -> dict[str, Any]:
        table = plain(check.to_table())
        return {key: value for key, value in table.items() if key not in ("min", "max", "required")}

    return identity(new) == identity(old) and old.bounds.to_table().keys() <= new.bounds.to_table().keys()
