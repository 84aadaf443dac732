"""A comparison in sentences, which the terminal, a failed test, Markdown and the page all use."""

import json
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from calibrate.display import count, excerpt, percent, some
from calibrate.regression.answers import words as answer_words
from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.boilerplate.finding import SharedSentence
from calibrate.regression.decision import FAILED, Decision
from calibrate.regression.limits import words as limit_words
from calibrate.regression.limits.drift import Drifted
from calibrate.regression.measurements import Example, GroupChange, Measurements
from calibrate.regression.review import words as review_words
from calibrate.regression.rule_parts import weakness_of
from calibrate.regression.sensitivity import in_words, measured_sensitivity
from calibrate.runs import fields
from calibrate.scorers.structure.outputs import calls_made
from calibrate.text.calls import Call
from calibrate.tolerances.fields import FieldTable

LISTED_ROWS = 5
LISTED_TAGS = 10
TAG_HEADS = ("Tag", "Inputs", "Pass rate", "Change, points")
_CAUSES = {
    "regression": "more outputs fail",
    "check": "a required check newly fails",
    "critical": "a critical answer got worse",
    "guard": "some outputs are broken",
    "retrieval": "the retriever lost answers",
    "floor": "the pass rate is under its floor",
    "budget": "a limit is exceeded",
    "incomplete": "the runs could not be compared in full",
    "review": "a person should read some outputs",
}
_LISTED_SENTENCES = 4
_SHOWN_CHARACTERS = 200
_LEAD_IN = 40


def headline(found: Measurements, decision: Decision) -> str:
    line = _outcome(found, decision)
    return (
        f"{line} {limit_words.leaps(found.runs.leaps)}"
        if found.runs.leaps and not decision.failures
        else line
    )


def _outcome(found: Measurements, decision: Decision) -> str:
    change, inputs = found.change, count(len(found.inputs), "input")
    moved = f"{len(found.worse):,} of {inputs} fell and {len(found.better):,} rose"
    p_value = "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.3g}"
    if by_people := review_words.headline(found.people, decision):
        return by_people
    if found.agreement and not found.has_pass_rate:
        return _headline_with_no_rule(found, decision, found.agreement)
    if decision.status == FAILED and decision.verdict == change.verdict == "worse":
        return f"WORSE: {moved} ({p_value})."
    if decision.failures:
        word = "WORSE" if decision.status == FAILED else "UNDECIDED"
        cause, drift = _CAUSES[decision.failures[0].kind], found.runs.drift
        if drift and decision.failures[0].kind == "floor" and drift.outcome == "fell":
            return f"{word}: small steps have added up to a drift from the last reviewed run."
        return f"{word}: {cause}; {moved}." if found.worse else f"{word}: {cause}."
    if change.verdict == "same":
        tested = "" if found.untested and not found.knows_change else f" ({p_value})"
        return f"NO DETECTABLE CHANGE: {moved}{tested}."
    if change.verdict == "worse":
        margin = f"{found.settings.margin * 100:g} points"
        return f"NO CHANGE THAT MATTERS: {moved}, by less than the margin of {margin} on average."
    return f"{'BETTER' if decision.verdict == 'better' else 'NO WORSE'}: {moved} ({p_value})."


def _headline_with_no_rule(found: Measurements, decision: Decision, agreement: Agreement) -> str:
    if not decision.failures:
        return f"NO DETECTABLE CHANGE: {answer_words.unchanged(agreement, len(found.inputs))}."
    kind = decision.failures[0].kind
    cause = "answers have changed, and a person should read some" if kind == "review" else _CAUSES[kind]
    return f"{'FAILED' if decision.status == FAILED else 'UNDECIDED'}: {cause}."


def _rate_and_change(found: Measurements) -> list[tuple[str, str]]:
    if found.agreement and not found.has_pass_rate:
        return answer_words.summary_lines(found.agreement, len(found.inputs))
    if not found.inputs:
        return [("Pass rate", "not measured"), ("Change", "not measured")]
    changed = sum(each.has_a_new_answer for each in found.inputs)
    rates = f"{pass_rates(found, found.overall)}, with {count(changed, 'answer')} changed"
    is_still = not changed and not found.change.mean
    return [("Pass rate", rates), ("Change", "none in the chance of passing" if is_still else _change(found))]


