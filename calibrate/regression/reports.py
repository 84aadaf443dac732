"""A comparison laid out: for the terminal, and as Markdown for a pull request."""

from calibrate.regression import words
from calibrate.regression.comparison import Comparison
from calibrate.runs.layout import aligned, cell, code, markdown_table


def terminal(comparison: Comparison) -> list[str]:
    """The lines above the headline."""
    lines = [*words.fall_lines(comparison), ""] if comparison.falls else []
    if tags := words.tag_rows(comparison):
        lines += [*aligned([words.TAG_HEADS, *tags]), ""]
    lines += aligned([(f"{heading}:", text) for heading, text in words.facts(comparison)])
    lines += ["", words.reach(comparison.tolerances, len(comparison.moves), comparison.alpha)]
    return lines + [failure.message for failure in comparison.failures]


def markdown(comparison: Comparison) -> str:
    mark = {0: "✅", 1: "❌", 3: "⚠️"}[comparison.status]
    rate, change, *naming = words.facts(comparison)
    lines = [f"### {mark} {comparison.headline}", ""]
    lines += [f"- {code(failure.message)}" for failure in comparison.failures]
    lines += [f"- **{heading}:** {text}" for heading, text in (rate, change)]
    lines += [f"- **{heading}:** {code(text)}" for heading, text in naming]
    lines += ["", words.reach(comparison.tolerances, len(comparison.moves), comparison.alpha)]
    if tags := words.tag_rows(comparison):
        lines += ["", *markdown_table(words.TAG_HEADS, [(cell(tag), *rest) for tag, *rest in tags])]
    if comparison.falls:
        heads = ["Row", "Chance of passing", "Reason", *(["Input", "Old", "New"] if comparison.text else [])]
        rows = [
            [cell(fall.new.id), words.chances(fall), cell(fall.texts[1].reason)]
            + [cell(text) for text in (fall.texts[1].input, *words.differing(fall)) if comparison.text]
            for fall in comparison.falls[: 2 * words.LISTED_ROWS]
        ]
        lines += [
            "",
            "<details><summary>Fell most</summary>",
            "",
            *markdown_table(heads, rows),
            "",
            "</details>",
        ]
    return "\n".join(lines) + "\n"
