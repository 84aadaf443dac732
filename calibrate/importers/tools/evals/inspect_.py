"""Inspect's logs. A scorer's C or I is a machine's verdict, and is kept as a score."""

from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.messages.conversation import exchange
from calibrate.importers.tools.messages.parts import Turn
from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.tool import Tool, each, table, tables

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_READ = ("id", "epoch", "input", "target", "output", "messages", "scores", "metadata")


def samples(document: Any) -> list[Record] | None:
    """The samples of a log, or ``None`` for any other document."""
    is_log = "task" in table(table(document).get("eval")) and "status" in document
    return tables(document.get("samples")) if is_log else None


def is_sample(record: Record) -> bool:
    return {"epoch", "input", "target"} <= record.keys() and not isinstance(record.get("output"), str)


def from_sample(sample: Record) -> Example:
    """A sample that ended in an error before the model answered has no output."""
    sample = _resolved({key: sample.get(key) for key in _READ}, table(sample.get("attachments")))
    given = sample["input"]
    asked = [Turn("user", given)] if isinstance(given, str) else turns_in(given)
    output = table(sample["output"]).get("completion") or exchange(turns_in(sample["output"])).output
    # The messages have the prompt as the solvers rewrote it, and the calls that followed.
    calls = exchange(turns_in(sample["messages"])).tool_calls
    scores: dict[str, Any] = {}
    for name, score in table(sample.get("scores")).items():
        value = table(score).get("value")
        scores |= {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {name: value}
    graded = {name: _GRADES.get(v, v) if isinstance(v, str) else v for name, v in scores.items()}
    epoch = sample.get("epoch")
    return replace(
        exchange(asked),
        id=sample.get("id") if epoch in (1, None) else f"{sample.get('id')}-epoch-{epoch}",
        output=output,
        reference=sample.get("target"),
        tool_calls=calls,
        scores=numbers.among(graded),
        columns={"metadata": sample.get("metadata") or None},
    ).or_no_reply()


def _resolved(value: Any, attachments: Record) -> Any:
    """A log stores a long text once, and refers to it elsewhere."""
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    return value


TOOL = Tool(
    "an Inspect log. Its scorers' verdicts are scores, not labels", is_sample, each(from_sample), samples
)
