"""Smaller rules made from a fitted one, for exports."""

from collections.abc import Mapping, Sequence

from calibrate.errors import InputError, nearest
from calibrate.stats.rule import Rule
from calibrate.tolerances.threshold import Threshold


def rule_of_only(metrics: Sequence[str], thresholds: Mapping[str, Threshold]) -> Rule:
    """A clause for each of these metrics' own thresholds."""
    bounds = {}
    for name in metrics:
        if name not in thresholds:
            raise InputError(
                f'"{name}" was not in the fit.{nearest(name, thresholds)} '
                f"The fitted metrics are: {', '.join(thresholds) or 'none'}."
            )
        if (tuned := thresholds[name].bounds) is None:
            raise InputError(f'"{name}" has no threshold: it did not separate the labels. Pick another.')
        bounds[name] = tuned
    return Rule.of_bounds("single" if len(bounds) == 1 else "all", bounds)


def rule_without(metrics: Sequence[str], rule: Rule) -> Rule:
    """The rule less these metrics' bounds."""
    if rule.stage:
        if {rule.stage.metric, *rule.metrics}.isdisjoint(metrics):
            return rule
        raise InputError(
            f"the rule has a second stage, {rule.stage.metric}, which needs all of its bounds. Export again."
        )
    if any(clause.blended for clause in rule.clauses):
        raise InputError("a blend has one bound on all its metrics, so none can be left out. Use only().")
    bounds = {name: kept for name, kept in rule.bounds.items() if name not in metrics}
    return Rule.of_bounds("all", bounds) if bounds else Rule()
