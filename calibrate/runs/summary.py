"""A ``check`` run in words: for the terminal, and as Markdown for a pull request."""

import math
import re
from collections.abc import Sequence

from calibrate.display import count, exact_percent, excerpt, number, percent, printable
from calibrate.runs import fields
from calibrate.runs.layout import aligned, cell, code, markdown_table
from calibrate.runs.run import MAX_TAGS, Outcome, Run
from calibrate.stats.gate import PassCount
from calibrate.stats.pass_rate import Rate
from calibrate.tolerances import Verdict

#: A corrected pass rate with a wider interval than this is not worth showing.
MAX_WIDTH = 0.5
LISTED_TAGS = 20
# The facts that hold names of the user's choosing.
_NAMING = ("Missed", "Met no row", "Escalated")


def headline(run: Run) -> str:
    gate, total = run.gate, run.total
    of_all = f"of {count(total.rows, 'row')}"
    match run.problem:
        case "unchecked":
            return "UNDECIDED: no rule or required check applied to any row."
        case "unscored":
            return f"UNDECIDED: {total.unscored:,} {of_all} could not be scored."
        case "leak":
            return f"FAILED: {gate.leak_failure('row')}"
        case "check":
            return f"FAILED: {gate.broke_a_check:,} {of_all} failed a fixed check, which every one must pass."
        case "input":
            return f"FAILED: the pass rate is met, but {gate.input_failure()}."
    if gate.min_pass_rate is None:
        if total.failed:
            return f"FAILED: {total.failed:,} {of_all} did not pass."
        return f"PASSED: every row {'that was checked ' if gate.unchecked else ''}passed."
    rate, bar = percent(total.share, apart_from=gate.rate), exact_percent(gate.rate)
    if run.problem:
        return f"FAILED: the pass rate, {rate}, is below the required {bar}."
    return f"PASSED: the pass rate, {rate}, meets the required {bar}."


def facts(run: Run) -> list[tuple[str, str]]:
    """The summary's lines, each with its heading."""
    total, good, bad = run.total, run.by_label["pass"], run.by_label["fail"]
    counts = f"{total.passed:,} passed, {total.failed:,} failed"
    counts += f", {total.unscored:,} unscored (counted as not passing)" if total.unscored else ""
    unchecked = run.gate.unchecked
    counts += f", {unchecked:,} met no required check (left out of the rate)" if unchecked else ""
    lines = [("Rows", f"{total.rows + unchecked:,}: {counts}")]
    if stage := run.tolerances.rule.stage:
        rows = count(total.rows + unchecked, "row")
        lines.append(("Escalated", f"{run.escalated:,} of {rows}, to {stage.metric}"))
    if total.rows:
        rate = percent(total.share, apart_from=run.gate.rate)
        lines.append(("Pass rate", f"{rate} (95% interval {_interval(total)})"))
        if good.rows + bad.rows == total.rows:
            lines.append(("Labelled pass", percent(good.rows / total.rows)))
        else:
            lines += _corrected(run)
    if run.problem == "input" and run.gate.min_input_pass_rate is None:
        lines.append(("Inputs", "each needs one passing sample. `--min-input-pass-rate` sets another rate"))
    if good.rows or bad.rows:
        lines += [
            ("False passes", f"{bad.passed:,} of {count(bad.rows, 'row')} labelled fail"),
            ("False fails", f"{good.failed:,} of {count(good.rows, 'row')} labelled pass"),
        ]
    if run.missed and len(run.tolerances.checks) + len(run.tolerances.rule.bounds) > 1:
        lines.append(
            ("Missed", ", ".join(f"{name} on {count(n, 'row')}" for name, n in run.missed.most_common()))
        )
    if run.idle:
        lines.append(("Met no row", ", ".join(run.idle)))
    if run.other_tags:
        lines.append(("Caution", f"{count(run.other_tags, 'row')} had none of the tags given to `fit --tag`"))
    if run.tolerances.fitted.status == "unproven":
        lines.append(("Caution", "the fit could not show that this rule beats chance"))
    return lines


def terminal(run: Run, *, rows: bool = True) -> list[str]:
    """The lines above the headline. ``rows`` lists the first that did not pass."""
    lines = []
    for title, outcomes, amount in _listings(run) if rows else ():
        lines.append(f"{title}{_first(outcomes, amount)}:")
        for outcome in outcomes:
            lines.append(f"  {excerpt(outcome.id, 60)}{_label(outcome)}: {excerpt(outcome.reason, 400)}")
            if outcome.output is not None:
                lines.append(f"      output: {excerpt(outcome.output, 96) or '(empty)'}")
        lines.append("")
    lines += fields.terminal({"Outputs": run.by_field})
    if run.by_tag:
        lines += [*aligned([_TAG_HEADS, *_tag_rows(run)]), *_tags_left_out(run), ""]
    if inputs := _input_rows(run):
        lines += [*aligned([_INPUT_HEADS, *inputs]), *_inputs_left_out(run), ""]
    return lines + aligned([(f"{name}:", text) for name, text in facts(run)])


