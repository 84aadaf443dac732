"""What the steps inside a trace add to its question and reply: the tool calls, and the passages."""

from dataclasses import replace

from calibrate.importers.cells import structured
from calibrate.importers.tools.messages.conversation import calls_with_results
from calibrate.importers.tools.messages.parts import Call, Turn, as_text
from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.tool import table
from calibrate.importers.tools.traces.span import Kind, Span
from calibrate.importers.tools.traces.values import passages

#: What happens inside a tool or a scorer is not the application's own doing.
OPENED = (Kind.AGENT, Kind.MODEL, Kind.OTHER)


def calls_made(turns: list[Turn], trace: Span) -> list[Call]:
    """Each call once, whether the root's ``turns``, a model's reply or a tool's span shows it, or all do."""
    calls = calls_with_results(turns)
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=0)
    earlier = sum(len(turn.calls) for turn in turns[:asked])
    # The calls that no model's span, and no tool's span, has yet been matched with.
    not_asked, not_run = calls[earlier:], calls[earlier:]
    for step in trace.steps(within=OPENED):
        if step.kind == Kind.MODEL:
            _add_results(calls, calls_with_results(turns_in(step.input)))
            for call in (call for turn in turns_in(step.output) for call in turn.calls):
                if not _take(call, not_asked):
                    calls.append(replace(call))
                    not_run.append(calls[-1])
        elif step.kind == Kind.TOOL:
            ran = _as_call(step)
            if known := _take(ran, not_run):
                known.result = ran.result if known.result is None else known.result
                known.failed = known.failed or ran.failed
            else:
                calls.append(ran)
    return calls


def passages_found(trace: Span) -> list[str]:
    """What the retrievers found. A reranker's choice replaces what came before it."""
    found: list[str] = []
    for step in trace.steps(within=(*OPENED, Kind.TOOL)):
        if step.kind == Kind.RETRIEVER and not step.failed:
            found += passages(step.output)
        elif step.kind == Kind.RERANKER and not step.failed:
            found = passages(step.output) or found
    return list(dict.fromkeys(found))


def empty_retrieval(trace: Span) -> tuple[()] | None:
    """An empty context, if a retriever returned an empty list. One whose result went unlogged did not."""
    results = (
        step.output for step in trace.steps(within=(*OPENED, Kind.TOOL)) if step.kind == Kind.RETRIEVER
    )
    return () if any(result == [] or list(table(result).values()) == [[]] for result in results) else None


def _take(call: Call, among: list[Call]) -> Call | None:
    """Removes and gives the call with this one's id; else with its name, and if possible its arguments."""
    same = [at for at, other in enumerate(among) if call.id and other.id == call.id]
    named = [at for at, other in enumerate(among) if other.name == call.name and not (call.id and other.id)]
    same = same or [at for at in named if among[at].arguments == call.arguments] or named
    return among.pop(same[0]) if same else None


def _add_results(calls: list[Call], sent: list[Call]) -> None:
    """A model's request holds the results of its earlier calls."""
    waiting = [call for call in calls if call.result is None]
    for answered in reversed(sent):
        is_known = any(call == answered for call in calls)
        if answered.result is not None and not is_known and (call := _take(answered, waiting)):
            call.result, call.failed = answered.result, call.failed or answered.failed


def _as_call(span: Span) -> Call:
    given, output = span.input, span.output
    # LangSmith puts what is no object under one key.
    if table(given).keys() == {"input"} and table(structured(given["input"])):
        given = structured(given["input"])
    if table(output).keys() == {"output"}:
        output = output["output"]
    if table(given).keys() == {"args", "kwargs"} and not given["args"]:
        given = given["kwargs"]
    call = Call(span.name, structured(given), span.call_id, failed=span.failed)
    # LangChain's tools may take a whole call, and return a whole message.
    for asked in (asked for turn in turns_in(given) for asked in turn.calls):
        call.arguments, call.id = asked.arguments, asked.id
    for result in (turn.result for turn in turns_in(output) if turn.result):
        output, call.id, call.failed = result.content, call.id or result.id, call.failed or result.failed
    if output in (None, "") and span.error:
        # The paths and line numbers of a traceback would tell two runs of one conversation apart.
        output = as_text(span.error).partition("Traceback (most recent")[0].strip() or span.error
    call.result = None if output is None else as_text(output)
    return call
