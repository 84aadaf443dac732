"""The tolerances file: TOML to objects and back."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from calibrate.errors import InputError, nearest
from calibrate.files import stamped
from calibrate.scorers.settings import checked
from calibrate.stats.bounds import Bounds
from calibrate.tolerances.check import Check, parse_bounds
from calibrate.tolerances.rule import BLEND, Kind, Rule
from calibrate.tolerances.threshold import Threshold

FORMAT = 1
MAX_BYTES = 5_000_000

Table = dict[str, Any]


@contextmanager
def place(where: str | Path) -> Iterator[None]:
    """Put ``where`` before the message of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_toml(path: Path) -> Table:
    """Parse a tolerances or config file, as any editor saves it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for settings. Check the path.")
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.\nMend that line, or check the path.") from None


def reject_unknown(table: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(
                f'there is no key "{key}".{nearest(key, known)} The keys are {", ".join(known)}.'
            )


def parse_checks(document: Mapping[str, Any]) -> list[Check]:
    checks = []
    for index, table in enumerate(checked("checks", document.get("checks", []), tuple[dict, ...]), 1):
        with place(f"check {index}"):
            checks.append(Check.from_table(table))
    return checks


def parse(document: Table) -> tuple[Rule, dict[str, Threshold], list[Check], Table]:
    """The rule, thresholds, checks and evidence of a parsed file."""
    version = checked("format", document.get("format", FORMAT), int)
    if version > FORMAT:
        raise InputError(
            f"the file has format {version}, from a newer calibrate; this one reads up to format {FORMAT}.\n"
            "Upgrade calibrate, or fit again with this version."
        )
    if not isinstance(document.get("rule"), dict) and document.keys() & {"rule", "metrics", "max_false_pass"}:
        raise InputError(
            "this is a config with metrics still to tune, not a fitted file.\n"
            "Run `calibrate fit GOLDENS --config` with it, and use the tolerances.toml that it writes."
        )
    reject_unknown(document, ["format", "rule", "metrics", "evidence", "checks"])
    tables = checked("metrics", document.get("metrics", {}), dict)
    thresholds = {name: _parse_threshold(name, table) for name, table in tables.items()}
    with place("[rule]"):
        rule = _parse_rule(document["rule"], thresholds) if "rule" in document else Rule()
    return rule, thresholds, parse_checks(document), checked("evidence", document.get("evidence", {}), dict)


def _parse_threshold(name: str, table: Any) -> Threshold:
    with place(f"[metrics.{name}]"):
        signature = dict(checked(name, table, dict))
        checked("scorer", signature.get("scorer", name), str)
        bounds = parse_bounds(signature.pop("min", None), signature.pop("max", None))
        seal = signature.pop("seal", None)
    return Threshold(name, signature, bounds if bounds.to_table() else None, seal)


def _parse_rule(table: Table, thresholds: Mapping[str, Threshold]) -> Rule:
    kind: Kind = checked("kind", table.get("kind"), Kind)
    if kind == "blend":
        reject_unknown(table, ["kind", "min", "weights", "typical"])
        weights, typical = (_numbers(key, table.get(key, {})) for key in ("weights", "typical"))
        bounds = {BLEND: Bounds(checked("min", table.get("min"), float))}
        rule = Rule(kind, bounds, weights, {name: typical[name] for name in weights if name in typical})
    elif kind == "all":
        reject_unknown(table, ["kind", "bounds"])
        sides = checked("bounds", table.get("bounds"), dict)
        rule = Rule(kind, {name: _parse_threshold(name, sides[name]).bounds or Bounds() for name in sides})
    else:
        reject_unknown(table, ["kind", "metric"])
        names = [] if kind == "checks" else [checked("metric", table.get("metric"), str)]
        own = {name: threshold.bounds for name, threshold in thresholds.items()}
        rule = Rule(kind, {name: own.get(name) or Bounds() for name in names})
    if kind != "checks" and not rule.metrics:
        raise InputError("the rule names no metric. Fit again.")
    for name in rule.metrics:
        if name not in thresholds:
            raise InputError(f'the rule uses "{name}", which has no [metrics] table. Fit again.')
        if rule.bounds.get(name) == Bounds():
            raise InputError(f'the rule uses "{name}", which has neither min nor max. Fit again.')
    return rule


def _numbers(key: str, table: Any) -> dict[str, float]:
    return {name: checked(name, value, float) for name, value in checked(key, table, dict).items()}


def to_document(
    rule: Rule, thresholds: Mapping[str, Threshold], checks: Sequence[Check], evidence: Mapping[str, Any]
) -> Table:
    """Plain values that ``parse`` takes back."""
    head: Table = {"kind": rule.kind}
    if rule.kind == "blend":
        head |= {"min": rule.bounds[BLEND].min, "weights": dict(rule.weights), "typical": dict(rule.typical)}
    elif rule.kind == "all":
        head["bounds"] = {name: bounds.to_table() for name, bounds in rule.bounds.items()}
    elif rule.metrics:
        head["metric"] = rule.metrics[0]
    metrics = {
        name: {**t.signature, **({"seal": t.seal} if t.seal else {}), **(t.bounds or Bounds()).to_table()}
        for name, t in thresholds.items()
    }
    rest = {"metrics": metrics, "evidence": dict(evidence), "checks": [check.to_table() for check in checks]}
    return {"format": FORMAT, "rule": head} | {key: value for key, value in rest.items() if value}


def to_toml(document: Table) -> str:
    import tomlkit

    head = "# Written by calibrate. An output passes when it meets [rule] and every required check.\n"
    return stamped(f"{head}{tomlkit.dumps(document)}\n")
