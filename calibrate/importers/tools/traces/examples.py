"""The one way from any tool's spans to examples: one for each trace."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from calibrate.display import count, some
from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.columns import map_flag
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.chats.calls import is_failure
from calibrate.importers.tools.example import FAILED, NO_REPLY, NO_ROOT, Example
from calibrate.importers.tools.messages.conversation import exchange, has_reply, joined
from calibrate.importers.tools.messages.parts import Turn, text_part
from calibrate.importers.tools.messages.read import turns_in, unpacked
from calibrate.importers.tools.tool import Read, decoded, errors_at, first_of, table, tables, without
from calibrate.importers.tools.traces import values
from calibrate.importers.tools.traces.roots import Trace, traces_of
from calibrate.importers.tools.traces.span import Kind, Span
from calibrate.importers.tools.traces.steps import OPENED, calls_made, empty_retrieval, passages_found
from calibrate.importers.tools.traces.unknown import AMONG_STEPS


def traces(spans_in: Callable[[Record], Iterable[Span]]) -> Read:
    """Reads a tool's file, given the spans in each of its records."""

    def read(source: RecordSource) -> list[tuple[int | str, Example]]:
        spans = []
        for place, record in source.records():
            with errors_at(source, place):
                for span in spans_in(record):
                    span.place, span.logged = place, record
                    spans.append(span)
        with errors_at(source, "its spans"):
            found = traces_of(spans)
        found = _with_content(found, source)
        has_roots = any(trace.root for trace in found)
        examples = []
        for trace in found:
            with errors_at(source, trace.whole.place):
                examples += [_of_trace(trace)] if has_roots else _of_steps(trace)
        return examples

    return read


def _with_content(found: list[Trace], source: RecordSource) -> list[Trace]:
    """A file may also have traces of other work, such as health checks."""
    kept = [trace for trace in found if trace.root or trace.with_content]
    if not kept:
        raise InputError(
            "no span has an input or an output, such as gen_ai.input.messages or input.value.\n"
            "Have the tracer record the content of messages, or save each question and reply as a row.",
            file=source.name,
        )
    if len(kept) < len(found):
        source.notes.append(f"Left out {count(len(found) - len(kept), 'trace')} with no input or output.")
    return kept


def _of_steps(trace: Trace) -> list[tuple[int | str, Example]]:
    """Where no trace has a root, each step is an example, but only if the user says so."""
    doubt = f"{AMONG_STEPS} If every record is an example, add {map_flag('output', ('output',))}."
    return [(step.place, replace(example_of(step), doubt=doubt)) for step in trace.with_content]


def _of_trace(trace: Trace) -> tuple[int | str, Example]:
    if trace.root is None:
        return trace.whole.place, Example(id=trace.whole.id, no_output=NO_ROOT)
    return trace.root.place, example_of(trace.root, trace.whole)


def example_of(root: Span, whole: Span | None = None) -> Example:
    """The root's question and reply, with the calls, passages and scores of the ``whole`` trace."""
    whole = whole or Span()
    asked, question, arguments = _asked(root.input)
    reply = _reply_turns(root.output)
    turns = joined(asked, reply)
    example = exchange(turns)
    if example.input is None or (question and not reply):
        example.input = question
    results: Record = {}
    if not has_reply(reply) or example.output is None:
        # Whatever the request's last turns say, they are not the reply to it.
        example = replace(exchange([*_before_reply(asked), Turn("assistant")]), input=example.input)
        example.output, results, example.doubt = _returned(root, example.input, reply, _last_said(whole))
    if root.failed or (whole.failed and whole.is_blank):
        example.output, example.no_output = None, FAILED
    elif example.output is None:
        example.no_output = NO_REPLY
    given, arguments = values.passages_among(arguments)
    returned, results = values.passages_among(results)
    spans = [*whole.steps(), whole, root]
    rest = {"original_input": arguments, "original_output": results}
    return replace(
        example,
        id=whole.columns.get("id") or root.columns.get("id") or root.id,
        reference=root.reference or whole.reference,
        context=returned or given or passages_found(whole) or example.context or empty_retrieval(whole),
        tool_calls=[call.record() for call in calls_made(turns, whole)],
        scores=numbers.among({name: score for span in spans for name, score in span.scores.items()}),
        note=root.note or whole.note,
        logged=root.logged | {"input": root.input, "output": root.output},
    ).beside(whole.columns | root.columns | {name: value for name, value in rest.items() if value})


def _asked(given: Any) -> tuple[list[Turn], Any, Record]:
    """The turns that lead to the reply, the question if it is no message, and the other arguments."""
    turns = turns_in(unpacked(values.arguments(given)))
    question, others = values.question_in(given)
    is_named = isinstance(question, str) and not isinstance(given, str)
    if turns and not (is_named and turns[-1].role != "user"):
        return turns, None, {}
    earlier = turns or turns_in(first_of(others, "chat_history", "history"))
    if earlier:
        others = without(others, "messages", "chat_history", "history")
    return [*earlier, *([Turn("user", question)] if isinstance(question, str) else [])], question, others


def _before_reply(asked: list[Turn]) -> list[Turn]:
    """An agent's span may have the whole conversation as its input, and the last turn again as its output."""
    return asked[:-1] if asked and asked[-1].role == "assistant" and not asked[-1].calls else asked


def _reply_turns(output: Any) -> list[Turn]:
    """A model's span may hold only the content of its message."""
    output = unpacked(output)
    parts = tables(output)
    if any(part.get("type") and text_part(part) for part in parts) and not any("role" in p for p in parts):
        return turns_in({"role": "assistant", "content": output})
    return turns_in(output)


def _returned(root: Span, asked: Any, turns: list[Turn], said: str | None) -> tuple[Any, Record, str | None]:
    """The output in a result that is no reply in messages, the rest of the result, and any doubt."""
    output, rest = root.output, dict[str, Any]()
    is_structured = len(table(output)) > 1 and not turns and not is_failure(output)
    if (is_structured and root.kind == Kind.MODEL) or (table(output) and decoded(said) == output):
        return output, rest, None  # A model wrote this JSON.
    while keys := values.reply_keys(table(output), asked, said):
        if len(keys) > 1:
            return output, rest, _which_key(keys)
        output, rest = output[keys[0]], rest | without(output, keys[0])
    if output is not root.output:
        return exchange(inner).output if (inner := _reply_turns(output)) else output, rest, None
    is_unanswered = any(turn.role != "user" for turn in turns) or bool(turns and "messages" in table(output))
    return None if is_unanswered or (root.kind == Kind.MODEL and is_failure(output)) else output, rest, None


def _which_key(keys: list[str]) -> str:
    return (
        f"the trace's output is an object, in which {some(keys)} could each be the reply.\n"
        f"Say which, as in {map_flag('output', ('output', keys[0]))}. "
        f"If the whole of it is under test, add {map_flag('output', ('output',))}."
    )


def _last_said(whole: Span) -> str | None:
    models = [step for step in whole.steps(within=OPENED) if step.kind == Kind.MODEL]
    turns = _reply_turns(models[-1].output) if models else []
    return turns[-1].text if turns else None
