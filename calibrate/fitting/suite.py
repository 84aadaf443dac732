"""Every option of a fit, from flags, keywords and a ``--config`` file."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from calibrate.errors import InputError
from calibrate.fitting.panel import PRESETS
from calibrate.optimizer.objective import Goal, Objective
from calibrate.scorers import Metric
from calibrate.settings import build, checked, plain
from calibrate.tolerances import Check
from calibrate.tolerances.storage.evidence import seal
from calibrate.tolerances.storage.file import parse_checks
from calibrate.tolerances.storage.toml_ import place, read_toml
from calibrate.user_code import name_of

RuleName = Literal["blend", "best", "all", "criteria"]

# Each of these decides where a threshold goes, so that one given later replaces them all.
AIMS = ("objective", "cost_ratio", "max_false_pass", "max_false_fail")
# Checks have tables of their own, and probes change no rule.
_NOT_STORED = ("checks", "probes")
# The flags that are not named as their keys are.
_FLAGS = {"panel": "metric", "tags": "tag"}


class Origin(NamedTuple):
    """Where a suite's options came from, before any flag."""

    #: ``None`` for a project's suite.
    config: Path | None
    suite: "Suite"
    #: The keywords of ``read_goldens`` that a project's suite has.
    reading: Mapping[str, Any]


@dataclass(frozen=True)
class Suite:
    """The fields are the keys of a config file. Most are flags of ``calibrate fit`` too."""

    rule: RuleName | None = None
    thorough: bool = False
    objective: Goal | None = None
    cost_ratio: float | None = None
    max_false_pass: float | None = None
    max_false_fail: float | None = None
    confidence: float | None = None
    seed: int = 0
    tags: tuple[str, ...] = ()
    probes: bool = True
    #: The metrics to tune, as names or, in code, functions. By default, those under ``metrics``.
    panel: tuple[Any, ...] = ()
    #: The metric, or in code the function, that decides the rows near the cut.
    escalate: Any = None
    #: Each metric's settings, by name.
    metrics: dict[str, Any] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()
    #: No key: it is ``None`` unless the suite was read from a config file or a project.
    origin: Origin | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if not callable(self.escalate):
            checked("escalate", self.escalate, str | None)

    def aim(self) -> Objective:
        limits = (self.max_false_pass, self.max_false_fail, self.confidence)
        return Objective(self.objective or "overlap", self.cost_ratio, *limits)

    def overridden(self, checks: Sequence[Any] = (), **options: Any) -> "Suite":
        """The suite with these checks added, and the options that are not ``None`` in place of its own."""
        # NumPy's numbers become Python's.
        given = {key: v.item() if hasattr(v, "item") else v for key, v in options.items() if v is not None}
        known, kept = set(map(check_seal, self.checks)), self._keys()
        added = {seal: check for check in map(as_check, checks) if (seal := check_seal(check)) not in known}
        if given.keys() & AIMS:
            kept |= dict.fromkeys(AIMS)
            if not given.keys() & {"max_false_pass", "max_false_fail"}:
                kept["confidence"] = None
        suite = build(Suite, kept | given | {"checks": (*self.checks, *added.values())})
        if suite.seed < 0:
            raise InputError(f"the seed is {suite.seed}. Give a whole number from 0 up.")
        object.__setattr__(suite, "origin", self.origin)
        return suite

    def with_origin(self, config: Path | None, reading: Mapping[str, Any] | None = None) -> "Suite":
        """The suite, marked as all that a config file, or with ``None`` a project, says."""
        suite = replace(self)
        object.__setattr__(suite, "origin", Origin(config, self, reading or {}))
        return suite

    def configured(self) -> dict[str, Any] | None:
        """What the config file or project said, with a hash for each check."""
        if self.origin is None:
            return None
        reading = {key: value for key, value in plain(self.origin.reading).items() if value}
        rest = {"checks": [check_seal(check) for check in self.origin.suite.checks], "reading": reading}
        return self.origin.suite.stored() | {key: value for key, value in rest.items() if value}

    def flags(self) -> list[str] | None:
        """The flags that give this suite from its config file, if it has one and flags can."""
        if self.origin is None or self.origin.config is None:
            return None
        base, known = self.origin.suite._keys(), set(map(check_seal, self.origin.suite.checks))
        changed = {key: v for key, v in self._keys().items() if key not in _NOT_STORED and v != base[key]}
        given = {key: value for key, value in changed.items() if value is not None}
        return as_flags(given, [check for check in self.checks if check_seal(check) not in known])

    def stored(self) -> dict[str, Any]:
        """The options that are not the defaults, as a config file would give them."""
        options, defaults = self._keys(), Suite()._keys()
        options["panel"] = tuple(name_of(name) if callable(name) else name for name in self.panel)
        options["escalate"] = name_of(self.escalate) if callable(self.escalate) else self.escalate
        options["metrics"] = {name: _plain_settings(name, table) for name, table in self.metrics.items()}
        return plain({key: v for key, v in options.items() if key not in _NOT_STORED and v != defaults[key]})

    def _keys(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}


