"""The samples that lm-evaluation-harness logs. ``target`` is the reference, and ``resps`` the output."""

from dataclasses import replace
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.cells import from_cell
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.tool import Tool, each, table, without

_NO_METRICS = ("doc_id", "target", "filter", "doc_hash", "prompt_hash", "target_hash", "scores")


def is_sample(record: Record) -> bool:
    return {"doc_id", "resps"} <= record.keys()


def from_sample(sample: Record) -> Example:
    output = _first(_first(sample.get("resps")))
    if isinstance(output, list):
        raise InputError(
            "this task scores the likelihood of given choices, so the model wrote no text.\n"
            "Log the samples of a task whose output_type is generate_until."
        )
    target = sample.get("target")
    return Example(
        id=sample.get("doc_id"),
        output=output,
        reference=from_cell("reference", target) if isinstance(target, str) else target,
        scores=sample["scores"],
        columns={
            "doc": sample.get("doc"),
            "rendered_prompt": _first(_first(sample.get("arguments"))),
            "filtered": _first(sample.get("filtered_resps")),
        },
    )


def _first(items: Any) -> Any:
    items = list(items.values()) if isinstance(items, dict) else items
    return next(iter(items), None) if isinstance(items, list) else items


def _once_each(source: RecordSource) -> Records:
    """A sample is logged again for each filter. Its scores are then named as the harness's results are."""
    samples: dict[str, tuple[int | str, Record]] = {}
    for place, sample in source.records():
        key = repr((sample.get("doc_id"), sample.get("doc_hash"), sample.get("resps")))
        _, kept = samples.setdefault(key, (place, sample | {"scores": {}}))
        suffix = "" if sample.get("filter") in (None, "none") else f",{sample['filter']}"
        scores = numbers.among(without(sample, *_NO_METRICS))
        kept["scores"] |= {name + suffix: score for name, score in scores.items()}
    if all(_has_no_target(sample) for _, sample in samples.values()):
        return ((place, sample | {"target": None}) for place, sample in samples.values())
    return iter(samples.values())


def _has_no_target(sample: Record) -> bool:
    """A task with no right answers, such as IFEval, logs a 0 in their place."""
    return str(sample.get("target")) == "0" and "0" not in map(str, table(sample.get("doc")).values())


TOOL = Tool(
    "lm-evaluation-harness samples. Its metrics are scores, not labels",
    is_sample,
    each(from_sample, _once_each),
    # A document's own "label" is the right answer to its question.
    settle=lambda samples: replace(samples, fixed=samples.fixed | {"label": []}),
)
