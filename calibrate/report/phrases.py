"""What the terminal and the report both say of a fit."""

from calibrate.display import count, excerpt
from calibrate.fitting import advice
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration
from calibrate.fitting.training.samples import input_groups
from calibrate.optimizer.held_out import Estimate
from calibrate.regression.sensitivity import sensitivity_of_suite
from calibrate.text.structure.allowances import read_table


def labels(result: Calibration) -> str:
    parts = [f"{count(len(result.rows), 'labelled row')}: {result.passing:,} pass, {result.failing:,} fail"]
    others = {
        "unscored": result.unscored,
        "labelled by a model": result.model_labelled,
        "unlabelled left out": result.unlabelled,
    }
    return "; ".join(parts + [f"{amount:,} {what}" for what, amount in others.items() if amount])


def meaning(result: Calibration) -> str:
    if result.failing:
        return advice.MEANINGS[result.held_out.status]
    return "With no failing row, the rule only notices outputs unlike the good ones."


def guarantee(result: Calibration) -> str:
    return f"Guaranteed for outputs like these: {result.objective}."


def rule_heading(result: Calibration) -> str:
    rule = result.tolerances.rule
    return f"Rule ({'one metric' if rule.kind == 'blend' and len(rule.terms) == 1 else rule.kind})"


def rule_lines(result: Calibration) -> list[str]:
    """The whole rule: a line for each criterion, or one for all else that was tuned, then the checks."""
    rule = result.tolerances.rule
    lines = [rule.clauses_text]
    if rule.kind == "criteria":
        lines = [f"{each.name} ({each.status}): {each.clause or each.note}" for each in result.criteria]
    lines += [rule.stage.in_words(rule.clauses)] if rule.stage else []
    for name in rule.reads:
        if table := result.tolerances.thresholds[name].signature.get("allow"):
            entries = (f"{excerpt(each.key, 50)} ({each.text})" for each in read_table(table))
            lines.append(f"where {name} allows {', '.join(entries)}")
    for check in result.tolerances.checks:
        scope = f" on {', '.join(check.tags)}" if check.tags else ""
        lines.append(f"and {check.name} {check.bounds}{scope} ({'fixed' if check.required else 'advisory'})")
    return lines


def held_out_cells(estimate: Estimate) -> tuple[str, str]:
    return (
        advice.with_interval(estimate.false_pass_rate, estimate.false_pass_interval),
        advice.with_interval(estimate.false_fail_rate, estimate.false_fail_interval),
    )


def error_counts(metric: MetricResult) -> tuple[str, str]:
    """False passes and false fails, each out of the rows scored."""
    if not metric.bounds:
        return "", ""
    bad, good = len(metric.failing), len(metric.passing)
    return f"{metric.false_pass:,} of {bad:,}" if bad else "", f"{metric.false_fail:,} of {good:,}"


def sensitivity(result: Calibration) -> str:
    """The size of regression that a test on the golden set's inputs would notice."""
    return sensitivity_of_suite(result.tolerances, int(input_groups(result.rows).max()) + 1)


def golden_errors(result: Calibration) -> str:
    """What ``check`` counts on the golden set."""
    errors = [f"{result.false_pass:,} of {result.judged('fail'):,} false passes"] if result.failing else []
    errors.append(f"{result.false_fail:,} of {result.judged('pass'):,} false fails")
    errors += [f"{result.unscored:,} unscored"] if result.unscored else []
    return f"On the golden rows: {', '.join(errors)}."