def _change(found: Measurements) -> str:
    """With the cause, wherever it may seem to contradict the pass rates."""
    if found.untested and not found.knows_change:
        return "not measured: for each changed input, one run's answer is the reference, which has no score"
    change, level = found.change, percent(1 - 2 * found.settings.alpha)
    interval = " to ".join(map(points, change.interval))
    moved = f"{points(change.mean)} points in the chance of passing ({level} interval {interval})"
    if found.untested:
        left_out = count(found.untested, "changed input")
        return f"{moved}, leaving out {left_out} where one run's answer is the reference, which has no score"
    if change.mean * (found.overall.new_pass_rate - found.overall.old_pass_rate) < 0:
        return f"{moved}. Unlike the pass rate, it also follows scores that cross no threshold"
    return moved


def facts(found: Measurements) -> list[tuple[str, str]]:
    """Lines with headings. Those after the first two may hold ids and the rows' text."""
    lines = _rate_and_change(found)
    if found.agreement and found.agreement.changed and found.has_pass_rate:
        lines.append(answer_words.changed_line(found.agreement))
    if weakness := weakness_of(found.tolerances):
        lines.append(answer_words.weak_rule_line(weakness))
    if found.borrowing:
        lines.append(answer_words.references_line(found.borrowing))
    lines += [limit_words.setup_line(name, *values) for name, values in found.setup.items()]
    lines += [limit_words.usage_line(name, *means) for name, means in found.usage.items()]
    kept = [each for each in found.runs.spendings if each.outcome in ("within", "noise")]
    lines += map(limit_words.budget_line, kept)
    lines += limit_words.drift_lines(found.runs.drift) if found.runs.drift else []
    lines += map(_drifted_line, found.runs.drift.examples if found.runs.drift else ())
    if failed := _newly_failed(found):
        names = [f"{excerpt(name)} on {count(inputs, 'input')}" for name, inputs in failed.most_common()]
        lines.append(("Newly failed", ", ".join(names)))
    if found.people and found.people.labels:
        lines.append(("Labels", review_words.result(found.people)))
    if found.runs.boilerplate:
        lines.append(("Boilerplate", _boilerplate(found)))
    gaps = found.gaps
    for heading, ids, noun, fate in (
        ("Unstable", found.unstable, "input", " whose samples disagree"),
        ("Not escalated", found.unasked, "unchanged input", ", which no verdict could make worse"),
        ("Passages changed", found.passages_changed, "input", ""),
        ("Unscored", gaps.unscored, "new output", ", left out"),
        ("Failed calls", gaps.failed_calls, "input", ""),
        ("Unscored before", gaps.unscored_old, "input", ", left out"),
        ("Only in the old run", gaps.only_old, "input", ", left out"),
        ("Only in the new run", gaps.only_new, "input", ", held to the checks and guards"),
    ):
        if ids:
            lines.append((heading, f"{count(len(ids), noun)}{fate}: {some(ids)}"))
    if not found.runs.tone_read:
        lines.append(("Tone", "not read, for want of the embedding model. `calibrate prefetch` gets it"))
    return lines


def _drifted_line(example: Drifted) -> tuple[str, str]:
    old, new = differing(example)
    return "Drifted", f'{excerpt(example.input, 60)} Then: "{old}" Now: "{new}"'


def _newly_failed(found: Measurements) -> Counter[str]:
    failed: Counter[str] = Counter()
    for each in found.worsened:
        before = {name for row in each.old for name in row.failed}
        failed.update(
            dict.fromkeys(name for row in each.new for name in row.failed if name not in before).keys()
        )
    return failed


def _boilerplate(found: Measurements) -> str:
    if not found.settings.text:
        return f"{count(len(found.runs.boilerplate), 'sentence')}, left out when facts are compared"
    named = "; ".join(map(_shared_sentence, found.runs.boilerplate[:_LISTED_SENTENCES]))
    rest = len(found.runs.boilerplate) - _LISTED_SENTENCES
    return named + (f"; and {rest:,} more" if rest > 0 else "") + ". It is left out when facts are compared"


def _shared_sentence(sentence: SharedSentence) -> str:
    what = "the question, repeated," if sentence.text is None else f'"{excerpt(sentence.text, 100)}"'
    gained = sentence.new_inputs - sentence.old_inputs
    inputs = ("about " if sentence.estimated else "") + count(abs(gained), "input")
    return f"{what} is new in {inputs}" if gained > 0 else f"{what} is gone from {inputs}"


