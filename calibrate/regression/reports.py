"""A comparison laid out: for the terminal, and as Markdown for a pull request."""

from calibrate.regression import words
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import FAILED, PASSED, UNDECIDED
from calibrate.runs import fields
from calibrate.runs.layout import aligned, cell, code, markdown_table

_MARKS = {PASSED: "✅", FAILED: "❌", UNDECIDED: "⚠️"}
_ROWS_IN_MARKDOWN = 10


def terminal(comparison: Comparison) -> list[str]:
    """The lines above the headline."""
    lines = [*words.example_lines(comparison), ""] if comparison.examples else []
    lines += fields.terminal(words.field_columns(comparison))
    if tags := words.tag_rows(comparison):
        lines += aligned([words.TAG_HEADS, *tags[: words.LISTED_TAGS]])
        lines += [*words.left_out(len(tags), words.LISTED_TAGS, "tag"), ""]
    lines += aligned([(f"{heading}:", text) for heading, text in words.facts(comparison)])
    lines += ["", words.sensitivity_of_comparison(comparison)]
    if comparison.failures:
        lines += ["", *(failure.message for failure in comparison.failures)]
    if comparison.review_offer:
        lines += ["", *comparison.review_offer.lines()]
    return lines


def markdown(comparison: Comparison) -> str:
    rate, change, *naming = words.facts(comparison)
    lines = [f"### {_MARKS[comparison.status]} {comparison.headline}", ""]
    lines += [f"- **{failure.kind}:** {code(failure.message)}" for failure in comparison.failures]
    lines += [f"- **{heading}:** {text}" for heading, text in (rate, change)]
    lines += [f"- {code(f'{heading}: {text}')}" for heading, text in naming]
    lines += ["", words.sensitivity_of_comparison(comparison)]
    if comparison.review_offer:
        why, command = comparison.review_offer
        lines += ["", f"{why} {code(command)}"]
    lines += fields.markdown(words.field_columns(comparison))
    if tags := words.tag_rows(comparison):
        rows = [(cell(tag), *rest) for tag, *rest in tags[: words.LISTED_TAGS]]
        lines += ["", *markdown_table(words.TAG_HEADS, rows), ""]
        lines += words.left_out(len(tags), words.LISTED_TAGS, "tag")
    if comparison.examples:
        lines += ["", f"<details><summary>{words.examples_title(comparison)}</summary>", ""]
        lines += [*_examples(comparison), "", "</details>"]
    return "\n".join(lines) + "\n"


def _examples(comparison: Comparison) -> list[str]:
    has_text = comparison.settings.text
    change = "Chance of passing" if comparison.has_pass_rate else "Answer"
    heads = ["Row", change, "Reason", *(["Input", "Old", "New"] if has_text else [])]
    rows = []
    for example in comparison.examples[:_ROWS_IN_MARKDOWN]:
        texts = (example.input, *words.differing(example)) if has_text else ()
        rows.append(
            [cell(example.compared.id), words.chances(comparison, example), cell(words.reason(example))]
        )
        rows[-1] += map(cell, texts)
    rest = words.left_out(len(comparison.worsened), _ROWS_IN_MARKDOWN, "input")
    return [*markdown_table(heads, rows), *([""] if rest else []), *rest]
