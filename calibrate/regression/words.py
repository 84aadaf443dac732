"""A comparison in sentences, which the terminal, a failed test, Markdown and the page all use."""

from collections import Counter

from rapidfuzz.distance import Prefix

from calibrate.display import count, excerpt, some
from calibrate.regression.measurements import ComparedRow, Group, Measurements
from calibrate.regression.sensitivity import ASSUMED_ERROR, sensitivity_of
from calibrate.stats.paired import ALPHA, Sensitivity
from calibrate.tolerances.tolerances import Tolerances

LISTED_ROWS = 5
LISTED_TAGS = 10
TAG_HEADS = ("Tag", "Inputs", "Pass rate", "Change, points")
_SHOWN_CHARACTERS = 200
_LEAD_IN = 40


def headline(comparison: Measurements, status: int) -> str:
    word = {"worse": "WORSE", "better": "BETTER", "same": "NO DETECTABLE CHANGE"}[comparison.verdict]
    word = {1: "WORSE", 3: "UNDECIDED"}.get(status, word)
    p_value = comparison.change.p_value
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3g}"
    fell, rose = len(comparison.worse), len(comparison.better)
    return f"{word}: {fell:,} of {count(len(comparison.moves), 'input')} fell and {rose:,} rose ({shown})."


def facts(comparison: Measurements) -> list[tuple[str, str]]:
    """Lines with headings. None quotes a row, though some name ids and checks."""
    change, level = comparison.change, f"{(1 - 2 * comparison.alpha) * 100:.4g}%"
    interval = " to ".join(map(points, change.interval))
    lines = [
        ("Pass rate", pass_rates(Group.of(comparison.moves))),
        ("Change", f"{points(change.mean)} points in the chance of passing ({level} interval {interval})"),
    ]
    failed = Counter(name for move in comparison.moves for name in move.newly_failed)
    if failed:
        names = [f"{excerpt(name)} on {count(inputs, 'input')}" for name, inputs in failed.most_common()]
        lines.append(("Newly failed", ", ".join(names)))
    for heading, ids, noun, fate in (
        ("Unscored", comparison.unscored, "new output", "counted as failing"),
        ("Unscored before", comparison.unscored_old, "input", "left out"),
        ("Only in the old run", comparison.only_old, "input", "left out"),
        ("Only in the new run", comparison.only_new, "input", "left out"),
    ):
        if ids:
            lines.append((heading, f"{count(len(ids), noun)}, {fate}: {some(ids)}"))
    return lines


def reach(tolerances: Tolerances, inputs: int, alpha: float = ALPHA) -> str:
    """How small a regression a suite notices, with what that rests on."""
    line = sensitivity_line(sensitivity_of(tolerances, alpha), inputs)
    held_out = tolerances.fitted.held_out
    if not tolerances.rule.clauses:
        return f"{line} That counts only the faults that the fixed checks catch."
    if None in (held_out.false_pass_rate, held_out.false_fail_rate):
        return f"{line} That takes the rule's unmeasured error rates to be {ASSUMED_ERROR:.0%}."
    return line


def sensitivity_line(sensitivity: Sensitivity, inputs: int) -> str:
    suite, share = f"With {count(inputs, 'input')}, a comparison", sensitivity.detectable(inputs)
    if share is None:
        line = f"{suite} may miss even a model that gets every answer wrong."
    else:
        line = f"{suite} notices {share * 100:.3g}% of good answers going wrong, four times in five."
    if step := sensitivity.next_step(inputs):
        return f"{line} Add {count(step[1], 'input')} (no labels needed) to notice {step[0] * 100:.3g}%."
    return line if share else f"{line} The rule errs too often for more inputs to help: label more rows."


def account(comparison: Measurements) -> list[str]:
    """Plain lines: the rows that fell most, the facts, and what the suite can notice."""
    inputs = len(comparison.moves)
    lines = [f"{heading}: {text}" for heading, text in facts(comparison)]
    return [*lines, reach(comparison.tolerances, inputs, comparison.alpha), *fall_lines(comparison)]


def fall_lines(comparison: Measurements) -> list[str]:
    lines = ["Fell most:"] if comparison.falls else []
    for fall in comparison.falls[:LISTED_ROWS]:
        lines.append(f"  {excerpt(fall.new.id, 60)} ({chances(fall)}): {excerpt(fall.texts[1].reason, 400)}")
        if comparison.text:
            old, new = differing(fall)
            asked = (
                [f"      input: {excerpt(fall.texts[1].input, _SHOWN_CHARACTERS)}"]
                if fall.texts[1].input
                else []
            )
            lines += [*asked, f"      old:   {old}", f"      new:   {new}"]
    return lines


def differing(fall: ComparedRow) -> tuple[str, str]:
    """A line of each output, from a little before the place where they part."""
    old, new = fall.texts[0].output, fall.texts[1].output
    shared = Prefix.similarity(old, new)
    start = old.rfind(" ", 0, max(shared - _LEAD_IN, 0)) + 1
    if max(len(old), len(new)) <= _SHOWN_CHARACTERS:
        start = 0
    lead = "…" if start else ""
    first, second = (lead + excerpt(text[start:], _SHOWN_CHARACTERS) or "(empty)" for text in (old, new))
    return first, second


def tag_rows(comparison: Measurements) -> list[tuple[str, ...]]:
    return [
        (excerpt(tag, 40), f"{group.inputs:,}", pass_rates(group), points(group.change))
        for tag, group in list(comparison.tags().items())[:LISTED_TAGS]
    ]


def chances(fall: ComparedRow) -> str:
    return f"{fall.old_chance:.0%} to {fall.new_chance:.0%}"


def pass_rates(group: Group) -> str:
    return f"{group.old_pass_rate * 100:.3g}% to {group.new_pass_rate * 100:.3g}%"


def points(share: float) -> str:
    return f"{share * 100:+z.1f}"
