"""promptfoo's tests as a table, where each ``__expected`` cell is an assertion such as ``contains:nine``."""

import re

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.evals.promptfoo import COMPARISONS
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.tool import Tool, each

_COLUMN = re.compile(r"__expected\d*", re.IGNORECASE)
_ASSERTION = re.compile(r"(?P<kind>[a-z][a-z0-9-]*)(?:\([\d.]+\))?(?::(?P<value>.*))?", re.DOTALL)
#: The assertions whose value is a right answer, or a part of one.
_WITH_AN_ANSWER = (*COMPARISONS, "contains", "icontains", "starts-with", "contains-all", "icontains-all")
_WITH_ANSWERS = ("contains-any", "icontains-any")
_OTHER_KINDS = re.compile(
    r"(?:not|is|contains|context|model-graded|trace|similar|perplexity|llm|agent|search)-.+|regex|javascript|fn"
    r"|eval|python|ruby|file|grade|webhook|latency|cost|perplexity|classifier|moderation|guardrails|g-eval"
    r"|answer-relevance|select-best|finish-reason|word-count|tool-call-f1"
)


def is_test(record: Record) -> bool:
    return any(_COLUMN.fullmatch(str(key).strip()) for key in record)


def from_test(test: Record) -> Example:
    """The other columns that begin with two underscores are promptfoo's settings, and no variables."""
    record = {key: value for key, value in test.items() if not str(key).strip().startswith("__")}
    cells = [str(value or "").strip() for key, value in test.items() if _COLUMN.fullmatch(str(key).strip())]
    if any(aliases.field_of(name) == "reference" for name in record):
        return Example(columns=record)
    answers = list(dict.fromkeys(answer for cell in cells for answer in _answers(cell)))
    return Example(reference=answers if len(answers) > 1 else next(iter(answers), None), columns=record)


def _answers(cell: str) -> list[str]:
    """A cell that names no kind of assertion is a text that the output must equal."""
    named = _ASSERTION.fullmatch(cell)
    kind, value = (named["kind"], named["value"]) if named else ("", None)
    if value is not None and kind in _WITH_ANSWERS:
        answers = value.split(",")
    elif value is not None and kind in _WITH_AN_ANSWER:
        answers = [value]
    else:
        answers = [] if _OTHER_KINDS.fullmatch(kind) and (value is not None or "-" in kind) else [cell]
    return [text for text in map(str.strip, answers) if text and "{{" not in text and "file://" not in text]


TOOL = Tool(
    "promptfoo's tests. What an assertion compares with is the reference",
    is_test,
    each(from_test),
    is_log=False,
)