def load_suite(
    source: str | Path | Mapping[str, Any] | None, name: str = "config", also: Sequence[str] = ()
) -> Suite:
    """Read a config file, or a dict of the same shape, which errors call ``name``.

    ``also`` are the keys that the caller has taken out of it.
    """
    path = Path(source) if isinstance(source, str | Path) else None
    document = read_toml(path) if path else dict(source or {})  # type: ignore[arg-type]
    with place(path or name):
        if isinstance(document.get("rule"), dict):
            raise InputError(
                "this is a fitted tolerances file. Give --config the file with your own settings."
            )
        if "suites" in document:
            raise InputError(
                "this is a project, and no one suite has that golden set. Run `calibrate fit NAME`."
            )
        suite = build(Suite, {key: v for key, v in document.items() if key not in ("checks", "format")}, also)
        for metric, settings in suite.metrics.items():
            if checked(f"metrics.{metric}", settings, dict).keys() & {"min", "max"}:
                raise InputError(
                    f"[metrics.{metric}] has a bound, which the fit chooses. Fix one under [[checks]]."
                )
            _plain_settings(metric, settings)
        suite = replace(suite, checks=tuple(parse_checks(document)))
    return suite.with_origin(path) if path else suite


def flags_of(suite: Suite) -> list[str] | None:
    """The flags of ``calibrate fit`` that give a suite, or ``None`` if it takes a config file."""
    options = suite.stored()
    settings = options.pop("metrics", {})
    if (names := [name for name in settings if name != suite.escalate]) and "panel" not in options:
        options["panel"] = names
    return None if any(settings.values()) else as_flags(options, suite.checks)


def as_flags(options: Mapping[str, Any], checks: Sequence[Check]) -> list[str] | None:
    """The flags for these keys and checks, or ``None`` if no flag can say one of them."""
    words = []
    for key, value in options.items():
        flag = f"--{_FLAGS.get(key, key).replace('_', '-')}"
        if value is False or isinstance(value, Mapping):
            return None
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [flag] if item is True else [flag, name_of(item) if callable(item) else str(item)]
    for check in checks:
        table = plain(check.to_table())
        try:
            pairs = [
                f"{key}={json.dumps(v, ensure_ascii=False)}" for key, v in table.items() if key != "scorer"
            ]
            spec = ",".join([table["scorer"], *pairs])
            if parse_check(spec).to_table() != check.to_table():
                return None
        except (InputError, TypeError):
            return None
        words += ["--add-check", spec]
    return words


def _plain_settings(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A metric's settings, with a function or a loaded model under the name that a file can hold."""
    signature = Metric.build(name, PRESETS.get(name, {}) | dict(settings)).signature()
    return {key: signature.get(key, value) for key, value in settings.items()}


def check_seal(check: Check) -> str:
    return seal(plain(check.to_table()))


def as_check(given: Any) -> Check:
    if isinstance(given, Mapping):
        return Check.from_table(given)
    if isinstance(given, str):
        return parse_check(given)
    return given if isinstance(given, Check) else Check(given)


def named_check(name: str, /, **settings: Any) -> Check:
    """A check on a scorer, or on one of the default panel's presets."""
    preset = {"name": name, **PRESETS[name]} if name in PRESETS else {}
    return Check.from_table({"scorer": name, **preset, **settings})


def parse_check(spec: str) -> Check:
    """A check from the short form of ``--add-check``: ``negation``, or ``words,min=5,max=300``."""
    name, *pairs = re.split(r",\s*(?=\w+\s*=)", spec.strip())
    settings = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        try:
            settings[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key] = value
    with place(f"--add-check {spec}"):
        return named_check(name, **settings)


def check_flag(check: Check) -> str:
    """The short form of a check that has no settings but its bounds."""
    table = check.to_table()
    return ",".join([check.name, *(f"{side}={table[side]:g}" for side in ("min", "max") if side in table)])
