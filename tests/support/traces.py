"""One run of an agent, as each tracing tool would export it.

The agent retrieves a passage, calls a tool that fails, calls it again, replies, and is then graded.
"""

import json
from typing import Any, NamedTuple

PASSAGE = "The pool is heated from May."
CALLS = [
    {"name": "pool", "arguments": {"day": "x"}, "result": "no such day", "error": True},
    {"name": "pool", "arguments": {"day": "Mon"}, "result": "28C"},
]


class Step(NamedTuple):
    trace: str
    id: str
    parent: str | None
    kind: str
    start: int
    input: Any
    output: Any
    error: str | None = None

    @property
    def name(self):
        return "pool" if self.kind == "tool" else self.kind


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def run(trace, asked, reply):
    """The steps of one trace, its root first."""
    user = said("user", f"Passages: {PASSAGE}\n{asked}")
    calls = [{"function": {"name": "pool", "arguments": json.dumps(call["arguments"])}} for call in CALLS]
    steps = [
        ("root", None, "agent", {"question": asked, "k": 3}, {"answer": reply}),
        ("find", "root", "retriever", "heating", [{"page_content": PASSAGE}]),
        ("plan", "root", "llm", [user], said("assistant", "One moment.", tool_calls=calls)),
        ("bad", "root", "tool", {"day": "x"}, None, "no such day"),
        ("good", "root", "tool", {"day": "Mon"}, "28C"),
        ("inner", "good", "llm", [said("user", "Convert 82F.")], said("assistant", "28C")),
        ("say", "root", "llm", [user], said("assistant", reply)),
        ("grade", "root", "evaluator", reply, "GOOD"),
        ("judge", "grade", "llm", [said("user", "Grade it.")], said("assistant", "GOOD")),
    ]
    return [
        Step(trace, trace + name, parent and trace + parent, kind, start, *rest)
        for start, (name, parent, kind, *rest) in enumerate(steps, 1)
    ]


def dumped(value):
    return None if value is None else json.dumps(value)


def langfuse(step):
    return {
        "id": step.id,
        "traceId": step.trace,
        "parentObservationId": step.parent,
        "type": step.kind.replace("llm", "generation").upper(),
        "name": step.name,
        "startTime": f"2030-01-01T00:00:{step.start:02}Z",
        "input": dumped(step.input),
        "output": dumped(step.output),
        "level": "ERROR" if step.error else "DEFAULT",
        "statusMessage": step.error,
    }


def langsmith(step):
    return {
        "id": step.id,
        "trace_id": step.trace,
        "parent_run_id": step.parent,
        "run_type": {"agent": "chain", "evaluator": "parser"}.get(step.kind, step.kind),
        "name": step.name,
        "start_time": f"2030-01-01T00:00:{step.start:02}",
        "inputs": step.input if isinstance(step.input, dict) else {"input": step.input},
        "outputs": step.output if isinstance(step.output, dict | None) else {"output": step.output},
        "error": step.error and f"{step.error}\nTraceback (most recent call last):\n  File app.py",
    }


def braintrust(step):
    return {
        "span_id": step.id,
        "root_span_id": step.trace + "root",
        "span_parents": step.parent and [step.parent],
        "span_attributes": {"name": step.name, "type": step.kind.replace("evaluator", "score")},
        "metrics": {"start": step.start + 0.5},
        "input": step.input,
        "output": step.output,
        "error": step.error,
    }


def printed(step, attributes):
    """A span as OpenTelemetry's SDK prints it."""
    return {
        "name": step.name,
        "context": {"trace_id": step.trace, "span_id": step.id},
        "parent_id": step.parent,
        "start_time": f"2030-01-01T00:00:{step.start:02}Z",
        "status": {"status_code": "ERROR" if step.error else "OK", "description": step.error},
        "attributes": {key: value for key, value in attributes.items() if value is not None},
    }


def otlp(step, attributes):
    span = {
        "traceId": step.trace,
        "spanId": step.id,
        "parentSpanId": step.parent or "",
        "name": step.name,
        "startTimeUnixNano": str(10**18 + step.start),
        "status": {"code": 2, "message": step.error} if step.error else {},
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items() if v],
    }
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def openinference(step):
    attributes = {"openinference.span.kind": step.kind.upper()}
    if step.kind == "retriever":
        return attributes | {"retrieval.documents.0.document.content": PASSAGE}
    if step.kind != "llm":
        return attributes | {"input.value": dumped(step.input), "output.value": dumped(step.output)}
    for side, message in (("input", step.input[0]), ("output", step.output)):
        at = f"llm.{side}_messages.0.message"
        attributes[f"{at}.role"] = message["role"]
        attributes[f"{at}.contents.0.message_content.type"] = "text"
        attributes[f"{at}.contents.0.message_content.text"] = message["content"]
        for number, call in enumerate(message.get("tool_calls", ())):
            for key, value in call["function"].items():
                attributes[f"{at}.tool_calls.{number}.tool_call.function.{key}"] = value
    return attributes


def genai(step):
    operation = {"agent": "invoke_agent", "llm": "chat", "tool": "execute_tool", "retriever": "retrieval"}
    attributes = {"gen_ai.operation.name": operation.get(step.kind, step.kind)}
    if step.kind == "tool":
        sides = {"gen_ai.tool.call.arguments": dumped(step.input), "gen_ai.tool.call.result": step.output}
        return attributes | sides
    if step.kind == "retriever":
        return attributes | {"gen_ai.retrieval.documents": dumped([{"content": PASSAGE}])}
    asked, reply = step.input, step.output
    if step.kind == "agent":
        asked, reply = [said("user", asked["question"])], reply and said("assistant", reply["answer"])
    return attributes | {
        "gen_ai.input.messages": dumped(asked),
        "gen_ai.output.messages": reply and dumped([reply]),
    }


def phoenix(step):
    attributes = {f"attributes.{key}": value for key, value in openinference(step).items()}
    if attributes.pop("attributes.retrieval.documents.0.document.content", None):
        attributes["attributes.retrieval.documents"] = [{"document.content": PASSAGE}]
    return attributes | {
        "name": step.name,
        "context.span_id": step.id,
        "context.trace_id": step.trace,
        "parent_id": step.parent,
        "start_time": step.start,
        "status_code": "ERROR" if step.error else "OK",
        "status_message": step.error,
    }


def mlflow_attributes(step):
    values = {"spanType": step.kind.upper(), "spanInputs": step.input, "spanOutputs": step.output}
    return {f"mlflow.{name}": dumped(value) for name, value in values.items()}


def mlflow(steps, **info):
    spans = [printed(step, mlflow_attributes(step)) for step in steps]
    return {"info": {"trace_id": steps[0].trace, "state": "OK", **info}, "data": {"spans": spans}}


#: For each tool, one step as a record of its export.
EXPORTS = {
    "langfuse": langfuse,
    "langsmith": langsmith,
    "braintrust": braintrust,
    "genai printed": lambda step: printed(step, genai(step)),
    "genai otlp": lambda step: otlp(step, genai(step)),
    "openinference": lambda step: otlp(step, openinference(step)),
    "phoenix": phoenix,
    "mlflow otlp": lambda step: otlp(step, mlflow_attributes(step)),
}
