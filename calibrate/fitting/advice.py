"""The verdict in plain words, and what would help next. The terminal and the report say the same."""

import math
from collections import Counter
from typing import NamedTuple

from calibrate import display
from calibrate.display import count
from calibrate.fitting.panel import THOROUGH
from calibrate.fitting.probing.alterations import ALTERATIONS
from calibrate.fitting.result import Calibration, Probe
from calibrate.fitting.suite import check_flag

MEANINGS = {
    "usable": "The rule does better than chance on rows that it had not seen.",
    "promising": "The rule probably does better than chance, but these labels cannot confirm it.",
    "unproven": "These labels do not show that the rule does better than chance.",
}

_ENOUGH_TO_JUDGE, _ENOUGH_OF_A_LABEL = 5, 10
_SIMILARITIES = ("embedding", "tfidf", "key_recall", "key_precision", "char_recall", "fuzzy")
#: A blind spot is serious if at least this share of the altered outputs pass.
_SERIOUS = 0.5


class Step(NamedTuple):
    text: str
    #: The flags of a new fit that takes this step, if flags alone can.
    flags: tuple[str, ...] = ()


def percent(rate: float) -> str:
    return "unmeasured" if math.isnan(rate) else display.percent(rate, digits=0)


def with_interval(rate: float, interval: tuple[float, float]) -> str:
    if math.isnan(rate):
        return percent(rate)
    return f"{percent(rate)} ({percent(interval[0]).removesuffix('%')}–{percent(interval[1])})"


def verdict(result: Calibration) -> str:
    """What the status means, and the errors to expect."""
    held_out = result.held_out
    if _unmeasured(result):
        return _verdict_of_picked(result)
    if not result.failing:
        return (
            "With no failing row, false passes are unmeasured: the rule only notices outputs unlike the good "
            f"ones. Expect it to reject about {percent(held_out.false_fail_rate)} of good outputs; with "
            f"{count(result.distinct_labels, 'label')}, that could be as high as "
            f"{percent(held_out.false_fail_interval[1])}."
        )
    meaning = MEANINGS[held_out.status]
    return (
        f"{meaning} Expect it to let through about {percent(held_out.false_pass_rate)} of bad outputs and "
        f"to reject about {percent(held_out.false_fail_rate)} of good ones; with "
        f"{count(result.distinct_labels, 'label')}, those could be as high as "
        f"{percent(held_out.false_pass_interval[1])} and {percent(held_out.false_fail_interval[1])}."
    )


def _unmeasured(result: Calibration) -> list[str]:
    """The kinds of row that there are, but too few of which were drawn at random to give an error rate."""
    held_out = result.held_out
    rates = {"failing": held_out.false_pass_rate} if result.failing else {}
    return [
        kind for kind, rate in (rates | {"passing": held_out.false_fail_rate}).items() if math.isnan(rate)
    ]


def _verdict_of_picked(result: Calibration) -> str:
    overall = result.all_rows
    errors = f"rejected {percent(overall.false_fail_rate)} of the good ones"
    if result.failing:
        errors += f" and let through {percent(overall.false_pass_rate)} of the bad"
    return (
        f"{MEANINGS[result.held_out.status]} Too few {' and '.join(_unmeasured(result))} rows were drawn at "
        f"random to measure its errors on new outputs. Of all the labelled rows, held out, it {errors}; but "
        "rows picked by their scores are not typical, so new outputs may fare better or worse."
    )


def next_steps(result: Calibration) -> list[Step]:
    """What would make the rule better or surer, most useful first."""
    if result.is_blind_to_code:
        return [Step("Run the code's tests in a function of your own: more labels will not mend this rule.")]
    return [
        *map(Step, _on_picked(result)),
        *map(Step, _on_checks(result)),
        *map(Step, _on_metrics(result)),
        *_on_stronger_metrics(result),
        *map(Step, _on_labels(result)),
        *map(Step, _on_criteria(result)),
        *map(Step, _on_rows(result)),
    ]


def _on_rows(result: Calibration) -> list[str]:
    steps = []
    if apart := [entry.tag for entry in result.tags if entry.fit_apart]:
        steps.append(
            f"One threshold does not suit the tag {', '.join(apart[:3])}. Fit the tags apart, with --tag."
        )
    if result.model_labelled:
        steps.append(
            f"{count(result.model_labelled, 'label')} came from a model, so the figures measure agreement "
            "with that model. Review them with `calibrate label GOLDENS --review`."
        )
    return steps


def blind_spots(result: Calibration) -> list[Probe]:
    """The changes that the rule misses: the serious ones, wrong facts first, and then the rest by rate."""
    missed = [probe for probe in result.probes if probe.passed]
    return sorted(missed, key=lambda probe: -min(probe.passed / probe.tried, _SERIOUS))


def blind_spots_text(result: Calibration, limit: int | None = None) -> str:
    """The serious blind spots, or else the largest, each with how many altered outputs pass."""
    probes = _main_blind_spots(result)
    named = [f"{probe.description} ({probe.passed} of {probe.tried})" for probe in probes[:limit]]
    more = len(probes) - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")


def remedies_text(result: Calibration, limit: int | None = None) -> str:
    """The checks that help with those blind spots, or nothing."""
    remedies = [probe.remedy for probe in _main_blind_spots(result)[:limit] if probe.remedy]
    flags = dict.fromkeys(f"--add-check {check_flag(each.check)}" for each in remedies)
    return f"To catch more, fit with {' '.join(flags)}." if flags else ""


