"""Amazon Bedrock's log of model invocations. A body is in the dialect of the model that was called."""

from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.example import FAILED, NO_REPLY, Example
from calibrate.importers.tools.messages.conversation import exchange, has_reply, joined
from calibrate.importers.tools.messages.parts import Turn
from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.tool import Tool, alone, decoded, each, first_of, table, tables, without

#: Where the models that take no messages have their texts: Titan, Llama, Mistral, Cohere, older Claude.
_PROMPTS = ("inputText", "prompt", "message")
_COMPLETIONS = ("outputText", "generation", "completion", "text")


def is_invocation(record: Record) -> bool:
    return record.get("schemaType") == "ModelInvocationLog" or "inputBodyJson" in table(record.get("input"))


def from_invocation(record: Record) -> Example:
    request, response = table(record.get("input")), table(record.get("output"))
    asked = _asked(decoded(request.get("inputBodyJson")))
    reply = _reply(decoded(response.get("outputBodyJson")))
    example = exchange(joined(asked, reply)).beside(without(record, "input", "output"))
    if "inputBodyS3Path" in request:
        example.unread.append("a request that Bedrock stored in S3")
    if has_reply(reply) and example.output is not None:
        return example
    return replace(example, output=None, no_output=FAILED if record.get("errorCode") else NO_REPLY)


def _asked(body: Any) -> list[Turn]:
    prompt = first_of(table(body), *_PROMPTS)
    return turns_in(body) or ([Turn("user", prompt)] if isinstance(prompt, str) else [])


def _reply(body: Any) -> list[Turn]:
    """A stream is logged as the list of its chunks."""
    if turns := turns_in(body):
        return turns
    chunks = tables(body) or [table(body)]
    pieces = (tables(first_of(chunk, "results", "outputs"))[:1] or [chunk] for chunk in chunks)
    texts = [text for (piece,) in pieces if isinstance(text := first_of(piece, *_COMPLETIONS), str)]
    return [Turn("assistant", "".join(texts))] if texts else []


TOOL = Tool("Bedrock's invocation log", is_invocation, each(from_invocation), alone(is_invocation))
