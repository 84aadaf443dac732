"""Telling that records are the steps of traces, where no reader knows their tracer."""

from collections import Counter
from collections.abc import Sequence

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.tool import table, truth
from calibrate.importers.tools.traces.span import Kind

AMONG_STEPS = (
    "the records are steps inside traces, and nothing shows which step holds a trace's answer.\n"
    "Export each trace's root alone, with its input and output."
)
_TRACE_IDS = ("trace_id", "root_span_id")
_PARENT_IDS = ("parent_id", "parent_span_id", "parent_run_id", "parent_observation_id")


def are_steps(sample: Sequence[Record]) -> bool:
    """Whether some record has a parent, and is a tool's step or has others of its trace beside it."""
    traces = Counter(_id_under(record, _TRACE_IDS) for record in sample)
    spans = {_id_under(record, ("span_id", "run_id")) for record in sample}
    for record in sample:
        parent = _id_under(record, _PARENT_IDS)
        if parent and not _is_marked_root(record):
            trace = _id_under(record, _TRACE_IDS)
            if parent in spans or (trace and traces[trace] > 1) or _is_helper_step(record):
                return True
    return False


def _is_marked_root(record: Record) -> bool:
    return any(plain(key).startswith("is_root") and truth(value) for key, value in record.items())


def _is_helper_step(record: Record) -> bool:
    kinds = (value for key, value in record.items() if plain(key).endswith(("type", "kind")))
    return not all(Kind.named(kind).may_answer for kind in kinds)


def _id_under(record: Record, names: tuple[str, ...]) -> str | None:
    pairs = (table(record.get("context")) | record).items()
    return next((str(value) for key, value in pairs if value and plain(key).endswith(names)), None)
