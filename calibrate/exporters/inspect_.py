"""An Inspect scorer, and a task over the golden set."""

from calibrate.exporters.native import split
from calibrate.exporters.plan import Export, Plan

_OWN = {name: name for name in ("f1", "exact", "includes", "match", "model_graded_qa", "model_graded_fact")}


def render(plan: Plan) -> Export:
    natives, ours, warnings = split(plan, "Inspect", 'in state.metadata["calibrate"]["scores"]', _OWN)
    text = plan.python("inspect", *warnings, natives=natives, ours=ours)
    advice = ["Give its scorers() to your Task.", plan.on_goldens(f"inspect eval {plan.quoted} --model none")]
    return Export({plan.out: text}, advice, warnings)
