"""LangSmith's runs, whose ``outputs`` are a model's, and its examples, whose ``outputs`` are references."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.columns import map_flag
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.tool import Tool, alone, each, table, tables, without
from calibrate.importers.tools.traces.examples import example_of, traces
from calibrate.importers.tools.traces.span import Kind, Span

_READ = (
    "inputs", "outputs", "child_runs", "child_run_ids", "events", "serialized",
    "dotted_order", "feedback_stats",
)  # fmt: skip


def is_run(record: Record) -> bool:
    return {"run_type", "inputs"} <= record.keys()


def _spans(run: Record, outer: Span | None = None) -> Iterator[Span]:
    parent = outer.id if outer else run.get("parent_run_id")
    feedback = table(structured(run.get("feedback_stats")))
    span = Span(
        id=run.get("id"),
        trace=outer.trace if outer else run.get("trace_id"),
        parent=parent,
        is_root=not (parent or outer),
        kind=Kind.named(run.get("run_type")),
        name=run.get("name"),
        start=run.get("start_time"),
        input=structured(run.get("inputs")),
        output=structured(run.get("outputs")) or None,
        failed=bool(run.get("error")),
        error=run.get("error"),
        scores={name: table(stats).get("avg") for name, stats in feedback.items()},
        columns=without(run, *_READ),
    )
    yield span
    for child in tables(run.get("child_runs")):
        yield from _spans(child, span)


def is_example(record: Record) -> bool:
    has_parts = isinstance(record.get("inputs"), dict) and "outputs" in record and "output" not in record
    return has_parts and "dataset_id" in record


def from_example(record: Record) -> Example:
    outputs: Any = record.get("outputs")
    named = [key for key in table(outputs) if aliases.field_of(key) in ("output", "reference")]
    keys = named or list(table(outputs))
    span = Span(input=record.get("inputs"), columns=without(record, "inputs", "outputs"))
    expected = example_of(Span(output={"output": outputs[keys[0]]} if len(keys) == 1 else outputs)).output
    return replace(example_of(span), reference=expected or None, no_output=None)


def _settle_examples(examples: RecordSource) -> RecordSource:
    return replace(
        examples,
        fixed=examples.fixed | {"output": []},
        no_outputs='this is a LangSmith dataset, whose "outputs" are references, not a model\'s outputs.\n'
        "Run your model on it with `calibrate collect`. If a model did write them, add "
        f"{map_flag('output', ('reference',))}.",
    )


RUNS = Tool("LangSmith runs, a row for each trace", is_run, traces(_spans), alone(is_run))
EXAMPLES = Tool("a LangSmith dataset", is_example, each(from_example), settle=_settle_examples, is_log=False)
