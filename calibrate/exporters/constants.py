"""The rule and every metric's bounds as plain data: JSON, YAML or Python constants."""

import json
import re
from typing import Any

from calibrate.exporters.plan import Export, Plan, literal
from calibrate.settings import plain
from calibrate.stamps import checksum, stamped
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import BLEND
from calibrate.tolerances.storage import stage_table

#: The version of ``thresholds.schema.json``.
FORMAT = 1
#: A reader that knows only the first would misjudge the rows near the cut.
FORMAT_WITH_STAGE = 2

Table = dict[str, Any]

_ADVICE = ["These numbers hold only for calibrate's own scorers. Export again after each fit."]


def render_json(plan: Plan) -> Export:
    data = _data(plan)
    return Export(
        {plan.out: _json(data | {"checksum": checksum(_json(data))})}, _ADVICE, _stage_warning(plan)
    )


def render_yaml(plan: Plan) -> Export:
    import yaml

    body = yaml.safe_dump(_data(plan), sort_keys=False, allow_unicode=True, width=110)
    return Export({plan.out: stamped(f"{plan.header()}\n{body}")}, _ADVICE, _stage_warning(plan))


def render_python(plan: Plan) -> Export:
    data = _data(plan)
    flat: dict[str, float] = {"BLEND_MIN": data["rule"]["min"]} if data["rule"]["kind"] == "blend" else {}
    taken = {"BLEND"}
    for name, metric in data["metrics"].items():
        stem = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
        stem = stem if stem[:1].isalpha() else f"METRIC_{stem}".rstrip("_")
        while stem in taken:
            stem += "_"
        taken.add(stem)
        flat |= {
            f"{stem}_{side.upper()}": metric[side] for side in ("min", "max") if metric[side] is not None
        }
    blocks = ["\n".join(f"{name} = {value!r}" for name, value in flat.items())]
    for key in ("source", "status", "warning", "rule", "metrics", "checks"):
        blocks.append(f"{key.upper()} = {_block(data[key])}")
    body = "\n\n".join(block for block in blocks if block)
    return Export({plan.out: stamped(f"{plan.header()}\n\n{body}\n\n")}, _ADVICE, _stage_warning(plan))


def is_untouched_json(text: str) -> bool:
    """JSON has no comments, so its checksum is a key. A change of layout alone is no edit."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(data, dict) and data.pop("checksum", None) == checksum(_json(data))


def _data(plan: Plan) -> Table:
    tolerances = plan.tolerances
    rule = tolerances.rule
    head: Table = {"kind": rule.kind}
    if rule.kind == "blend":
        head |= {"min": rule.bounds[BLEND].min, "weights": rule.weights}
    elif any(clause.blended for clause in rule.clauses):
        head["criteria"] = {
            clause.name: {
                **_sides(clause.bounds),
                "weights": {term.name: term.weight for term in clause.terms},
            }
            for clause in rule.clauses
        }
    else:
        head["bounds"] = {name: _sides(bounds) for name, bounds in rule.bounds.items()}
    if rule.stage:
        head["escalate"] = stage_table.to_table(rule.stage)
    thresholds = [tolerances.thresholds[name] for name in plan.metrics or tolerances.thresholds]
    data = {
        "format": FORMAT_WITH_STAGE if rule.stage else FORMAT,
        "source": plan.source,
        "status": tolerances.fitted.status,
        "warning": " ".join([*plan.warnings(), *_stage_warning(plan)]) or None,
        "rule": head,
        "metrics": {t.name: _entry({"scorer": t.name, **t.signature}, t.bounds) for t in thresholds},
        "checks": [
            {"name": c.name, **_entry(c.metric.signature(), c.bounds), "required": c.required, "tags": c.tags}
            for c in tolerances.checks
        ],
        "held_out": tolerances.evidence.get("held_out"),
    }
    # The round trip turns TOML's dates into text, and its nan and inf into null.
    return json.loads(json.dumps(plain(data), default=str), parse_constant=lambda _: None)


def _stage_warning(plan: Plan) -> list[str]:
    if not (stage := plan.tolerances.rule.stage):
        return []
    return [f'The bounds are not the whole rule: apply its "escalate" too, where {stage.metric} decides.']


def _entry(signature: Table, bounds: Bounds | None) -> Table:
    settings = {key: value for key, value in signature.items() if key not in ("scorer", "version")}
    scorer = {"scorer": signature["scorer"], "version": signature.get("version"), "settings": settings}
    return scorer | _sides(bounds or Bounds())


def _sides(bounds: Bounds) -> Table:
    return {"min": bounds.min, "max": bounds.max}


def _json(data: Table) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _block(value: Any, indent: str = "") -> str:
    """A literal with one item on each line, wherever it would not fit on one."""
    line = literal(value)
    if len(indent + line) <= 90 or not isinstance(value, dict | list):
        return line
    inner = f"{indent}    "
    if isinstance(value, list):
        return "[\n" + "".join(f"{inner}{_block(item, inner)},\n" for item in value) + f"{indent}]"
    items = "".join(f"{inner}{literal(key)}: {_block(item, inner)},\n" for key, item in value.items())
    return f"{{\n{items}{indent}}}"