def _main_blind_spots(result: Calibration) -> list[Probe]:
    probes = blind_spots(result)
    return [probe for probe in probes if probe.passed >= _SERIOUS * probe.tried] or probes[:1]


def remedy(probe: Probe) -> str:
    """How to close a blind spot, and the price once the rule is fitted with that check."""
    if not probe.passed:
        return ""
    if probe.remedy is None:
        alteration = next(each for each in ALTERATIONS if each.name == probe.name)
        model = next((f" or --add-check {name}" for name in alteration.checks if name in THOROUGH), "")
        return f"no simple check helps; label such rows, or {alteration.way_out}{model}"
    fix = probe.remedy
    lost = fix.new_false_fails
    price = f"{'costs' if lost >= 0 else 'saves'} {count(abs(lost), 'good row')}"
    if bad := fix.fewer_false_passes:
        price += f", {'stops' if bad > 0 else 'lets through'} {count(abs(bad), 'bad one')}"
    for errors, rates in (("false passes", fix.false_pass_rate), ("false fails", fix.false_fail_rate)):
        if rates and f"{rates[0]:.0%}" != f"{rates[1]:.0%}":
            price += f"; held-out {errors} {rates[0]:.0%} to {rates[1]:.0%}"
    return f"--add-check {check_flag(fix.check)} catches {fix.caught}; {price}"


def _on_picked(result: Calibration) -> list[str]:
    if not (kinds := _unmeasured(result)):
        return []
    return [
        f"Too few {' and '.join(kinds)} rows were drawn at random to measure the errors. "
        "Label some with `calibrate label GOLDENS`, without --scarce-first."
    ]


def _on_checks(result: Calibration) -> list[str]:
    rejected = Counter(
        finding.name
        for miss in result.misses
        for finding in miss.verdict.findings
        if finding.fixed and finding.required and finding.passed is False
    )
    return [
        f"The fixed check {name} rejects {rows} of {result.passing} good rows. Loosen it or make it advisory."
        for name, rows in rejected.items()
        if rows >= max(2, result.passing / 4)
    ]


def _on_metrics(result: Calibration) -> list[str]:
    steps = []
    aucs = [
        metric.auc for metric in result.metrics if metric.name in _SIMILARITIES and metric.auc is not None
    ]
    if len(aucs) > 1 and max(aucs) < 0.4:
        steps.append(
            "Failing rows are closer to the reference than passing ones. Are the labels the wrong way round?"
        )
    auc = next((metric.auc for metric in result.metrics if metric.name == "embedding"), None)
    if auc is not None and auc < 0.6 and min(result.passing, result.failing) >= _ENOUGH_TO_JUDGE:
        unused = {"wrong_number", "negation"} - {check.name for check in result.tolerances.checks}
        flags = " and ".join(f"--add-check {name}" for name in sorted(unused, reverse=True))
        steps.append(
            f"Embeddings do not separate these labels (AUC {auc:.2f}; 0.50 is chance), so no cosine "
            "threshold will. To an embedding, a wrong number or a flipped “not” looks like a right answer."
            + (f" Catch those with {flags}." if flags else "")
        )
    return steps


def _on_stronger_metrics(result: Calibration) -> list[Step]:
    if not (result.misses and result.all_rows.balanced_accuracy < 0.85):
        return []
    signatures = [threshold.signature for threshold in result.tolerances.thresholds.values()]
    scorers = {signature["scorer"] for signature in signatures}
    scorers |= {result.second_stage.metric.scorer_name} if result.second_stage else set()
    compares = any(signature.get("against") in ("reference", "context") for signature in signatures)
    if compares and scorers.isdisjoint(THOROUGH):
        text = "Try --thorough: it adds an entailment model, which reads what a sentence claims."
        return [Step(text, ("--thorough",))]
    if "judge" in scorers:
        return []
    return [Step("These metrics miss part of what your labels are about. Try an LLM judge: --metric judge.")]


def _on_criteria(result: Calibration) -> list[str]:
    return [
        f"The criterion {each.name} has {each.note}, so nothing is claimed for it. Label more that fail it."
        for each in result.criteria
        if each.scarce == "failing"
    ]


def _on_labels(result: Calibration) -> list[str]:
    if not result.failing:
        return [f"Label {_ENOUGH_OF_A_LABEL} failing outputs and fit again, to measure what gets through."]
    if _unmeasured(result):
        return []
    held_out, steps = result.held_out, []
    counts = {"failing": result.failing, "passing": result.passing}
    scarce = min(counts, key=counts.__getitem__)
    low, high = held_out.interval
    if counts[scarce] < _ENOUGH_OF_A_LABEL:
        steps.append(
            f"Label {count(_ENOUGH_OF_A_LABEL - counts[scarce], f'more {scarce} row')} at least: "
            f"{counts[scarce]} say little about how the rule treats them."
        )
    elif held_out.status != "usable" and held_out.balanced_accuracy >= 0.6:
        # The interval narrows with the square root of the number of labels.
        factor = ((held_out.balanced_accuracy - low) / (held_out.balanced_accuracy - 0.5)) ** 2
        more = max(5, 5 * round(result.distinct_labels * (factor - 1) / 5))
        steps.append(
            f"If the rule is as good as it looks, about {more} more labels of both kinds would show it."
        )
    elif held_out.status == "usable" and high - low > 0.25:
        steps.append(
            f"{result.distinct_labels * 3} more labels would halve the intervals; {scarce} rows help most."
        )
    if held_out.effective_pass + held_out.effective_fail < 0.7 * result.distinct_labels and high - low > 0.25:
        steps.append("Many rows share an input, and so count for less. Label outputs for new inputs.")
    return steps