def sensitivity_of_comparison(found: Measurements) -> str:
    """What the comparison can notice, and with no rule, what labels would add."""
    if not found.has_pass_rate:
        return answer_words.LABELS_WOULD_ADD
    if not found.inputs:
        return "No input has a scored output in both runs."
    line = in_words(found.tolerances, measured_sensitivity(found), len(found.inputs))
    return line if found.tolerances.rule.clauses else f"{line} {answer_words.LABELS_WOULD_ADD}"


def account(found: Measurements) -> list[str]:
    """Plain lines: the facts, what the suite can notice, and the rows that fell most."""
    lines = [f"{heading}: {text}" for heading, text in facts(found)]
    table = fields.terminal(field_columns(found))[:-1]
    return [*lines, sensitivity_of_comparison(found), *table, *example_lines(found)]


def field_columns(found: Measurements) -> dict[str, FieldTable]:
    """The columns of the table by field or tool. A field's name is text of the rows."""
    return found.runs.fields.columns if found.runs.fields and found.settings.text else {}


def examples_title(found: Measurements) -> str:
    return "Fell most" if found.worse and found.has_pass_rate else "To look at"


def example_lines(found: Measurements) -> list[str]:
    lines = [f"{examples_title(found)}:"] if found.examples else []
    for example in found.examples[:LISTED_ROWS]:
        lines.append(
            f"  {excerpt(example.compared.id, 60)} ({chances(found, example)}): {reason(example, 400)}"
        )
        if found.settings.text:
            old, new = differing(example)
            lines += [f"      input: {excerpt(example.input, _SHOWN_CHARACTERS)}"] if example.input else []
            lines += [f"      old:   {old}", f"      new:   {new}"]
    return lines + [f"  {line}" for line in left_out(len(found.worsened), LISTED_ROWS, "input")]


def left_out(total: int, shown: int, noun: str) -> list[str]:
    """A line that says that a list was cut, if it was."""
    return [f"and {count(total - shown, f'more {noun}')}"] if total > shown else []


def reason(example: Example, limit: int = 1000) -> str:
    each = example.compared
    has_drifted = each.worst_new.agreement is not None and not each.worst_new.margins
    unexplained = answer_words.FEWER_KEY_WORDS if has_drifted else "it still passes"
    unexplained = "its passages changed" if each.passages_changed else unexplained
    return excerpt(example.reason, limit) or unexplained


def differing(example: Example | Drifted) -> tuple[str, str]:
    """A line of each output, from a little before the place where they part."""
    old, new = _texts(example)
    shared = Prefix.similarity(old, new)
    start = old.rfind(" ", 0, max(shared - _LEAD_IN, 0)) + 1
    if max(len(old), len(new)) <= _SHOWN_CHARACTERS or old == new:
        start = 0
    lead = "…" if start else ""
    first, second = (lead + excerpt(text[start:], _SHOWN_CHARACTERS) or "(empty)" for text in (old, new))
    return "(none)" if example.old is None else first, second


def _texts(example: Example | Drifted) -> tuple[str, str]:
    """The calls stand for the outputs where they are what changed."""
    before, after = example.rows or (None, None) if isinstance(example, Example) else (None, None)
    if before and after and (old := calls_made(before)) != (new := calls_made(after)):
        return _in_a_line(old), _in_a_line(new)
    return example.old or "", example.new


def _in_a_line(calls: Sequence[Call]) -> str:
    written = (f"{name} {json.dumps(arguments, ensure_ascii=False)}" for name, arguments in calls)
    return "; ".join(written) or "(no call)"


def tag_rows(found: Measurements) -> list[tuple[str, ...]]:
    """Every tag, from the one that lost most. If nothing moved, none is worth a line."""
    if not (found.worse or found.better):
        return []
    return [
        (excerpt(tag, 40), f"{group.inputs:,}", pass_rates(found, group), points(group.change))
        for tag, group in found.tags().items()
    ]


def chances(found: Measurements, example: Example) -> str:
    each = example.compared
    if not each.old:
        return "new input"
    if (found.agreement or each.worst_new.difference) and not (found.has_pass_rate and each.direction):
        return "changed" if each.changed else "unchanged"
    return f"{each.old_chance:.0%} to {each.new_chance:.0%}" if each.direction else "same scores"


def pass_rates(found: Measurements, group: GroupChange) -> str:
    if found.unasked:
        return "not measured"
    old, new = group.old_pass_rate, group.new_pass_rate
    digits = int(group.inputs > 100)
    return f"{percent(old, digits=digits)} to {percent(new, digits=digits)}"


def points(share: float) -> str:
    return f"{share * 100:+z.1f}"
