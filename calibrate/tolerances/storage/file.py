"""The tolerances file: its tables to objects, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from calibrate.errors import InputError
from calibrate.settings import checked, plain
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import BLEND, Clause, Kind, Rule, Shape, Term
from calibrate.tolerances.check import Check, parse_bounds
from calibrate.tolerances.storage import stage_table
from calibrate.tolerances.storage.evidence import Evidence, rule_seal
from calibrate.tolerances.storage.toml_ import Table, place, reject_unknown
from calibrate.tolerances.threshold import Pin, Threshold

#: The newest format. A file keeps the lowest that can hold its rule.
FORMAT = 3


_PIN = "fitted_with"
_STAGE = "escalate"
_BLEND_KEYS = ("min", "weights", "typical")


class Contents(NamedTuple):
    rule: Rule
    thresholds: dict[str, Threshold]
    checks: Sequence[Check]
    #: One for each check; empty for a check that no fit has seen.
    pins: Sequence[Pin]
    evidence: Evidence
    #: The golden set's path, as seen from the file's folder.
    goldens: str | None
    #: Whether the rule or a required check is no longer what the fit measured.
    edited: bool = False


def _check_tables(document: Mapping[str, Any]) -> tuple[Table, ...]:
    return checked("checks", document.get("checks", []), tuple[Table, ...])


def parse_checks(document: Mapping[str, Any]) -> list[Check]:
    checks = []
    for index, table in enumerate(_check_tables(document), 1):
        with place(f"check {index}"):
            checks.append(Check.from_table({key: value for key, value in table.items() if key != _PIN}))
    return checks


def parse(document: Table) -> Contents:
    """The objects that a file's tables describe."""
    version = checked("format", document.get("format", FORMAT), int)
    if version > FORMAT:
        raise InputError(
            f"the file has format {version}, from a newer calibrate; this one reads up to format {FORMAT}.\n"
            "Upgrade calibrate, or fit again with this version."
        )
    if version < 1:
        raise InputError(f"there is no format {version}. Write format = 1.")
    if "suites" in document:
        raise InputError("this is a project, not a fitted file. Name one of its suites instead.")
    if not isinstance(document.get("rule"), dict) and document.keys() & {"rule", "metrics", "max_false_pass"}:
        raise InputError(
            "this is a config with metrics still to tune, not a fitted file.\n"
            "Run `calibrate fit GOLDENS --config` with it, and use the tolerances.toml that it writes."
        )
    reject_unknown(document, ["format", "rule", "metrics", "evidence", "checks"])
    tables = checked("metrics", document.get("metrics", {}), dict)
    thresholds = {name: _parse_threshold(name, table) for name, table in tables.items()}
    with place("[rule]"):
        head = dict(document.get("rule", {}))
        second = head.pop(_STAGE, None)
        rule = _parse_rule(head, thresholds) if "rule" in document else Rule()
    if second is not None:
        with place(f"[rule.{_STAGE}]"):
            reject_unknown(checked(_STAGE, second, dict), stage_table.KEYS)
            rule = replace(rule, stage=stage_table.from_table(second, rule.bounds, thresholds))
    checks = parse_checks(document)
    written = _check_tables(document)
    pins = [checked(_PIN, table.get(_PIN, {}), dict) for table in written]
    with place("[evidence]"):
        table = dict(checked("evidence", document.get("evidence", {}), dict))
        goldens, sealed = (checked(key, table.pop(key, None), str | None) for key in ("goldens", "seal"))
        if "\0" in (goldens or ""):
            raise InputError('"goldens" is not a path. Mend it, or fit again.')
        evidence = Evidence.from_table(table)
    edited = sealed not in (None, rule_seal(document | {"checks": written}))
    return Contents(
        rule, thresholds, checks, pins, evidence.unmeasured() if edited else evidence, goldens, edited
    )


def _parse_threshold(name: str, table: Any) -> Threshold:
    with place(f"[metrics.{name}]"):
        signature = dict(checked(name, table, dict))
        checked("scorer", signature.get("scorer", name), str)
        checked("version", signature.get("version"), int | None)
        bounds = parse_bounds(signature.pop("min", None), signature.pop("max", None))
        seal = checked("seal", signature.pop("seal", None), str | None)
    return Threshold(name, signature, bounds if bounds.to_table() else None, seal)


