"""A pydantic-evals evaluator, and a dataset of the golden set."""

from calibrate.exporters.native import split
from calibrate.exporters.plan import Export, Plan


def render(plan: Plan) -> Export:
    warnings = split(plan, "pydantic-evals", "through set_eval_attribute", known={}).warnings
    advice = ["Add its Calibrated() to your Dataset.", plan.on_goldens(f"python {plan.quoted}")]
    return Export({plan.out: plan.python("pydantic_evals", *warnings)}, advice, warnings)