def markdown(run: Run) -> str:
    mark = {0: "✅", 1: "❌", 3: "⚠️"}[run.status]
    lines = [f"### {mark} {headline(run)}", ""]
    lines += [f"- **{name}:** {code(text) if name in _NAMING else text}" for name, text in facts(run)]
    lines.append(f"- **Rule:** {code(str(run.tolerances.rule))}")
    lines += fields.markdown({"Outputs": run.by_field})
    if run.by_tag:
        tags = [(cell(tag), *rest) for tag, *rest in _tag_rows(run)]
        lines += ["", *markdown_table(_TAG_HEADS, tags), "", *_tags_left_out(run)]
    if inputs := [(cell(name), *rest) for name, *rest in _input_rows(run)]:
        lines += ["", *markdown_table(_INPUT_HEADS, inputs), "", *_inputs_left_out(run)]
    for title, outcomes, amount in _listings(run):
        heads = ["Row", "Reason", *(["Output"] if outcomes[0].output is not None else [])]
        cells = [[cell(text or "") for text in (o.id, o.reason, o.output)[: len(heads)]] for o in outcomes]
        summary = f"<details><summary>{title}{_first(outcomes, amount)}</summary>"
        lines += ["", summary, "", *markdown_table(heads, cells), "", "</details>"]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip() + "\n"


def grid(verdict: Verdict, *, text: bool = True, marks: str = "✓✗?") -> list[tuple[bool | None, str]]:
    """A line for each bound that one output was held to, with whether it was met."""
    cells = [
        (
            dict(zip((True, False, None), marks, strict=True))[finding.passed],
            finding.name + ("" if finding.required else " (advisory)"),
            finding.comparison().removeprefix(f"{finding.name} ").removeprefix("is "),
            " ".join(printable(finding.detail).split()) if text else "",
        )
        for finding in verdict.findings
    ]
    lines = list(zip((finding.passed for finding in verdict.findings), aligned(cells), strict=True))
    blended = {name: value for name, value in verdict.scores.items() if value is not None}
    for finding in verdict.findings:
        blended.pop(finding.name, None)
    if verdict.deferred:
        near = "; ".join(finding.comparison() for finding in verdict.deferred)
        lines.insert(1, (lines[0][0], f"   near the cut: {near}"))
    elif blended:
        parts = ", ".join(f"{name} {number(value)}" for name, value in blended.items())
        tuned = sum(not finding.fixed for finding in verdict.findings)
        lines.insert(tuned, (lines[tuned - 1][0], f"   blended from {parts}"))
    return lines


def _corrected(run: Run) -> list[tuple[str, str]]:
    if (errors := run.rule_errors()) is None:
        return []
    if (interval := run.corrected(*errors)) is None:
        return [("Caution", "the rule's held-out errors cannot explain this run. Label some of its outputs")]
    low, high = interval
    if high - low > MAX_WIDTH:
        return []
    rate = f"{_span(low, high, 0)} (95% interval, corrected for the rule's held-out errors)"
    lines = [("People would pass", rate)]
    if run.tolerances.fitted.model_labelled:
        lines.append(("Caution", "a model gave labels in the golden set, and people may judge otherwise"))
    return lines


_TAG_HEADS = ("Tag", "Passed", "Pass rate", "95% interval")


def _tag_rows(run: Run) -> list[tuple[str, ...]]:
    worst = sorted(run.by_tag.items(), key=lambda item: (item[1].share, item[0]))[:LISTED_TAGS]
    return [
        (excerpt(tag, 40), f"{tally.passed:,} of {tally.rows:,}", percent(tally.share), _interval(tally))
        for tag, tally in worst
    ]


def _tags_left_out(run: Run) -> list[str]:
    if len(run.by_tag) <= LISTED_TAGS:
        return []
    first = "the first " if len(run.by_tag) == MAX_TAGS else ""
    return [f"These are the lowest {LISTED_TAGS} of {first}{len(run.by_tag):,} tags."]


_INPUT_HEADS = ("Input", "Passed", "Pass rate")


def _input_rows(run: Run) -> list[tuple[str, ...]]:
    needed = run.gate.min_input_pass_rate
    return [
        (name, f"{tally.passed:,} of {tally.rows:,}", percent(tally.share, apart_from=needed))
        for name, tally, _ in run.inputs[0]
    ]


def _inputs_left_out(run: Run) -> list[str]:
    lowest, amount = run.inputs
    if amount == len(lowest):
        return []
    return [f"These are the lowest {len(lowest)} of {amount:,} inputs that have several samples."]


def _listings(run: Run) -> list[tuple[str, list[Outcome], int]]:
    kinds = [
        ("Leaks", run.leaks, run.gate.leaked),
        ("Failed rows", run.failed, run.total.failed - run.gate.leaked),
        ("Unscored rows", run.unscored, run.total.unscored),
    ]
    return [kind for kind in kinds if kind[1]]


def _first(outcomes: Sequence[Outcome], amount: int) -> str:
    return f" (the first {len(outcomes)} of {amount:,})" if amount > len(outcomes) else ""


def _label(outcome: Outcome) -> str:
    return f" (labelled {outcome.label})" if outcome.label else ""


def _interval(tally: PassCount) -> str:
    rate = Rate.of(tally.passed, tally.rows)
    return _span(rate.low, rate.high, 1)


def _span(low: float, high: float, digits: int) -> str:
    """Rounded outward, so that it never looks surer than it is."""
    unit = 10**digits
    ends = math.floor(round(low * 100 * unit, 6)), math.ceil(round(high * 100 * unit, 6))
    return " to ".join(f"{end / unit:g}%" for end in ends)