def _parse_rule(table: Table, thresholds: Mapping[str, Threshold]) -> Rule:
    kind: Kind = checked("kind", table.get("kind"), Kind)
    if kind == "blend":
        reject_unknown(table, ["kind", *_BLEND_KEYS])
        rule = Rule(kind, (_parse_blend(BLEND, table, thresholds),))
    elif kind == "criteria":
        reject_unknown(table, ["kind", "criteria"])
        clauses = []
        for name, blend in checked("criteria", table.get("criteria"), dict).items():
            with place(name):
                reject_unknown(checked(name, blend, dict), _BLEND_KEYS)
                clauses.append(_parse_blend(name, blend, thresholds))
        rule = Rule(kind, tuple(clauses))
    elif kind == "all":
        reject_unknown(table, ["kind", "bounds"])
        sides = checked("bounds", table.get("bounds"), dict)
        rule = Rule.of_bounds(kind, {name: _parse_sides(name, sides[name]) for name in sides})
    else:
        reject_unknown(table, ["kind"] if kind == "checks" else ["kind", "metric"])
        names = [] if kind == "checks" else [checked("metric", table.get("metric"), str)]
        tuned = {name: threshold.bounds for name, threshold in thresholds.items()}
        rule = Rule.of_bounds(kind, {name: tuned.get(name) or Bounds() for name in names})
    if kind != "checks" and not rule.metrics:
        raise InputError("the rule names no metric. Fit again.")
    for name in rule.metrics:
        if name not in thresholds:
            raise InputError(f'the rule uses "{name}", which has no [metrics] table. Fit again.')
        if rule.bounds.get(name) == Bounds():
            raise InputError(f'the rule uses "{name}", which has neither min nor max. Fit again.')
    return rule


def _parse_blend(name: str, table: Table, thresholds: Mapping[str, Threshold]) -> Clause:
    weights, typical = (_numbers(key, table.get(key, {})) for key in ("weights", "typical"))
    if not weights:
        raise InputError("the rule names no metric. Fit again.")
    if not any(weights.values()):
        raise InputError("every weight is 0, so every output would get the same verdict. Fit again.")
    terms = [_parse_term(key, weight, typical.get(key), thresholds) for key, weight in weights.items()]
    return Clause(name, tuple(terms), Bounds(checked("min", table.get("min"), float)), blended=True)


def _parse_term(name: str, weight: float, typical: float | None, thresholds: Mapping[str, Threshold]) -> Term:
    """A file spells a shaped term as a second table of its metric, with the shape among the settings."""
    settings = dict(thresholds[name].signature) if name in thresholds else {}
    scale, around = settings.pop("scale", None), settings.pop("around", None)
    if scale in (None, "logit") and isinstance(around, float | None):
        shape = Shape(scale, around)
        base = thresholds.get(name.removesuffix(shape.suffix))
        if base and base.signature == settings:
            return Term(base.name, weight, shape, typical)
    return Term(name, weight, typical=typical)


def _parse_sides(name: str, table: Any) -> Bounds:
    with place(name):
        reject_unknown(checked(name, table, dict), ["min", "max"])
        return parse_bounds(table.get("min"), table.get("max"))


def _numbers(key: str, table: Any) -> dict[str, float]:
    return {name: checked(name, value, float) for name, value in checked(key, table, dict).items()}


def to_document(contents: Contents) -> Table:
    """Plain values that ``parse`` takes back."""
    rule, thresholds, checks, pins, fitted, goldens, _ = contents
    evidence = ({"goldens": goldens} if goldens else {}) | fitted.to_table()
    head: Table = {"kind": rule.kind}
    if rule.kind == "blend":
        head |= _blend_table(rule.clauses[0])
    elif rule.kind == "criteria":
        head["criteria"] = {clause.name: _blend_table(clause) for clause in rule.clauses}
    elif rule.kind == "all":
        head["bounds"] = {name: bounds.to_table() for name, bounds in rule.bounds.items()}
    elif rule.metrics:
        head["metric"] = rule.metrics[0]
    if rule.stage:
        head[_STAGE] = stage_table.to_table(rule.stage)
    metrics = {
        name: {**t.signature, **({"seal": t.seal} if t.seal else {}), **(t.bounds or Bounds()).to_table()}
        for name, t in thresholds.items()
    }
    tables = [c.to_table() | ({_PIN: pin} if pin else {}) for c, pin in zip(checks, pins, strict=True)]
    rest = {"metrics": metrics, "evidence": evidence, "checks": tables}
    version = max([2 if rule.kind == "criteria" else 1, *(t.file_format() for t in thresholds.values())])
    version = max(version, 3 if rule.stage or any(check.every_reply for check in checks) else 1)
    version = max([version, *(check.metric.scorer.file_format(check.to_table()) for check in checks)])
    document = plain({"format": version, "rule": head} | {key: value for key, value in rest.items() if value})
    if fitted.unmeasured() != fitted:
        document["evidence"]["seal"] = rule_seal(document)
    return document


def _blend_table(clause: Clause) -> Table:
    return {"min": clause.bounds.min, "weights": clause.weights, "typical": clause.typical}
