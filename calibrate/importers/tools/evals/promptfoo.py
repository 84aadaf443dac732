"""promptfoo's results. Only a person's rating is a label: `success` is the assertions' verdict."""

import re
from dataclasses import replace
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.importers import numbers
from calibrate.importers.tools.example import FAILED, Example
from calibrate.importers.tools.tool import Tool, each, table, tables

COMPARISONS = ("equals", "similar", "factuality", "levenshtein", "rouge-n", "bleu", "gleu", "meteor")


def results(document: Any) -> list[Record] | None:
    """The results inside an exported evaluation, or ``None`` for any other document."""
    inner = table(document).get("results")
    found = tables(inner.get("results") if isinstance(inner, dict) else inner)
    return found if found and is_result(found[0]) else None


def is_result(record: Record) -> bool:
    return "success" in record and not record.keys().isdisjoint(("gradingResult", "testCase", "promptIdx"))


def from_result(result: Record) -> Example:
    """Where the provider failed, there is no output."""
    output = table(result.get("response")).get("output")
    case, grading = table(result.get("testCase")), table(result.get("gradingResult"))
    provider = table(result.get("provider"))
    record = {
        "vars": result.get("vars") or case.get("vars"),
        "rendered_prompt": table(result.get("prompt")).get("raw"),
        "human_rating": None,
        "provider": provider.get("label") or provider.get("id"),
    }
    note = grading.get("comment")
    scores: dict[str, Any] = {}
    for component in [grading, *tables(grading.get("componentResults"))]:
        assertion = table(component.get("assertion"))
        if assertion.get("type") == "human":
            record["human_rating"] = USUAL_WORDS.read(component.get("pass"))
            note = component.get("comment") or note
        elif assertion and component is not grading:
            if str(assertion.get("metric")) in table(result.get("namedScores")):
                continue  # Assertions that share a metric have one score, which promptfoo has worked out.
            name = stem = str(assertion.get("metric") or assertion.get("type"))
            times = 1
            while name in scores:
                times += 1
                name = f"{stem}_{times}"
            scores[name] = component.get("score")
    scores |= table(result.get("namedScores"))
    references = _references(case, table(record["vars"]))
    scores |= {
        name: result[key] for name, key in (("latency_ms", "latencyMs"), ("cost", "cost")) if key in result
    }
    return Example(
        id=case.get("description"),
        output=output,
        reference=references if len(references) > 1 else next(iter(references), None),
        note=note,
        scores=numbers.among(scores),
        no_output=FAILED if output is None else None,
        columns=record,
    )


def _references(case: Record, variables: Record) -> list[str]:
    """The texts that the assertions compare with, unless a variable is the reference."""
    if any(aliases.field_of(name) == "reference" for name in variables):
        return []
    found = []
    for assertion in tables(case.get("assert")):
        value = assertion.get("value") if assertion.get("type") in COMPARISONS else None
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and (variable := re.fullmatch(r"\{\{\s*(\w+)\s*\}\}", text)):
                text = variables.get(variable[1])
            if isinstance(text, str) and "{{" not in text and not text.startswith("file://"):
                found.append(text)
    return list(dict.fromkeys(found))


TOOL = Tool(
    "promptfoo results. People's ratings are the labels, and the assertions' scores are scores",
    is_result,
    each(from_result),
    results,
    settle=lambda source: replace(source, fixed=source.fixed | {"label": [("human_rating",)]}),
)
